/* The ranks go round after round of one vote, each offering what it has by then, until all have the
 * members and the queue of one number, or one has failed. */
#include "coll/setup/join.h"

#include <stdlib.h>

#include "coll/network/run.h"
#include "comm/exchange.h"
#include "util/error.h"

/* The most of each holds for all; that of a negated value is the least. */
struct vote {
    int64_t scope, less_scope, queue, less_queue;
    int64_t outcome, lacks_queues, phase, has_gpu;
    int64_t members, less_members; /* see name_of */
    int64_t first, second;         /* the scope's ranks of the first two, plus 1 */
};

struct joining {
    const struct bm_comm_record *record;
    struct bm_join_hints origin;
    enum bm_outcome outcome;
    struct bm_members *members;
    struct bm_coll_state *state;
    struct vote vote;
};

static void note(struct joining *joining, bindmap_status_t status)
{
    if (status)
        joining->outcome = BM_PASSED_SETUP;
}

static void claim(struct joining *joining, int first)
{
    struct bm_queue_pool *pool = &joining->origin.scope->pool;
    if (joining->state)
        bm_pool_release(pool, joining->state);
    joining->state = NULL;
    note(joining, bm_pool_claim(pool, first, &joining->state));
    if (joining->state && joining->state->queue >= joining->origin.scope->tag_sets)
        note(joining,
             bm_fail(BINDMAP_ERR_NO_FIT, "the MPI has too few tags for so many communicators"));
}

/* Members that all ranks name alike, each having its own place among them, are the right ones.
 * Those with no pattern are the parent's, or come from one list. 0 is for none. */
static int64_t name_of(const struct bm_members *members)
{
    if (!members)
        return 0;
    const struct bm_pattern *pattern = &members->ranks.pattern;
    return pattern->form < BINDMAP_FORM_BLOCK_STRIDE
               ? 2 + ((int64_t) pattern->first << 32 | (uint32_t) pattern->step)
               : 1;
}

static bool lacks_members(const struct vote *vote)
{
    return vote->members == 0 || vote->members != -vote->less_members;
}

/* Far quicker than the host's allreduce. If the voter has a fault, this fails on all ranks. */
static bool vote_in_queues(struct bm_coll_state *voter, struct vote *vote)
{
    struct vote result = *vote;
    bm_queues_enter(&voter->node.queues, BM_FINGERPRINT_MAKING, 0, 0);
    if (bm_queues_check(&voter->node.queues) ||
        !bm_allreduce_max(&voter->transport, &result.scope, sizeof result / sizeof result.scope))
        return false;
    *vote = result;
    return true;
}

/* Gives whether to go on. */
static bool hold_vote(struct joining *joining)
{
    const struct bm_scope *scope = joining->origin.scope;
    struct bm_coll_state *state = joining->state;
    if (state && joining->members && !bm_node_use(&state->node, &joining->members->routing))
        note(joining, bm_fail_memory());
    int64_t id = scope ? scope->id : 0, queue = state ? state->queue : 0;
    int64_t own = scope ? scope->map->rank + 1 : 0;
    int rank = joining->record->rank;
    struct vote *vote = &joining->vote;
    *vote = (struct vote){id,
                          -id,
                          queue,
                          -queue,
                          joining->outcome,
                          state ? state->lacks_queues : BM_SERVED,
                          state ? (int64_t) (state->node.queues.step >> BM_PHASE_BITS) + 1 : 0,
                          bm_gpu_driver_is_loaded(),
                          name_of(joining->members),
                          -name_of(joining->members),
                          rank == 0 ? own : 0,
                          rank == 1 ? own : 0};
    if (!joining->origin.voter || !vote_in_queues(joining->origin.voter, vote))
        bm_mpi_allreduce_max(joining->record->comm, &vote->scope,
                             sizeof *vote / sizeof vote->scope);
    if (!scope || vote->scope != -vote->less_scope)
        vote->outcome = BM_PASSED_FOREIGN;
    return vote->outcome == BM_SERVED;
}

static void find_members(struct joining *joining, bindmap_status_t status, struct bm_rankmap *ranks)
{
    note(joining, status ? status
                         : bm_scope_members(joining->origin.scope, ranks, joining->record->rank,
                                            &joining->members));
    bm_rankmap_free(ranks);
}

static void drop_members(struct joining *joining)
{
    bm_members_release(joining->members);
    joining->members = NULL;
}

static int64_t evenly_spaced(const void *context, int rank)
{
    const struct vote *vote = context;
    return vote->first - 1 + rank * (vote->second - vote->first);
}

/* Each rank checks its own place in the guess. */
static void guess_members(struct joining *joining)
{
    const bindmap_t *map = joining->origin.scope->map;
    int size = joining->record->size;
    int64_t last = evenly_spaced(&joining->vote, size - 1);
    struct bm_rankmap ranks = {0};
    drop_members(joining);
    if (evenly_spaced(&joining->vote, joining->record->rank) == map->rank && last >= 0 &&
        last < bm_map_size(map))
        find_members(joining, bm_rankmap_build(size, evenly_spaced, &joining->vote, &ranks),
                     &ranks);
}

static bool list_members(struct joining *joining)
{
    int size = joining->record->size, *list = malloc((size_t) size * sizeof *list);
    struct bm_rankmap ranks = {0};
    drop_members(joining);
    note(joining, list ? BINDMAP_OK : bm_fail_memory());
    bool goes_on = hold_vote(joining);
    if (goes_on) {
        MPI_Comm comm = joining->record->comm;
        bm_abort_on_error(comm, PMPI_Allgather(&joining->origin.scope->map->rank, 1, MPI_INT, list,
                                               1, MPI_INT, comm));
        find_members(joining, bm_rankmap_from_array(size, list, &ranks), &ranks);
    }
    free(list);
    return goes_on && hold_vote(joining);
}

static bool agree(struct joining *joining)
{
    const struct vote *vote = &joining->vote;
    if (!hold_vote(joining))
        return false;
    if (lacks_members(vote)) {
        guess_members(joining);
        if (!hold_vote(joining) || (lacks_members(vote) && !list_members(joining)))
            return false;
    }
    if (joining->members && joining->members->traits.ranks == 1 &&
        !joining->origin.scope->is_reproducible) {
        joining->vote.outcome = BM_PASSED_RULE;
        bm_error_set("no two ranks share a node");
        return false;
    }
    while (vote->queue != -vote->less_queue) {
        if (joining->state && joining->state->queue < vote->queue)
            claim(joining, (int) vote->queue);
        if (!hold_vote(joining))
            return false;
    }
    return joining->state && joining->members;
}

static void open_state(const struct joining *joining)
{
    struct bm_coll_state *state = joining->state;
    struct bm_scope *scope = state->scope = bm_scope_hold(joining->origin.scope);
    struct bm_members *members = state->transport.members = joining->members;
    struct bm_queues *queues = &state->node.queues;
    for (int local = 0; local < queues->size; local++) {
        int rank = bm_rankmap_index(&members->ranks, members->routing.comm_ranks[local]);
        queues->peer[local].queue = bm_pool_queue(state, bindmap_local_rank(scope->map, rank));
    }
    queues->waiter.crowded = members->traits.crowded;
    queues->may_sleep =
        members->traits.crowded && members->traits.nodes > 1 && !queues->is_by_messages;
    bm_queues_open(queues, state->queue_size, (uint64_t) joining->vote.phase);
    state->node.stream_from = members->stream_from;
    state->transport.comm = scope->comm;
    state->transport.first_tag = 1 + state->queue * BM_TAGS;
    state->is_reproducible = scope->is_reproducible;
    state->lacks_queues = (enum bm_outcome) joining->vote.lacks_queues;
    for (enum bm_collective collective = 0; collective < BM_COLLECTIVES; collective++)
        bm_state_plan(state, collective, members->plan[collective]);
    state->vote_from = joining->vote.has_gpu ? BM_VOTE_FROM_WITH_GPU : BM_VOTE_FROM;
    state->next = NULL;
}

enum bm_outcome bm_join(struct bm_comm_record *record, struct bm_join_hints origin)
{
    struct joining joining = {.record = record, .origin = origin};
    if (origin.parent && origin.parent->map->rank == record->rank &&
        bm_map_size(origin.parent->map) == record->size)
        joining.members = bm_members_hold(origin.parent);
    else if (origin.scope)
        joining.members = bm_scope_recent_members(origin.scope, record->size, record->rank);
    if (origin.scope)
        claim(&joining, 0);
    bool is_agreed = agree(&joining);
    enum bm_outcome outcome =
        (enum bm_outcome)(is_agreed ? joining.vote.lacks_queues : joining.vote.outcome);
    bool has_failed = joining.outcome == BM_PASSED_SETUP ||
                      (joining.state && joining.state->lacks_queues == BM_PASSED_SETUP);
    if (outcome == BM_PASSED_SETUP) /* so that all ranks have the error line */
        bm_comm_agree(record->comm, has_failed ? BINDMAP_ERR_SYSTEM : BINDMAP_OK);
    if (is_agreed) {
        open_state(&joining);
        record->state = joining.state;
        return outcome;
    }
    if (joining.state)
        bm_pool_release(&origin.scope->pool, joining.state);
    bm_members_release(joining.members);
    return outcome;
}

void bm_leave(struct bm_coll_state *state)
{
    if (!state)
        return;
    struct bm_scope *scope = state->scope;
    bm_queues_close(&state->node.queues);
    if (!bm_queues_have_failed(&state->node.queues)) {
        bm_node_shrink(&state->node);
        free(state->transport.chunks);
        state->transport.chunks = NULL;
    }
    bm_members_release(state->transport.members);
    bm_pool_release(&scope->pool, state);
    bm_scope_release(scope);
}
