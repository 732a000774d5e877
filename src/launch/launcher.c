#include "launch/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/settings.h"

/* The tasks on node number node, from a list such as "4(x2),3"; -1 if it is not there. */
static int slurm_node_tasks(const char *list, long node)
{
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

static struct bm_launcher read_launcher(enum bm_launcher_kind kind, const char *name,
                                        const char *const variables[4])
{
    int values[4];
    for (int i = 0; i < 4; i++)
        values[i] = variables[i] ? bm_setting_int(variables[i], -1) : -1;
    return (struct bm_launcher){kind, name, values[0], values[1], values[2], values[3]};
}

struct bm_launcher bm_launcher_detect(void)
{
    static const char *const openmpi[] = {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                                          "OMPI_COMM_WORLD_LOCAL_RANK",
                                          "OMPI_COMM_WORLD_LOCAL_SIZE"};
    static const char *const hydra[] = {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID",
                                        "MPI_LOCALNRANKS"};
    static const char *const slurm[] = {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID",
                                        NULL};
    if (bm_setting(openmpi[0]))
        return read_launcher(BM_LAUNCHER_OPENMPI, "openmpi", openmpi);
    if (bm_setting(hydra[2]))
        return read_launcher(BM_LAUNCHER_HYDRA, "hydra", hydra);
    /* A batch script has a task id too, but no step of its own. */
    if (bm_setting(slurm[0]) && bm_setting(slurm[1])) {
        struct bm_launcher launcher = read_launcher(BM_LAUNCHER_SLURM, "slurm", slurm);
        launcher.local_size = slurm_node_tasks(bm_setting("SLURM_STEP_TASKS_PER_NODE"),
                                               bm_setting_int("SLURM_NODEID", -1));
        return launcher;
    }
    return (struct bm_launcher){BM_LAUNCHER_NONE, "none", 0, 1, 0, 1};
}

bindmap_status_t bm_launcher_check(int world_size, const char *mpi)
{
    static const char *const names[] = {[BM_LAUNCHER_HYDRA] = "MPICH's mpiexec",
                                        [BM_LAUNCHER_OPENMPI] = "Open MPI's mpiexec",
                                        [BM_LAUNCHER_SLURM] = "srun"};
    struct bm_launcher launcher = bm_launcher_detect();
    if (world_size > 1 || launcher.size <= 1)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_LAUNCHER,
                   "built for %s, which does not join the %d processes that %s started; use %s",
                   mpi, launcher.size, names[launcher.kind],
                   launcher.kind == BM_LAUNCHER_SLURM
                       ? "srun --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH"
                       : "the mpiexec of the same MPI");
}
