#include "preload/shim/symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>

/* The linker's bounds of this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

/* Where the program's MPI calls would be bound without us. */
static void *scope = RTLD_NEXT;

/* The MPI's own libraries, as far as they have been met: that for C, and those for Fortran. */
static void *_Atomic mpi_libraries[4];

static bool is_ours(const char *address)
{
    return address >= __ehdr_start && address < __etext;
}

const char *bm_symbols_file(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fname : "?";
}

/* The next loaded library, after skip others. */
struct search {
    int skip;
    char path[PATH_MAX];
};

static int visit_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void) size;
    struct search *search = data;
    if (!object->dlpi_name[0] || search->skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return 1;
}

/* Python and other hosts of plug-ins load MPI outside the global scope, where only a walk over all
 * libraries finds it. The first that reaches name is the plug-in. The walk holds a lock of the
 * dynamic linker, so dlopen comes after it. */
static void *find_plugin(const char *name)
{
    for (int skip = 0;; skip++) {
        struct search search = {.skip = skip};
        if (!dl_iterate_phdr(visit_object, &search))
            return NULL;
        void *library = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD);
        void *found = library ? dlsym(library, name) : NULL;
        if (found && !is_ours(found))
            return library;
        if (library)
            dlclose(library);
    }
}

void *bm_symbols_find_mpi(void)
{
    void *mark = dlsym(RTLD_DEFAULT, BM_MARK_OF_MPI);
    void *plugin = mark ? NULL : find_plugin(BM_MARK_OF_MPI);
    if (plugin) {
        scope = plugin;
        mark = dlsym(plugin, BM_MARK_OF_MPI);
    }
    return mark;
}

/* A tool may define profiling names too, but not these. */
static bool is_mpi_library(void *library, const char *file)
{
    static const char *const marks[] = {BM_MARK_OF_MPI, "pmpi_comm_create_keyval_",
                                        "pmpi_comm_create_keyval_f08_",
                                        "pmpir_comm_create_keyval_f08_"};
    for (size_t i = 0; library && i < sizeof marks / sizeof *marks; i++) {
        void *mark = dlsym(library, marks[i]);
        if (mark && bm_symbols_file(mark) == file)
            return true;
    }
    return false;
}

/* The file of function if that is a tool's. Finding an address's file is slow, and so comes last.
 */
static const char *tool_of(const char *name, void *function)
{
    size_t known = 0, room = sizeof mpi_libraries / sizeof *mpi_libraries;
    for (; known < room && mpi_libraries[known]; known++)
        if (dlsym(mpi_libraries[known], name) == function)
            return NULL;
    const char *file = bm_symbols_file(function);
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (!is_mpi_library(library, file))
        return file;
    if (known < room)
        mpi_libraries[known] = library;
    return NULL;
}

/* A program that takes a function's address can have a stub of that name, which defines nothing. */
static void *definition_ahead(const char *name)
{
    void *first = dlsym(RTLD_DEFAULT, name);
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    if (!first || is_ours(first) || !dladdr1(first, &info, (void **) &symbol, RTLD_DL_SYMENT))
        return NULL;
    return symbol && symbol->st_shndx != SHN_UNDEF ? first : NULL;
}

bool bm_symbols_is_taken(const char *name)
{
    return definition_ahead(name) != NULL;
}

struct bm_definition bm_symbols_look_up(const char *name, bool is_thorough)
{
    struct bm_definition found = {.next = dlsym(scope, name)};
    void *plugin = !found.next && is_thorough ? find_plugin(name) : NULL;
    if (plugin)
        found.next = dlsym(plugin, name);
    void *ahead = definition_ahead(name);
    found.is_ahead = ahead && ahead != found.next;
    found.tool = found.is_ahead ? bm_symbols_file(ahead)
                 : found.next   ? tool_of(name, found.next)
                                : NULL;
    dlerror(); /* our misses are not for the program to find */
    return found;
}
