/* Where the preload's jump for a name should go: to the outermost layer that the call needs. A call
 * that needs none goes straight to the MPI. */
#include <string.h>

#include "preload/fortran.h"
#include "preload/links.h"
#include "preload/start.h"

/* ---- MPI started by a tool's Fortran wrapper, which need not come through our C one ---- */

static void *_Atomic fortran_tools[2];

static void init_by_tool(MPI_Fint *error)
{
    MPI_Fint code = MPI_SUCCESS;
    bm_start_expect();
    ((__typeof__(init_by_tool) *) fortran_tools[0])(&code);
    bm_fortran_return(error, bm_start(code));
}

static void init_thread_by_tool(MPI_Fint *required, MPI_Fint *provided, MPI_Fint *error)
{
    MPI_Fint code = MPI_SUCCESS;
    bm_start_expect();
    ((__typeof__(init_thread_by_tool) *) fortran_tools[1])(required, provided, &code);
    bm_fortran_return(error, bm_start(code));
}

static void *through_tool(enum bm_mpi_call call, void *tool)
{
    if (call != BM_MPI_Init && call != BM_MPI_Init_thread)
        return tool;
    fortran_tools[call == BM_MPI_Init_thread] = tool;
    return call == BM_MPI_Init ? (void *) init_by_tool : (void *) init_thread_by_tool;
}

/* ---- Routes ---- */

static void *route_fortran(const struct bm_shim *shim, enum bm_mpi_call call, enum bm_form form)
{
    struct bm_definition other = shim->look_up(bm_call_names[call][form], true);
    const struct bm_links *links = &bm_links[call][BM_FORM_C];
    if (other.tool && !other.is_ahead)
        return through_tool(call, other.next);
    bool is_needed = links->under_fortran != links->under_wrapper &&
                     (form == BM_FORM_F08 BM_IF_OPENMPI(|| form == BM_FORM_FORTRAN));
    return is_needed ? bm_fortran_wrappers[call] : other.next;
}

void *bindmap_route(const struct bm_shim *shim, const char *name)
{
    bm_links_open(shim);
    for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++) {
        for (enum bm_form form = 0; form < BM_FORMS; form++) {
            if (!bm_call_names[call][form] || strcmp(name, bm_call_names[call][form]) != 0)
                continue;
            bm_start_check();
            return form <= BM_FORM_LARGE ? bm_links[call][form].under_fortran
                                         : route_fortran(shim, call, form);
        }
    }
    return strcmp(name, BM_START_NAME) ? shim->look_up(name, false).next : (void *) bm_start;
}
