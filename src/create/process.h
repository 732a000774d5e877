/* What a process knows about itself when it starts to create a map. */
#ifndef BM_CREATE_PROCESS_H
#define BM_CREATE_PROCESS_H

#include "topo/machine.h"
#include "util/hash.h"

struct bm_process {
    struct bm_id job;
    int job_rank;
    int local_rank;     /* among its job's ranks on its node, or -1 if unknown */
    int local_size;     /* the number of its job's ranks on its node, or -1 if unknown */
    bool is_world;      /* the new map covers its whole job, in rank order */
    bool skips_devices; /* the new map does not need GPUs and NICs */
    /* Set launcher_mask to the mask that the launcher says it gave this process, or leave it
     * empty. */
    void (*read_launcher_mask)(hwloc_bitmap_t launcher_mask);
    /* Return the launcher's description of the whole machine, in the form of a result of
     * bm_discover, or NULL. The caller frees it with free(). */
    bindmap_machine_t *(*launcher_machine)(void);
};

#endif
