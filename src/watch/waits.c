/* Builds the graph of who waits for whom, and finds the ranks in it that can never go on.
 *
 * A watcher cannot tell which of a call's requests have completed, or which of the missing ranks a
 * collective needs. So a rank counts as able to go on if any one rank that it waits for does. The
 * ranks that remain wait only for one another. They are deadlocked if they have all done so at the
 * same time for longer than any message between them could take. */
#include "watch/waits.h"

#include "util/array.h"
#include "util/error.h"

/* The time for which the ranks must have waited together: if they all send or all receive, and if
 * a send could be meeting a receive, perhaps over a connection that is still being made. The time
 * for their largest message at the slowest rate is added to it. */
#define ONE_WAY_SECONDS 2.0
#define BOTH_WAYS_SECONDS 10.0
#define SLOWEST_BYTES_PER_SECOND 1e5

/* Past this many members of groups in all, further collectives count as waiting for unknown
 * ranks. */
#define MAX_MEMBERS_VISITED 20000000

/* The first vertices are the ranks. Each further one is a set of ranks that several can wait for:
 * the group of a wildcard, or the ranks that have not entered a collective. */
struct vertex {
    int count;
    int *edges; /* the vertices that it waits for; those of a set are ranks, ascending */
    bool has_unknown, is_wildcard;
};

struct graph {
    struct bm_profile *profile;
    const struct bm_rank_waits *waits;
    const struct bm_groups *groups;
    int count;
    struct vertex *vertices;
    struct bm_dictionary sets; /* the vertex of each set, by a hash of its target */
    long members_visited;
    bool is_out_of_memory;
};

/* ---- The graph ---- */

static bool is_waiting(const struct graph *graph, int rank)
{
    return graph->profile->ranks[rank].waiting.seconds > 0;
}

static void add_edge(struct graph *graph, struct vertex *from, int to)
{
    if (BM_ARRAY_MAKE_ROOM(from->edges, from->count))
        from->edges[from->count++] = to;
    else
        graph->is_out_of_memory = true;
}

enum entry {
    ENTERED,
    NOT_ENTERED,
    NOT_LISTED /* the communicator is not among those that the rank has used last */
};

/* A rank that is in another kind of collective at the same place has not entered this one. */
static enum entry find_entry(const struct bm_rank_waits *rank,
                             const struct bm_wait_target *collective)
{
    for (int i = 0; i < rank->target_count; i++) {
        const struct bm_wait_target *own = &rank->targets[i];
        if (own->comm == collective->comm && own->number == collective->number)
            return own->call == collective->call ? ENTERED : NOT_ENTERED;
    }
    for (int i = 0; i < rank->entered_count; i++)
        if (rank->entered[i].comm == collective->comm)
            return rank->entered[i].number >= collective->number ? ENTERED : NOT_ENTERED;
    return collective->number == BM_FINALIZE_NUMBER ? NOT_ENTERED : NOT_LISTED;
}

/* A rank that does not list the communicator may have left the collective long ago. So such ranks
 * alone are no evidence that the collective is blocked. */
static struct vertex make_set(struct graph *graph, const struct bm_wait_target *target)
{
    const struct bm_group *group = bm_groups_find(graph->groups, target->group);
    struct vertex set = {.is_wildcard = target->kind == BM_AWAITS_ANY_SOURCE, .has_unknown = true};
    if (!group || (graph->members_visited += bm_group_size(group)) > MAX_MEMBERS_VISITED)
        return set;
    for (int i = 0; i < group->run_count; i++) {
        const struct bm_run *run = &group->runs[i];
        for (int step = 0; step < run->count; step++) {
            int rank = run->first + step * run->stride;
            enum entry entry =
                set.is_wildcard ? NOT_ENTERED : find_entry(&graph->waits[rank], target);
            if (entry != ENTERED)
                add_edge(graph, &set, rank);
            set.has_unknown &= entry != NOT_ENTERED;
        }
    }
    set.has_unknown &= set.count > 0;
    return set;
}

/* Returns the vertex of the target's set, or -1 if memory ran out. */
static int find_set(struct graph *graph, const struct bm_wait_target *target)
{
    const uint64_t key[] = {target->group, target->comm, target->number, (uint64_t) target->call};
    int *vertex = bm_dictionary_get(&graph->sets, bm_short_id(0, key, sizeof key), sizeof *vertex);
    if (vertex && !*vertex && BM_ARRAY_MAKE_ROOM(graph->vertices, graph->count)) {
        graph->vertices[graph->count] = make_set(graph, target);
        *vertex = graph->count++;
    }
    graph->is_out_of_memory |= !vertex || !*vertex;
    return vertex && *vertex ? *vertex : -1;
}

static void add_targets(struct graph *graph, int rank)
{
    const struct bm_rank_waits *waits = &graph->waits[rank];
    struct vertex made = {0};
    for (int i = 0; i < waits->target_count; i++) {
        const struct bm_wait_target *target = &waits->targets[i];
        int to = target->kind == BM_AWAITS_UNKNOWN ? -1
                 : target->kind == BM_AWAITS_RANK  ? target->rank
                                                   : find_set(graph, target);
        if (to >= 0)
            add_edge(graph, &made, to);
        made.has_unknown |=
            to < 0 || (target->kind != BM_AWAITS_RANK && graph->vertices[to].has_unknown);
        made.is_wildcard |= target->kind == BM_AWAITS_ANY_SOURCE;
    }
    graph->vertices[rank] = made;
}

/* ---- The ranks that each one waits for ---- */

static int compare_ranks(const void *a, const void *b)
{
    return *(const int *) a - *(const int *) b;
}

static void list_awaited(struct graph *graph, int rank)
{
    const struct vertex *own = &graph->vertices[rank];
    struct bm_profile_wait *wait = &graph->profile->ranks[rank].waiting;
    wait->is_wildcard = own->is_wildcard;
    if (own->is_wildcard || (own->has_unknown && !own->count))
        return;
    struct vertex all = {0};
    int largest_set = 0, count = 0;
    for (int i = 0; i < own->count; i++) {
        const struct vertex *set = &graph->vertices[own->edges[i]];
        if (own->edges[i] < graph->profile->rank_count) {
            add_edge(graph, &all, own->edges[i]);
            continue;
        }
        largest_set = set->count > largest_set ? set->count : largest_set;
        for (int at = 0; at < set->count && at < BM_PROFILE_PEERS; at++)
            add_edge(graph, &all, set->edges[at]);
    }
    if (all.count)
        qsort(all.edges, (size_t) all.count, sizeof *all.edges, compare_ranks);
    for (int i = 0; i < all.count; i++)
        if (i == 0 || all.edges[i] != all.edges[count - 1])
            all.edges[count++] = all.edges[i];
    wait->ranks = all.edges ? all.edges : malloc(1);
    wait->rank_count = count < BM_PROFILE_PEERS ? count : BM_PROFILE_PEERS;
    wait->unlisted_count = (count > largest_set ? count : largest_set) - wait->rank_count;
}

/* ---- Deadlock ---- */

/* Whether the rank has waited, with nothing else to wake it, since that time or before. */
static bool is_blocked_since(const struct graph *graph, int rank, double time)
{
    const struct bm_rank_waits *waits = &graph->waits[rank];
    return is_waiting(graph, rank) && !waits->may_go_on &&
           waits->sampled - graph->profile->ranks[rank].waiting.seconds <= time;
}

/* Set can_go_on for each vertex, if only the ranks that have waited since that time are blocked.
 * reversed has the edges of the graph, turned round. stack has room for all vertices. */
static void spread(const struct graph *graph, const struct vertex *reversed, double since,
                   int *stack, bool *can_go_on)
{
    int count = 0;
    for (int i = 0; i < graph->count; i++) {
        can_go_on[i] = graph->vertices[i].has_unknown || !graph->vertices[i].count ||
                       (i < graph->profile->rank_count && !is_blocked_since(graph, i, since));
        if (can_go_on[i])
            stack[count++] = i;
    }
    while (count) {
        const struct vertex *waiters = &reversed[stack[--count]];
        for (int i = 0; i < waiters->count; i++) {
            if (!can_go_on[waiters->edges[i]])
                stack[count++] = waiters->edges[i];
            can_go_on[waiters->edges[i]] = true;
        }
    }
}

/* The seconds for which the blocked ranks must have waited together. Data that moves between two of
 * them needs a sender and a receiver, so it is no more than the smaller side has. */
static double seconds_to_be_sure(const struct graph *graph, const bool *can_go_on)
{
    bool sends = false, receives = false;
    uint64_t sending = 0, receiving = 0;
    for (int rank = 0; rank < graph->profile->rank_count; rank++) {
        const struct bm_rank_waits *waits = &graph->waits[rank];
        if (can_go_on[rank])
            continue;
        sends |= waits->sends;
        receives |= waits->receives;
        sending = waits->transfer.sending > sending ? waits->transfer.sending : sending;
        receiving = waits->transfer.receiving > receiving ? waits->transfer.receiving : receiving;
    }
    return (sends && receives ? BOTH_WAYS_SECONDS : ONE_WAY_SECONDS) +
           (double) (sending < receiving ? sending : receiving) / SLOWEST_BYTES_PER_SECOND;
}

static void find_deadlock(struct graph *graph)
{
    size_t count = (size_t) graph->count;
    struct vertex *reversed = calloc(count, sizeof *reversed);
    int *stack = calloc(count, sizeof *stack);
    bool *can_go_on = calloc(count, sizeof *can_go_on);
    graph->is_out_of_memory |= !reversed || !stack || !can_go_on;
    for (int from = 0; from < graph->count && !graph->is_out_of_memory; from++)
        for (int i = 0; i < graph->vertices[from].count; i++)
            add_edge(graph, &reversed[graph->vertices[from].edges[i]], from);

    /* The nodes are sampled at different times. All waits are known to last until the earliest. */
    double earliest = 0x1p62;
    for (int rank = 0; rank < graph->profile->rank_count; rank++)
        if (is_blocked_since(graph, rank, 0x1p62) && graph->waits[rank].sampled < earliest)
            earliest = graph->waits[rank].sampled;
    if (reversed && stack && can_go_on && !graph->is_out_of_memory) {
        spread(graph, reversed, earliest - ONE_WAY_SECONDS, stack, can_go_on);
        spread(graph, reversed, earliest - seconds_to_be_sure(graph, can_go_on), stack, can_go_on);
        for (int rank = 0; rank < graph->profile->rank_count; rank++)
            graph->profile->ranks[rank].waiting.is_deadlocked = !can_go_on[rank];
    }
    for (size_t i = 0; reversed && i < count; i++)
        free(reversed[i].edges);
    free(reversed);
    free(stack);
    free(can_go_on);
}

bindmap_status_t bm_waits_resolve(struct bm_profile *profile, const struct bm_rank_waits *waits,
                                  const struct bm_groups *groups)
{
    struct graph graph = {.profile = profile, .waits = waits, .groups = groups};
    while (graph.count < profile->rank_count && BM_ARRAY_MAKE_ROOM(graph.vertices, graph.count))
        graph.count++;
    graph.is_out_of_memory = graph.count < profile->rank_count;
    for (int rank = 0; rank < profile->rank_count && !graph.is_out_of_memory; rank++) {
        if (is_waiting(&graph, rank)) {
            add_targets(&graph, rank);
            list_awaited(&graph, rank);
        }
    }
    if (graph.count && !graph.is_out_of_memory)
        find_deadlock(&graph);
    for (int i = 0; i < graph.count; i++)
        free(graph.vertices[i].edges);
    free(graph.vertices);
    bm_dictionary_clear(&graph.sets);
    return graph.is_out_of_memory ? bm_fail_memory() : BINDMAP_OK;
}
