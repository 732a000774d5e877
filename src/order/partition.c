/* Refine a partition of a graph, so that its parts have exact sizes and its cut is small.
 *
 * A partitioner such as Scotch only comes close to the sizes. The refinement has two phases:
 *
 * 1. Balance. While a part has too many ranks, move the one that costs least to a part with too
 *    few.
 * 2. Swap. For each rank, find the part with which it has the most traffic. If that is another
 *    part, look there for the best rank to send back, and swap the two if that lowers the cut.
 *    Repeat until no swap helps.
 *
 * Each phase has a budget of edge visits. When it is spent, balancing moves ranks without comparing
 * them, and swapping stops. */
#include "order/partition.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"

/* A phase may visit LEAST_WORK edges, and WORK_FOR_EACH_EDGE more for each edge of the graph. That
 * keeps its time linear in the size of the graph. */
#define WORK_FOR_EACH_EDGE 32
#define LEAST_WORK (1 << 22)

/* The ranks of each part form a doubly linked list. */
struct member {
    int next, previous; /* ranks, or -1 */
};

struct part_state {
    int head;              /* the first rank of its list, or -1 */
    int excess;            /* its ranks minus its wanted size */
    int64_t bytes_to_rank; /* best_move adds up one rank's traffic here; 0 at other times */
};

struct refinement {
    const struct bm_graph *graph;
    int *part;
    struct member *members;
    struct part_state *part_states;
    int64_t work_left;
};

static void add_to_part(struct refinement *state, int rank, int part)
{
    struct part_state *part_state = &state->part_states[part];
    state->part[rank] = part;
    state->members[rank] = (struct member){part_state->head, -1};
    if (part_state->head >= 0)
        state->members[part_state->head].previous = rank;
    part_state->head = rank;
    part_state->excess++;
}

static void move_rank(struct refinement *state, int rank, int part)
{
    struct part_state *part_state = &state->part_states[state->part[rank]];
    struct member member = state->members[rank];
    *(member.previous < 0 ? &part_state->head : &state->members[member.previous].next) =
        member.next;
    if (member.next >= 0)
        state->members[member.next].previous = member.previous;
    part_state->excess--;
    add_to_part(state, rank, part);
}

struct rank_move {
    int rank, part;
    int64_t gain; /* by how much the move lowers the cut */
};

/* Return the move of rank that lowers the cut most. If underfull is -1, any part will do, also the
 * rank's own. Otherwise only parts with too few ranks count, and underfull is the one to use if no
 * other is better. */
static struct rank_move best_move(struct refinement *state, int rank, int underfull)
{
    struct part_state *part_states = state->part_states;
    int own = state->part[rank], best = underfull < 0 ? own : underfull;
    BM_FOR_EDGES (edge, state->graph, rank)
        part_states[state->part[edge->peer]].bytes_to_rank += edge->bytes;
    BM_FOR_EDGES (edge, state->graph, rank) {
        int part = state->part[edge->peer];
        if (part_states[part].bytes_to_rank > part_states[best].bytes_to_rank &&
            (underfull < 0 || part_states[part].excess < 0))
            best = part;
    }
    struct rank_move move = {rank, best,
                             part_states[best].bytes_to_rank - part_states[own].bytes_to_rank};
    BM_FOR_EDGES (edge, state->graph, rank) {
        part_states[state->part[edge->peer]].bytes_to_rank = 0;
        state->work_left--;
    }
    return move;
}

static void balance(struct refinement *state, int part_count)
{
    for (int part = 0, underfull = 0; part < part_count; part++) {
        while (state->part_states[part].excess > 0) {
            while (state->part_states[underfull].excess >= 0)
                underfull++;
            int rank = state->part_states[part].head;
            struct rank_move best = best_move(state, rank, underfull);
            while ((rank = state->members[rank].next) >= 0 && state->work_left > 0) {
                struct rank_move move = best_move(state, rank, underfull);
                if (move.gain > best.gain)
                    best = move;
            }
            move_rank(state, best.rank, best.part);
        }
    }
}

/* Find the best rank to move in the opposite direction to there. Make both moves if together they
 * lower the cut, and return whether they did. */
static bool try_swap(struct refinement *state, struct rank_move there)
{
    struct rank_move back = {-1, state->part[there.rank], -there.gain};
    for (int rank = state->part_states[there.part].head; rank >= 0;
         rank = state->members[rank].next) {
        int64_t gain = 0;
        BM_FOR_EDGES (edge, state->graph, rank) {
            int part = edge->peer == there.rank ? there.part : state->part[edge->peer];
            gain += edge->bytes * ((part == back.part) - (part == there.part));
            state->work_left--;
        }
        state->work_left--;
        if (gain > back.gain)
            back = (struct rank_move){rank, back.part, gain};
    }
    if (back.rank < 0)
        return false;
    move_rank(state, there.rank, there.part);
    move_rank(state, back.rank, back.part);
    return true;
}

static void swap_while_it_gains(struct refinement *state)
{
    for (bool has_gained = true; has_gained;) {
        has_gained = false;
        for (int rank = 0; rank < state->graph->count && state->work_left > 0; rank++) {
            struct rank_move move = best_move(state, rank, -1);
            has_gained |= move.gain > 0 && try_swap(state, move);
        }
    }
}

bindmap_status_t bm_partition_refine(const struct bm_graph *graph, struct bm_part_sizes parts,
                                     int *part)
{
    int64_t work = LEAST_WORK + WORK_FOR_EACH_EDGE * (int64_t) bm_graph_edge_count(graph);
    struct refinement state = {graph, part, calloc((size_t) graph->count, sizeof *state.members),
                               calloc((size_t) parts.count, sizeof *state.part_states), work};
    bool has_memory = state.members && state.part_states;
    if (has_memory) {
        for (int i = 0; i < parts.count; i++)
            state.part_states[i] = (struct part_state){-1, -parts.sizes[i], 0};
        for (int rank = 0; rank < graph->count; rank++)
            add_to_part(&state, rank, part[rank]);
        balance(&state, parts.count);
        state.work_left = work;
        swap_while_it_gains(&state);
    }
    free(state.members);
    free(state.part_states);
    return has_memory ? BINDMAP_OK : bm_fail_memory();
}

bindmap_status_t bm_partition(const struct bm_graph *graph, struct bm_part_sizes parts,
                              bm_partitioner *partitioner, int attempts, int *part)
{
    if (!partitioner)
        return bm_fail(BINDMAP_ERR_SYSTEM,
                       "traffic that is no grid needs Scotch, and this bindmap was built without "
                       "it: install the Debian package libscotch-dev, and build again");
    int *tried = calloc((size_t) graph->count, sizeof *tried);
    bindmap_status_t status = tried ? BINDMAP_OK : bm_fail_memory();
    int64_t least = INT64_MAX;
    for (int seed = 0; seed < attempts && least > 0 && status == BINDMAP_OK; seed++) {
        if ((status = partitioner(graph, parts, seed, tried)) != BINDMAP_OK ||
            (status = bm_partition_refine(graph, parts, tried)) != BINDMAP_OK)
            break;
        int64_t cut = bm_graph_cut(graph, tried);
        if (cut < least) {
            least = cut;
            memcpy(part, tried, (size_t) graph->count * sizeof *part);
        }
    }
    free(tried);
    return status;
}

/* A rank shares its part with at most largest - 1 others, and has no more traffic with any of them
 * than with its heaviest peer. The rest of its traffic must be cut. */
double bm_cut_lower_bound(const struct bm_graph *graph, int largest)
{
    double twice = 0;
    for (int rank = 0; rank < graph->count; rank++) {
        int64_t all = 0, heaviest = 0;
        BM_FOR_EDGES (edge, graph, rank) {
            all += edge->bytes;
            heaviest = edge->bytes > heaviest ? edge->bytes : heaviest;
        }
        double outside = (double) all - (double) heaviest * (largest - 1);
        twice += outside > 0 ? outside : 0;
    }
    return twice / 2;
}
