/* Write an order as the host file or rank order file of each launcher. */
#include "order/hostfile.h"

#include <strings.h>

/* Return the first rank after rank that is on another node, or the number of ranks. */
static int end_of_run(const struct bm_order *order, int rank)
{
    int end = rank + 1;
    while (end < order->rank_count && order->node[end] == order->node[rank])
        end++;
    return end;
}

/* Write "HOST:COUNT" for each run of consecutive ranks on one node, for the first count ranks. */
static void write_runs(FILE *out, const struct bm_order *order, const char *const *hosts, int count)
{
    for (int rank = 0, end; rank < count; rank = end) {
        end = end_of_run(order, rank);
        fprintf(out, "%s:%d\n", hosts[order->node[rank]], end - rank);
    }
}

/* Hydra starts again at the top when it reaches the end of the file, so an order that repeats a
 * pattern names each host once. */
static const char *write_hydra(FILE *out, const struct bm_order *order, const char *const *hosts)
{
    int period = 0;
    for (int run = 0; run < order->node_count; run++)
        period = end_of_run(order, period);
    bool repeats = true;
    for (int rank = period; rank < order->rank_count && repeats; rank++)
        repeats = order->node[rank] == order->node[rank - period];
    write_runs(out, order, hosts, repeats ? period : order->rank_count);
    return repeats ? NULL
                   : "Hydra (4.0 and 5.0) takes a host that comes again in its file for another "
                     "node, so the MPI sends between those ranks without shared memory; time both "
                     "orders";
}

/* Intel MPI's launcher knows that a host which comes again in its file is the same node. */
static const char *write_intelmpi(FILE *out, const struct bm_order *order, const char *const *hosts)
{
    write_runs(out, order, hosts, order->rank_count);
    return NULL;
}

static const char *write_hosts(FILE *out, const struct bm_order *order, const char *const *hosts)
{
    for (int rank = 0; rank < order->rank_count; rank++)
        fprintf(out, "%s\n", hosts[order->node[rank]]);
    return NULL;
}

/* Write a line for each node, with its ranks in the order of their local ranks. The lines do not
 * tell the launcher where a node ends: its own options decide that. */
static const char *write_cray(FILE *out, const struct bm_order *order, const char *const *hosts)
{
    (void) hosts;
    bool is_even = true;
    for (int node = 0; node < order->node_count; node++) {
        int size = order->sizes[node];
        for (int local = 0; local < size; local++)
            fprintf(out, "%d%c", order->ranks[order->first[node] + local],
                    local + 1 < size ? ',' : '\n');
        is_even &= node + 1 < order->node_count ? size == order->sizes[0] : size <= order->sizes[0];
    }
    return is_even ? NULL
                   : "the nodes differ in size, which this file cannot say: have the launcher give "
                     "each node as many ranks as its line has";
}

static const struct bm_hostfile_type types[] = {
    {"hydra", "-f ", true, write_hydra, NULL},
    /* This launcher has -f too, but ignores the counts in that file. */
    {"intelmpi", "-machinefile ", true, write_intelmpi, NULL},
    {"openmpi", "--map-by seq --bind-to none --hostfile ", true, write_hosts, NULL},
    {"slurm", "--distribution=arbitrary --nodelist=", true, write_hosts,
     "drop -N (--nodes) from the srun line; from Slurm 23.11, srun refuses it beside these "
     "options"},
    {"cray", "env MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=", false, write_cray, NULL},
};

const struct bm_hostfile_type *bm_hostfile_type(const char *name)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strcasecmp(name, types[i].name) == 0)
            return &types[i];
    return NULL;
}
