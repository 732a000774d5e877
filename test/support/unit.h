/* Helpers for unit tests: cmocka, and maps of jobs that are described instead of launched. */
#ifndef TEST_SUPPORT_UNIT_H
#define TEST_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "create/describe.h"
#include "support/random.h"
#include "topo/discover.h"

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != BINDMAP_OK) {                                                                \
            fail_msg("%s: %s", #call, bindmap_last_error());                                       \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* Compare two integers of any type. The casts keep -Wconversion quiet, since cmocka's own
 * comparison takes unsigned values. */
#define assert_same(got, expected) assert_int_equal((uintmax_t) (got), (uintmax_t) (expected))

static inline bindmap_machine_t *machine_of(const char *description)
{
    bindmap_machine_t *machine = NULL;
    assert_ok(bm_discover(description, &machine));
    return machine;
}

/* A map of node_count identical nodes, with the ranks in blocks. cpus has the masks of one node's
 * ranks, in the form of BINDMAP_CPUS. */
static inline bindmap_t *map_of(const char *description, const char *cpus, int node_count)
{
    bindmap_machine_t *machine = machine_of(description);
    struct bm_masks masks;
    assert_ok(bm_masks_parse(cpus, &masks));
    struct bm_described_node nodes[64];
    for (int i = 0; i < node_count; i++)
        nodes[i] = (struct bm_described_node){"node", machine, 0, masks.count, .masks = masks.mask};
    bindmap_t *map = NULL;
    assert_ok(bm_map_describe(nodes, node_count, &map));
    bm_masks_free(&masks);
    free(machine);
    return map;
}

/* A map of some of parent's ranks: the count that picks lists, in that order. */
static inline bindmap_t *part_of(const bindmap_t *parent, const int *picks, int count)
{
    struct bm_rankmap ranks;
    bindmap_t *map = NULL;
    assert_ok(bm_rankmap_from_array(count, picks, &ranks));
    assert_ok(bm_map_select(parent, &ranks, 0, &map));
    bm_rankmap_free(&ranks);
    return map;
}

#endif
