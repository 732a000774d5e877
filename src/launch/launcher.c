/* Holds the table of known launchers, and detects which of them started this process. */
#include "launch/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/process.h"
#include "util/error.h"
#include "util/settings.h"

/* The number of Slurm tasks on this node, or -1 if it is unknown. Slurm lists the counts of all
 * nodes in a form such as "4(x2),3". */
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

/* Slurm lists a hexadecimal mask for each local task. If there are more tasks than masks, the list
 * wraps around. */
static char *read_slurm_mask(int local_rank)
{
    const char *type = bm_setting("SLURM_CPU_BIND_TYPE");
    const char *list = bm_setting("SLURM_CPU_BIND_LIST");
    if (!type || !list || strncmp(type, "mask_cpu", strlen("mask_cpu")) != 0 || strchr(list, '*'))
        return NULL;
    const char *at = list;
    for (int i = 0; i < local_rank; i++)
        at = strchr(at, ',') ? strchr(at, ',') + 1 : list;
    return strndup(at, strcspn(at, ","));
}

/* The number of Flux tasks on this node, which Flux does not report. This assumes that the tasks
 * are spread evenly, and that the first nodes have one more if there is a remainder. Returns -1
 * unless this task's rank and local rank fit such a block or cyclic distribution. */
static int count_flux_tasks(void)
{
    int tasks = bm_setting_int("FLUX_JOB_SIZE", 0), nodes = bm_setting_int("FLUX_JOB_NNODES", 0);
    int rank = bm_setting_int("FLUX_TASK_RANK", 0), local = bm_setting_int("FLUX_TASK_LOCAL_ID", 0);
    if (nodes < 1 || tasks < nodes || local > rank)
        return -1;
    int each = tasks / nodes, extra = tasks % nodes, first = rank - local;
    int in_fuller_nodes = extra * (each + 1), count = first < in_fuller_nodes ? each + 1 : each;
    bool is_block = (first < in_fuller_nodes ? first : first - in_fuller_nodes) % count == 0;
    bool is_cyclic = extra == 0 && rank / nodes == local;
    return (is_block || is_cyclic) && local < count ? count : -1;
}

/* Under Open MPI 4, only 16 bits of the PMIx namespace differ between two runs of mpiexec, so these
 * variables are added to the job id. */
#define ORTE_JOB "OMPI_MCA_orte_hnp_uri", "OMPI_MCA_orte_precondition_transports"

/* The four strings after the markers are the variables for the rank, size, local rank and local
 * size. If the evidence for two launchers is equal, the first row wins. */
/* clang-format off */
static const struct bm_launcher_type types[] = {
    {"torchrun", "torchrun", {"TORCHELASTIC_RUN_ID", "LOCAL_RANK"},
     "RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE",
     .job = {"TORCHELASTIC_RUN_ID", "MASTER_PORT", "TORCHELASTIC_RESTART_COUNT"},
     .node = "GROUP_RANK", .runs_pytorch = true},
    {"openmpi", "Open MPI's mpiexec", {"OMPI_COMM_WORLD_RANK"},
     "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE",
     .job = {ORTE_JOB}, .node = "PMIX_SERVER_URI2",
     .needs_namespace = true, .binds_to_objects = true, .makes_terminal = true},
    {"hydra", "MPICH's mpiexec", {"MPI_LOCALRANKID"},
     "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", .daemon = "hydra_pmi_proxy",
     .proxy_socket = "PMI_FD"},
    {"intelmpi", "Intel MPI's mpiexec", {"MPI_LOCALRANKID", "I_MPI_INFO_NP"},
     "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", .daemon = "hydra_pmi_proxy",
     .proxy_socket = "PMI_FD", .binds_to_objects = true},
    {"pals", "PALS's mpiexec", {"PALS_LOCAL_RANKID"},
     "PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE",
     .daemon = "palsd", .job = {"PALS_APID"}, .node = "PALS_NODEID",
     .mpi_advice = "an MPI with the PMI or PMIx of PALS", .binds_to_objects = true},
    {"flux", "Flux", {"FLUX_TASK_LOCAL_ID"},
     "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID", .count_local = count_flux_tasks,
     .daemon = "flux-shell", .job = {"FLUX_JOB_ID"}, .node = "FLUX_URI",
     .gpu_list = "CUDA_VISIBLE_DEVICES",
     .mpi_advice = "flux run -o pmi=pmix for Open MPI 5, or else -o pmi=simple"},
    /* A batch script has SLURM_PROCID too, but only a task of srun has SLURM_STEP_NUM_TASKS. */
    {"slurm", "srun", {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
     "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", .count_local = count_slurm_tasks,
     .daemon = "slurmstepd",
     .job = {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_CLUSTER_NAME"}, .node = "SLURM_NODEID",
     .mpi_advice = "srun --mpi=pmix for Open MPI or --mpi=pmi2 for MPICH",
     .read_mask = read_slurm_mask, .has_unbound_daemon = true},
    {"none", .job = {ORTE_JOB}, .needs_namespace = true},
};
/* clang-format on */

#define NO_LAUNCHER (&types[sizeof types / sizeof *types - 1])

static bool has_markers(const struct bm_launcher_type *type)
{
    return bm_setting(type->markers[0]) && (!type->markers[1] || bm_setting(type->markers[1]));
}

/* Whether an ancestor lacks our values of the rank variables of this type of launcher. The nearest
 * such ancestor is the launcher, and any nearer ones are wrappers. */
static bool is_launcher(pid_t process, const struct bm_launcher_type *type)
{
    const char *const variables[] = {type->local_rank, type->rank, type->size, type->job[0]};
    return !bm_process_has_our_values(process, variables, sizeof variables / sizeof *variables);
}

/* The number in a variable, or -1 if it is unset. Returns if_none if variable is NULL. */
static int number_in(const char *variable, int if_none)
{
    return variable ? bm_setting_int(variable, -1) : if_none;
}

static int count_local_ranks(const struct bm_launcher_type *type)
{
    return type->count_local ? type->count_local() : number_in(type->local_size, 1);
}

/* Rate the evidence that process, which has set the variables of several launchers, is one of this
 * type. For example, Slurm sets some of PALS's variables on an HPE Cray. The strongest evidence is
 * the name of the process. Next is the number of local ranks, which borrowed variables do not give,
 * and which is larger for an inner launcher. Last is how many of the type's markers are new, and
 * not left over from an outer job. process is 0 if it is not visible. */
static int64_t rate_evidence(pid_t process, const struct bm_launcher_type *type)
{
    bool has_name = type->daemon && bm_process_has_name(process, type->daemon);
    int new_markers = !bm_process_has_our_values(process, &type->markers[0], 1) +
                      !bm_process_has_our_values(process, &type->markers[1], 1);
    return (int64_t) has_name << 40 | ((int64_t) count_local_ranks(type) + 1) << 2 | new_markers;
}

/* Return the type of launcher that process is, or NO_LAUNCHER if it only passed variables on. */
static const struct bm_launcher_type *type_of_ancestor(pid_t process)
{
    const struct bm_launcher_type *best = NO_LAUNCHER;
    int64_t most = -1;
    for (const struct bm_launcher_type *type = types; type < NO_LAUNCHER; type++) {
        int64_t evidence =
            has_markers(type) && is_launcher(process, type) ? rate_evidence(process, type) : -1;
        if (evidence > most) {
            best = type;
            most = evidence;
        }
    }
    return best;
}

/* Launchers can be nested, and then the markers of all of them are set. In that case, walk up the
 * ancestors until one of them is found to be a launcher. */
static const struct bm_launcher_type *find_innermost(void)
{
    const struct bm_launcher_type *found = NO_LAUNCHER;
    int count = 0;
    for (const struct bm_launcher_type *type = types; type < NO_LAUNCHER; type++)
        if (has_markers(type) && count++ == 0)
            found = type;
    if (count < 2)
        return found;
    pid_t process = getppid();
    while ((found = type_of_ancestor(process)) == NO_LAUNCHER && process > 0)
        process = bm_process_parent(process);
    return found;
}

static int count_granted_gpus(const struct bm_launcher_type *type)
{
    const char *list = type->gpu_list ? bm_setting(type->gpu_list) : NULL;
    int count = list ? 1 : bm_setting_int("SLURM_GPUS_ON_NODE", 0);
    for (; list && *list; list++)
        count += *list == ',';
    return count;
}

struct bm_launcher bm_launcher_detect(void)
{
    const struct bm_launcher_type *type = find_innermost();
    return (struct bm_launcher){
        .type = type,
        .rank = number_in(type->rank, 0),
        .size = number_in(type->size, 1),
        .local_rank = number_in(type->local_rank, 0),
        .local_size = count_local_ranks(type),
        .granted_cpus = bm_setting_int("SLURM_CPUS_ON_NODE", 0),
        .granted_gpus = count_granted_gpus(type),
    };
}

pid_t bm_launcher_process(const struct bm_launcher *launcher)
{
    const struct bm_launcher_type *type = launcher->type;
    pid_t process = bm_process_at_socket(number_in(type->proxy_socket, -1));
    if (process > 0 || type == NO_LAUNCHER)
        return process;
    for (process = getppid(); process > 0 && !is_launcher(process, type);)
        process = bm_process_parent(process);
    return process;
}

const char *bm_launcher_unknown_marker(const struct bm_launcher *launcher)
{
    /* Slurm's variables are left out, because a batch script has them too. */
    static const char *const markers[] = {"LOCAL_RANK",
                                          "RANK",
                                          "PMI_RANK",
                                          "PMI_ID",
                                          "PMI_LOCAL_RANK",
                                          "PMIX_RANK",
                                          "FLUX_TASK_RANK",
                                          "PALS_RANKID",
                                          "ALPS_APP_PE",
                                          "MP_CHILD",
                                          "MPT_LRANK",
                                          "MV2_COMM_WORLD_LOCAL_RANK",
                                          "OMPI_COMM_WORLD_LOCAL_RANK",
                                          "JSM_NAMESPACE_LOCAL_RANK"};
    for (size_t i = 0; launcher->type == NO_LAUNCHER && i < sizeof markers / sizeof *markers; i++)
        if (bm_setting(markers[i]))
            return markers[i];
    /* If a known launcher started only one task on this node, that task can itself be an unknown
     * launcher. */
    if (launcher->local_size != 1)
        return NULL;
    return bm_setting_int("LOCAL_WORLD_SIZE", 1) > 1 ? "LOCAL_WORLD_SIZE"
           : bm_setting_int("LOCAL_RANK", 0) > 0     ? "LOCAL_RANK"
                                                     : NULL;
}

struct bm_id bm_launcher_hash_job(const struct bm_launcher *launcher, struct bm_id id)
{
    const char *const *job = launcher->type->job;
    for (size_t i = 0; i < sizeof launcher->type->job / sizeof *job && job[i]; i++)
        id = bm_hash_text(id, bm_setting(job[i]));
    return id;
}

bool bm_launcher_job_id(const struct bm_launcher *launcher, struct bm_id *job)
{
    const struct bm_launcher_type *type = launcher->type;
    if (type->proxy_socket)
        return bm_proxy_job_id(bm_process_at_socket(number_in(type->proxy_socket, -1)), job);
    *job = bm_launcher_hash_job(launcher, *job);
    return bm_setting("PMIX_NAMESPACE") || !type->needs_namespace;
}

bindmap_status_t bm_launcher_check(int world_size, const char *mpi)
{
    struct bm_launcher launcher = bm_launcher_detect();
    const char *advice = launcher.type->mpi_advice;
    if (world_size > 1 || launcher.size <= 1 || launcher.type->runs_pytorch)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_LAUNCHER,
                   "its MPI is %s, which does not join the %d processes that %s started; use %s",
                   mpi, launcher.size, launcher.type->title,
                   advice ? advice : "the mpiexec of the same MPI");
}

void bm_launcher_abort(int code)
{
    struct bm_launcher launcher = bm_launcher_detect();
    if (!launcher.type->proxy_socket || launcher.size <= 1)
        return;
    /* On an abort, Hydra drops any output that it has not forwarded yet. Give it time to forward
     * our error message. */
    usleep(200000);
    dprintf(number_in(launcher.type->proxy_socket, -1), "cmd=abort exitcode=%d\n", code);
}
