#include "preload/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "preload/paths.h"
#include "util/mpi_name.h"

/* A function that every real MPI has, and the stubs that serial programs link do not. */
#define MARK_OF_MPI "PMPI_Comm_create_keyval"

/* The library that is called for the intercepted names. */
static void *backend = RTLD_NEXT;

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

/* The next loaded object that is named like an MPI library, after skip others. */
struct search {
    int skip;
    char path[PATH_MAX];
};

static int visit_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void) size;
    struct search *search = data;
    if (!strstr(object->dlpi_name, "/libmpi") || search->skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return 1;
}

/* Python and other hosts of plug-ins load MPI outside the global scope, where only a walk over all
 * objects finds it. The walk holds a lock of the dynamic linker, so dlopen comes after it. */
static void *find_mark(void)
{
    void *mark = dlsym(RTLD_DEFAULT, MARK_OF_MPI);
    for (int skip = 0; !mark; skip++) {
        struct search search = {.skip = skip};
        if (!dl_iterate_phdr(visit_object, &search))
            break;
        void *library = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
        mark = library ? dlsym(library, MARK_OF_MPI) : NULL;
    }
    return mark;
}

static const char *file_of(const void *symbol)
{
    Dl_info info;
    return dladdr(symbol, &info) ? info.dli_fname : "?";
}

static const char *family_of(const char *file)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    return dlsym(library, "ompi_mpi_comm_world") ? "Open MPI" : "MPICH";
}

#define WAY_OUT "use a bindmap built with the program's mpicc, or start the program without bindmap"

static void load(void)
{
    void *mark = find_mark();
    if (!mark)
        return;
    const char *program = program_invocation_short_name, *theirs = file_of(mark);
    if (strcmp(family_of(theirs), BM_MPI_NAME) != 0)
        stop(BM_EXIT_BAD_INPUT,
             "%s uses %s (%s), but this bindmap was built for " BM_MPI_NAME ": " WAY_OUT, program,
             family_of(theirs), theirs);

    char path[PATH_MAX];
    if (!bm_path_find((const char *[]){"libbindmap-interpose.so", NULL}, path))
        stop(BM_EXIT_FAILURE, "libbindmap-interpose.so is not beside %s: install bindmap again",
             file_of(&backend));
    backend = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!backend)
        stop(BM_EXIT_FAILURE, "cannot be loaded beside %s (%s): " WAY_OUT, theirs, dlerror());
    void *ours = dlsym(backend, MARK_OF_MPI);
    if (ours != mark)
        stop(BM_EXIT_BAD_INPUT, "%s uses %s, but this bindmap was built for %s: " WAY_OUT, program,
             theirs, file_of(ours));
}

void *bm_loader_find(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    void *function = dlsym(backend, name);
    if (!function)
        stop(BM_EXIT_FAILURE, "%s calls %s, but has loaded no MPI library",
             program_invocation_short_name, name);
    return function;
}
