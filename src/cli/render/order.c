/* Prints the result of `bindmap order`, as a summary and as JSON. */
#include "cli/render/order.h"

#include <inttypes.h>

#include "audit/text.h"

#define NODES_SHOWN 8

static void print_grid(FILE *out, const struct bm_grid *grid)
{
    int periodic = 0;
    for (int a = 0; a < grid->axis_count; a++) {
        fprintf(out, "%s%d", a ? "x" : "", grid->axis[a].length);
        periodic += grid->axis[a].is_periodic;
    }
    fputs(periodic == 0                 ? ""
          : periodic < grid->axis_count ? ", partly periodic"
                                        : ", periodic",
          out);
}

static void print_boundary(FILE *out, const char *name, int64_t before, int64_t after)
{
    fprintf(out, "%-36s %15" PRId64 " %15" PRId64, name, before, after);
    if (before > 0 && before != after)
        fprintf(out, "  %+.0f%%", 100 * ((double) after / (double) before - 1));
    fputc('\n', out);
}

void cli_print_gains(FILE *out, const struct bm_order *order,
                     const struct bm_improvement *improvement, bool counts_pairs)
{
    static const char *const boundaries[BM_ORDER_LEVELS] = {"between packages",
                                                            "between NUMA nodes", "between L3s"};
    fprintf(out, "%d rank%s on %d node%s", order->rank_count, bm_plural(order->rank_count),
            order->node_count, bm_plural(order->node_count));
    if (improvement->fit && improvement->grid.axis_count > 0) {
        fprintf(out, "%s grid ",
                counts_pairs                       ? ", in the"
                : improvement->fit == BM_FIT_EXACT ? "; the traffic is that of the"
                                                   : "; the traffic is roughly that of the");
        print_grid(out, &improvement->grid);
    }
    fprintf(out, "\n\n%-36s %15s %15s\n", counts_pairs ? "PAIRS OF NEIGHBOURS" : "BYTES", "BEFORE",
            "AFTER");
    const struct bm_order_cost *before = &improvement->before, *after = &improvement->after;
    print_boundary(out, "between nodes", before->nodes, after->nodes);
    /* Each level also counts the bytes between nodes. Otherwise, traffic that the new order moves
     * from the network into a node would look like a loss at these levels. */
    for (int i = 0; i < BM_ORDER_LEVELS; i++)
        if (before->levels[i] || after->levels[i])
            print_boundary(out, boundaries[i], before->nodes + before->levels[i],
                           after->nodes + after->levels[i]);

    if (!improvement->changes_nodes && !improvement->changes_local_ranks)
        fputs("\nThe order stays as it is: none was found that is better by 1% or more.\n", out);
    else if (!improvement->changes_nodes)
        fputs("\nEach rank stays on its node. 'bindmap run --place --order' gives it its new local "
              "rank.\n",
              out);
    else if (improvement->changes_local_ranks)
        fputs("\nThe gain in a node needs 'bindmap run --place --order'.\n", out);
}

/* Print the ranks of a node in the order of their local ranks. That order matters, so the list is
 * not sorted, and only ranks that are consecutive in it are folded into a range. */
static void print_ranks(FILE *out, const int *ranks, int count)
{
    for (int i = 0, width = 0, end; i < count; i = end) {
        if (width > 70) {
            fputs(",...", out);
            break;
        }
        for (end = i + 1; end < count && ranks[end] == ranks[end - 1] + 1;)
            end++;
        width += fprintf(out, "%s%d", i ? "," : "", ranks[i]);
        if (end > i + 1)
            width += fprintf(out, "-%d", ranks[end - 1]);
    }
}

void cli_print_nodes(FILE *out, const struct bm_order *order)
{
    fputs("\nNODE  RANKS\n", out);
    for (int node = 0; node < order->node_count && node < NODES_SHOWN; node++) {
        fprintf(out, "%4d  ", node);
        print_ranks(out, order->ranks + order->first[node], order->sizes[node]);
        fputc('\n', out);
    }
    if (order->node_count > NODES_SHOWN)
        fprintf(out, "      and %d more; --json lists all\n", order->node_count - NODES_SHOWN);
}

void cli_write_order(FILE *out, const struct bm_order *order,
                     const struct bm_improvement *improvement, bool counts_pairs)
{
    fprintf(out,
            "{\"format\": %d, \"changed\": %s,\n"
            " \"between_nodes\": {\"unit\": \"%s\", \"before\": %" PRId64 ", \"after\": %" PRId64
            "},\n \"ranks\": [",
            BM_ORDER_FORMAT,
            improvement->changes_nodes || improvement->changes_local_ranks ? "true" : "false",
            counts_pairs ? "pairs" : "bytes", improvement->before.nodes, improvement->after.nodes);
    for (int rank = 0; rank < order->rank_count; rank++)
        fprintf(out, "%s\n  {\"rank\": %d, \"node\": %d, \"local_rank\": %d}", rank ? "," : "",
                rank, order->node[rank], order->local[rank]);
    fputs("]}\n", out);
}
