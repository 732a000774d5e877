/* What a PMIx server knows about this process.
 *
 * These only use a connection that is already open, by MPI or by bindmap_create_pmix: a server
 * takes a second client of the same rank for the first, and its goodbye for the rank's. Without
 * one they report nothing. */
#ifndef BM_LAUNCH_PMIX_H
#define BM_LAUNCH_PMIX_H

#include "topo/machine.h"
#include "util/hash.h"

struct bm_pmix_job {
    struct bm_id name; /* a hash of the namespace */
    int rank;
    int local_rank; /* among the local peers, or -1 */
    int local_size;
    int first_peer; /* the lowest of them */
};

bool bm_pmix_job(struct bm_pmix_job *job);

/* Set claim to the binding that the server reports. */
bool bm_pmix_launcher_mask(hwloc_bitmap_t launcher_mask);

/* The server's topology as a discovery, if it has all CPUs, memory and devices; else NULL. */
bindmap_machine_t *bm_pmix_machine(void);

#endif
