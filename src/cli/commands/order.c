/* bindmap order: chooses which ranks share a node, and the local rank of each. */
#include <stdlib.h>
#include <string.h>

#include "cli/group/improve.h"
#include "cli/job.h"
#include "cli/profile_order.h"
#include "cli/read/input.h"
#include "cli/read/load.h"
#include "cli/read/traffic.h"
#include "cli/render/order.h"
#include "cli/render/phrases.h"
#include "cli/scotch.h"
#include "launch/hosts.h"
#include "order/hostfile.h"
#include "util/error.h"
#include "util/file.h"
#include "util/settings.h"

struct ordering {
    /* The options */
    struct cli_source source;
    const char *traffic_path, *grid, *host_list, *emit, *output;
    bool is_periodic, json;
    int ranks, ranks_per_node;

    /* What is loaded and computed from them */
    const struct bm_hostfile_type *hostfile;
    bindmap_t *map; /* the profile's; NULL without --from */
    struct bm_report *report;
    bindmap_machine_t *machine;
    struct bm_hosts hosts;
    struct bm_graph graph;
    struct bm_order order;
    struct bm_improvement improvement;
};

/* ---- The options ---- */

static int check_usage(struct ordering *job)
{
    if (!!job->source.from + !!job->traffic_path + !!job->grid != 1)
        return cli_fail(CLI_USAGE, "order: give one of --from PROFILE, --traffic FILE and --grid "
                                   "16x16x8; see 'bindmap order --help'");
    if (job->is_periodic && !job->grid)
        return cli_fail(CLI_USAGE, "--periodic: it is for --grid; leave it out");
    if (job->ranks && !job->traffic_path)
        return cli_fail(CLI_USAGE, "--ranks: it is for --traffic; leave it out");
    if (job->emit && !(job->hostfile = bm_hostfile_type(job->emit)))
        return cli_fail(CLI_USAGE, "--emit: '%s' is not hydra, openmpi, slurm or cray", job->emit);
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

static bindmap_status_t read_traffic(FILE *in, void *traffic)
{
    return cli_traffic_read(in, traffic);
}

static bindmap_status_t load_profile(struct ordering *job, struct bm_traffic *traffic)
{
    bindmap_status_t status = cli_load_file(job->source.from, &job->map, &job->report);
    if (status != BINDMAP_OK)
        return status;
    if ((status = cli_profile_traffic(job->report, traffic)) == BINDMAP_OK &&
        traffic->count == 0 && job->report->profile->group_count == 0)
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
    struct bm_traffic traffic = {.rank_count = job->ranks};
    int code =
        job->grid ? cli_status(load_grid(job, &traffic), "--grid")
        : job->source.from
            ? cli_status(load_profile(job, &traffic), "--from")
            : cli_status(cli_read_file(job->traffic_path, read_traffic, &traffic), "--traffic");
    if (code == CLI_OK)
        code = cli_status(bm_graph_make(&traffic, &job->graph), NULL);
    free(traffic.flows);
    return code;
}

/* ---- The nodes ---- */

static int load_nodes(struct ordering *job)
{
    uint32_t flags;
    bool has_machine = job->source.topology || bm_setting("BINDMAP_TOPOLOGY");
    int code = has_machine ? cli_discover(&job->source, &job->machine, &flags) : CLI_OK;
    if (code != CLI_OK)
        return code;
    return job->host_list ? cli_status(bm_hosts_parse(job->host_list, &job->hosts), "--hosts")
                          : cli_status(bm_hosts_allocated(&job->hosts), NULL);
}

/* Return how many ranks node can take. The first of these that is known decides: --ranks-per-node,
 * the slots of the hosts, the profile, an even share of the ranks for each host, and the cores of
 * --topology. Returns 0 if none is known. */
static int node_capacity(const struct ordering *job, int node)
{
    const struct bm_hosts *hosts = &job->hosts;
    if (job->ranks_per_node)
        return job->ranks_per_node;
    if (hosts->count && hosts->slots[0])
        return node < hosts->count ? hosts->slots[node] : 0;
    if (job->map && (!job->host_list || hosts->count == bindmap_node_count(job->map)))
        return bindmap_node_size(job->map, node);
    if (hosts->count)
        return job->graph.count / hosts->count + (node < job->graph.count % hosts->count);
    if (!job->machine)
        return 0;
    return job->machine->count[BINDMAP_CORE] ? job->machine->count[BINDMAP_CORE]
                                             : job->machine->cpu_count;
}

static bindmap_status_t check_slots(const struct ordering *job)
{
    for (int i = 0; i < job->hosts.count; i++) {
        if (job->hosts.slots[i] && job->ranks_per_node)
            return bm_fail(BINDMAP_ERR_INPUT, "give --ranks-per-node or HOST:RANKS, not both");
        if (!job->hosts.slots[i] != !job->hosts.slots[0])
            return bm_fail(BINDMAP_ERR_INPUT,
                           "--hosts: give HOST:RANKS for every host, or for none");
    }
    return BINDMAP_OK;
}

/* Fill nodes until all ranks fit. sizes gets the number of ranks on each node, and *count, which
 * must start at 0, the number of nodes. */
static bindmap_status_t find_node_sizes(const struct ordering *job, int *sizes, int *count)
{
    for (int left = job->graph.count; left > 0; left -= sizes[(*count)++]) {
        int capacity = node_capacity(job, *count);
        if (capacity < 1 && *count == 0)
            return bm_fail(BINDMAP_ERR_INPUT,
                           "order: say how many ranks a node has, as in '--ranks-per-node 64'");
        if (capacity < 1)
            return bm_fail(BINDMAP_ERR_INPUT, "--hosts: they take %d ranks, but the job has %d",
                           job->graph.count - left, job->graph.count);
        sizes[*count] = capacity < left ? capacity : left;
    }
    return BINDMAP_OK;
}

static bool has_profile_sizes(const struct ordering *job, const int *sizes, int count)
{
    bool is_same = job->map && bindmap_node_count(job->map) == count;
    for (int node = 0; node < count && is_same; node++)
        is_same = sizes[node] == bindmap_node_size(job->map, node);
    return is_same;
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
    int count = 0, *sizes = calloc((size_t) job->graph.count, sizeof *sizes);
    bindmap_status_t status = sizes ? check_slots(job) : bm_fail_memory();
    if (status == BINDMAP_OK)
        status = find_node_sizes(job, sizes, &count);
    bool is_as_profiled = status == BINDMAP_OK && has_profile_sizes(job, sizes, count);
    if (status == BINDMAP_OK)
        status = is_as_profiled ? cli_profile_nodes(job->report, &job->order)
                                : bm_order_make(count, sizes, &job->order);
    free(sizes);
    return status == BINDMAP_OK ? set_machines(job, is_as_profiled) : status;
}

/* Check that there is a host name for each node, if --hosts was given or the launcher's file needs
 * names. Without --hosts or an allocation, the names come from the profile. */
static bindmap_status_t find_hosts(struct ordering *job)
{
    const char *origin = job->host_list     ? "--hosts"
                         : job->hosts.count ? "the allocation"
                                            : "the profile";
    bool needs_names = job->hostfile && job->hostfile->needs_hosts;
    if (needs_names && !job->hosts.count && job->map) {
        bindmap_status_t status = BINDMAP_OK;
        for (int node = 0; node < bindmap_node_count(job->map) && status == BINDMAP_OK; node++)
            status = bm_hosts_add(&job->hosts, bindmap_node_name(job->map, node), 0);
        if (status != BINDMAP_OK || (status = bm_hosts_merge(&job->hosts)) != BINDMAP_OK)
            return bm_fail(status, "--emit: in the profile, %s; give --hosts",
                           bindmap_last_error());
    }
    int nodes = job->order.node_count;
    if (job->hosts.count >= nodes || !(needs_names || job->host_list))
        return BINDMAP_OK;
    if (job->hosts.count == 0)
        return bm_fail(BINDMAP_ERR_INPUT, "--emit: name the hosts, as in '--hosts a,b,c'");
    return bm_fail(BINDMAP_ERR_INPUT, "the order has %d nodes, but %s names only %d host%s", nodes,
                   origin, job->hosts.count, job->hosts.count == 1 ? "" : "s");
}

/* ---- The result ---- */

static bindmap_status_t save(const struct ordering *job, const char **warning)
{
    struct bm_file file;
    bindmap_status_t status = bm_file_open(job->output, &file);
    if (status != BINDMAP_OK)
        return status;
    if (job->hostfile)
        *warning =
            job->hostfile->write(file.out, &job->order, (const char *const *) job->hosts.names);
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
    if (warning)
        cli_fail(CLI_OK, "warning: %s", warning);
    /* Slurm takes the argument for a host name unless it contains a slash. */
    if (job->emit)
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
    if ((code = check_usage(job)) != CLI_OK || (code = load_nodes(job)) != CLI_OK ||
        (code = load_graph(job)) != CLI_OK)
        return code;
    job->improvement.graph = &job->graph;
    job->improvement.partitioner = cli_scotch;
    bindmap_status_t status;
    if ((status = make_current_order(job)) != BINDMAP_OK ||
        (status = find_hosts(job)) != BINDMAP_OK ||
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
        {"traffic", "FILE", "lines of FROM TO BYTES", .text = &job.traffic_path},
        {"ranks", "N", "ranks of the job, if the last are in no line of --traffic", .letter = 'n',
         .number = &job.ranks, .min = 1, .max = BM_MAX_ORDER_RANKS},
        {"grid", "AxBxC", "a grid, numbered as by MPI_Cart_create", .text = &job.grid},
        {"periodic", NULL, "the grid wraps round", .flag = &job.is_periodic},
        {"ranks-per-node", "N", "ranks on each node (default: as in the profile)",
         .number = &job.ranks_per_node, .min = 1, .max = BM_MAX_ORDER_RANKS},
        {"hosts", "A,B,...", "hosts, or HOST:RANKS (default: the allocation's, or the profile's)",
         .text = &job.host_list},
        CLI_TOPOLOGY_OPTION(job.source),
        {"json", NULL, "print the order as JSON, for 'run --place --order'", .flag = &job.json},
        {"emit", "LAUNCHER",
         "write the file for hydra, openmpi, slurm or cray, and print its options",
         .text = &job.emit},
        {"output", "FILE", "where that file, or else the JSON, goes", .letter = 'o',
         .text = &job.output},
        {0},
    };
    const struct cli_syntax syntax = {
        "bindmap order (--from FILE | --traffic FILE | --grid AxBxC) [OPTION...]",
        "Put the ranks that talk most on one node, and within it in one package, NUMA node and "
        "L3.\n"
        "Give the order to the launcher:\n"
        "  mpiexec -n 64 $(bindmap order --from job.json --emit openmpi -o order.txt) ./app",
        options};
    int code = cli_parse(&syntax, argc, argv, NULL);
    if (code != CLI_CONTINUE)
        return code;
    code = cli_is_printing_rank() ? order(&job) : CLI_OK;
    bm_order_free(&job.order);
    bm_graph_free(&job.graph);
    bm_hosts_free(&job.hosts);
    free(job.machine);
    bm_report_free(job.report);
    bindmap_free(&job.map);
    return code;
}
