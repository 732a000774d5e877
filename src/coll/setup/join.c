/* Sets a communicator up inside a scope. Its ranks must agree on two things: the members, which say
 * what rank each has in the scope, and a queue number that is free on all of them. They repeat one
 * small allreduce, each proposing what it has so far, until they agree on both or one of them has
 * failed. */
#include "coll/setup/join.h"

#include <stdlib.h>

#include "coll/network/run.h"
#include "comm/exchange.h"
#include "util/error.h"

/* The values of that allreduce, which takes the maximum of each. A value is also sent negated where
 * its minimum is needed: all ranks proposed the same if value == -negated_value. */
struct agreement {
    int64_t scope, negated_scope, queue, negated_queue;
    int64_t outcome, lacks_queues, phase, has_gpu;
    int64_t members, negated_members; /* see members_id */
    int64_t first, second;            /* the ranks in the scope of ranks 0 and 1, plus 1 */
};

/* One rank's progress through bm_join_scope. */
struct joining {
    const struct bm_comm_record *record;
    struct bm_join_hints hints;
    enum bm_outcome outcome; /* BM_PASSED_SETUP once something has failed on this rank */
    struct bm_members *members;
    struct bm_coll_state *state;
    struct agreement agreement;
};

static void record_status(struct joining *joining, bindmap_status_t status)
{
    if (status)
        joining->outcome = BM_PASSED_SETUP;
}

/* Give up the queue number that this rank holds, if any, and claim the lowest free one from first
 * on. */
static void claim_queue(struct joining *joining, int first)
{
    if (joining->state)
        joining->state->is_claimed = false;
    joining->state = NULL;
    record_status(joining, bm_pool_claim(&joining->hints.scope->pool, first, &joining->state));
    if (joining->state && joining->state->queue >= joining->hints.scope->tag_sets)
        record_status(joining, bm_fail(BINDMAP_ERR_NO_FIT,
                                       "the MPI has too few tags for so many communicators"));
}

/* Returns a number by which ranks compare their member lists, or 0 for no list. A list is right if
 * every rank picked the same one and found itself at its own rank in it. Evenly spaced members are
 * identified by their first rank and their step. All other lists get 1: such a list is the parent's
 * or comes from an allgather, and so is the same on all ranks. */
static int64_t members_id(const struct bm_members *members)
{
    if (!members)
        return 0;
    const struct bm_pattern *pattern = &members->ranks.pattern;
    return pattern->form < BINDMAP_FORM_BLOCK_STRIDE
               ? 2 + ((int64_t) pattern->first << 32 | (uint32_t) pattern->step)
               : 1;
}

/* Run the allreduce in the parent communicator's queues, which is far quicker than the MPI's. If
 * those queues have failed, this returns false on all ranks. */
static bool allreduce_in_queues(struct bm_coll_state *parent_state, struct agreement *agreement)
{
    struct agreement result = *agreement;
    bm_queues_enter(&parent_state->node.queues, BM_FINGERPRINT_NEW_COMM, 0, 0);
    if (bm_queues_check(&parent_state->node.queues) ||
        !bm_allreduce_max(&parent_state->transport, &result.scope,
                          sizeof result / sizeof result.scope))
        return false;
    *agreement = result;
    return true;
}

/* Propose this rank's values, and leave the result of the allreduce in joining->agreement. Members
 * on which the ranks do not agree are dropped. Returns false if any rank has failed, or if the
 * ranks are not all in one scope. */
static bool allreduce_round(struct joining *joining)
{
    const struct bm_scope *scope = joining->hints.scope;
    struct bm_coll_state *state = joining->state;
    if (state && joining->members && !bm_node_use(&state->node, &joining->members->routing))
        record_status(joining, bm_fail_memory());
    int64_t id = scope ? scope->id : 0, queue = state ? state->queue : 0;
    int64_t own = scope ? scope->map->rank + 1 : 0;
    int rank = joining->record->rank;
    struct agreement *agreement = &joining->agreement;
    *agreement =
        (struct agreement){id,
                           -id,
                           queue,
                           -queue,
                           joining->outcome,
                           state ? state->lacks_queues : BM_SERVED,
                           state ? (int64_t) (state->node.queues.step >> BM_PHASE_BITS) + 1 : 0,
                           bm_gpu_driver_is_loaded(),
                           members_id(joining->members),
                           -members_id(joining->members),
                           rank == 0 ? own : 0,
                           rank == 1 ? own : 0};
    if (!joining->hints.parent_state ||
        !allreduce_in_queues(joining->hints.parent_state, agreement))
        bm_mpi_allreduce_max(joining->record->comm, &agreement->scope,
                             sizeof *agreement / sizeof agreement->scope);
    if (agreement->members != -agreement->negated_members) {
        bm_members_release(joining->members);
        joining->members = NULL;
    }
    if (!scope || agreement->scope != -agreement->negated_scope)
        agreement->outcome = BM_PASSED_FOREIGN;
    return agreement->outcome == BM_SERVED;
}

/* Set joining->members from ranks, and free ranks. status is that of building ranks. */
static void find_members(struct joining *joining, bindmap_status_t status, struct bm_rankmap *ranks)
{
    record_status(joining, status ? status
                                  : bm_scope_members(joining->hints.scope, ranks,
                                                     joining->record->rank, &joining->members));
    bm_rankmap_free(ranks);
}

static int64_t evenly_spaced(const void *context, int rank)
{
    const struct agreement *agreement = context;
    return agreement->first - 1 + rank * (agreement->second - agreement->first);
}

/* Guess that the members are evenly spaced in the scope, as ranks 0 and 1 are. A rank that is not
 * where the guess puts it proposes no members, so the next allreduce rejects a wrong guess. */
static void guess_members(struct joining *joining)
{
    const bindmap_t *map = joining->hints.scope->map;
    int size = joining->record->size;
    int64_t last = evenly_spaced(&joining->agreement, size - 1);
    struct bm_rankmap ranks = {0};
    if (evenly_spaced(&joining->agreement, joining->record->rank) == map->rank && last >= 0 &&
        last < bm_map_size(map))
        find_members(joining, bm_rankmap_build(size, evenly_spaced, &joining->agreement, &ranks),
                     &ranks);
}

/* Find members in any order, by an allgather of their ranks in the scope. Returns false on
 * failure. */
static bool allgather_members(struct joining *joining)
{
    int size = joining->record->size, *list = malloc((size_t) size * sizeof *list);
    struct bm_rankmap ranks = {0};
    record_status(joining, list ? BINDMAP_OK : bm_fail_memory());
    bool can_continue = allreduce_round(joining);
    if (can_continue) {
        MPI_Comm comm = joining->record->comm;
        bm_abort_on_error(comm, PMPI_Allgather(&joining->hints.scope->map->rank, 1, MPI_INT, list,
                                               1, MPI_INT, comm));
        find_members(joining, bm_rankmap_from_array(size, list, &ranks), &ranks);
    }
    free(list);
    return can_continue && allreduce_round(joining);
}

/* Agree on the members: first try those that the ranks already have, then a guess, then an
 * allgather. Then agree on a queue number: each rank moves up to the highest proposal until all
 * have the same. Returns false if the communicator is not to be served. */
static bool agree(struct joining *joining)
{
    const struct agreement *agreement = &joining->agreement;
    if (!allreduce_round(joining))
        return false;
    if (!joining->members) {
        guess_members(joining);
        if (!allreduce_round(joining) || (!joining->members && !allgather_members(joining)))
            return false;
    }
    if (joining->members && joining->members->traits.ranks == 1 &&
        !joining->hints.scope->is_reproducible) {
        joining->agreement.outcome = BM_PASSED_RULE;
        bm_error_set("no two ranks share a node");
        return false;
    }
    while (agreement->queue != -agreement->negated_queue) {
        if (joining->state && joining->state->queue < agreement->queue)
            claim_queue(joining, (int) agreement->queue);
        if (!allreduce_round(joining))
            return false;
    }
    return joining->state && joining->members;
}

/* Fill in the claimed state from what the ranks have agreed, and open its queues. */
static void open_state(const struct joining *joining)
{
    struct bm_coll_state *state = joining->state;
    struct bm_scope *scope = state->scope = bm_scope_hold(joining->hints.scope);
    struct bm_members *members = state->transport.members = joining->members;
    struct bm_queues *queues = &state->node.queues;
    for (int local = 0; local < queues->size; local++) {
        int rank = bm_rankmap_index(&members->ranks, members->routing.comm_ranks[local]);
        queues->peer[local].queue = bm_pool_queue(state, bindmap_local_rank(scope->map, rank));
    }
    queues->waiter.crowded = members->traits.crowded;
    queues->may_sleep =
        members->traits.crowded && members->traits.nodes > 1 && !queues->is_by_messages;
    bm_queues_open(queues, state->queue_size, (uint64_t) joining->agreement.phase);
    state->node.stream_from = members->stream_from;
    state->transport.comm = scope->comm;
    state->transport.first_tag = 1 + state->queue * BM_TAGS;
    state->is_reproducible = scope->is_reproducible;
    state->lacks_queues = (enum bm_outcome) joining->agreement.lacks_queues;
    for (enum bm_collective collective = 0; collective < BM_COLLECTIVES; collective++)
        bm_state_plan(state, collective, members->plan[collective]);
    state->large_call_from =
        joining->agreement.has_gpu ? BM_LARGE_CALL_FROM_WITH_GPU : BM_LARGE_CALL_FROM;
    state->next = NULL;
}

enum bm_outcome bm_join_scope(struct bm_comm_record *record, struct bm_join_hints hints)
{
    struct joining joining = {.record = record, .hints = hints};
    if (hints.parent && hints.parent->map->rank == record->rank &&
        bm_map_size(hints.parent->map) == record->size)
        joining.members = bm_members_hold(hints.parent);
    else if (hints.scope)
        joining.members = bm_scope_recent_members(hints.scope, record->size, record->rank);
    if (hints.scope)
        claim_queue(&joining, 0);
    bool is_agreed = agree(&joining);
    enum bm_outcome outcome =
        (enum bm_outcome)(is_agreed ? joining.agreement.lacks_queues : joining.agreement.outcome);
    bool has_failed = joining.outcome == BM_PASSED_SETUP ||
                      (joining.state && joining.state->lacks_queues == BM_PASSED_SETUP);
    if (outcome == BM_PASSED_SETUP) /* give all ranks the error message */
        bm_comm_agree(record->comm, has_failed ? BINDMAP_ERR_SYSTEM : BINDMAP_OK);
    if (is_agreed) {
        open_state(&joining);
        record->state = joining.state;
        return outcome;
    }
    if (joining.state)
        joining.state->is_claimed = false;
    bm_members_release(joining.members);
    return outcome;
}

void bm_leave_scope(struct bm_coll_state *state)
{
    struct bm_scope *scope = state->scope;
    bm_queues_close(&state->node.queues);
    if (!bm_queues_have_failed(&state->node.queues)) {
        bm_node_shrink(&state->node);
        free(state->transport.chunks);
        state->transport.chunks = NULL;
    }
    bm_members_release(state->transport.members);
    state->is_claimed = false;
    bm_scope_release(scope);
}
