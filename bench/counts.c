/* Counts what one call of each algorithm inside a node does, on a machine that need not exist. Each
 * rank is a thread, and nothing is timed.
 *
 *   counts MACHINE RANKS COLLECTIVE BYTES...
 *
 * MACHINE is hwloc XML or a synthetic description. The ranks take its first cores, and use second
 * hardware threads if they outnumber the cores. A star marks the algorithm that the built-in rules
 * choose. The columns are:
 *
 *   reads      the posts read from other ranks, by all ranks together
 *   most       the posts read by the rank that reads the most
 *   path       the length of the critical path, in reads: each read follows the previous read of
 *              its own rank, and the post that it reads
 *   work       the most bytes that are copied or reduced along any such path
 *   L3, ...    the bytes read from a queue across such a boundary, in multiples of BYTES */
#include <stdio.h>

#include "counts.h"

#include "coll/node/bundle.h"
#include "coll/select/rules.h"
#include "coll/threads.h"
#include "create/describe.h"
#include "topo/discover.h"

static const bindmap_level_t levels[] = {BINDMAP_L3, BINDMAP_NUMA, BINDMAP_PACKAGE};
#define LEVELS (sizeof levels / sizeof *levels)

/* The longest chain of dependent work that leads up to some point of a call. */
struct chain {
    uint64_t reads, bytes;
};

static struct rank_counts {
    uint64_t reads, crossing[LEVELS];
    struct chain chain;           /* up to now */
    struct chain posts[BM_SLOTS]; /* up to the publishing of the post in each slot */
} counts[MAX_RANKS];

static bindmap_t *map;
static struct call call;
static struct team team;
static _Thread_local int self;

static uint64_t max_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

void count_post(uint64_t step)
{
    counts[self].posts[bm_slot_of(step)] = counts[self].chain;
}

void count_read(int writer, uint64_t step)
{
    struct rank_counts *own = &counts[self];
    const struct chain *theirs = &counts[writer].posts[bm_slot_of(step)];
    own->reads++;
    own->chain = (struct chain){max_of(own->chain.reads, theirs->reads) + 1,
                                max_of(own->chain.bytes, theirs->bytes)};
}

/* Count size bytes that this rank copies or reduces from address. They can cross a boundary only if
 * address is in a rank's queue. */
void count_data(const void *address, size_t size)
{
    size_t owner = ((uintptr_t) address - (uintptr_t) team.queues) / BM_MIN_QUEUE;
    counts[self].chain.bytes += size;
    for (size_t i = 0; owner < call.ranks && i < LEVELS; i++)
        if (bindmap_index(map, (int) owner, levels[i]) != bindmap_index(map, self, levels[i]))
            counts[self].crossing[i] += size;
}

static void make_call(struct bm_node *node, struct team *own_team)
{
    size_t words = bm_volume(call.collective, call.words, (int) call.ranks);
    uint64_t *in = calloc(words, 8), *out = calloc(words, 8);
    self = node->queues.rank;
    node->stream_from = SIZE_MAX;
    own_team->wrong += !in || !out || !is_right(node, &call, in, out);
    free(out);
    free(in);
}

static void count_call(bool is_built_in)
{
    memset(counts, 0, sizeof counts);
    run_team(&team);
    struct rank_counts all = {0};
    uint64_t max_reads = 0;
    for (const struct rank_counts *rank = counts; rank < counts + call.ranks; rank++) {
        all.reads += rank->reads;
        max_reads = max_of(max_reads, rank->reads);
        all.chain = (struct chain){max_of(all.chain.reads, rank->chain.reads),
                                   max_of(all.chain.bytes, rank->chain.bytes)};
        for (size_t i = 0; i < LEVELS; i++)
            all.crossing[i] += rank->crossing[i];
    }
    printf("%9zu %-6s %c %9lu %6lu %6lu %10lu", call.words * 8, bm_algorithm_name(call.algorithm),
           is_built_in ? '*' : ' ', all.reads, max_reads, all.chain.reads, all.chain.bytes);
    for (size_t i = 0; i < LEVELS; i++)
        printf(" %10.1f", (double) all.crossing[i] / (double) (call.words * 8));
    puts(team.wrong ? "  WRONG" : "");
}

/* Make the map of one node with the described machine, and bind each rank to one CPU. */
static bindmap_status_t describe(const char *description, int ranks)
{
    bindmap_machine_t *machine;
    struct bm_masks masks;
    bindmap_status_t status = bm_discover(description, &machine);
    if (status)
        return status;
    status = bm_masks_alloc(ranks, &masks);
    int cores = machine->count[BINDMAP_CORE], threads = machine->cpu_count / cores;
    for (int rank = 0; !status && rank < ranks; rank++) {
        int cpu = ranks > cores ? rank * threads / ((ranks + cores - 1) / cores) : rank * threads;
        hwloc_bitmap_set(masks.mask[rank], (unsigned) machine->cpu[cpu % machine->cpu_count].os);
    }
    if (!status) {
        status = bm_map_describe_one("node", machine, &masks, 0, &map);
        bm_masks_free(&masks);
    }
    free(machine);
    return status;
}

int main(int argc, char **argv)
{
    long ranks = argc > 4 ? strtol(argv[2], NULL, 10) : 0;
    if (ranks < 2 || ranks > MAX_RANKS) {
        fprintf(stderr, "usage: counts MACHINE RANKS COLLECTIVE BYTES..., for 2 to %d ranks\n",
                MAX_RANKS);
        return 2;
    }
    struct bm_tree *tree;
    struct bm_comm_traits traits;
    const char *name = argv[3];
    if (bm_rules_collective(&name, &call.collective) || describe(argv[1], (int) ranks) ||
        bm_tree_build(map, 0, &tree) || bm_comm_traits_of(map, &traits)) {
        fprintf(stderr, "counts: %s\n", bindmap_last_error());
        return 2;
    }
    team = (struct team){.tree = tree, .body = make_call};
    call.ranks = (size_t) ranks;
    call.commutes = true;
    printf("%s on %ld ranks (counted)\n%9s %-8s %9s %6s %6s %10s %10s %10s %10s\n", argv[3], ranks,
           "bytes", "", "reads", "most", "path", "work", "L3", "NUMA", "package");
    const struct bm_collective_row *row = &bm_collectives[call.collective];
    for (int i = 4; i < argc; i++) {
        call.words = max_of(strtoul(argv[i], NULL, 10) / 8, 1);
        size_t bytes = bm_has_size(call.collective) ? call.words * 8 : 0;
        bool is_too_long = !bm_is_pairwise(call.collective) && (row->send || row->receive) &&
                           bytes * call.ranks > BM_MAX_BUNDLED;
        for (call.algorithm = 0; call.algorithm < BM_ALGORITHMS; call.algorithm++)
            if (bm_node_algorithms[call.collective][call.algorithm] &&
                !(is_too_long && call.algorithm == BM_ALGORITHM_TREE))
                count_call(bm_select(NULL, call.collective, bytes, &traits, NULL)->algorithm ==
                           call.algorithm);
    }
    free(tree);
    bindmap_free(&map);
    return team.wrong != 0;
}
