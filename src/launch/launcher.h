/* What the launcher's environment says about this process. No communication. */
#ifndef BM_LAUNCH_LAUNCHER_H
#define BM_LAUNCH_LAUNCHER_H

#include "bindmap.h"

enum bm_launcher_kind {
    BM_LAUNCHER_NONE,
    BM_LAUNCHER_HYDRA,
    BM_LAUNCHER_OPENMPI,
    BM_LAUNCHER_SLURM
};

/* Numbers that the launcher does not give are -1; with no launcher, this is rank 0 of 1. */
struct bm_launcher {
    enum bm_launcher_kind kind;
    const char *name; /* "none", "hydra", "openmpi" or "slurm" */
    int rank;
    int size;
    int local_rank;
    int local_size;
};

/* The innermost launcher: mpiexec inside a Slurm job is not Slurm. */
struct bm_launcher bm_launcher_detect(void);

/* Fail with BINDMAP_ERR_LAUNCHER if MPI gave this process a world of one while its launcher
 * started several. mpi names the MPI that this was built for. */
bindmap_status_t bm_launcher_check(int world_size, const char *mpi);

#endif
