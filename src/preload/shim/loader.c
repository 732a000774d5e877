#include "preload/shim/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "preload/paths.h"
#include "preload/shim/symbols.h"
#include "util/mpi_name.h"

/* NULL in a program that has no MPI. */
static __typeof__(bindmap_route) *route;

__attribute__((noreturn, format(printf, 2, 3))) static void stop(int code, const char *format, ...)
{
    char line[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "bindmap: %s\n", line);
    fflush(NULL);
    _exit(code);
}

static const char *family_of(const char *file)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    return dlsym(library, "ompi_mpi_comm_world") ? "Open MPI" : "MPICH";
}

#define WAY_OUT "use a bindmap built with the program's mpicc, or start the program without bindmap"

static void load(void)
{
    void *mark = bm_symbols_find_mpi();
    if (!mark)
        return;
    const char *program = program_invocation_short_name, *theirs = bm_symbols_file(mark);
    if (strcmp(family_of(theirs), BM_MPI_NAME) != 0)
        stop(BM_EXIT_BAD_INPUT,
             "%s uses %s (%s), but this bindmap was built for " BM_MPI_NAME ": " WAY_OUT, program,
             family_of(theirs), theirs);

    char path[PATH_MAX];
    if (!bm_path_find((const char *[]){"libbindmap-interpose.so", NULL}, path))
        stop(BM_EXIT_FAILURE, "libbindmap-interpose.so is not beside %s: install bindmap again",
             bm_symbols_file(&route));
    void *backend = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!backend)
        stop(BM_EXIT_FAILURE, "cannot be loaded beside %s (%s): " WAY_OUT, theirs, dlerror());
    void *ours = dlsym(backend, BM_MARK_OF_MPI);
    if (ours != mark)
        stop(BM_EXIT_BAD_INPUT, "%s uses %s, but this bindmap was built for %s: " WAY_OUT, program,
             theirs, bm_symbols_file(ours));
    route = dlsym(backend, "bindmap_route");
}

void *bm_loader_find(const char *name, void (*forget)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    void *function = route ? route(&(struct bm_shim){bm_symbols_look_up, forget}, name)
                           : bm_symbols_look_up(name, true).next;
    if (!function)
        stop(BM_EXIT_FAILURE, "%s calls %s, but has loaded no MPI library",
             program_invocation_short_name, name);
    return function;
}
