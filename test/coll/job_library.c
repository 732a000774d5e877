/* The collectives as library calls (bindmap_allreduce and the like), without the preload. The
 * arguments name the cases to run. */
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "coll/setup/lifecycle.h"
#include "coll/setup/state.h"
#include "support/job.h"

static int rank, size;

static void every_call(void)
{
    bindmap_t *map;
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    CHECK(!bindmap_create(comm, 0, &map));
    int own = rank, *all = allocate_filled(sizeof(int) * (size_t) size, 0), last = size - 1;
    bm_coll_count_calls();
    uint64_t served = bm_coll_calls(BM_BARRIER, BM_SERVED);
    CHECK(!bindmap_barrier(map) && bm_coll_calls(BM_BARRIER, BM_SERVED) == served + 1);
    CHECK(!bindmap_bcast(map, &own, 1, MPI_INT, 1) && own == 1);
    CHECK(!bindmap_reduce(map, &rank, &own, 1, MPI_INT, MPI_MAX, 0) && own == (rank ? 1 : last));
    CHECK(!bindmap_allreduce(map, &size, &own, 1, MPI_INT, MPI_SUM) && own == size * size);
    CHECK(!bindmap_gather(map, &rank, 1, MPI_INT, all, 1, MPI_INT, 0) &&
          all[last] == (rank ? 0 : last));
    CHECK(!bindmap_scatter(map, all, 1, MPI_INT, &own, 1, MPI_INT, 0) && own == rank);
    CHECK(!bindmap_allgather(map, &rank, 1, MPI_INT, all, 1, MPI_INT) && all[last] == last);
    CHECK(!bindmap_reduce_scatter_block(map, all, &own, 1, MPI_INT, MPI_SUM) && own == rank * size);
    CHECK(!bindmap_alltoall(map, MPI_IN_PLACE, 0, MPI_INT, all, 1, MPI_INT) && all[0] == rank);
    CHECK(bindmap_bcast(map, &own, 1, MPI_INT, size) == BINDMAP_ERR_MPI);
    MPI_Comm_free(&comm);
    CHECK(bindmap_barrier(map) == BINDMAP_ERR_ARGUMENT &&
          bindmap_barrier(NULL) == BINDMAP_ERR_ARGUMENT);
    bindmap_free(&map);
    free(all);
}

static int close_map(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) extra;
    bindmap_t *map = value;
    CHECK_OK(bindmap_barrier(map));
    bindmap_free(&map);
    return MPI_SUCCESS;
}

/* A library keeps its map in an attribute, and uses it for the last time in the callback of
 * MPI_Comm_free. That must leave no state behind for the next communicator with the same handle. */
static void map_in_attribute(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_map, &key, NULL);
    for (int i = 0; i < 4; i++) {
        MPI_Comm comm;
        bindmap_t *map;
        int root = rank;
        MPI_Comm_split(WORLD, 0, i % 2 ? -rank : rank, &comm);
        CHECK_OK(bindmap_create(comm, 0, &map));
        MPI_Comm_set_attr(comm, key, map);
        CHECK_OK(bindmap_bcast(map, &root, 1, MPI_INT, 0));
        CHECK(root == (i % 2 ? size - 1 : 0));
        MPI_Comm_free(&comm);
    }
    MPI_Comm_free_keyval(&key);
}

/* Every page of a rank's queue lies in that rank's NUMA node, also after the queue has grown and
 * been read often. This needs bound ranks on several NUMA nodes. */
static void near_queues(void)
{
    int *data = allocate_filled(1 << 20, 0);
    bindmap_t *map;
    CHECK_OK(bindmap_create(WORLD, 0, &map));
    for (int i = 0; i < 20; i++)
        CHECK_OK(bindmap_allreduce(map, MPI_IN_PLACE, data, 1 << 18, MPI_INT, MPI_SUM));
    const struct bm_coll_state *state = bm_coll_record(WORLD)->state;
    unsigned cpu, own;
    CHECK(syscall(SYS_getcpu, &cpu, &own, NULL) == 0 && state->queue_size > BM_MIN_QUEUE);
    for (size_t at = 0; at < state->queue_size; at += 4096) {
        int found = -1;
        CHECK(syscall(SYS_get_mempolicy, &found, NULL, 0, (char *) state->node.queues.own + at,
                      MPOL_F_NODE | MPOL_F_ADDR) == 0);
        CHECK(found == (int) own);
    }
    PMPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UNSIGNED, MPI_MAX, WORLD);
    CHECK(own > 0);
    bindmap_free(&map);
    free(data);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(every_call), CASE(map_in_attribute),
                                             CASE(near_queues)};
    MPI_Init(&argc, &argv);
    rank = rank_in(WORLD), size = size_of(WORLD);
    run_cases(cases, LENGTH(cases), argv + 1);
    return MPI_Finalize();
}
