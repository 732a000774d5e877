#include "launch/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "topo/mask.h"
#include "util/error.h"
#include "util/settings.h"

/* The tasks on this node, from a list such as "4(x2),3"; -1 if it is not there. */
static int count_slurm_tasks(void)
{
    const char *list = bm_setting("SLURM_STEP_TASKS_PER_NODE");
    long node = bm_setting_int("SLURM_NODEID", -1);
    while (list && node >= 0) {
        char *end;
        long tasks = strtol(list, &end, 10);
        node -= strncmp(end, "(x", 2) == 0 ? strtol(end + 2, &end, 10) : 1;
        if (node < 0)
            return tasks > 0 && tasks <= INT32_MAX ? (int) tasks : -1;
        list = strchr(end, ',');
        list = list ? list + 1 : NULL;
    }
    return -1;
}

/* Slurm lists a mask in hexadecimal for each local task, and starts again at the end. */
static bool read_slurm_claim(int local_rank, hwloc_bitmap_t claim)
{
    const char *type = bm_setting("SLURM_CPU_BIND_TYPE");
    const char *list = bm_setting("SLURM_CPU_BIND_LIST");
    if (!type || !list || strncmp(type, "mask_cpu", strlen("mask_cpu")) != 0 || strchr(list, '*'))
        return false;
    const char *at = list;
    for (int i = 0; i < local_rank; i++)
        at = strchr(at, ',') ? strchr(at, ',') + 1 : list;
    char *mask = strndup(at, strcspn(at, ","));
    bool found = mask && hwloc_bitmap_taskset_sscanf(claim, mask) == 0 &&
                 hwloc_bitmap_last(claim) < BM_MAX_CPUS;
    free(mask);
    return found;
}

/* A namespace of Open MPI 4 has only 16 bits that differ between launchers. */
#define ORTE_JOB "OMPI_MCA_orte_hnp_uri", "OMPI_MCA_orte_precondition_transports"

/* The first row whose signs are set counts. */
/* clang-format off */
static const struct bm_launcher_type types[] = {
    {"openmpi", "Open MPI's mpiexec", {"OMPI_COMM_WORLD_RANK"},
     "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE",
     .job = {ORTE_JOB}, .node = "PMIX_SERVER_URI2",
     .needs_namespace = true, .binds_to_objects = true, .makes_terminal = true},
    {"hydra", "MPICH's mpiexec", {"MPI_LOCALRANKID"},
     "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", .proxy_socket = "PMI_FD"},
    /* A batch script has a task id too, but no step of its own. */
    {"slurm", "srun", {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
     "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", .count_local = count_slurm_tasks,
     .job = {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_CLUSTER_NAME"}, .node = "SLURM_NODEID",
     .other_mpi = "srun --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH",
     .read_claim = read_slurm_claim, .has_free_daemon = true},
    {"none", .job = {ORTE_JOB}, .needs_namespace = true},
};
/* clang-format on */

static bool has_sign(const char *variable)
{
    return !variable || bm_setting(variable);
}

static int number_in(const char *variable, int if_none)
{
    return variable ? bm_setting_int(variable, -1) : if_none;
}

struct bm_launcher bm_launcher_detect(void)
{
    const struct bm_launcher_type *type = types;
    while (!has_sign(type->signs[0]) || !has_sign(type->signs[1]))
        type++;
    return (struct bm_launcher){
        .type = type,
        .rank = number_in(type->rank, 0),
        .size = number_in(type->size, 1),
        .local_rank = number_in(type->local_rank, 0),
        .local_size = type->count_local ? type->count_local() : number_in(type->local_size, 1),
        .granted_cpus = bm_setting_int("SLURM_CPUS_ON_NODE", 0),
        .granted_gpus = bm_setting_int("SLURM_GPUS_ON_NODE", 0),
    };
}

struct bm_id bm_launcher_hash_job(const struct bm_launcher *launcher, struct bm_id id)
{
    const char *const *job = launcher->type->job;
    for (size_t i = 0; i < sizeof launcher->type->job / sizeof *job && job[i]; i++)
        id = bm_hash_text(id, bm_setting(job[i]));
    return id;
}

bindmap_status_t bm_launcher_check(int world_size, const char *mpi)
{
    struct bm_launcher launcher = bm_launcher_detect();
    const char *way_out = launcher.type->other_mpi;
    if (world_size > 1 || launcher.size <= 1)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_LAUNCHER,
                   "built for %s, which does not join the %d processes that %s started; use %s",
                   mpi, launcher.size, launcher.type->title,
                   way_out ? way_out : "the mpiexec of the same MPI");
}

void bm_launcher_abort(int code)
{
    struct bm_launcher launcher = bm_launcher_detect();
    if (!launcher.type->proxy_socket || launcher.size <= 1)
        return;
    /* Hydra drops the output that it has not forwarded yet, which would be the reason. */
    usleep(200000);
    dprintf(number_in(launcher.type->proxy_socket, -1), "cmd=abort exitcode=%d\n", code);
}
