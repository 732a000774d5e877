/* What a PMIx server knows about this process.
 *
 * These functions only use a connection that MPI or bindmap_create_pmix has already opened, and
 * return false or NULL if there is none. They must not open their own: the server would mistake it
 * for the rank's real connection, and would take its closing to mean that the rank has finished.
 * They work in a build without PMIx too, since they use the library that the MPI has loaded. */
#ifndef BM_LAUNCH_PMIX_H
#define BM_LAUNCH_PMIX_H

#include "topo/machine.h"
#include "util/hash.h"

struct bm_pmix_job {
    struct bm_id name; /* a hash of the namespace */
    int rank;
    int local_rank; /* among the job's ranks on this node, or -1 */
    int local_size;
    int first_peer; /* the lowest rank on this node */
};

bool bm_pmix_job(struct bm_pmix_job *job);

/* Set launcher_mask to the binding that the server reports. Returns false if it reports none. */
bool bm_pmix_launcher_mask(hwloc_bitmap_t launcher_mask);

/* Return the server's topology in the form of a result of bm_discover, or NULL unless it has all
 * the machine's CPUs, memory and devices. */
bindmap_machine_t *bm_pmix_machine(void);

#endif
