/* What a process knows of itself when a creation starts. */
#ifndef BM_CREATE_PROCESS_H
#define BM_CREATE_PROCESS_H

#include "topo/machine.h"
#include "util/hash.h"

struct bm_process {
    struct bm_id job;
    int job_rank;
    int local_rank;     /* among its job's ranks on its node, or -1 if nobody says */
    int local_size;     /* likewise */
    bool is_world;      /* the ranks that take part are its whole job, in order */
    bool skips_devices; /* the map needs no devices */
    /* Set claim to the binding that the launcher claims, or leave it empty. */
    void (*read_launcher_mask)(hwloc_bitmap_t launcher_mask);
    /* The launcher's discovery of the whole machine, to free with free(); or NULL. */
    bindmap_machine_t *(*launcher_machine)(void);
};

#endif
