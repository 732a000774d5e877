/* Times a whole plan, from a discovered machine to thread places and a finished report.
 *
 *   bench/plan [MACHINE [RANKS]]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "report/report.h"
#include "topo/discover.h"

#define ROUNDS 21

static void require(bindmap_status_t status)
{
    if (status != BINDMAP_OK) {
        fprintf(stderr, "plan: %s\n", bindmap_last_error());
        exit(1);
    }
}

static void plan_once(const bindmap_machine_t *machine, int ranks)
{
    struct bm_node_plan plan = {.requests = {.machine = malloc(bm_discovery_size(machine)),
                                             .flags = BM_BIND_MAP_PRETEND,
                                             .count = ranks}};
    struct bm_report *report;
    if (!plan.requests.machine)
        abort();
    memcpy(plan.requests.machine, machine, bm_discovery_size(machine));
    require(bm_node_requests_write_alike(&plan.requests, &(struct bm_place_options){0}));
    require(bm_node_plan_make(&plan, "node"));
    require(bm_report_plan(&plan, "none", &report));
    bm_report_free(report);
    bm_node_plan_free(&plan);
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    const char *description = argc > 1 ? argv[1] : "pack:2 numa:1 l3:12 core:8 pu:2";
    int ranks = argc > 2 ? (int) strtol(argv[2], NULL, 10) : 384;
    bindmap_machine_t *machine;
    double start = milliseconds();
    require(ranks > 0 ? bm_discover(description, &machine) : BINDMAP_ERR_ARGUMENT);
    double loaded = milliseconds();
    for (int round = 0; round < ROUNDS; round++)
        plan_once(machine, ranks);
    printf("%d ranks on %d CPUs and %d devices: %.2f ms to read the machine, %.2f ms a plan\n",
           ranks, machine->cpu_count, machine->device_count, loaded - start,
           (milliseconds() - loaded) / ROUNDS);
    free(machine);
    return 0;
}
