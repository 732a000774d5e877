/* Finds the PMPI tools in the process, and builds the chain of layers for each intercepted call. */
#include "preload/call_chain.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const bm_call_names[BM_MPI_CALLS][BM_FORMS] = {
#define CALL(NAME, FORMS, ...) {"MPI_" #NAME, BM_IF_##FORMS("MPI_" #NAME "_c")},
#include "preload/calls.def"
};

struct bm_call_chains bm_call_chains[BM_MPI_CALLS][BM_FORMS];

static struct bm_shim shim; /* the preload's functions; look_up is NULL until they are given */
static struct bm_definition definitions[BM_MPI_CALLS][BM_FORMS];
static struct bm_layer_needs needs;
static bool is_recording;
static const char *tool_file; /* the library of the last tool found, for a message */

static void find_tools(enum bm_mpi_call call)
{
    for (enum bm_call_form form = 0; form < BM_FORMS && bm_call_names[call][form]; form++) {
        struct bm_definition other = shim.look_up(bm_call_names[call][form]);
        definitions[call][form] = other;
        if (!other.tool)
            continue;
        bool hides = other.is_ahead || other.has_fortran;
        needs.tools[call] |= BM_TOOL_WRAPS | (hides ? BM_TOOL_HIDES : 0);
        tool_file = other.tool;
    }
}

/* Whether a tool on some rank keeps all ranks from using the call's wrapper; see enum bm_role. */
static bool is_wrapper_disabled(enum bm_mpi_call call)
{
    enum bm_role role = bm_wrappers[call].role;
    return (role == BM_ROLE_EXTENDS && needs.tools[call] & BM_TOOL_HIDES) ||
           (role == BM_ROLE_REPLACES && needs.tools[call]);
}

static void build_chain(enum bm_mpi_call call, enum bm_call_form form)
{
    const struct bm_wrapper *wrapper = &bm_wrappers[call];
    const struct bm_definition *other = &definitions[call][form];
    struct bm_call_chains *chain = &bm_call_chains[call][form];
    /* A call that the running MPI lacks gets no layer of ours. */
    bool wraps = other->pmpi && wrapper->role != BM_ROLE_NONE && !is_wrapper_disabled(call);
    bool records = other->pmpi && is_recording && wrapper->role != BM_ROLE_STARTS;
    chain->under_wrapper = other->next;
    chain->under_recorder = wraps ? wrapper->functions[form] : other->next;
    chain->for_program = records ? bm_recorders[call][form] : chain->under_recorder;
    /* Without bindmap, a call of PMPI_X would not go to the tool, so it must not do so now. */
    chain->for_pmpi = !other->tool                  ? chain->for_program
                      : wraps && wrapper->past_tool ? wrapper->past_tool
                                                    : other->pmpi;
}

static void build_chains(void)
{
    for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++)
        for (enum bm_call_form form = 0; form < BM_FORMS; form++)
            build_chain(call, form);
}

void bm_call_chains_open(const struct bm_shim *given)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!shim.look_up) {
        shim = *given;
        for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++)
            find_tools(call);
        build_chains();
    }
    pthread_mutex_unlock(&lock);
}

const struct bm_shim *bm_call_chains_shim(void)
{
    return &shim;
}

const struct bm_layer_needs *bm_call_chains_needs(void)
{
    return &needs;
}

void bm_call_chains_agree(const struct bm_layer_needs *agreed)
{
    needs = *agreed;
    build_chains();
    shim.reset_targets();
}

void bm_call_chains_record(bool records)
{
    is_recording = records;
    build_chains();
    shim.reset_targets();
}

bool bm_call_chains_have_tool(void)
{
    for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++)
        if (is_wrapper_disabled(call))
            return true;
    return false;
}

/* Whether a tool keeps bindmap from serving, profiling or reordering the call. */
static bool is_left_to_tool(enum bm_mpi_call call)
{
    enum bm_role role = bm_wrappers[call].role;
    if (needs.records && role != BM_ROLE_STARTS && needs.tools[call] & BM_TOOL_HIDES)
        return true;
    if (call == BM_MPI_Cart_create && needs.reorders && needs.tools[call])
        return true;
    return is_wrapper_disabled(call);
}

void bm_call_chains_print_tools(void)
{
    char *list = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&list, &size);
    if (!out)
        return;
    for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++)
        if (is_left_to_tool(call))
            fprintf(out, ", %s", bm_call_names[call][BM_FORM_C]);
    if (fclose(out) == 0 && size)
        fprintf(stderr, "bindmap: left to %s, which wraps them: %s\n",
                tool_file ? basename(tool_file) : "another rank's tool", list + strlen(", "));
    free(list);
}
