/* Who this process is, from PMIx and the launcher. No communication with other ranks. */
#ifndef BM_LAUNCH_IDENTITY_H
#define BM_LAUNCH_IDENTITY_H

#include "create/process.h"

/* Fill in process, but for is_world. The rank and size are -1 where there is no MPI_COMM_WORLD.
 * The job and the rank in it never change after the first call. Thread-safe. */
bindmap_status_t bm_process_identify(int world_rank, int world_size, struct bm_process *process);

#endif
