/* Tells libbindmap-preload which function to call for an intercepted name: the outermost layer that
 * the call needs. A call that needs none goes straight to the MPI. */
#include <string.h>

#include "preload/call_chain.h"
#include "preload/start.h"

void *bindmap_route(const struct bm_shim *shim, const char *name)
{
    bm_call_chains_open(shim);
    bm_start_check();
    bool is_pmpi = name[0] == 'P';
    for (enum bm_mpi_call call = 0; call < BM_MPI_CALLS; call++) {
        for (enum bm_call_form form = 0; form < BM_FORMS; form++) {
            const struct bm_call_chains *chain = &bm_call_chains[call][form];
            if (bm_call_names[call][form] && !strcmp(name + is_pmpi, bm_call_names[call][form]))
                return is_pmpi ? chain->for_pmpi : chain->for_program;
        }
    }
    return NULL;
}
