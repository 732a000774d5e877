/* Looks up the other definitions of the intercepted MPI functions through the dynamic linker. */
#include "preload/shim/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "preload/backend/abi.h"
#include "preload/elf.h"

static void *_Atomic mpi_library;

struct bm_symbol *bm_symbols_find(const char *name)
{
    if (name[0] != 'M' || strncmp(name, "MPI_", strlen("MPI_")) != 0)
        return NULL;
    for (struct bm_symbol *symbol = bm_symbols; symbol < bm_symbols + BM_MPI_FUNCTIONS; symbol++)
        if (!strcmp(symbol->pmpi_name + 1, name))
            return symbol;
    return NULL;
}

const char *bm_symbols_file(const void *address)
{
    struct bm_object object;
    return !bm_object_at(address, &object) ? "?"
           : object.path[0]                ? object.path
                                           : program_invocation_name;
}

static bool is_ours(const void *address)
{
    struct bm_object own;
    return bm_object_at(&mpi_library, &own) && bm_object_holds(&own, address);
}

void *bm_symbols_without_us(const char *name, void *module)
{
    void *found = dlsym(RTLD_NEXT, name);
    if (!found && module)
        found = dlsym(module, name);
    return is_ours(found) ? NULL : found;
}

static bool is_mpi_name(const char *name)
{
    return !strncmp(name, "MPI_", strlen("MPI_"));
}

static bool has_other_definition(const char *name)
{
    const struct bm_symbol *symbol = bm_symbols_find(name);
    return symbol && symbol->next;
}

static bool is_ours_alone(const char *name)
{
    return is_mpi_name(name) && !has_other_definition(name);
}

static void set_exports(bool (*matches)(const char *name), bool are_visible)
{
    struct bm_object own;
    if (bm_object_at(&mpi_library, &own))
        bm_object_set_exports(&own, matches, are_visible);
}

void bm_symbols_hide(void)
{
    set_exports(is_mpi_name, false);
}

/* The function behind each of ours is looked up here, once, so that a library which joins the
 * global scope later does not take the calls of the modules that were loaded before it. */
void *bm_symbols_mpi(void *module)
{
    if (mpi_library)
        return mpi_library;
    void *test_function = bm_symbols_without_us(BM_MPI_TEST_SYMBOL, module);
    void *library =
        test_function ? dlopen(bm_symbols_file(test_function), RTLD_LAZY | RTLD_NOLOAD) : NULL;
    for (size_t i = 0; library && i < BM_MPI_FUNCTIONS; i++) {
        struct bm_symbol *symbol = &bm_symbols[i];
        symbol->next = bm_symbols_without_us(symbol->pmpi_name + 1, library);
        symbol->pmpi = bm_symbols_without_us(symbol->pmpi_name, library);
    }
    if (!library)
        return NULL;
    /* A program can ask dlsym whether its MPI has a function of MPI 4. */
    set_exports(is_ours_alone, false);
    set_exports(has_other_definition, true);
    mpi_library = library;
    return library;
}

/* A program that takes a function's address can have a PLT stub under that name, which dlsym finds.
 * Its symbol is undefined, so it does not count. */
void *bm_symbols_ahead(const char *name)
{
    void *first = dlsym(RTLD_DEFAULT, name);
    Dl_info info;
    const Elf64_Sym *symbol = NULL;
    if (!first || is_ours(first) || !dladdr1(first, &info, (void **) &symbol, RTLD_DL_SYMENT))
        return NULL;
    return symbol && symbol->st_shndx != SHN_UNDEF ? first : NULL;
}

struct bm_definition bm_symbols_look_up(const char *name)
{
    const struct bm_symbol *symbol = bm_symbols_find(name);
    void *ahead = symbol->module_tool ? symbol->module_tool : bm_symbols_ahead(name);
    void *tool = ahead ? ahead : symbol->next != dlsym(mpi_library, name) ? symbol->next : NULL;
    return (struct bm_definition){symbol->next, symbol->pmpi, tool ? bm_symbols_file(tool) : NULL,
                                  ahead != NULL, symbol->has_fortran};
}
