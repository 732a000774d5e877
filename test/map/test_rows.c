/* Tests of each rank's row (its object at every level), of the locality of two ranks, and of a
 * machine's hierarchy. The expected answers are worked out from hwloc's own cpusets. */
#include <stdio.h>
#include <unistd.h>

#include "support/machines.h"
#include "support/uneven.h"
#include "support/unit.h"
#include "topo/hwloc_compat.h"

enum {
    RANKS = 24
};

static hwloc_topology_t topology;

/* Return the level of an object, from hwloc's name for its type. */
static bindmap_level_t level_of(hwloc_obj_t object)
{
    char name[32];
    hwloc_obj_type_snprintf(name, sizeof name, object, 1);
    return bm_level_parse(strcmp(name, "L1dCache") == 0 ? "L1" : name);
}

/* Return the smallest object at depth that contains cpu, or NULL. Of equal ones, take the first. */
static hwloc_obj_t smallest_object_with(int depth, int cpu)
{
    hwloc_obj_t best = NULL;
    for (hwloc_obj_t o = hwloc_get_obj_by_depth(topology, depth, 0); o; o = o->next_cousin)
        if (hwloc_bitmap_isset(o->cpuset, (unsigned) cpu) &&
            (!best || hwloc_bitmap_weight(o->cpuset) < hwloc_bitmap_weight(best->cpuset)))
            best = o;
    return best;
}

/* Return the index of the object at depth that has all of mask, BINDMAP_SPANS or BINDMAP_ABSENT. */
static int expected_cell(int depth, hwloc_const_bitmap_t mask)
{
    hwloc_obj_t first = smallest_object_with(depth, hwloc_bitmap_first(mask));
    for (int cpu = hwloc_bitmap_first(mask); cpu >= 0; cpu = hwloc_bitmap_next(mask, cpu))
        if (smallest_object_with(depth, cpu) != first)
            return BINDMAP_SPANS;
    return first ? (int) first->logical_index : BINDMAP_ABSENT;
}

/* Return the level of the smallest object that contains both masks. A NUMA node counts as smaller
 * than its parent and larger than the parent's other children, which is how lstopo draws it. */
static bindmap_level_t expected_locality(hwloc_const_bitmap_t a, hwloc_const_bitmap_t b)
{
    hwloc_bitmap_t both = hwloc_bitmap_alloc();
    hwloc_bitmap_or(both, a, b);
    hwloc_obj_t cover = hwloc_get_obj_covering_cpuset(topology, both);
    int numa = expected_cell(HWLOC_TYPE_DEPTH_NUMANODE, both);
    hwloc_bitmap_free(both);
    if (numa >= 0) {
        hwloc_obj_t parent = hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, (unsigned) numa);
        while (hwloc_obj_type_is_memory(parent->type))
            parent = parent->parent;
        if (parent == cover)
            return BINDMAP_NUMA;
    }
    return level_of(cover);
}

static hwloc_obj_t random_object(uint64_t *seed, int depth)
{
    int count = (int) hwloc_get_nbobjs_by_depth(topology, depth);
    return hwloc_get_obj_by_depth(topology, depth, (unsigned) random_below(seed, count));
}

static void random_mask(uint64_t *seed, hwloc_bitmap_t mask)
{
    int depths = hwloc_topology_get_depth(topology);
    for (int parts = 1 + random_below(seed, 5) / 4; parts > 0 || hwloc_bitmap_iszero(mask);
         parts--) {
        int depth = random_below(seed, 2) ? depths - 1 : random_below(seed, depths);
        hwloc_bitmap_or(mask, mask, random_object(seed, depth)->cpuset);
    }
}

static void check_row(const bindmap_t *map, int rank, hwloc_const_bitmap_t mask)
{
    int expected[BM_LEVELS];
    for (int level = 0; level < BM_LEVELS; level++)
        expected[level] = BINDMAP_ABSENT;
    for (int depth = 0; depth < hwloc_topology_get_depth(topology); depth++)
        expected[level_of(hwloc_get_obj_by_depth(topology, depth, 0))] = expected_cell(depth, mask);
    expected[BINDMAP_NUMA] = expected_cell(HWLOC_TYPE_DEPTH_NUMANODE, mask);
    for (int level = BINDMAP_NODE; level < BM_LEVELS; level++)
        assert_same(bindmap_index(map, rank, (bindmap_level_t) level), expected[level]);

    errno = 0;
    int kind = bm_hwloc_kind_of(topology, mask);
    if (kind >= 0 || errno == EXDEV)
        assert_same(bindmap_cpu_kind(map, rank), kind >= 0 ? kind : BINDMAP_SPANS);

    int cpus[1024];
    int count = bindmap_cpus(map, rank, cpus, 1024);
    assert_same(count, hwloc_bitmap_weight(mask));
    for (int i = 0; i < count; i++)
        assert_same(cpus[i], hwloc_bitmap_next(mask, i ? cpus[i - 1] : -1));
}

static void check_counts(const bindmap_machine_t *machine, uint64_t *seed)
{
    int depths = hwloc_topology_get_depth(topology);
    for (int outer = 0; outer < depths; outer++) {
        hwloc_obj_t object = random_object(seed, outer);
        for (int inner = outer; inner < depths; inner++)
            assert_same(
                bindmap_machine_count_under(machine, level_of(object), (int) object->logical_index,
                                            level_of(hwloc_get_obj_by_depth(topology, inner, 0))),
                hwloc_get_nbobjs_inside_cpuset_by_depth(topology, object->cpuset, inner));
    }
}

/* A CPU's address is its package, its core within the package, and its thread within the core. */
static void check_address(const bindmap_machine_t *machine, hwloc_obj_t pu)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, pu);
    hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, pu);
    int address[3];
    assert_ok(
        bindmap_machine_address(machine, (int) pu->os_index, address, address + 1, address + 2));
    assert_same(address[0], package ? package->logical_index : 0);
    assert_same(address[2],
                core ? hwloc_get_obj_index_inside_cpuset(topology, core->cpuset, pu) : 0);
    int cores = 0;
    for (hwloc_obj_t before = pu; before; before = before->prev_cousin) {
        hwloc_obj_t its_core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, before);
        cores += hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, before) == package &&
                 (!its_core || its_core->first_child == before);
    }
    assert_same(address[1], cores - 1);
}

static void check_machine(const char *path, uint64_t seed)
{
    hwloc_topology_init(&topology);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    assert_same(hwloc_topology_set_xml(topology, path), 0);
    assert_same(hwloc_topology_load(topology), 0);
    bindmap_machine_t *machine = machine_of(path);
    struct bm_masks masks;
    assert_ok(bm_masks_alloc(RANKS, &masks));
    for (int rank = 0; rank < RANKS; rank++)
        random_mask(&seed, masks.mask[rank]);
    bindmap_t *map;
    assert_ok(bm_map_describe_one("node", machine, &masks, 0, &map));

    for (int rank = 0; rank < RANKS; rank++) {
        check_row(map, rank, masks.mask[rank]);
        check_address(machine, random_object(&seed, hwloc_topology_get_depth(topology) - 1));
        for (int other = 0; other < RANKS; other++)
            assert_same(bindmap_locality(map, rank, other),
                        expected_locality(masks.mask[rank], masks.mask[other]));
    }
    check_counts(machine, &seed);
    bindmap_free(&map);
    bm_masks_free(&masks);
    free(machine);
    hwloc_topology_destroy(topology);
}

static void rows_match_hwloc_on_random_uneven_machines(void **state)
{
    (void) state;
    char path[] = "/tmp/bindmap-test-XXXXXX";
    close(mkstemp(path));
    for (uint64_t seed = 1; seed <= 200; seed++) {
        uneven_write(seed, path);
        check_machine(path, seed);
    }
    unlink(path);
}

static void check_file(const char *path)
{
    static uint64_t seed;
    check_machine(path, ++seed);
}

static void rows_match_hwloc_on_described_machines(void **state)
{
    (void) state;
    for_each_machine(check_file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_match_hwloc_on_random_uneven_machines),
        cmocka_unit_test(rows_match_hwloc_on_described_machines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
