/* Identifying this process from PMIx and the launcher, without communicating with other ranks. */
#ifndef BM_LAUNCH_IDENTITY_H
#define BM_LAUNCH_IDENTITY_H

#include "create/process.h"

/* Fill in process, except for is_world and skips_devices. Pass -1 for world_rank and world_size if
 * there is no MPI_COMM_WORLD. The result of the first successful call is cached, so the job and the
 * rank in it never change. Thread-safe. */
bindmap_status_t bm_process_identify(int world_rank, int world_size, struct bm_process *process);

#endif
