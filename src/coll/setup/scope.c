/* Creates and frees scopes, and caches the member lists of their communicators.
 *
 * During a creation every rank makes the same collective calls, whatever fails on it, and no step
 * relies on an earlier one until all ranks have agreed that it worked. */
#include "coll/setup/scope.h"

#include <stdlib.h>

#include "coll/data/types.h"
#include "coll/select/rules.h"
#include "comm/create.h"
#include "comm/exchange.h"
#include "comm/status.h"
#include "util/error.h"
#include "util/settings.h"

/* The tag for sending a pool's layout. The tags of the communicators start above it. */
#define LAYOUT_TAG 0

void bm_abort_on_error(MPI_Comm comm, int code)
{
    if (!bm_mpi_status(code, "a collective of the MPI"))
        return;
    fprintf(stderr, "bindmap: cannot set up a communicator: %s\n", bindmap_last_error());
    PMPI_Abort(comm, EXIT_FAILURE);
}

void bm_mpi_allreduce_max(MPI_Comm comm, int64_t *values, int count)
{
    bm_abort_on_error(comm,
                      PMPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, comm));
}

static enum bm_outcome decline(enum bm_outcome outcome, const char *why)
{
    bm_error_set("%s", why);
    return outcome;
}

/* Create the scope's two private communicators. MPI_Comm_dup is avoided, since it would run the
 * program's attribute callbacks. */
static void make_comms(struct bm_scope *scope, MPI_Comm comm)
{
    MPI_Group all, own;
    int rank;
    PMPI_Comm_group(comm, &all);
    PMPI_Comm_rank(comm, &rank);
    bm_abort_on_error(comm, PMPI_Comm_create(comm, all, &scope->comm));
    PMPI_Comm_set_errhandler(scope->comm, MPI_ERRORS_ARE_FATAL);
    PMPI_Group_incl(all, 1, &rank, &own);
    bm_abort_on_error(comm, PMPI_Comm_create_group(scope->comm, own, 0, &scope->self));
    PMPI_Comm_set_errhandler(scope->self, MPI_ERRORS_RETURN);
    PMPI_Group_free(&own);
    PMPI_Group_free(&all);
    int *max_tag, is_known = 0;
    PMPI_Comm_get_attr(bm_world_is_running() ? MPI_COMM_WORLD : scope->comm, MPI_TAG_UB, &max_tag,
                       &is_known);
    scope->tag_sets = (is_known ? *max_tag : INT16_MAX) / BM_TAGS;
}

/* Each node's leader creates the pool and sends its layout to the node's other ranks, which
 * attach. */
static bindmap_status_t share_pool(struct bm_scope *scope, struct bm_budget_left budget_left,
                                   int queues)
{
    const bindmap_t *map = scope->map;
    struct bm_queue_pool *pool = &scope->pool;
    int node = bindmap_node(map, map->rank), code = MPI_SUCCESS;
    bindmap_status_t status = BINDMAP_OK;
    if (bindmap_segment_error(map))
        status = bm_fail(BINDMAP_ERR_SYSTEM, "%s", bindmap_segment_error(map));
    if (!status && pool->rank == 0)
        status = bm_pool_create(pool, budget_left, queues);
    for (int local = 1; pool->rank == 0 && local < pool->size && !code; local++)
        code = PMPI_Send(&pool->layout, sizeof pool->layout, MPI_BYTE,
                         bm_map_node_rank(map, node, local), LAYOUT_TAG, scope->comm);
    if (pool->rank != 0)
        code =
            PMPI_Recv(&pool->layout, sizeof pool->layout, MPI_BYTE, bindmap_node_leader(map, node),
                      LAYOUT_TAG, scope->comm, MPI_STATUS_IGNORE);
    bm_abort_on_error(scope->comm, code);
    return !status && pool->layout.count ? bm_pool_attach(pool) : status;
}

/* Broadcast the count rules that rank 0 has read. */
static bindmap_status_t share_rules(struct bm_scope *scope, int count)
{
    struct bm_rules *rules = &scope->rules;
    rules->count = count;
    bool has_room = rules->rule || (rules->rule = calloc((size_t) count, sizeof *rules->rule));
    bindmap_status_t status = bm_comm_agree(scope->comm, has_room ? BINDMAP_OK : bm_fail_memory());
    if (!status)
        bm_abort_on_error(scope->comm, PMPI_Bcast(rules->rule, count * (int) sizeof *rules->rule,
                                                  MPI_BYTE, 0, scope->comm));
    return status;
}

/* What the ranks combine in one allreduce, which takes the maximum of each field. The budgets are
 * negated, so that the smallest counts. */
struct settings {
    int64_t id, is_off, is_reproducible, has_failed, rule_count, negated_bytes, negated_large_bytes;
};

static enum bm_outcome build(struct bm_scope *scope, MPI_Comm comm, const bindmap_t *map,
                             const struct settings *settings, int queues)
{
    make_comms(scope, comm);
    scope->type_key = bm_type_layout_key();
    if (!map && bm_comm_create_without_devices(scope->comm, BINDMAP_OK, &scope->map))
        return BM_PASSED_SETUP;
    map = scope->map;
    bool is_spread = bindmap_node_count(map) == bm_map_size(map);
    scope->is_reproducible = settings->is_reproducible;
    if (is_spread && !scope->is_reproducible)
        return decline(BM_PASSED_RULE, "no two ranks share a node");
    struct bm_queue_pool *pool = &scope->pool;
    struct bm_budget_left budget_left = {-settings->negated_bytes, -settings->negated_large_bytes};
    bm_pool_init(pool, bindmap_local_rank(map, map->rank),
                 bindmap_node_size(map, bindmap_node(map, map->rank)));
    if (is_spread || settings->is_off)
        pool->shortage = is_spread ? BM_PASSED_RULE : BM_PASSED_OFF;
    else if (budget_left.bytes >= (int64_t) BM_MIN_QUEUE &&
             bm_comm_agree(scope->comm, share_pool(scope, budget_left, queues))) {
        pool->layout.count = 0;
        pool->shortage = BM_PASSED_SETUP;
    }
    bm_segment_unlink(&pool->segment);
    return settings->rule_count > 0 && share_rules(scope, (int) settings->rule_count)
               ? BM_PASSED_SETUP
               : BM_SERVED;
}

/* Receive and discard the messages on the private communicator for which no receive was posted.
 * Returns whether none is left. */
static bool receive_stray_messages(const struct bm_scope *scope)
{
    int found = 1, size;
    char stray[BM_PIPELINE_FROM];
    MPI_Status status;
    while (!PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, scope->comm, &found, &status) && found) {
        PMPI_Get_count(&status, MPI_BYTE, &size);
        /* Stop at a long message. Receiving it would need its sender, which has abandoned it. */
        if ((size_t) size >= sizeof stray)
            return false;
        PMPI_Recv(stray, size, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, scope->comm,
                  MPI_STATUS_IGNORE);
    }
    return true;
}

static void free_scope(struct bm_scope *scope)
{
    /* This can run from an attribute callback of MPI_COMM_WORLD, after MPI has been finalized. */
    int finalized = 0;
    PMPI_Finalized(&finalized);
    if (scope->self != MPI_COMM_NULL && !finalized)
        PMPI_Comm_free(&scope->self);
    /* MPICH 5 crashes if it frees a communicator that still has a long message. */
    if (scope->comm != MPI_COMM_NULL && !finalized && receive_stray_messages(scope))
        PMPI_Comm_free(&scope->comm);
    for (int i = 0; i < BM_RECENT_MEMBERS; i++)
        bm_members_release(scope->recent[i]);
    bm_pool_free(&scope->pool);
    free(scope->rules.rule);
    bindmap_free(&scope->map);
    free(scope);
}

/* The local part of creating a scope. Rank 0 chooses the id and reads the rules for all ranks. */
static bindmap_status_t prepare(MPI_Comm comm, const bindmap_t *map, struct bm_scope **result)
{
    struct bm_scope *scope = *result = malloc(sizeof *scope);
    if (!scope)
        return bm_fail_memory();
    *scope = (struct bm_scope){.references = 1,
                               .comm = MPI_COMM_NULL,
                               .self = MPI_COMM_NULL,
                               .self_lock = PTHREAD_MUTEX_INITIALIZER,
                               .pool.segment = BM_SEGMENT_NONE,
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    int rank;
    PMPI_Comm_rank(comm, &rank);
    struct bm_id id = BM_ID_NONE;
    bindmap_status_t status = map ? bm_map_copy(map, &scope->map) : BINDMAP_OK;
    if (!status && rank == 0)
        status = bm_id_random(&id);
    scope->id = (int64_t) (id.word[0] >> 1 | 1);
    return !status && rank == 0 ? bm_rules_load_setting(&scope->rules) : status;
}

enum bm_outcome bm_scope_create(MPI_Comm comm, const bindmap_t *map, int queues,
                                struct bm_scope **result)
{
    struct bm_scope *scope;
    bindmap_status_t status = prepare(comm, map, &scope);
    struct bm_budget_left budget_left = bm_pool_budget_left();
    struct settings settings = {status ? 0 : scope->id,
                                !bm_setting_bool("BINDMAP_COLLECTIVES", true),
                                bm_setting_bool(BM_REPRODUCIBLE_VARIABLE, false),
                                status != BINDMAP_OK,
                                status ? 0 : scope->rules.count,
                                -budget_left.bytes,
                                -budget_left.large_bytes};
    bm_mpi_allreduce_max(comm, &settings.id, sizeof settings / sizeof settings.id);
    enum bm_outcome outcome = BM_PASSED_SETUP;
    if (settings.is_off && !settings.is_reproducible)
        outcome = decline(BM_PASSED_OFF, "BINDMAP_COLLECTIVES turns the collectives off");
    else if (settings.has_failed || status)
        bm_comm_agree(comm, status);
    else
        outcome = build(scope, comm, map, &settings, queues);
    if (outcome) {
        if (scope)
            free_scope(scope);
        return outcome;
    }
    PMPI_Comm_set_errhandler(scope->comm, MPI_ERRORS_RETURN);
    scope->id = settings.id;
    *result = scope;
    return BM_SERVED;
}

bool bm_scope_contains(const struct bm_scope *scope, MPI_Comm comm)
{
    MPI_Group all, part, rest;
    int missing = 1;
    PMPI_Comm_group(scope->comm, &all);
    PMPI_Comm_group(comm, &part);
    if (!PMPI_Group_difference(part, all, &rest)) {
        PMPI_Group_size(rest, &missing);
        PMPI_Group_free(&rest);
    }
    PMPI_Group_free(&part);
    PMPI_Group_free(&all);
    return missing == 0;
}

struct bm_scope *bm_scope_hold(struct bm_scope *scope)
{
    if (scope)
        scope->references++;
    return scope;
}

/* No message has this tag after set-up, and a probe that finds nothing drives the MPI's
 * progress. */
void bm_scope_progress(const struct bm_scope *scope)
{
    int found;
    PMPI_Iprobe(MPI_ANY_SOURCE, LAYOUT_TAG, scope->comm, &found, MPI_STATUS_IGNORE);
}

void bm_scope_drain(const struct bm_scope *scope)
{
    if (bindmap_node_count(scope->map) > 1)
        PMPI_Barrier(scope->comm);
    receive_stray_messages(scope);
}

void bm_scope_release(struct bm_scope *scope)
{
    if (scope && scope->references-- == 1)
        free_scope(scope);
}

bindmap_status_t bm_scope_members(struct bm_scope *scope, const struct bm_rankmap *ranks, int rank,
                                  struct bm_members **members)
{
    if (ranks->pattern.form >= BINDMAP_FORM_BLOCK_STRIDE)
        return bm_members_new(scope->map, &scope->rules, ranks, rank, members);
    pthread_mutex_lock(&scope->lock);
    struct bm_members *found = NULL;
    for (int i = 0; i < BM_RECENT_MEMBERS && scope->recent[i] && !found; i++)
        if (!memcmp(&scope->recent[i]->ranks.pattern, &ranks->pattern, sizeof ranks->pattern))
            found = scope->recent[i];
    bindmap_status_t status = BINDMAP_OK;
    if (!found && !(status = bm_members_new(scope->map, &scope->rules, ranks, rank, &found))) {
        struct bm_members **oldest = &scope->recent[scope->recent_added++ % BM_RECENT_MEMBERS];
        bm_members_release(*oldest);
        *oldest = found;
    }
    *members = bm_members_hold(found);
    pthread_mutex_unlock(&scope->lock);
    return status;
}

struct bm_members *bm_scope_recent_members(struct bm_scope *scope, int size, int rank)
{
    struct bm_members *found = NULL;
    pthread_mutex_lock(&scope->lock);
    for (unsigned age = 1; age <= BM_RECENT_MEMBERS && !found; age++) {
        struct bm_members *members = scope->recent[(scope->recent_added - age) % BM_RECENT_MEMBERS];
        if (members && members->map->rank == rank && bm_map_size(members->map) == size)
            found = bm_members_hold(members);
    }
    pthread_mutex_unlock(&scope->lock);
    return found;
}
