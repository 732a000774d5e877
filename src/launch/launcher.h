/* What the launcher's environment variables say about this process. Nothing here communicates with
 * other ranks. This code must need only libc, because the preload library links it. */
#ifndef BM_LAUNCH_LAUNCHER_H
#define BM_LAUNCH_LAUNCHER_H

#include <sys/types.h>

#include "util/hash.h"

/* One row of the table of launchers. Most of the strings are names of environment variables, and
 * are NULL if the launcher has no such variable. */
struct bm_launcher_type {
    const char *name;       /* its name in reports */
    const char *title;      /* its name in messages */
    const char *markers[2]; /* variables that are set in every process that it starts */
    const char *rank, *size, *local_rank, *local_size;
    const char *daemon;       /* the name of the process that starts its ranks, if that is fixed */
    const char *job[3];       /* variables that, with the PMIx namespace, identify a job */
    const char *node;         /* a variable that differs between the nodes of a job */
    const char *proxy_socket; /* a variable with the descriptor of a socket to Hydra's proxy */
    const char *mpi_advice;   /* if it can start any MPI, advice on how; for an error message */
    const char *gpu_list;     /* a variable that lists the GPUs that it granted */
    int (*count_local)(void); /* computes the local size if no variable holds it */
    /* Return the mask that the launcher says it gave a local rank, as a hexadecimal string that the
     * caller frees, or NULL. If this function is NULL, PMIx is asked for the mask instead. */
    char *(*read_mask)(int local_rank);
    bool needs_namespace; /* its variables identify a job only with the PMIx namespace */
    /* It binds ranks to hardware objects by default. So if all ranks have one object as their mask,
     * the job is not necessarily confined to that object. */
    bool binds_to_objects;
    bool has_unbound_daemon; /* its daemon is not bound, so its mask is not the job's */
    bool makes_terminal;     /* rank 0 gets a terminal even if the output goes to a file */
    /* Its ranks are PyTorch workers and not an MPI job. They fork data loaders, get
     * OMP_NUM_THREADS=1 by default, and use the GPU whose number is their local rank. With
     * --virtual-local-rank, that is 0 in all of them. */
    bool runs_pytorch;
};

/* The launcher of this process. A number that it does not provide is -1. Without a launcher, the
 * process is rank 0 of 1. */
struct bm_launcher {
    const struct bm_launcher_type *type;
    int rank, size, local_rank, local_size;
    int granted_cpus, granted_gpus; /* what a scheduler granted on this node; 0 if unknown */
};

/* Detect the innermost launcher. For example, under mpiexec inside a Slurm job this is mpiexec. */
struct bm_launcher bm_launcher_detect(void);

/* The launcher's process on this node, skipping any wrapper scripts. Returns 0 if it is not
 * visible. */
pid_t bm_launcher_process(const struct bm_launcher *launcher);

/* If this process seems to be a rank of a launcher that is not in the table, return the name of the
 * variable that shows it. Otherwise return NULL. */
const char *bm_launcher_unknown_marker(const struct bm_launcher *launcher);

/* Hash the values of the variables that identify the launcher's job into id, and return the
 * result. */
struct bm_id bm_launcher_hash_job(const struct bm_launcher *launcher, struct bm_id id);

/* Turn *job, which holds a hash of the PMIx namespace, into an id that all ranks of the job share
 * and no other job has. Returns false if the launcher provides too little for that. */
bool bm_launcher_job_id(const struct bm_launcher *launcher, struct bm_id *job);

/* Fail with BINDMAP_ERR_LAUNCHER if MPI_COMM_WORLD has one rank although the launcher started
 * several. That happens with the launcher of another MPI. mpi is the name of the MPI that is
 * running. */
bindmap_status_t bm_launcher_check(int world_size, const char *mpi);

/* Call this before exiting with code. Under Hydra it aborts the job, whose other ranks would
 * otherwise wait in MPI_Init for ever. Under other launchers it does nothing. */
void bm_launcher_abort(int code);

#endif
