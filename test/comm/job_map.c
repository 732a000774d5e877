/* Tests the maps of a real job. An argument says that shared segments cannot be made, and is a part
 * of the error that bindmap must give for that. */
#include <hwloc.h>

#include "map/address_table.h"
#include "support/job.h"

/* The linker's --wrap sends the library's hwloc_topology_load here, to be counted. */
static int discoveries;
int __real_hwloc_topology_load(hwloc_topology_t topology); // NOLINT
int __wrap_hwloc_topology_load(hwloc_topology_t topology)  // NOLINT
{
    discoveries++;
    return __real_hwloc_topology_load(topology);
}

static void check_real_masks(const bindmap_t *map)
{
    cpu_set_t own;
    cpu_set_t all[MOST_RANKS];
    struct place places[MOST_RANKS];
    sched_getaffinity(0, sizeof own, &own);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, MPI_COMM_WORLD);
    MPI_Allgather(&(struct place){own_host(), 0}, 2, MPI_INT, places, 2, MPI_INT, MPI_COMM_WORLD);
    check_nodes(map, places, size_of(MPI_COMM_WORLD));
    for (int rank = 0; rank < bindmap_size(map); rank++) {
        CHECK_OK(bindmap_mask(map, rank, sizeof own, &own));
        CHECK(CPU_EQUAL(&own, &all[rank]));
    }
}

static void real_machine(const char *cause)
{
    bindmap_t *map;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    check_real_masks(map);
    int rank = bindmap_rank(map);
    bool is_alone = bindmap_node_size(map, bindmap_node(map, rank)) == 1;
    CHECK(discoveries <= (bindmap_local_rank(map, rank) == 0));
    CHECK(cause ? bindmap_segment_error(map) && strstr(bindmap_segment_error(map), cause)
                : !bindmap_segment_error(map));
    CHECK(mapped_segments() == (!cause && !is_alone));
    bindmap_form_t form;
    CHECK_OK(bindmap_form(map, &form, NULL));
    CHECK(form == BINDMAP_FORM_DIRECT && bm_address_table_count() == 1);

    /* A refresh reads the masks again. Neither it nor a new map discovers the machine again, even
     * on ranks that were not their node's leader. */
    int before = discoveries;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t) sched_getcpu(), &one);
    cpu_set_t original;
    sched_getaffinity(0, sizeof original, &original);
    sched_setaffinity(0, sizeof one, &one);
    CHECK_OK(bindmap_refresh(map));
    sched_setaffinity(0, sizeof original, &original);
    CHECK(bindmap_cpus(map, 0, NULL, 0) == 1);
    bindmap_t *self;
    CHECK_OK(bindmap_create(MPI_COMM_SELF, 0, &self));
    CHECK(discoveries == before && bindmap_lupid(self, 0) == bindmap_lupid(map, rank));
    CHECK_OK(bindmap_refresh(map));
    check_real_masks(map);
    bindmap_free(&self);
    bindmap_free(&map);
}

static void pretend_machine(void)
{
    struct place own = pretend(0);
    bindmap_t *map;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    check_map(map, MPI_COMM_WORLD, own);
    bindmap_free(&map);

    MPI_Comm part;
    int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &part);
    CHECK_OK(bindmap_create(part, 0, &map));
    check_map(map, part, own);
    MPI_Comm_free(&part);
    CHECK(bindmap_node(map, 0) == 0);
    CHECK(bindmap_split(map, BINDMAP_NODE, &part) == BINDMAP_ERR_ARGUMENT);
    bindmap_free(&map);
}

/* Each host has another machine, and each rank a mask of another width. */
static void different_hardware(void)
{
    int rank = rank_in(MPI_COMM_WORLD);
    char text[64];
    snprintf(text, sizeof text, "pack:%d core:100 pu:1", 8 + own_host());
    setenv("BINDMAP_TOPOLOGY", text, 1);
    int cpu = rank % 8 * 100;
    snprintf(text, sizeof text, "%1$d:%1$d:%1$d:%1$d:%1$d:%1$d:%1$d:%1$d", cpu);
    setenv("BINDMAP_CPUS", text, 1);
    bindmap_t *map;
    int hosts[MOST_RANKS];
    MPI_Allgather(&(int){own_host()}, 1, MPI_INT, hosts, 1, MPI_INT, MPI_COMM_WORLD);
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    for (int other = 0; other < bindmap_size(map); other++) {
        const bindmap_machine_t *machine = bindmap_machine(map, bindmap_node(map, other));
        CHECK(bindmap_machine_count(machine, BINDMAP_PACKAGE) == 8 + hosts[other]);
        CHECK(bindmap_index(map, other, BINDMAP_PACKAGE) == other % 8);
    }
    bindmap_free(&map);
}

static void expect_failure(unsigned flags, bindmap_status_t expected, const char *words)
{
    bindmap_t *map = NULL;
    check_failure(MPI_COMM_WORLD, bindmap_create(MPI_COMM_WORLD, flags, &map), expected);
    CHECK(!map && strstr(bindmap_last_error(), words));
}

static void failures_reach_everybody(void)
{
    bool is_first = rank_in(MPI_COMM_WORLD) == 0;
    bool is_last = rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1;
    pretend(0);
    expect_failure(is_last, BINDMAP_ERR_ARGUMENT, "flags");
    if (is_last)
        setenv("BINDMAP_CPUS", "0:one", 1);
    expect_failure(0, BINDMAP_ERR_INPUT, "'one'");
    if (is_last)
        setenv("BINDMAP_CPUS", "96:96:96:96:96:96:96:96", 1);
    expect_failure(0, BINDMAP_ERR_INPUT, "CPU 96, but this machine has CPUs 0-7");
    pretend(0);
    if (is_first)
        setenv("BINDMAP_TOPOLOGY", "/no/such.xml", 1);
    expect_failure(0, BINDMAP_ERR_INPUT, "/no/such.xml");
}

int main(int argc, char **argv)
{
    bindmap_t *early;
    CHECK(bindmap_create(MPI_COMM_WORLD, 0, &early) == BINDMAP_ERR_ARGUMENT);
    MPI_Init(NULL, NULL);
    real_machine(argc > 1 ? argv[1] : NULL);
    pretend_machine();
    different_hardware();
    failures_reach_everybody();
    CHECK(bm_address_table_count() == 0 && mapped_segments() == 0);

    pretend(0);
    bindmap_t *late;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &late));
    MPI_Finalize();
    CHECK(bindmap_node(late, 0) == 0);
    MPI_Comm group;
    CHECK(bindmap_split(late, BINDMAP_NODE, &group) == BINDMAP_ERR_ARGUMENT);
    bindmap_free(&late);
    return 0;
}
