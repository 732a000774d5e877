/* Tests which ranks share each copy of a shared array, and the routes that fill the copies, on
 * random jobs with a fixed seed. */
#include <stdio.h>

#include "shm/copies.h"
#include "support/unit.h"

enum {
    MOST = 60 /* ranks in a job */
};

/* The CPUs in an L3, a NUMA node, a package and the node, on the machine of random_job. A height is
 * an index into these two arrays. */
static const int widths[] = {2, 4, 8, 16};
static const bindmap_level_t levels[] = {BINDMAP_L3, BINDMAP_NUMA, BINDMAP_PACKAGE, BINDMAP_NODE};

static uint64_t seed = 1;

struct job {
    bindmap_t *map;
    int size;
    int node[MOST], first[MOST], last[MOST]; /* by rank: its node, and its first and last CPU */
};

/* Make a job of randomly chosen ranks on up to 5 nodes. With may_span, some have several CPUs. */
static struct job random_job(bool may_span)
{
    int nodes = 1 + random_below(&seed, 5), per_node = 1 + random_below(&seed, 12), picks[MOST];
    int first[12], last[12];
    char cpus[128] = "";
    for (int i = 0; i < per_node; i++) {
        first[i] = random_below(&seed, 16);
        last[i] =
            first[i] +
            (may_span && random_below(&seed, 3) == 0 ? random_below(&seed, 16 - first[i]) : 0);
        snprintf(cpus + strlen(cpus), 8, "%s%d-%d", i ? ":" : "", first[i], last[i]);
    }
    bindmap_t *whole = map_of("pack:2 group:2 [numa] l3:2 core:2 pu:1", cpus, nodes);
    for (int i = 0; i < nodes * per_node; i++)
        picks[i] = i;
    random_shuffle(&seed, picks, nodes * per_node);
    struct job job = {.size = 1 + random_below(&seed, nodes * per_node)};
    for (int rank = 0; rank < job.size; rank++) {
        job.node[rank] = picks[rank] / per_node;
        job.first[rank] = first[picks[rank] % per_node];
        job.last[rank] = last[picks[rank] % per_node];
    }
    job.map = part_of(whole, picks, job.size);
    bindmap_free(&whole);
    return job;
}

/* Return a number that identifies the copy of rank, computed without the code under test. */
static int copy_of(const struct job *job, int rank, int height)
{
    while (job->first[rank] / widths[height] != job->last[rank] / widths[height])
        height++;
    return (job->node[rank] * 4 + height) * 16 + job->first[rank] / widths[height];
}

/* Check the leader and the sharers of the copy of rank, and return the rank's route. */
static struct bm_fill_route check_rank(const struct job *job, int rank, int height, int root)
{
    struct bm_copies *copies = bm_copies_list(job->map, rank, levels[height]);
    int leader = -1, before = 0, all = 0;
    for (int other = job->size - 1; other >= 0; other--)
        if (copy_of(job, other, height) == copy_of(job, rank, height)) {
            leader = other;
            before += other < rank;
            all++;
        }
    assert_same(copies->copy[copies->own].leader, leader);
    assert_same(copies->copy[copies->own].sharers, all);
    assert_same(copies->sharer, before);
    struct bm_fill_route route = bm_copies_route(job->map, copies, rank, root);
    free(copies);
    return route;
}

/* Follow the routes from root. Each copy must be filled once, and each node entered and left at
 * most once. Unless ranks span objects, the data may cross between a node's packages only once. */
static void check_job(const struct job *job, int height, int root, bool may_span)
{
    struct bm_fill_route routes[MOST] = {{0}};
    int receivers = 0;
    for (int rank = 0; rank < job->size; rank++) {
        routes[rank] = check_rank(job, rank, height, root);
        receivers += routes[rank].source >= 0;
    }
    int fills[5 * 64] = {0}, into[5] = {0}, out_of[5] = {0}, across[5] = {0};
    int reached[MOST] = {root}, count = 1;
    for (int i = 0; i < count; i++) {
        int rank = reached[i];
        assert_same(++fills[copy_of(job, rank, height)], 1);
        for (int t = 0; t < routes[rank].target_count; t++) {
            int target = reached[count++] = routes[rank].targets[t];
            assert_same(routes[target].source, rank);
            if (job->node[target] != job->node[rank])
                assert_true(++into[job->node[target]] == 1 && ++out_of[job->node[rank]] == 1);
            else if (!may_span && job->first[target] / 8 != job->first[rank] / 8)
                assert_same(++across[job->node[rank]], 1);
        }
    }
    assert_same(receivers, count - 1);
    for (int rank = 0; rank < job->size; rank++)
        assert_same(fills[copy_of(job, rank, height)], 1);
}

static void each_copy_is_filled_and_each_link_crossed_once(void **state)
{
    (void) state;
    for (int round = 0; round < 300; round++) {
        struct job job = random_job(round % 2);
        for (int height = 0; height < 4; height++)
            check_job(&job, height, random_below(&seed, job.size), round % 2);
        bindmap_free(&job.map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_copy_is_filled_and_each_link_crossed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
