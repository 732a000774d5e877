/* bindmap order: chooses which ranks share a node, and the local rank of each. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/group/improve.h"
#include "cli/job.h"
#include "cli/order_nodes.h"
#include "cli/profile_order.h"
#include "cli/read/input.h"
#include "cli/read/load.h"
#include "cli/read/traffic.h"
#include "cli/render/order.h"
#include "cli/render/phrases.h"
#include "cli/scotch.h"
#include "order/hostfile.h"
#include "util/error.h"
#include "util/file.h"
#include "util/settings.h"

#define LAUNCHERS "hydra, intelmpi, openmpi, slurm or cray"

struct ordering {
    /* The options */
    struct cli_source source;
    const char *traffic_path, *grid, *emit, *output;
    char **more_traffic; /* the files that follow the value of --traffic */
    int more_traffic_count;
    bool is_periodic, json;
    int ranks;
    struct cli_nodes nodes;

    /* What is loaded and computed from them */
    const struct bm_hostfile_type *hostfile;
    bindmap_t *map; /* the profile's; NULL without --from */
    struct bm_report *report;
    bindmap_machine_t *machine;
    struct bm_graph graph;
    struct bm_order order;
    struct bm_improvement improvement;
};

/* ---- The options ---- */

/* Parse the options. Words that directly follow the value of --traffic are more files, as a shell
 * makes them of a pattern. */
static int parse(const struct cli_syntax *syntax, int argc, char **argv, struct ordering *job)
{
    /* As with any option, the second would replace the first, and its traffic would be lost. */
    for (int i = 1, count = 0; i < argc; i++)
        if (!strncmp(argv[i], "--tr", strlen("--tr")) && ++count > 1)
            return cli_fail(CLI_USAGE, "--traffic: give it once, with all files after it");
    int operand, code = cli_parse(syntax, argc, argv, &operand);
    if (code != CLI_CONTINUE || operand == argc)
        return code;
    const char *previous = argv[operand - 1];
    if (!job->traffic_path || strchr(job->traffic_path, '\0') != strchr(previous, '\0'))
        return cli_fail(CLI_USAGE, "order: unexpected argument '%s'; see 'bindmap order --help'",
                        argv[operand]);
    job->more_traffic = argv + operand;
    for (optind = operand; optind < argc && argv[optind][0] != '-';)
        optind++;
    job->more_traffic_count = optind - operand;
    return cli_parse(syntax, argc, argv, NULL);
}

static int check_usage(struct ordering *job)
{
    if (!!job->source.from + !!job->traffic_path + !!job->grid != 1)
        return cli_fail(CLI_USAGE, "order: give one of --from PROFILE, --traffic FILE and --grid "
                                   "16x16x8; see 'bindmap order --help'");
    if (job->is_periodic && !job->grid)
        return cli_fail(CLI_USAGE, "--periodic: it is for --grid; leave it out");
    if (job->ranks && !job->traffic_path)
        return cli_fail(CLI_USAGE, "--ranks: it is for --traffic; leave it out");
    const char *input = job->traffic_path ? job->traffic_path : job->source.from;
    if (input && job->nodes.hostfile && !strcmp(input, "-") && !strcmp(job->nodes.hostfile, "-"))
        return cli_fail(CLI_USAGE, "--hostfile: the traffic is on standard input; name a file");
    if (job->nodes.host_list && job->nodes.hostfile)
        return cli_fail(CLI_USAGE, "order: give --hosts or --hostfile, not both");
    if (job->emit && !(job->hostfile = bm_hostfile_type(job->emit)))
        return cli_fail(CLI_USAGE, "--emit: '%s' is not " LAUNCHERS, job->emit);
    if (job->emit && job->json)
        return cli_fail(CLI_USAGE, "--emit prints only the options; ask for --json in another run");
    if (job->emit && !job->output)
        return cli_fail(CLI_USAGE, "--emit: name the file for the launcher, as in '-o order.txt'");
    if (job->emit && !cli_is_plain_path(job->output))
        return cli_fail(CLI_USAGE,
                        "--output: '%s' cannot stand in a launch line; use only letters, digits "
                        "and /._-+@",
                        job->output);
    return job->output ? cli_status(bm_file_probe(job->output), "--output") : CLI_OK;
}

/* ---- The traffic ---- */

static bindmap_status_t load_files(const struct ordering *job, struct bm_traffic *traffic)
{
    struct cli_traffic_files files = {traffic, .rank_count = job->ranks};
    bindmap_status_t status = cli_read_file(job->traffic_path, cli_traffic_read, &files);
    for (int i = 0; i < job->more_traffic_count && status == BINDMAP_OK; i++)
        status = cli_read_file(job->more_traffic[i], cli_traffic_read, &files);
    if (status != BINDMAP_OK || (status = cli_traffic_finish(&files)) == BINDMAP_OK)
        return status;
    return bm_fail(status, "%s%s: %s", job->traffic_path, job->more_traffic_count ? " ..." : "",
                   bindmap_last_error());
}

static bindmap_status_t load_profile(struct ordering *job, struct bm_traffic *traffic)
{
    bindmap_status_t status = cli_load_file(job->source.from, &job->map, &job->report);
    if (status != BINDMAP_OK)
        return status;
    if ((status = cli_profile_traffic(job->report, traffic)) == BINDMAP_OK && traffic->count == 0 &&
        job->report->profile->group_count == 0)
        status = bm_fail(BINDMAP_ERR_INPUT, "it has no traffic from one rank to another, and "
                                            "collectives of all ranks give nothing to order by");
    return status ? bm_fail(status, "%s: %s", job->source.from, bindmap_last_error()) : status;
}

static bindmap_status_t load_grid(struct ordering *job, struct bm_traffic *traffic)
{
    job->improvement.fit = BM_FIT_EXACT;
    bindmap_status_t status = cli_grid_parse(job->grid, job->is_periodic, &job->improvement.grid);
    return status == BINDMAP_OK ? bm_traffic_add_grid(traffic, &job->improvement.grid) : status;
}

static int load_graph(struct ordering *job)
{
    struct bm_traffic traffic = {0};
    int code = job->grid          ? cli_status(load_grid(job, &traffic), "--grid")
               : job->source.from ? cli_status(load_profile(job, &traffic), "--from")
                                  : cli_status(load_files(job, &traffic), "--traffic");
    if (code == CLI_OK)
        code = cli_status(bm_graph_make(&traffic, &job->graph), NULL);
    free(traffic.flows);
    return code;
}

/* ---- The nodes ---- */

static int load_machine(struct ordering *job)
{
    uint32_t flags;
    bool has_machine = job->source.topology || bm_setting("BINDMAP_TOPOLOGY");
    return has_machine ? cli_discover(&job->source, &job->machine, &flags) : CLI_OK;
}

/* Give each node its machine, from --topology or else from the profile. The profiled job may have
 * had more ranks than can be planned on its machine. That is no error: the node's local ranks then
 * stay interchangeable. */
static bindmap_status_t set_machines(struct ordering *job, bool is_as_profiled)
{
    for (int node = 0; node < job->order.node_count && (job->machine || job->map); node++) {
        bindmap_status_t status = bm_order_set_machine(
            &job->order, node,
            job->machine ? job->machine : bindmap_machine(job->map, is_as_profiled ? node : 0));
        if (status != BINDMAP_OK && (job->machine || status != BINDMAP_ERR_NO_FIT))
            return bm_fail(status, "--topology: %s", bindmap_last_error());
    }
    return is_as_profiled ? cli_profile_local_ranks(job->report, &job->order) : BINDMAP_OK;
}

/* Make the order to improve on. It is the profile's order if the nodes have the same sizes as in
 * the profile. Otherwise consecutive ranks fill each node. */
static bindmap_status_t make_current_order(struct ordering *job)
{
    struct cli_nodes *nodes = &job->nodes;
    nodes->machine = job->machine;
    nodes->profiled = job->map;
    nodes->needs_names = job->hostfile && job->hostfile->needs_hosts;
    bindmap_status_t status = cli_nodes_choose(nodes, job->graph.count);
    if (status == BINDMAP_OK)
        status = nodes->is_as_profiled ? cli_profile_nodes(job->report, &job->order)
                                       : bm_order_make(nodes->count, nodes->sizes, &job->order);
    return status == BINDMAP_OK ? set_machines(job, nodes->is_as_profiled) : status;
}

/* ---- The result ---- */

static bindmap_status_t save(const struct ordering *job, const char **warning)
{
    struct bm_file file;
    bindmap_status_t status = bm_file_open(job->output, &file);
    if (status != BINDMAP_OK)
        return status;
    if (job->hostfile)
        *warning = job->hostfile->write(file.out, &job->order,
                                        (const char *const *) job->nodes.given.hosts.names);
    else
        cli_write_order(file.out, &job->order, &job->improvement, job->grid);
    return bm_file_close(&file, BINDMAP_OK);
}

/* Write the output file and print the result. If the launcher's options or the JSON go to standard
 * output, the summary goes to standard error. */
static int print(const struct ordering *job)
{
    const char *warning = NULL;
    int code = job->output ? cli_status(save(job, &warning), "--output") : CLI_OK;
    if (code != CLI_OK)
        return code;
    bool prints_json = job->json && !job->output;
    cli_print_gains(job->emit || prints_json ? stderr : stdout, &job->order, &job->improvement,
                    job->grid);
    cli_nodes_warn(&job->nodes);
    if (warning)
        cli_fail(CLI_OK, "warning: %s", warning);
    if (job->hostfile && job->hostfile->advice)
        cli_fail(CLI_OK, "%s", job->hostfile->advice);
    /* Slurm takes the argument for a host name unless it contains a slash. */
    if (job->hostfile && job->output)
        printf("%s%s%s\n", job->hostfile->options, strchr(job->output, '/') ? "" : "./",
               job->output);
    else if (prints_json)
        cli_write_order(stdout, &job->order, &job->improvement, job->grid);
    else if (job->improvement.changes_nodes || job->improvement.changes_local_ranks)
        cli_print_nodes(stdout, &job->order);
    return CLI_OK;
}

static int order(struct ordering *job)
{
    int code;
    if ((code = check_usage(job)) != CLI_OK || (code = load_machine(job)) != CLI_OK ||
        (code = load_graph(job)) != CLI_OK)
        return code;
    job->improvement.graph = &job->graph;
    job->improvement.partitioner = cli_scotch;
    bindmap_status_t status;
    if ((status = make_current_order(job)) != BINDMAP_OK ||
        (status = cli_improve_order(job->report ? job->report->profile : NULL, &job->order,
                                    &job->improvement)) != BINDMAP_OK)
        return cli_status(status, NULL);
    return print(job);
}

int cli_order(int argc, char **argv)
{
    struct ordering job = {0};
    const struct cli_option options[] = {
        {"from", "FILE", "a profile from 'bindmap run --profile' ('-' is standard input)",
         .text = &job.source.from},
        {"traffic", "FILE",
         "lines of FROM TO BYTES, or Open MPI's monitoring; more files can follow",
         .text = &job.traffic_path},
        {"ranks", "N", "ranks of the job, if the last are in no line of --traffic", .letter = 'n',
         .number = &job.ranks, .min = 1, .max = BM_MAX_ORDER_RANKS},
        {"grid", "AxBxC", "a grid, numbered as by MPI_Cart_create", .text = &job.grid},
        {"periodic", NULL, "the grid wraps round", .flag = &job.is_periodic},
        {"ranks-per-node", "N", "ranks on each node (default: as in the profile)",
         .number = &job.nodes.ranks_per_node, .min = 1, .max = BM_MAX_ORDER_RANKS},
        {"hosts", "A,B,...", "hosts, or HOST:RANKS (default: the allocation's, or the profile's)",
         .text = &job.nodes.host_list},
        {"hostfile", "FILE", "hosts and their slots, as Open MPI, Hydra, PBS or LSF list them",
         .text = &job.nodes.hostfile},
        CLI_TOPOLOGY_OPTION(job.source),
        {"json", NULL, "print the order as JSON, for 'run --place --order'", .flag = &job.json},
        {"emit", "LAUNCHER", "write the file for " LAUNCHERS ", and print its options",
         .text = &job.emit},
        {"output", "FILE", "where that file, or else the JSON, goes", .letter = 'o',
         .text = &job.output},
        {0},
    };
    const struct cli_syntax syntax = {
        "bindmap order (--from FILE | --traffic FILE... | --grid AxBxC) [OPTION...]",
        "Put the ranks that talk most on one node, and within it in one package, NUMA node and "
        "L3.\n"
        "Give the order to the launcher:\n"
        "  mpiexec -n 64 $(bindmap order --from job.json --emit openmpi -o order.txt) ./app",
        options};
    int code = parse(&syntax, argc, argv, &job);
    if (code != CLI_CONTINUE)
        return code;
    code = cli_is_printing_rank() ? order(&job) : CLI_OK;
    bm_order_free(&job.order);
    bm_graph_free(&job.graph);
    cli_nodes_free(&job.nodes);
    free(job.machine);
    bm_report_free(job.report);
    bindmap_free(&job.map);
    return code;
}
