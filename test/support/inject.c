/* The fault injector; inject.h says how to use it. */
#include "support/inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_SITES = 1024,
    COUNTED_VISITS = 2
};

static struct call_site {
    uintptr_t address;
    int visits;      /* since inject_after() */
    int last_failed; /* the last visit that was made to fail */
} sites[MOST_SITES];

static _Thread_local bool is_armed;
static int to_skip;
static bool has_failed;
static long outstanding;

/* Where the preloaded library was loaded, and the range of its code. */
static uintptr_t code_base, code_start, code_end;

void inject_after(int skipped)
{
    for (int i = 0; i < MOST_SITES; i++)
        sites[i].visits = 0;
    to_skip = skipped, is_armed = true;
}

bool inject_stop(void)
{
    bool result = has_failed;
    is_armed = has_failed = false;
    return result;
}

void inject_forget(void)
{
    memset(sites, 0, sizeof sites);
}

long inject_outstanding(void)
{
    return outstanding;
}

#ifdef INJECT_INTO_PRELOAD
#define IS_PRELOADED true
#define WRAPPER_PREFIX ""
#else
#define IS_PRELOADED false
#define WRAPPER_PREFIX "__wrap_"
#endif

static int find_code(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void) size, (void) unused;
    for (int i = 0; i < object->dlpi_phnum && strstr(object->dlpi_name, "bindmap-interpose"); i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD && object->dlpi_phdr[i].p_flags & PF_X) {
            code_base = object->dlpi_addr;
            code_start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
            code_end = code_start + object->dlpi_phdr[i].p_memsz;
        }
    return 0;
}

/* Count a visit to the call site at address. Returns NULL if this call is not one to fail: it is
 * not bindmap's, the site has been visited too often, or the same visit has failed before. */
static struct call_site *visit(uintptr_t address)
{
    if (!code_end)
        dl_iterate_phdr(find_code, NULL);
    if (address < code_start || address >= code_end)
        return NULL;
    struct call_site *site = sites;
    while (site->address && site->address != address && site < sites + MOST_SITES - 1)
        site++;
    site->address = address;
    return ++site->visits > COUNTED_VISITS || site->visits <= site->last_failed ? NULL : site;
}

/* Decide whether this call fails, and if so set errno to cause. */
static bool should_fail(const char *name, uintptr_t caller, int cause)
{
    struct call_site *site = NULL;
    if (!is_armed || (IS_PRELOADED && !(site = visit(caller))) || to_skip-- > 0)
        return false;
    if (site)
        site->last_failed = site->visits;
    has_failed = true, is_armed = false;
    if (getenv("TRACE"))
        fprintf(stderr, "%s is made to fail, at %#jx\n", name, (uintmax_t) (caller - code_base));
    errno = cause;
    return true;
}

static int stat_by_fstatat(const char *path, struct stat *file)
{
    return fstatat(AT_FDCWD, path, file, 0);
}

static int fstat_by_fstatat(int fd, struct stat *file)
{
    return fstatat(fd, "", file, AT_EMPTY_PATH);
}

/* Find the function that a wrapper stands for. Before glibc 2.33, stat and fstat are linked
 * statically, so dlsym does not find them. */
static void *find_real(const char *name)
{
    void *found = dlsym(IS_PRELOADED ? RTLD_NEXT : RTLD_DEFAULT, name);
    if (!found && strcmp(name, "stat") == 0)
        return (void *) stat_by_fstatat;
    return !found && strcmp(name, "fstat") == 0 ? (void *) fstat_by_fstatat : found;
}

/* Every wrapped function takes at most twelve integers or pointers and returns at most one, so one
 * prototype serves for all. A wrapper gets its name through the assembler, since the headers
 * declare that name with another type. */
typedef intptr_t word;
#define PARAMETERS                                                                                 \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l
#define WRAP(name, body)                                                                           \
    word wrap_##name(PARAMETERS) __asm__(WRAPPER_PREFIX #name);                                    \
    __attribute__((no_sanitize_address)) word wrap_##name(PARAMETERS)                              \
    {                                                                                              \
        static word (*real)(PARAMETERS);                                                           \
        if (!real)                                                                                 \
            real = (word(*)(PARAMETERS)) find_real(#name);                                         \
        body;                                                                                      \
    }
#define REAL real(a, b, c, d, e, f, g, h, i, j, k, l)
#define FAILS(name, cause) should_fail(#name, (uintptr_t) __builtin_return_address(0), cause)

/* The kinds of row in injected.def, which explains them. */
#define SYSTEM(name, failure, cause) WRAP(name, return FAILS(name, cause) ? (failure) : REAL)
#define ACQUIRE(name, failure, is_new)                                                             \
    WRAP(name, if (FAILS(name, ENOMEM)) return failure; word result = REAL;                        \
         outstanding += !IS_PRELOADED && (is_new); return result)
#define RELEASE(name) WRAP(name, outstanding -= a != 0; return REAL)
#define LOCAL(name) SYSTEM(PMPI_##name, MPI_ERR_OTHER, ENOMEM)
#define RAISE(comm) (PMPI_Comm_call_errhandler((MPI_Comm) (comm), MPI_ERR_OTHER), MPI_ERR_OTHER)
#define ON_COMM(name) WRAP(PMPI_##name, return FAILS(PMPI_##name, ENOMEM) ? RAISE(a) : REAL)
#define COLLECTIVE(name, comm)                                                                     \
    WRAP(PMPI_##name, bool fails = FAILS(PMPI_##name, ENOMEM); word code = REAL;                   \
         return fails ? RAISE(comm) : code)

#include "support/injected.def"
