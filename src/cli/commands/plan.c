/* bindmap plan: chooses CPUs, GPUs, a NIC and thread places for the ranks of one node. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/job.h"
#include "cli/place_options.h"
#include "cli/render/output.h"
#include "launch/hosts.h"
#include "launch/launcher.h"
#include "place/emit.h"
#include "util/file.h"

/* MVAPICH 2 and 3 bind the ranks again in MPI_Init, unless they are told not to. Their launcher is
 * Hydra too, and other MPIs ignore these variables. */
#define HYDRA_OPTIONS "-genv MV2_ENABLE_AFFINITY 0 -genv MVP_ENABLE_AFFINITY 0 "

struct plan {
    struct bm_place_options place_options;
    struct cli_output output;
    const char *emit;
    const char *hosts;
    char name[BM_NAME_SIZE];
    struct bm_node_plan node;
};

/* Whether the mpiexec in PATH is that of Open MPI 5 or later. That one still takes the older
 * options for a rankfile, but says that they are deprecated. */
static bool has_newer_open_mpi(void)
{
    /* NOLINTNEXTLINE(cert-env33-c): the command is constant, and is meant to search PATH */
    FILE *version = popen("mpiexec --version 2>/dev/null </dev/null", "r");
    char major[8];
    bool is_newer = version && fscanf(version, "%*s (Open MPI) %7[0-9]", major) == 1 &&
                    strtol(major, NULL, 10) >= 5;
    if (version)
        pclose(version);
    return is_newer;
}

/* Write an Open MPI rankfile, and print the options that load it. The file's name holds a hash of
 * its content, so that jobs in one folder never overwrite each other's plan. The name has no
 * hyphen, which Open MPI 5 cannot parse. */
static bindmap_status_t emit_rankfile(const struct plan *plan)
{
    char *text = NULL, path[64];
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        return bm_fail_memory();
    bm_emit_rankfile(memory, plan->node.requests.machine, &plan->node.masks, plan->hosts);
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
        printf(has_newer_open_mpi() ? "--map-by rankfile:file=%s:hwtcpus"
                                    : "--use-hwthread-cpus --rankfile %s",
               path);
    }
    free(text);
    return status;
}

static bindmap_status_t refuse_memory(const struct plan *plan)
{
    return bm_fail(
        BINDMAP_ERR_INPUT,
        "--emit: the options of %s cannot set --memory %s for this plan; use 'bindmap run --place'",
        plan->emit, plan->place_options.memory);
}

static bindmap_status_t emit_slurm(const struct plan *plan, enum bm_memory_policy policy)
{
    const struct bm_masks *masks = &plan->node.masks;
    struct bm_masks nodes = {0};
    bindmap_status_t status = bm_masks_alloc(masks->count, &nodes);
    for (int rank = 0; status == BINDMAP_OK && rank < masks->count; rank++)
        status =
            bm_memory_nodes(plan->node.requests.machine, masks, rank, policy, nodes.mask[rank]);
    if (status == BINDMAP_OK && !bm_emit_slurm(stdout, masks, policy, &nodes))
        status = refuse_memory(plan);
    bm_masks_free(&nodes);
    return status;
}

static void emit_hydra(const struct plan *plan)
{
    fputs(HYDRA_OPTIONS, stdout);
    bm_emit_hydra(stdout, &plan->node.masks);
}

/* Print the launcher options that apply the plan. A memory policy can be passed only to Slurm, but
 * the policy `local` is the kernel's default and needs no option. */
static int emit(const struct plan *plan)
{
    const struct bm_rank_request *request = bm_rank_request(&plan->node.requests, 0);
    bindmap_status_t status = BINDMAP_OK;
    if (!cli_is_printing_rank())
        return CLI_OK;
    if (strcasecmp(plan->emit, "slurm") == 0)
        status = emit_slurm(plan, request->memory);
    else if (request->memory > BM_MEMORY_LOCAL)
        status = refuse_memory(plan);
    else if (strcasecmp(plan->emit, "hydra") == 0)
        emit_hydra(plan);
    else if (strcasecmp(plan->emit, "intelmpi") == 0)
        bm_emit_intelmpi(stdout, &plan->node.masks);
    else if (!bm_emit_openmpi(stdout, plan->node.requests.machine, &plan->node.masks))
        status = emit_rankfile(plan);
    if (status != BINDMAP_OK)
        return cli_status(status, NULL);
    putchar('\n');
    if (plan->node.devices->gpu_count > 0 || request->view.mig[0])
        cli_fail(CLI_OK,
                 "these options cannot give the ranks their GPUs; 'bindmap run --place' does");
    return CLI_OK;
}

static bindmap_status_t make_report(struct plan *plan, struct bm_report **report)
{
    struct bm_launcher launcher = bm_launcher_detect();
    struct bm_node_requests *requests = &plan->node.requests;
    requests->granted_gpus = launcher.granted_gpus;
    bindmap_status_t status = bm_node_requests_write_alike(requests, &plan->place_options);
    if (status == BINDMAP_OK)
        status = bm_node_plan_make(&plan->node, requests->flags ? "pretend" : plan->name);
    return status == BINDMAP_OK ? bm_report_plan(&plan->node, launcher.type->name, report) : status;
}

static int check_usage(const struct plan *plan)
{
    if (plan->node.requests.count == 0)
        return cli_fail(CLI_USAGE,
                        "plan: say how many ranks a node has, as in 'bindmap plan -n 8'");
    if (plan->hosts && !(plan->emit && strcasecmp(plan->emit, "openmpi") == 0))
        return cli_fail(CLI_USAGE, "--hosts: only --emit openmpi needs it; leave it out");
    if (plan->hosts && bm_hosts_is_file(plan->hosts))
        return cli_fail(CLI_USAGE, "--hosts: '%s' is a file; list the names, as in '--hosts a,b'",
                        plan->hosts);
    if (!plan->emit)
        return CLI_OK;
    if (strcasecmp(plan->emit, "hydra") != 0 && strcasecmp(plan->emit, "openmpi") != 0 &&
        strcasecmp(plan->emit, "slurm") != 0 && strcasecmp(plan->emit, "intelmpi") != 0)
        return cli_fail(CLI_USAGE, "--emit: '%s' is not hydra, intelmpi, openmpi or slurm",
                        plan->emit);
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
        {"ranks", "N", "ranks on each node", .letter = 'n', .number = &plan.node.requests.count,
         .min = 1, .max = BM_MAX_NODE_RANKS},
        CLI_PLACE_OPTIONS(plan.place_options),
        {"emit", "LAUNCHER", "print the options for hydra, intelmpi, openmpi or slurm",
         .text = &plan.emit},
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
        (code = cli_discover(&source, &plan.node.requests.machine, &plan.node.requests.flags)) !=
            CLI_OK)
        return code;
    gethostname(plan.name, sizeof plan.name - 1);
    if (!plan.hosts)
        plan.hosts = plan.name;
    struct bm_report *report = NULL;
    if ((code = cli_status(make_report(&plan, &report), NULL)) == CLI_OK)
        code = plan.emit ? emit(&plan) : cli_output(&plan.output, report);
    bm_report_free(report);
    bm_node_plan_free(&plan.node);
    return code;
}
