/* Describes simulated jobs for the benchmarks: identical nodes of 128 cores, one rank a core. */
#ifndef BENCH_SIMULATE_H
#define BENCH_SIMULATE_H

#include <stdio.h>
#include <stdlib.h>

#include "create/describe.h"
#include "topo/discover.h"

enum {
    NODE_RANKS = 128
};
enum order {
    BLOCK,
    ROUND_ROBIN,
    IRREGULAR,
    ORDERS
};

static const char *const order_names[] = {"block", "round-robin", "irregular"};

struct simulation {
    bindmap_machine_t *machine;
    struct bm_masks masks;
    struct bm_described_node *nodes;
    int *ranks;
    char (*names)[16];
};

static inline void check(bindmap_status_t status)
{
    if (status) {
        fprintf(stderr, "%s\n", bindmap_last_error());
        exit(1);
    }
}

static inline struct simulation simulation_new(int node_count, enum order order)
{
    struct simulation s = {.nodes = calloc((size_t) node_count, sizeof *s.nodes),
                           .ranks = calloc((size_t) node_count * NODE_RANKS, sizeof *s.ranks),
                           .names = calloc((size_t) node_count, sizeof *s.names)};
    if (!s.nodes || !s.ranks || !s.names)
        abort();
    check(bm_discover("pack:2 group:4 [numa] l3:2 l2:8 l1:1 core:1 pu:2", &s.machine));
    check(bm_masks_alloc(NODE_RANKS, &s.masks));
    for (int local = 0; local < NODE_RANKS; local++)
        hwloc_bitmap_set_range(s.masks.mask[local], 2 * (unsigned) local, 2 * local + 1);
    for (int node = 0; node < node_count; node++) {
        int *ranks = s.ranks + (size_t) node * NODE_RANKS;
        for (int local = 0; local < NODE_RANKS; local++) {
            int turn = order == IRREGULAR ? (node + local * local) % node_count : node;
            ranks[local] = order == BLOCK ? node * NODE_RANKS + local : local * node_count + turn;
        }
        snprintf(s.names[node], sizeof *s.names, "nid%06d", node);
        s.nodes[node] = (struct bm_described_node){s.names[node], s.machine,    0,   NODE_RANKS,
                                                   ranks,         s.masks.mask, NULL};
    }
    return s;
}

static inline void simulation_free(struct simulation *s)
{
    free(s->names);
    free(s->ranks);
    free(s->nodes);
    bm_masks_free(&s->masks);
    free(s->machine);
}

#endif
