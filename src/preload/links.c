#include "preload/links.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "preload/yield.h"

/* clang-format off */
const char *const bm_call_names[BM_MPI_CALLS][BM_FORMS] = {
#define CALL(NAME, FORTRAN_NAME, FORMS, ...) \
    {"MPI_" #NAME, \
     BM_IF_LARGE(FORMS)([BM_FORM_LARGE] = "MPI_" #NAME "_c",) \
     BM_IF_FORTRAN(FORMS)([BM_FORM_FORTRAN] = "mpi_" #FORTRAN_NAME "_", "mpi_" #FORTRAN_NAME "_f08_")},
#include "preload/calls.def"
};
/* clang-format on */

struct bm_links bm_links[BM_MPI_CALLS][2];

static struct bm_shim shim;
static struct bm_needs needs;
static const char *tool_file;

static void find_tools(enum bm_mpi_call call)
{
    for (enum bm_form form = 0; form < BM_FORMS; form++) {
        if (!bm_call_names[call][form])
            continue;
        struct bm_definition other = shim.look_up(bm_call_names[call][form], false);
        if (form <= BM_FORM_LARGE)
            bm_links[call][form].under_wrapper = other.next;
        if (!other.tool)
            continue;
        /* A tool's Fortran wrapper comes before ours, and may call the MPI itself. */
        bool hides = other.is_ahead || form > BM_FORM_LARGE;
        needs.tools[call] |= BM_TOOL_WRAPS | (hides ? BM_TOOL_HIDES : 0);
        tool_file = other.tool;
    }
}

static bool is_wanted(enum bm_mpi_call call)
{
    enum bm_role role = bm_wrappers[call].role;
    return role == BM_ROLE_YIELDS      ? bm_yielding.here
           : role == BM_ROLE_ALL_YIELD ? bm_yielding.anywhere
                                       : role != BM_ROLE_NONE;
}

/* A spawned job's parents count on it to serve their common collectives, whatever tools it has. */
static bool is_taken(enum bm_mpi_call call)
{
    enum bm_role role = bm_wrappers[call].role;
    bool can_share = role == BM_ROLE_EXTENDS || (role == BM_ROLE_REPLACES && needs.is_kin);
    return role != BM_ROLE_STARTS &&
           needs.tools[call] & (can_share ? BM_TOOL_HIDES : BM_TOOL_WRAPS);
}

static void link_layers(void)
{
    for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++) {
        bool wraps = is_wanted(call) && !is_taken(call);
        bool records = needs.profiles && bm_wrappers[call].role != BM_ROLE_STARTS;
        for (enum bm_form form = 0; form <= BM_FORM_LARGE; form++) {
            struct bm_links *links = &bm_links[call][form];
            void *inner = wraps ? bm_wrappers[call].functions[form] : links->under_wrapper;
            links->under_recorder = inner;
            links->under_fortran = records ? bm_recorders[call][form] : inner;
        }
    }
}

void bm_links_open(const struct bm_shim *given)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!shim.look_up) {
        shim = *given;
        for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++)
            find_tools(call);
        link_layers();
    }
    pthread_mutex_unlock(&lock);
}

const struct bm_needs *bm_links_needs(void)
{
    return &needs;
}

void bm_links_agree(const struct bm_needs *agreed)
{
    needs = *agreed;
    link_layers();
    shim.forget();
}

bool bm_links_have_tool(void)
{
    for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++) {
        enum bm_role role = bm_wrappers[call].role;
        if ((role == BM_ROLE_EXTENDS || role == BM_ROLE_REPLACES) && is_taken(call))
            return true;
    }
    return false;
}

static bool is_left(enum bm_mpi_call call)
{
    enum bm_role role = bm_wrappers[call].role;
    if (needs.profiles && role != BM_ROLE_STARTS && needs.tools[call] & BM_TOOL_HIDES)
        return true;
    if (call == BM_MPI_Cart_create && needs.reorders && needs.tools[call])
        return true;
    return is_wanted(call) && is_taken(call);
}

void bm_links_say_what_is_left(void)
{
    char *list = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&list, &size);
    if (!out)
        return;
    for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++)
        if (is_left(call))
            fprintf(out, ", %s", bm_call_names[call][BM_FORM_C]);
    if (fclose(out) == 0 && size)
        fprintf(stderr, "bindmap: left to %s, which wraps them: %s\n",
                tool_file ? basename(tool_file) : "another rank's tool", list + strlen(", "));
    free(list);
}
