/* Measures the time to build the tables of a simulated job, their size, and the size of the message
 * that describes the job to another job. No process is started: this is the work that a node's
 * leader does after the leaders have exchanged their data. */
#include <time.h>

#include "map/wire.h"
#include "simulate.h"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double) time.tv_sec + (double) time.tv_nsec * 1e-9;
}

static void measure(int node_count, enum order order)
{
    struct simulation s = simulation_new(node_count, order);
    bindmap_t *map = NULL;
    double best = 1e9;
    for (int round = 0; round < 5; round++) {
        bindmap_free(&map);
        double start = now();
        check(bm_map_describe(s.nodes, node_count, &map));
        double time = now() - start;
        best = time < best ? time : best;
    }
    size_t rank_map;
    check(bindmap_form(map, NULL, &rank_map));
    printf("%-12s %8d %6d %9.2f %12u %9zu %10zu %7.1f\n", order_names[order], bindmap_size(map),
           node_count, best * 1e3, map->job_table->header->names, rank_map, bm_wire_size(map, true),
           (double) bm_wire_size(map, true) / node_count);
    bindmap_free(&map);
    simulation_free(&s);
}

int main(void)
{
    printf("%-12s %8s %6s %9s %12s %9s %10s %7s\n", "layout", "ranks", "nodes", "build ms",
           "B, no names", "rank map", "message B", "a node");
    for (enum order order = BLOCK; order < ORDERS; order++) {
        measure(819, order);
        measure(8192, order);
    }
    return 0;
}
