/* bindmap plan: CPUs, GPUs, a NIC and thread places for the ranks of one node. */
#include "cli/wishes.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/job.h"
#include "cli/render/output.h"
#include "create/describe.h"
#include "launch/launcher.h"
#include "place/assign.h"
#include "place/emit.h"
#include "topo/discover.h"
#include "util/error.h"
#include "util/file.h"

/* Open MPI 5 still takes the older options, but says that they are deprecated. */
#if defined OMPI_MAJOR_VERSION && OMPI_MAJOR_VERSION >= 5
#define RANKFILE_OPTIONS "--map-by rankfile:file=%s:hwtcpus"
#else
#define RANKFILE_OPTIONS "--use-hwthread-cpus --rankfile %s"
#endif

struct plan {
    struct cli_wishes wishes;
    struct cli_output output;
    const char *emit;
    const char *hosts;
    char name[BM_NAME_SIZE];
    bindmap_machine_t *machine;
    uint32_t flags;
    struct bm_plan_request request;
    struct bm_masks masks;
};

bindmap_status_t cli_allowed_cpus(const bindmap_machine_t *machine, hwloc_bitmap_t cpus)
{
    hwloc_bitmap_zero(cpus);
    for (int i = 0; i < machine->cpu_count; i++)
        if (machine->cpu[i].allowed && hwloc_bitmap_set(cpus, (unsigned) machine->cpu[i].os) != 0)
            return bm_fail_memory();
    return BINDMAP_OK;
}

static bindmap_status_t keep_within(const char *list, const bindmap_machine_t *machine,
                                    hwloc_bitmap_t cpus)
{
    hwloc_bitmap_t within = hwloc_bitmap_alloc();
    bindmap_status_t status = within ? bm_cpulist_parse(list, within) : bm_fail_memory();
    for (int cpu = -1; status == BINDMAP_OK && (cpu = hwloc_bitmap_next(within, cpu)) >= 0;)
        if (!bm_machine_find_cpu(machine, cpu))
            status = bm_fail(BINDMAP_ERR_INPUT, "the machine has no CPU %d", cpu);
    if (status == BINDMAP_OK && hwloc_bitmap_and(cpus, cpus, within) != 0)
        status = bm_fail_memory();
    if (status == BINDMAP_OK && hwloc_bitmap_iszero(cpus))
        status = bm_fail(BINDMAP_ERR_INPUT, "the job may use none of CPUs %s", list);
    hwloc_bitmap_free(within);
    return status == BINDMAP_OK ? status : bm_fail(status, "--within: %s", bindmap_last_error());
}

bindmap_status_t cli_wishes_read(const struct cli_wishes *wishes, const bindmap_machine_t *machine,
                                 struct bm_plan_request *request, hwloc_bitmap_t cpus)
{
    request->threads = wishes->threads ? wishes->threads : bm_report_default_threads();
    if (!wishes->cpu_kind)
        request->core_type = BINDMAP_CORE_UNKNOWN;
    else if (strcasecmp(wishes->cpu_kind, "performance") == 0)
        request->core_type = BINDMAP_CORE_PERFORMANCE;
    else if (strcasecmp(wishes->cpu_kind, "efficiency") == 0)
        request->core_type = BINDMAP_CORE_EFFICIENCY;
    else
        return bm_fail(BINDMAP_ERR_INPUT, "--cpu-kind: '%s' is neither performance nor efficiency",
                       wishes->cpu_kind);
    return wishes->within ? keep_within(wishes->within, machine, cpus) : BINDMAP_OK;
}

static bindmap_status_t make_masks(struct plan *plan)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (!cpus)
        return bm_fail_memory();
    bindmap_status_t status =
        plan->flags ? cli_allowed_cpus(plan->machine, cpus) : bm_rank_mask_get(cpus);
    if (status == BINDMAP_OK)
        status = cli_wishes_read(&plan->wishes, plan->machine, &plan->request, cpus);
    plan->request.within = cpus;
    if (status == BINDMAP_OK)
        status = bm_plan(plan->machine, &plan->request, &plan->masks);
    if (status == BINDMAP_ERR_NO_FIT && plan->request.threads && !plan->wishes.threads)
        bm_error_set("%s (the threads are OMP_NUM_THREADS's)", bindmap_last_error());
    plan->request.within = NULL;
    hwloc_bitmap_free(cpus);
    return status;
}

/* The file is named after its content, so that jobs in one folder never spoil each other's. Open
 * MPI 5 cannot parse a name with a hyphen. */
static bindmap_status_t emit_rankfile(const struct plan *plan)
{
    char *text = NULL, path[64];
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        return bm_fail_memory();
    bm_emit_rankfile(memory, plan->machine, &plan->masks, plan->hosts);
    bindmap_status_t status = fclose(memory) == 0 ? BINDMAP_OK : bm_fail_memory();
    if (status == BINDMAP_OK && size == 0)
        status = bm_fail(BINDMAP_ERR_INPUT, "--hosts: '%s' names no host", plan->hosts);
    struct bm_file file;
    if (status == BINDMAP_OK) {
        snprintf(path, sizeof path, "bindmap_%08" PRIx32 ".rankfile",
                 (uint32_t) bm_hash(BM_ID_NONE, text, size).word[0]);
        status = bm_file_open(path, &file);
    }
    if (status == BINDMAP_OK) {
        fputs(text, file.out);
        status = bm_file_close(&file, BINDMAP_OK);
    }
    if (status == BINDMAP_OK) {
        fprintf(stderr, "bindmap: Open MPI needs a rankfile for this plan; wrote %s\n", path);
        printf(RANKFILE_OPTIONS, path);
    }
    free(text);
    return status;
}

static int emit(const struct plan *plan)
{
    bindmap_status_t status = BINDMAP_OK;
    if (!cli_is_speaker())
        return CLI_OK;
    if (strcasecmp(plan->emit, "hydra") == 0)
        bm_emit_hydra(stdout, &plan->masks);
    else if (strcasecmp(plan->emit, "slurm") == 0)
        bm_emit_slurm(stdout, &plan->masks);
    else if (!bm_emit_openmpi(stdout, plan->machine, &plan->masks))
        status = emit_rankfile(plan);
    if (status == BINDMAP_OK)
        putchar('\n');
    return cli_status(status, NULL);
}

static bindmap_status_t report_rank(const struct plan *plan, const struct bm_gpu_view *view,
                                    const struct bm_rank_devices *devices, int rank,
                                    struct bm_report *report)
{
    struct bm_report_gpu gpus[BM_MAX_GPUS];
    struct bm_masks places;
    int words;
    bindmap_status_t status = bm_places_default(
        plan->machine, bm_map_mask(report->map, rank, &words), plan->request.threads, &places);
    if (status != BINDMAP_OK)
        return status;
    struct bm_report_rank uses =
        bm_report_describe(devices, view, bm_discovery_labels(plan->machine), gpus);
    uses.threads = places.count;
    uses.places = bm_places_format(&places);
    status = uses.places ? bm_report_set(report, rank, &uses) : bm_fail_memory();
    free(uses.places);
    bm_masks_free(&places);
    return status;
}

static bindmap_status_t make_report(const struct plan *plan, const bindmap_t *map,
                                    struct bm_report **report)
{
    struct bm_gpu_view view;
    bm_gpu_view_read(plan->machine, bm_discovery_labels(plan->machine), &view);
    struct bm_gpu_request request = {plan->wishes.ranks_per_gpu, 0, &view, true};
    struct bm_rank_devices *devices;
    bindmap_status_t status = bm_devices_assign(map, 0, &request, &devices);
    if (status != BINDMAP_OK)
        return status;
    status = bm_report_new(map, bm_launcher_detect().name, report);
    for (int rank = 0; status == BINDMAP_OK && rank < plan->masks.count; rank++)
        status = report_rank(plan, &view, &devices[rank], rank, *report);
    free(devices);
    if (status != BINDMAP_OK)
        return status;
    (*report)->is_plan = true;
    return bm_report_finish(*report);
}

static int present(const struct plan *plan)
{
    bindmap_t *map = NULL;
    struct bm_report *report = NULL;
    bindmap_status_t status = bm_map_describe_one(plan->flags ? "pretend" : plan->name,
                                                  plan->machine, &plan->masks, plan->flags, &map);
    if (status == BINDMAP_OK)
        status = make_report(plan, map, &report);
    int code = cli_status(status, NULL);
    if (code == CLI_OK)
        code = plan->emit ? emit(plan) : cli_output(&plan->output, report);
    bm_report_free(report);
    bindmap_free(&map);
    return code;
}

static int check_usage(const struct plan *plan)
{
    if (plan->request.ranks == 0)
        return cli_fail(CLI_USAGE,
                        "plan: say how many ranks a node has, as in 'bindmap plan -n 8'");
    if (plan->hosts && !(plan->emit && strcasecmp(plan->emit, "openmpi") == 0))
        return cli_fail(CLI_USAGE, "--hosts: only --emit openmpi needs it; leave it out");
    if (!plan->emit)
        return CLI_OK;
    if (strcasecmp(plan->emit, "hydra") != 0 && strcasecmp(plan->emit, "openmpi") != 0 &&
        strcasecmp(plan->emit, "slurm") != 0)
        return cli_fail(CLI_USAGE, "--emit: '%s' is not hydra, openmpi or slurm", plan->emit);
    if (plan->output.json || plan->output.svg)
        return cli_fail(CLI_USAGE, "--emit prints only the options; ask for %s in another run",
                        plan->output.json ? "--json" : "--svg");
    return CLI_OK;
}

int cli_plan(int argc, char **argv)
{
    struct plan plan = {0};
    struct cli_source source = {0};
    const struct cli_option options[] = {
        {"ranks", "N", "ranks on each node", .letter = 'n', .number = &plan.request.ranks, .min = 1,
         .max = BM_MAX_NODE_RANKS},
        CLI_WISH_OPTIONS(plan.wishes),
        {"emit", "LAUNCHER", "print the options for hydra, openmpi or slurm", .text = &plan.emit},
        {"hosts", "A,B,...", "hosts in Open MPI's rankfile (default: this one)",
         .text = &plan.hosts},
        CLI_OUTPUT_OPTIONS(plan.output),
        CLI_TOPOLOGY_OPTION(source),
        {0},
    };
    const struct cli_syntax syntax = {
        "bindmap plan -n N [OPTION...]",
        "Choose CPUs, GPUs, a NIC and thread places for N ranks on a node like this one.\n"
        "Apply the plan with 'bindmap run --place', or give its CPUs to the launcher:\n"
        "  mpiexec -n 8 $(bindmap plan -n 8 --emit hydra) ./app",
        options};
    int code = cli_parse(&syntax, argc, argv, NULL);
    if (code != CLI_CONTINUE || (code = check_usage(&plan)) != CLI_OK ||
        (code = cli_discover(&source, &plan.machine, &plan.flags)) != CLI_OK)
        return code;
    gethostname(plan.name, sizeof plan.name - 1);
    if (!plan.hosts)
        plan.hosts = plan.name;
    if ((code = cli_status(make_masks(&plan), NULL)) == CLI_OK) {
        code = present(&plan);
        bm_masks_free(&plan.masks);
    }
    free(plan.machine);
    return code;
}
