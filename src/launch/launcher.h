/* What the launcher's environment says about this process. No communication. It needs libc alone,
 * since the preload library links it. */
#ifndef BM_LAUNCH_LAUNCHER_H
#define BM_LAUNCH_LAUNCHER_H

#include <sys/types.h>

#include "util/hash.h"

/* A row of the table of launchers. Variables that a launcher lacks are NULL. */
struct bm_launcher_type {
    const char *name;       /* in reports */
    const char *title;      /* in messages */
    const char *markers[2]; /* it started this process if these variables are set */
    const char *rank, *size, *local_rank, *local_size;
    const char *job[3];       /* with the PMIx namespace, these tell its jobs apart */
    const char *node;         /* and this a job's nodes */
    const char *proxy_socket; /* for a job with no name: leads to the launcher's process here */
    const char *other_mpi;   /* what to use, if it can join the ranks of any MPI */
    const char *gpu_list;     /* where it lists the GPUs that it gave */
    int (*count_local)(void); /* in place of local_size */
    /* The CPUs that it claims to have bound a rank to, in place of PMIx's answer: a hexadecimal
     * mask to free, or NULL. */
    char *(*read_mask)(int local_rank);
    bool needs_namespace;    /* its variables alone do not name a job */
    bool binds_to_objects;   /* unasked, so ranks with one mask were not given just those CPUs */
    bool has_unbound_daemon; /* whose own mask says nothing of the job's */
    bool makes_terminal;     /* for rank 0, also when the job's output goes to a file */
    /* Its ranks are no MPI job. They fork loaders, get OMP_NUM_THREADS=1 unasked, and choose the
     * GPU with the number of their local rank. */
    bool runs_pytorch;
};

/* Numbers that the launcher does not give are -1; with no launcher, this is rank 0 of 1. */
struct bm_launcher {
    const struct bm_launcher_type *type;
    int rank, size, local_rank, local_size;
    int granted_cpus, granted_gpus; /* of this node, by a scheduler; 0 if not known */
};

/* The innermost launcher: mpiexec inside a Slurm job is not Slurm. */
struct bm_launcher bm_launcher_detect(void);

/* The process that started this one, past any wrapper scripts; 0 if it cannot be seen. */
pid_t bm_launcher_process(const struct bm_launcher *launcher);

/* A variable that shows this process to be a rank of a launcher that the table lacks, or NULL. */
const char *bm_launcher_unknown_marker(const struct bm_launcher *launcher);

/* Add the variables that name the launcher's job to id. */
struct bm_id bm_launcher_hash_job(const struct bm_launcher *launcher, struct bm_id id);

/* Turn *job, a hash of the PMIx namespace, into a name that all ranks of the job share and no other
 * job has. False if the launcher gives no such name. */
bool bm_launcher_name_job(const struct bm_launcher *launcher, struct bm_id *job);

/* Fail with BINDMAP_ERR_LAUNCHER if MPI gave this process a world of one while its launcher
 * started several. mpi names the MPI that this was built for. */
bindmap_status_t bm_launcher_check(int world_size, const char *mpi);

/* Before this process exits with code: end the job, where the launcher would let the other ranks
 * wait in MPI_Init for ever. */
void bm_launcher_abort(int code);

#endif
