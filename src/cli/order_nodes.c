/* Divides a job's ranks among hosts, from the options of `bindmap order`, a host file, the batch
 * job's allocation or a profile. No host gets more ranks than it has slots, unless
 * --ranks-per-node asks for that. */
#include "cli/order_nodes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "cli/cli.h"
#include "cli/read/input.h"
#include "util/error.h"

static const char *origin(const struct cli_nodes *nodes)
{
    return nodes->host_list   ? "--hosts"
           : nodes->hostfile  ? "--hostfile"
           : nodes->scheduler ? "the allocation"
                              : "the profile";
}

static int64_t count_slots(const struct bm_hosts *hosts)
{
    int64_t slots = 0;
    for (int i = 0; i < hosts->count; i++)
        slots += hosts->slots[i];
    return slots;
}

/* ---- The hosts ---- */

static bindmap_status_t parse_list(struct cli_nodes *nodes)
{
    struct bm_hosts *hosts = &nodes->given.hosts;
    if (bm_hosts_is_file(nodes->host_list))
        return bm_fail(BINDMAP_ERR_INPUT,
                       "'%.200s' is a file; give it with --hostfile, or put a comma after a host "
                       "of that name",
                       nodes->host_list);
    bindmap_status_t status = bm_hosts_parse(nodes->host_list, hosts);
    if (status != BINDMAP_OK && strchr(nodes->host_list, '/'))
        return bm_fail(status, "%s; give a file with --hostfile", bindmap_last_error());
    for (int i = 0; i < hosts->count && status == BINDMAP_OK; i++) {
        if (hosts->slots[i] && nodes->ranks_per_node)
            return bm_fail(BINDMAP_ERR_INPUT, "give --ranks-per-node or HOST:RANKS, not both");
        if (!hosts->slots[i] != !hosts->slots[0])
            return bm_fail(BINDMAP_ERR_INPUT, "give HOST:RANKS for every host, or for none");
    }
    return status;
}

static bindmap_status_t read_hosts(struct cli_nodes *nodes)
{
    if (!nodes->host_list && !nodes->hostfile)
        return cli_allocation_read(&nodes->given, &nodes->scheduler);
    bindmap_status_t status =
        nodes->host_list ? parse_list(nodes)
                         : cli_read_file(nodes->hostfile, cli_hostfile_read, &nodes->given);
    return status ? bm_fail(status, "%s: %s", origin(nodes), bindmap_last_error()) : status;
}

/* On some machines, LSF runs the job script on a launch node, and lists that first, with one slot.
 * This is certain under CSM. Elsewhere such a host can also be what was free of a compute node, so
 * it is kept if the job needs its slot. */
static bool starts_with_launch_node(const struct cli_nodes *nodes, int rank_count)
{
    const struct bm_hosts *hosts = &nodes->given.hosts;
    if (!nodes->given.has_only_names || nodes->scheduler == CLI_PBS || hosts->count < 2 ||
        hosts->slots[0] != 1)
        return false;
    if (nodes->scheduler == CLI_LSF_CSM)
        return true;
    for (int i = 1; i < hosts->count; i++)
        if (hosts->slots[i] == 1)
            return false;
    return nodes->ranks_per_node ? nodes->ranks_per_node > 1 : rank_count < count_slots(hosts);
}

/* Work out what a file with only names means. If it names each host once, it is a plain list, which
 * launchers fill as far as they are asked to. Only LSF always writes a line for each slot. */
static void interpret_names(struct cli_nodes *nodes, int rank_count)
{
    struct bm_hosts *hosts = &nodes->given.hosts;
    bool is_lsf = nodes->scheduler == CLI_LSF || nodes->scheduler == CLI_LSF_CSM;
    if (starts_with_launch_node(nodes, rank_count)) {
        snprintf(nodes->launch_node, sizeof nodes->launch_node, "%s", hosts->names[0]);
        hosts->slots[0] = 0;
        bm_hosts_drop_empty(hosts);
    } else if (nodes->given.has_only_names && !is_lsf && count_slots(hosts) == hosts->count) {
        memset(hosts->slots, 0, (size_t) hosts->count * sizeof *hosts->slots);
    }
}

/* Check that there is a host for each node, if the user named hosts or the launcher's file needs
 * names. With no other source of names, they come from the profile. */
static bindmap_status_t check_names(struct cli_nodes *nodes)
{
    struct bm_hosts *hosts = &nodes->given.hosts;
    if (nodes->needs_names && !hosts->count && nodes->profiled) {
        bindmap_status_t status = BINDMAP_OK;
        for (int i = 0; i < bindmap_node_count(nodes->profiled) && status == BINDMAP_OK; i++)
            status = bm_hosts_add(hosts, bindmap_node_name(nodes->profiled, i), 0);
        if (status != BINDMAP_OK || (status = bm_hosts_merge(hosts)) != BINDMAP_OK)
            return bm_fail(status, "--emit: in the profile, %s; give --hosts",
                           bindmap_last_error());
    }
    if (hosts->count >= nodes->count ||
        !(nodes->needs_names || nodes->host_list || nodes->hostfile))
        return BINDMAP_OK;
    if (hosts->count == 0)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "--emit: name the hosts, as in '--hosts a,b,c' or '--hostfile FILE'");
    return bm_fail(BINDMAP_ERR_INPUT, "the order has %d nodes, but %s names only %d host%s%s%s",
                   nodes->count, origin(nodes), hosts->count, bm_plural(hosts->count),
                   nodes->launch_node[0] ? " besides the launch node " : "", nodes->launch_node);
}

/* ---- The sizes ---- */

/* What decides how many ranks a node gets. */
enum rule {
    BY_OPTION,
    BY_PROFILE,
    BY_SLOTS,
    BY_EVEN_SHARE,
    BY_CORES
};

static bool can_keep_profile(const struct cli_nodes *nodes)
{
    const struct bm_hosts *hosts = &nodes->given.hosts;
    int count = bindmap_node_count(nodes->profiled);
    bool has_slots = count_slots(hosts) > 0;
    /* An allocation with too few hosts is not the one that the order is meant for. */
    if (nodes->scheduler && count > hosts->count && !nodes->needs_names)
        return true;
    if (!has_slots)
        return !(nodes->host_list || nodes->hostfile) || hosts->count == count;
    if (nodes->host_list || count > hosts->count)
        return false;
    for (int i = 0; i < count; i++)
        if (hosts->slots[i] && bindmap_node_size(nodes->profiled, i) > hosts->slots[i])
            return false;
    return true;
}

static enum rule choose_rule(const struct cli_nodes *nodes)
{
    if (nodes->ranks_per_node)
        return BY_OPTION;
    if (nodes->profiled && can_keep_profile(nodes))
        return BY_PROFILE;
    if (count_slots(&nodes->given.hosts) > 0)
        return BY_SLOTS;
    return nodes->given.hosts.count ? BY_EVEN_SHARE : BY_CORES;
}

/* Lower the slots in proportion, until they add up to rank_count. A job holds every host of its
 * allocation, so if it has fewer ranks than slots, its ranks should use them all. */
static void share_slots(struct bm_hosts *hosts, int rank_count)
{
    int64_t slots = count_slots(hosts), left = rank_count;
    if (slots <= rank_count)
        return;
    for (int i = 0; i < hosts->count; i++) {
        hosts->slots[i] = (int) ((int64_t) hosts->slots[i] * rank_count / slots);
        left -= hosts->slots[i];
    }
    for (int i = 0; i < left; i++)
        hosts->slots[i]++;
    bm_hosts_drop_empty(hosts);
}

/* The cores of --topology, or 0. */
static int count_cores(const bindmap_machine_t *machine)
{
    if (!machine)
        return 0;
    return machine->count[BINDMAP_CORE] ? machine->count[BINDMAP_CORE] : machine->cpu_count;
}

/* Return how many ranks the next node can take, or 0 if that is not known. */
static int next_capacity(const struct cli_nodes *nodes, enum rule rule, int rank_count)
{
    const struct bm_hosts *hosts = &nodes->given.hosts;
    int node = nodes->count;
    switch (rule) {
    case BY_OPTION:
        return nodes->ranks_per_node;
    case BY_PROFILE:
        return bindmap_node_size(nodes->profiled, node);
    case BY_SLOTS:
        if (node >= hosts->count)
            return 0;
        return hosts->slots[node] ? hosts->slots[node] : count_cores(nodes->machine);
    case BY_EVEN_SHARE:
        return rank_count / hosts->count + (node < rank_count % hosts->count);
    default:
        return count_cores(nodes->machine);
    }
}

/* Say why only placed of the job's ranks have a node. */
static bindmap_status_t refuse(const struct cli_nodes *nodes, int placed, int rank_count)
{
    const struct bm_hosts *hosts = &nodes->given.hosts;
    if (hosts->count == 0)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "order: say how many ranks a node has, as in '--ranks-per-node 64'");
    if (nodes->count < hosts->count)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "%s: it does not say how many slots %s has; add slots=N to its line, or "
                       "give --ranks-per-node",
                       origin(nodes), hosts->names[nodes->count]);
    if (nodes->host_list)
        return bm_fail(BINDMAP_ERR_INPUT, "--hosts: they take %d ranks, but the job has %d", placed,
                       rank_count);
    return bm_fail(BINDMAP_ERR_INPUT,
                   "%s has %d slot%s, but the job has %d ranks; to put more ranks on a host than "
                   "it has slots, give --ranks-per-node",
                   origin(nodes), placed, bm_plural(placed), rank_count);
}

static bool has_profile_sizes(const struct cli_nodes *nodes)
{
    bool is_same = nodes->profiled && bindmap_node_count(nodes->profiled) == nodes->count;
    for (int node = 0; node < nodes->count && is_same; node++)
        is_same = nodes->sizes[node] == bindmap_node_size(nodes->profiled, node);
    return is_same;
}

bindmap_status_t cli_nodes_choose(struct cli_nodes *nodes, int rank_count)
{
    bindmap_status_t status = read_hosts(nodes);
    if (status != BINDMAP_OK)
        return status;
    if (!(nodes->sizes = calloc((size_t) rank_count, sizeof *nodes->sizes)))
        return bm_fail_memory();
    interpret_names(nodes, rank_count);
    enum rule rule = choose_rule(nodes);
    if (rule == BY_SLOTS && nodes->scheduler)
        share_slots(&nodes->given.hosts, rank_count);
    for (int left = rank_count; left > 0; left -= nodes->sizes[nodes->count++]) {
        int capacity = next_capacity(nodes, rule, rank_count);
        if (capacity < 1)
            return refuse(nodes, rank_count - left, rank_count);
        nodes->sizes[nodes->count] = capacity < left ? capacity : left;
    }
    nodes->is_as_profiled = has_profile_sizes(nodes);
    return check_names(nodes);
}

void cli_nodes_warn(const struct cli_nodes *nodes)
{
    const struct bm_hosts *hosts = &nodes->given.hosts;
    if (nodes->launch_node[0])
        cli_fail(CLI_OK,
                 "%s gets no ranks: it comes first and has one slot, as LSF's launch nodes do",
                 nodes->launch_node);
    if (nodes->needs_names && nodes->given.other_setting[0])
        cli_fail(CLI_OK, "warning: the new file has only hosts and counts, and lacks '%s'",
                 nodes->given.other_setting);
    for (int i = 0; i < nodes->count && nodes->count <= hosts->count; i++) {
        if (hosts->slots[i] && nodes->sizes[i] > hosts->slots[i]) {
            cli_fail(CLI_OK, "warning: %s gets %d ranks, but has %d slot%s", hosts->names[i],
                     nodes->sizes[i], hosts->slots[i], bm_plural(hosts->slots[i]));
            break;
        }
    }
}

void cli_nodes_free(struct cli_nodes *nodes)
{
    bm_hosts_free(&nodes->given.hosts);
    free(nodes->sizes);
}
