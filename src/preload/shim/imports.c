/* Corrects what the dynamic linker has bound an object's MPI calls to, before the object runs.
 *
 * The dynamic linker binds every object's MPI_ calls to the preload, and none of its PMPI_ calls.
 * That is wrong in three cases:
 *
 * - A module that is loaded with RTLD_LOCAL, as Python's are, can bring its own MPI_ functions: the
 *   stubs of a sequential solver, a tool, or a second MPI. Its calls are sent straight to those.
 * - An object can test a weak symbol to learn whether there is an MPI, or whether that has some
 *   function. If only the preload has it, the symbol is made NULL.
 * - A Fortran binding may call PMPI_X, and so bypass us while the C code of another rank does not.
 *   Those calls are sent to us. The binding has then converted the arguments itself, so that its
 *   names, its constants and its compiler make no difference. */
#include "preload/shim/imports.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "preload/elf.h"
#include "preload/shim/affinity.h"
#include "preload/shim/symbols.h"
#include "preload/variables.h"
#include "util/settings.h"

/* The languages in which an object defines an MPI function. */
enum {
    IN_C = 1,
    IN_FORTRAN = 2
};

/* The object that is being corrected. module and languages are filled in when they are first
 * needed, since most objects need neither. */
struct visit {
    struct bm_object object;
    void *module; /* the handle by which the object reaches names outside the global scope */
    bool has_languages;
    unsigned char languages[BM_MPI_FUNCTIONS];
};

/* Returns the function to which the object's use of name would be bound without the preload, or
 * NULL. It also looks for the MPI through the object's module, if none has been found yet. */
static void *find_without_us(struct visit *visit, const char *name)
{
    void *found = bm_symbols_without_us(name, visit->module);
    if (!found && !visit->module) {
        visit->module = dlopen(bm_object_root(&visit->object).path, RTLD_LAZY | RTLD_NOLOAD);
        found = bm_symbols_without_us(name, visit->module);
    }
    bm_symbols_mpi(visit->module);
    return found;
}

/* ---- Calls of MPI_X ---- */

/* If the object would call another MPI_X than the one behind the preload, bind it to that one. If
 * it would find none, and can do without, bind it to none. */
static void keep_own_function(struct visit *visit, const struct bm_import *import,
                              struct bm_symbol *symbol)
{
    void *own = find_without_us(visit, import->name);
    if ((own ? own == symbol->next : !import->is_optional) || bm_symbols_ahead(import->name))
        return;
    bm_object_redirect(&visit->object, import->slot, own);
    /* If the module's PMPI_X is that of our MPI, then its own MPI_X belongs to a tool. */
    if (own && symbol->pmpi && find_without_us(visit, symbol->pmpi_name) == symbol->pmpi)
        symbol->module_tool = own;
}

/* ---- Calls of PMPI_X ---- */

/* A Fortran name is the C one in lower or in upper case, followed by nothing or by a suffix that
 * starts with an underscore, such as _, __, _f08_ or _fts_. One subroutine can have both the plain
 * and the large-count form behind it. */
static bool is_fortran_name(const char *name, const char *c_name)
{
    size_t length = strlen(c_name);
    if (!strcmp(c_name + length - strlen("_c"), "_c"))
        length -= strlen("_c");
    return !strncasecmp(name, c_name, length) && (!name[length] || name[length] == '_') &&
           strncmp(name, c_name, length) != 0;
}

/* If name is the C or a Fortran name of an intercepted function, record that in
 * visit->languages. */
static void record_language(const char *name, void *context)
{
    struct visit *visit = context;
    size_t start = strlen("MPI_");
    if (strncasecmp(name, "MPI_", start) != 0)
        return;
    for (size_t i = 0; i < BM_MPI_FUNCTIONS; i++) {
        const char *c_name = bm_symbols[i].pmpi_name + 1;
        if ((name[start] | ('a' - 'A')) != (c_name[start] | ('a' - 'A')))
            continue;
        visit->languages[i] |= !strcmp(name, c_name)           ? IN_C
                               : is_fortran_name(name, c_name) ? IN_FORTRAN
                                                               : 0;
    }
}

/* Redirect an import of PMPI_X to the preload if the object is a Fortran binding of that call.
 *
 * An object that defines the call in C is a tool, whose own PMPI_ calls are left alone. The calls
 * that start MPI are the exception: all ranks must start bindmap together, and no later call is
 * sure to be made by all. */
static void redirect_pmpi_call(struct visit *visit, const struct bm_import *import,
                               struct bm_symbol *symbol)
{
    if (!visit->has_languages)
        bm_object_each_export(&visit->object, record_language, visit);
    visit->has_languages = true;
    int languages = visit->languages[symbol - bm_symbols];
    if (!languages || find_without_us(visit, import->name) != symbol->pmpi || !symbol->pmpi)
        return;
    symbol->has_fortran |= (languages & IN_FORTRAN) != 0;
    if (languages == IN_FORTRAN || !strncmp(import->name, "PMPI_Init", strlen("PMPI_Init")))
        bm_object_redirect(&visit->object, import->slot, symbol->pmpi_entry);
}

/* ---- Each object ---- */

static void correct_import(const struct bm_import *import, void *visit)
{
    bool is_pmpi = import->name[0] == 'P';
    struct bm_symbol *symbol = bm_symbols_find(import->name + is_pmpi);
    if (symbol && !is_pmpi)
        keep_own_function(visit, import, symbol);
    else if (symbol && !import->is_defined && !bm_setting_bool(BM_VARIABLE_DISABLE, false))
        redirect_pmpi_call(visit, import, symbol);
}

static void correct_object(struct bm_object object)
{
    int saved_errno = errno;
    struct visit visit = {.object = object};
    bm_object_each_import(&object, correct_import, &visit);
    bm_affinity_watch(&object);
    if (visit.module)
        dlclose(visit.module);
    dlerror(); /* clear our failed look-ups, so that the program does not see them */
    errno = saved_errno;
}

void bm_imports_correct_all(void)
{
    struct bm_object object;
    for (int number = 0; bm_object_by_number(number, &object); number++)
        correct_object(object);
}

#define START_HOOK "__gmon_start__"

static bool has_corrected_program;

/* Most programs start with neither an MPI nor stubs of one, and then only weak symbols can be
 * wrong. Visiting all imports would delay the start of a large program by over a millisecond. */
__attribute__((constructor)) static void correct_program(void)
{
    struct bm_object object;
    bool has_mpi_functions = bm_symbols_without_us("MPI_Init", NULL);
    for (int number = 0; bm_object_by_number(number, &object); number++)
        if (has_mpi_functions || bm_object_has_weak_import(&object, "MPI_"))
            correct_object(object);
        else
            bm_affinity_watch(&object);
    has_corrected_program = true;
    /* A program built with -pg exports a __gmon_start__ of its own, which would hide ours from the
     * libraries that it loads later. Hiding the program's does no harm: its start code calls it
     * directly, and later calls of it do nothing. */
    if (bm_symbols_ahead(START_HOOK) && bm_object_by_number(0, &object))
        bm_object_hide_export(&object, START_HOOK);
    dlerror(); /* clear our failed look-ups, so that the program does not see them */
}

/* The start code that the compiler links into every shared library calls __gmon_start__, if that
 * exists, before the library's constructors. It is the one moment between the linking of a module
 * and its first call.
 *
 * Wrapping dlopen instead would change whose run path it searches. Nor can an intercepted function
 * tell its caller by the return address, which is wrong after a tail call. */
void correct_new_library(void) __asm__(START_HOOK);

void correct_new_library(void)
{
    struct bm_object object;
    if (!bm_object_at(__builtin_return_address(0), &object))
        return;
    /* The libraries of the program itself can start before this one, and are corrected later. */
    if (has_corrected_program)
        correct_object(object);
    else
        bm_affinity_watch(&object);
}
