/* Compares bindmap's splits with MPI_Comm_split, and the maps along random chains of split, dup and
 * merge with MPI_Group_translate_ranks. */
#include "map/address_table.h"
#include "support/job.h"
#include "support/random.h"

static struct place own;

/* Check group against a split by colour, and free it. */
static void check_group(MPI_Comm comm, MPI_Comm group, int colour)
{
    MPI_Comm expected;
    MPI_Comm_split(comm, colour, 0, &expected);
    CHECK((group == MPI_COMM_NULL) == (expected == MPI_COMM_NULL));
    if (group == MPI_COMM_NULL)
        return;
    int likeness;
    MPI_Comm_compare(group, expected, &likeness);
    CHECK(likeness == MPI_CONGRUENT);
    MPI_Comm_free(&expected);
    MPI_Comm_free(&group);
}

static void splits(const bindmap_t *map)
{
    static const struct {
        bindmap_level_t level;
        int cpus;
    } levels[] = {{BINDMAP_NODE, 8},
                  {BINDMAP_PACKAGE, 4},
                  {BINDMAP_NUMA, 4},
                  {BINDMAP_L3, 2},
                  {BINDMAP_CORE, 1}};
    MPI_Comm group;
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        CHECK_OK(bindmap_split(map, levels[i].level, &group));
        check_group(MPI_COMM_WORLD, group, own.host * 8 + own.cpu / levels[i].cpus);
        CHECK_OK(bindmap_split_leaders(map, levels[i].level, &group));
        check_group(MPI_COMM_WORLD, group, own.cpu % levels[i].cpus ? MPI_UNDEFINED : 0);
    }
    CHECK_OK(bindmap_split(map, BINDMAP_L2, &group));
    CHECK(group == MPI_COMM_NULL);
    CHECK_OK(bindmap_split_cpu_kind(map, &group));
    check_group(MPI_COMM_WORLD, group, own.host);

    bool is_last = bindmap_rank(map) == bindmap_size(map) - 1;
    check_failure(MPI_COMM_WORLD, bindmap_split(map, is_last ? BINDMAP_L3 : BINDMAP_NUMA, &group),
                  BINDMAP_ERR_ARGUMENT);
    check_failure(MPI_COMM_WORLD, bindmap_split(map, BINDMAP_L3, is_last ? NULL : &group),
                  BINDMAP_ERR_ARGUMENT);
}

static void descend_to_single_ranks(const bindmap_t *world)
{
    MPI_Comm comm;
    bindmap_t *map;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK_OK(bindmap_derive(world, comm, &map));
    for (bindmap_level_t outer = BINDMAP_REMOTE;;) {
        bindmap_level_t level;
        MPI_Comm group;
        CHECK_OK(bindmap_split_next(map, &level, &group));
        if (group == MPI_COMM_NULL) {
            CHECK(level == BINDMAP_NO_LEVEL && size_of(comm) == 1);
            break;
        }
        CHECK(level > outer && size_of(group) < size_of(comm));
        outer = level;
        bindmap_t *inner;
        CHECK_OK(bindmap_derive(map, group, &inner));
        check_map(inner, group, own);
        bindmap_free(&map);
        MPI_Comm_free(&comm);
        map = inner;
        comm = group;
    }
    bindmap_t *unknown;
    CHECK(bindmap_derive(map, MPI_COMM_WORLD, &unknown) == BINDMAP_ERR_ARGUMENT);
    bindmap_free(&map);
    MPI_Comm_free(&comm);
}

static void broadcast_in_nodes(const bindmap_t *map)
{
    int values[8] = {0};
    size_t size = (size_t) (own.host + 1) * sizeof *values;
    values[own.host] = own.cpu == 0 ? 100 + own.host : -1;
    CHECK_OK(bindmap_node_bcast(map, values, size));
    CHECK(values[own.host] == 100 + own.host);
    check_failure(MPI_COMM_WORLD, bindmap_node_bcast(map, values, own.cpu == 1 ? 1 : size),
                  BINDMAP_ERR_ARGUMENT);
}

static void check_lupids(const bindmap_t *map, MPI_Comm comm, const bindmap_t *world)
{
    MPI_Group group;
    MPI_Group all;
    MPI_Comm_group(comm, &group);
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    for (int rank = 0; rank < size_of(comm); rank++) {
        int in_world;
        bindmap_upid_t upid;
        MPI_Group_translate_ranks(group, 1, &rank, all, &in_world);
        CHECK(bindmap_lupid(map, rank) == bindmap_lupid(world, in_world));
        CHECK_OK(bindmap_upid(map, rank, &upid));
        CHECK(upid.rank == in_world && bindmap_upid_rank(map, &upid) == rank);
    }
    MPI_Group_free(&all);
    MPI_Group_free(&group);
}

/* Cut comm in two and merge the halves again, in either order. */
static void cut_and_merge(MPI_Comm comm, const bindmap_t *map, uint64_t *seed, MPI_Comm *next,
                          bindmap_t **next_map)
{
    int cut = 1 + random_below(seed, size_of(comm) - 1);
    bool is_upper = rank_in(comm) >= cut;
    bool upper_is_high = random_below(seed, 2);
    MPI_Comm half;
    MPI_Comm intercomm;
    bindmap_t *half_map;
    bindmap_inter_t *inter;
    MPI_Comm_split(comm, is_upper, 0, &half);
    CHECK_OK(random_below(seed, 2) ? bindmap_derive(map, half, &half_map)
                                   : bindmap_create(half, 0, &half_map));
    CHECK_OK(bindmap_inter_create(half_map, 0, comm, is_upper ? 0 : cut, 9, &intercomm, &inter));
    CHECK_OK(bindmap_inter_merge(inter, is_upper == upper_is_high, next, next_map));
    CHECK(rank_in(*next) ==
          (rank_in(comm) + (upper_is_high ? 0 : size_of(comm) - cut)) % size_of(comm));
    bindmap_inter_free(&inter);
    bindmap_free(&half_map);
    MPI_Comm_free(&intercomm);
    MPI_Comm_free(&half);
}

static void chain(const bindmap_t *world, uint64_t seed)
{
    MPI_Comm comm;
    bindmap_t *map;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    CHECK_OK(bindmap_derive(world, comm, &map));
    for (int step = 0; step < 5; step++) {
        MPI_Comm next;
        bindmap_t *next_map = NULL;
        int kind = random_below(&seed, 5);
        uint64_t mine = seed + (uint64_t) rank_in(comm) * 0x9e3779b97f4a7c15U;
        if (kind == 0 && size_of(comm) > 1)
            cut_and_merge(comm, map, &seed, &next, &next_map);
        else if (kind <= 1)
            MPI_Comm_dup(comm, &next);
        else if (kind == 2)
            MPI_Comm_split(comm, 0, -rank_in(comm), &next);
        else
            MPI_Comm_split(comm, kind == 3 && rank_in(comm) % 3, random_below(&mine, 9), &next);
        if (!next_map)
            CHECK_OK(bindmap_derive(map, next, &next_map));
        bindmap_free(&map);
        MPI_Comm_free(&comm);
        map = next_map;
        comm = next;
        check_map(map, comm, own);
        check_lupids(map, comm, world);
    }
    bindmap_free(&map);
    MPI_Comm_free(&comm);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    own = pretend(0);
    bindmap_t *world;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &world));
    splits(world);
    descend_to_single_ranks(world);
    broadcast_in_nodes(world);
    for (uint64_t seed = 1; seed <= (getenv("BINDMAP_TEST_LONG") ? 200 : 8); seed++)
        chain(world, seed << 32);
    CHECK(bm_address_table_count() == 1);
    bindmap_free(&world);
    CHECK(bm_address_table_count() == 0 && mapped_segments() == 0);
    MPI_Finalize();
    return 0;
}
