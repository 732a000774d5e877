/* Corrects what the dynamic linker has bound an object's MPI calls to, before the object runs.
 *
 * The dynamic linker binds an object's MPI_ calls to the preload, and none of its PMPI_ calls.
 * These are the cases in which it does not do what we need:
 *
 * - Until the process has an MPI, the preload hides its functions. So the modules that bring the
 *   MPI are bound straight to it. Their calls are sent to us.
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

#include "preload/backend/abi.h"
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

/* Bind an import of MPI_X to the preload if it would have reached the function behind the preload.
 * Otherwise bind it to what it would have reached, which for a weak symbol can be nothing. */
static void correct_mpi_call(struct visit *visit, const struct bm_import *import,
                             struct bm_symbol *symbol)
{
    void *own = find_without_us(visit, import->name);
    bool is_right = own ? own == symbol->next && own != *import->slot : !import->is_optional;
    if (is_right || bm_symbols_ahead(import->name))
        return;
    if (own && own == symbol->next) {
        bm_object_redirect(&visit->object, import->slot, symbol->entry);
        return;
    }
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
        correct_mpi_call(visit, import, symbol);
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

static bool is_start_hook(const char *name)
{
    return !strcmp(name, START_HOOK);
}

/* Correct an object of a process that has neither an MPI nor stubs of one so far. Only weak symbols
 * can then be wrong, and visiting all imports would delay a large program by over a millisecond. */
static void correct_weak_imports(struct bm_object object)
{
    if (bm_object_has_weak_import(&object, "MPI_"))
        correct_object(object);
    else
        bm_affinity_watch(&object);
}

static enum {
    STARTING,    /* the program's own libraries are being started */
    WITHOUT_MPI, /* our functions are hidden until an MPI is loaded */
    WITH_MPI,
    DISABLED /* our functions stay hidden */
} process_state;

__attribute__((constructor)) static void correct_program(void)
{
    struct bm_object object;
    bool has_mpi_functions = bm_symbols_without_us("MPI_Init", NULL);
    for (int number = 0; bm_object_by_number(number, &object); number++)
        (has_mpi_functions ? correct_object : correct_weak_imports)(object);
    process_state = bm_symbols_mpi(NULL)                          ? WITH_MPI
                    : bm_setting_bool(BM_VARIABLE_DISABLE, false) ? DISABLED
                                                                  : WITHOUT_MPI;
    if (process_state != WITH_MPI)
        bm_symbols_hide();
    /* A program built with -pg exports a __gmon_start__ of its own, which would hide ours from the
     * libraries that it loads later. Hiding the program's does no harm: its start code calls it
     * directly, and later calls of it do nothing. */
    if (bm_symbols_ahead(START_HOOK) && bm_object_by_number(0, &object))
        bm_object_set_exports(&object, is_start_hook, false);
    dlerror(); /* clear our failed look-ups, so that the program does not see them */
}

/* An MPI is mostly found through a module that calls it. But a module without start code is not
 * visited, so a library with "mpi" in its name is examined too. Once there is an MPI, all that was
 * loaded with it is corrected. */
static void look_for_mpi(struct bm_object object)
{
    int saved_errno = errno;
    struct visit visit = {.object = object};
    if (strstr(basename(object.path), "mpi"))
        find_without_us(&visit, BM_MPI_TEST_SYMBOL);
    if (visit.module)
        dlclose(visit.module);
    if (bm_symbols_mpi(NULL)) {
        process_state = WITH_MPI;
        bm_imports_correct_all();
    }
    dlerror();
    errno = saved_errno;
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
    if (process_state == DISABLED || !bm_object_at(__builtin_return_address(0), &object))
        return;
    /* The libraries of the program itself can start before this one, and are corrected later. Their
     * constructors may test a weak symbol, though. */
    (process_state == STARTING ? correct_weak_imports : correct_object)(object);
    if (process_state == WITHOUT_MPI)
        look_for_mpi(object);
}
