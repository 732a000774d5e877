/* A libFuzzer target for the reader of traffic files. Traffic that it accepts must get an order
 * that fills every node and sends no more bytes between nodes than before. The same input also goes
 * to the readers of host files and host lists. */
#include <stdlib.h>
#include <string.h>

#include "cli/read/hostfile.h"
#include "cli/read/traffic.h"
#include "order/improve.h"

#define MAX_RANKS 40

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The worst possible partitioner: it puts all ranks in one part. */
static bindmap_status_t put_all_in_one(const struct bm_graph *graph, struct bm_part_sizes parts,
                                       int seed, int *part)
{
    for (int rank = 0; rank < graph->count; rank++)
        part[rank] = seed % parts.count;
    return BINDMAP_OK;
}

static void order(const struct bm_traffic *traffic, int each)
{
    int sizes[MAX_RANKS], count = 0;
    for (int left = traffic->rank_count; left > 0; left -= sizes[count++])
        sizes[count] = left < each ? left : each;
    struct bm_graph graph;
    struct bm_order made;
    struct bm_improvement improvement = {&graph, .partitioner = put_all_in_one};
    if (bm_graph_make(traffic, &graph) || bm_order_make(count, sizes, &made) ||
        bm_improve_nodes(&made, &improvement) ||
        memcmp(made.sizes, sizes, (size_t) count * sizeof *sizes) != 0 ||
        bm_graph_cut(&graph, made.node) > improvement.before.nodes)
        abort();
    bm_order_free(&made);
    bm_graph_free(&graph);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bm_traffic traffic = {0};
    FILE *in = fmemopen((void *) data, size, "r");
    if (!in)
        return 0;
    /* Ordering takes far longer than reading, so only some inputs go on to it. */
    struct cli_traffic_files files = {.traffic = &traffic};
    if (cli_traffic_read(in, &files) == BINDMAP_OK && cli_traffic_finish(&files) == BINDMAP_OK &&
        traffic.rank_count <= MAX_RANKS && size % 16 == 0)
        order(&traffic, 1 + (int) (size % 9));
    free(traffic.flows);

    /* Brackets are left to the short lists below. */
    struct cli_host_slots file = {0};
    rewind(in);
    if (!memchr(data, '[', size) && cli_hostfile_read(in, &file) == BINDMAP_OK)
        for (int i = 0; i < file.hosts.count; i++)
            if (file.hosts.slots[i] < 0)
                abort();
    bm_hosts_free(&file.hosts);
    fclose(in);

    /* Longer lists can name millions of hosts, which would take up the run. */
    struct bm_hosts hosts = {0};
    char *text = strndup((const char *) data, size < 28 ? size : 28);
    if (text && bm_hosts_parse(text, &hosts) == BINDMAP_OK && hosts.count < 1)
        abort();
    bm_hosts_free(&hosts);
    free(text);
    return 0;
}
