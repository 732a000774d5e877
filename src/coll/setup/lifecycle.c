/* Starts and stops the collectives in a process, and decides when and in which scope each
 * communicator is set up. */
#include "coll/setup/lifecycle.h"

#include <pthread.h>
#include <string.h>

#include "coll/data/types.h"
#include "coll/setup/join.h"
#include "comm/create.h"
#include "util/error.h"
#include "util/settings.h"

/* The most states that one communicator keeps. The library's collectives need one for each map of
 * the communicator, such as one from before a refresh and one from after it. */
#define MAX_STATES 4

/* The lock guards start_count and session_scopes. No MPI function is called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int start_count; /* MPI_Init and open sessions; also read without the lock */

static const char *_Atomic first_error; /* NULL until a set-up has failed */

static pthread_once_t types_once = PTHREAD_ONCE_INIT;
static bm_runs_bindmap_fn *runs_bindmap_hook;

/* From MPI_Init to MPI_Finalize: */
static bindmap_t *world_map;
static struct bm_scope *world_scope;
static enum bm_outcome world_outcome; /* why there is no scope */

/* In a program without MPI_Init: the latest scopes, newest first, which later communicators can
 * join. They are dropped whenever a session ends. */
#define SESSION_SCOPES 8
static struct bm_scope *session_scopes[SESSION_SCOPES];

/* A stack of the communicators that this thread is in the middle of freeing. An attribute callback
 * can free another communicator, so the calls nest. */
struct being_freed {
    MPI_Comm comm;
    const struct being_freed *outer;
};
static _Thread_local const struct being_freed *being_freed;

static bool is_reproducible(void)
{
    return world_scope ? world_scope->is_reproducible
                       : bm_setting_bool(BM_REPRODUCIBLE_VARIABLE, false);
}

void bm_coll_warn_not_reproducible(const struct bm_comm_record *record, enum bm_outcome outcome)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (record->rank == 0 && is_reproducible() && !atomic_flag_test_and_set(&has_warned))
        fprintf(stderr,
                "bindmap: --reproducible: some reductions are left to the MPI, whose order can "
                "change (%s)\n",
                bm_outcome_name(outcome));
}

static void leave_all(struct bm_coll_state *states)
{
    for (struct bm_coll_state *next; states; states = next) {
        next = states->next;
        bm_leave_scope(states);
    }
}

/* Move the record's states to the list at context, and close the record. */
static void collect_states(struct bm_comm_record *record, void *context)
{
    struct bm_coll_state **all = context, **end = &record->state;
    while (*end)
        end = &(*end)->next;
    *end = *all;
    *all = record->state;
    record->state = NULL;
    record->closed = BM_PASSED_OFF;
}

static void close_record(struct bm_comm_record *record)
{
    struct bm_coll_state *states = NULL;
    collect_states(record, &states);
    leave_all(states);
}

/* Returns the record of comm. On first use, this creates it and decides whether comm can be served
 * at all; runs_bindmap is NULL if all ranks are known to run bindmap. Returns NULL if comm is
 * invalid or is being freed. */
static struct bm_comm_record *attach_record(MPI_Comm comm, bm_runs_bindmap_fn *runs_bindmap)
{
    struct bm_comm_record *record = bm_record_find(comm);
    if (record && record->on_free)
        return record;
    for (const struct being_freed *entry = being_freed; entry; entry = entry->outer)
        if (entry->comm == comm)
            return NULL;
    int is_inter;
    /* MPI_Comm_test_inter fails only for an invalid handle, for which the program's own call will
     * fail too. */
    if (PMPI_Comm_test_inter(comm, &is_inter))
        return NULL;
    pthread_once(&types_once, bm_types_init);
    /* Without a record, this rank could not remember what it has agreed with the others. */
    if (bm_record_get(comm, &record)) {
        bm_abort_on_error(comm, MPI_ERR_NO_MEM);
        return NULL;
    }
    record->on_free = close_record;
    record->closed = is_inter                              ? BM_PASSED_INTER
                     : record->size == 1                   ? BM_PASSED_ALONE
                     : runs_bindmap && !runs_bindmap(comm) ? BM_PASSED_FOREIGN
                                                           : BM_SERVED;
    if (record->closed == BM_PASSED_FOREIGN)
        bm_coll_warn_not_reproducible(record, BM_PASSED_FOREIGN);
    bm_record_put(record);
    return record;
}

struct bm_comm_record *bm_coll_record(MPI_Comm comm)
{
    /* These stand in for communicators that have no record, so that their calls are passed on. */
    static struct bm_comm_record invalid = {.closed = BM_PASSED_ARGUMENT},
                                 off = {.closed = BM_PASSED_OFF};
    /* Zero is not a valid handle in MPICH or Open MPI, and Open MPI would dereference it. */
    if (comm == MPI_COMM_NULL || !comm)
        return &invalid;
    struct bm_comm_record *record =
        start_count > 0 ? attach_record(comm, runs_bindmap_hook) : bm_record_find(comm);
    return record && record->on_free ? record : &off;
}

/* ---- Set-up ---- */

/* Store the result of a set-up. If the record got no state, its calls go to the MPI from now on.
 * The message of the process's first failure is kept for bm_coll_setup_error. */
static void record_outcome(struct bm_comm_record *record, enum bm_outcome outcome)
{
    record->closed = record->state ? 0 : (int) outcome;
    if (outcome == BM_PASSED_BUDGET)
        bm_error_set("a rank has used up its shared memory; free some communicators or raise "
                     "BINDMAP_SHM_BUDGET");
    if (outcome != BM_PASSED_SETUP)
        return;
    if (record->closed)
        bm_coll_warn_not_reproducible(record, outcome);
    static char message[BM_ERROR_SIZE];
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_taken))
        first_error = strncpy(message, bindmap_last_error(), sizeof message - 1);
}

/* Put scope, which can be NULL, first in session_scopes, and drop the oldest entry. */
static void remember_session_scope(struct bm_scope *scope)
{
    pthread_mutex_lock(&lock);
    struct bm_scope *oldest = session_scopes[SESSION_SCOPES - 1];
    memmove(session_scopes + 1, session_scopes, (SESSION_SCOPES - 1) * sizeof(void *));
    session_scopes[0] = bm_scope_hold(scope);
    pthread_mutex_unlock(&lock);
    bm_scope_release(oldest);
}

/* Returns a reference to the newest of session_scopes that contains every process of comm, or
 * NULL. */
static struct bm_scope *find_session_scope(MPI_Comm comm)
{
    for (int i = 0; i < SESSION_SCOPES; i++) {
        pthread_mutex_lock(&lock);
        struct bm_scope *scope = bm_scope_hold(session_scopes[i]);
        pthread_mutex_unlock(&lock);
        if (!scope || bm_scope_contains(scope, comm))
            return scope;
        bm_scope_release(scope);
    }
    return NULL;
}

static enum bm_outcome join_new_scope(struct bm_comm_record *record, const bindmap_t *map,
                                      int queues)
{
    struct bm_scope *scope = NULL;
    enum bm_outcome outcome = bm_scope_create(record->comm, map, queues, &scope);
    if (!outcome)
        outcome = bm_join_scope(record, (struct bm_join_hints){.scope = scope});
    if (scope && !map && start_count > 0 && !bm_world_is_running())
        remember_session_scope(scope);
    bm_scope_release(scope);
    return outcome;
}

/* Set up a communicator whose parent is not known. It joins scope, which can be NULL, if that
 * contains all of its processes, and otherwise gets a new scope. */
static void join_any_scope(struct bm_comm_record *record, struct bm_scope *scope)
{
    enum bm_outcome outcome = bm_join_scope(record, (struct bm_join_hints){.scope = scope});
    record->is_in_job = outcome != BM_PASSED_FOREIGN && scope == world_scope;
    record_outcome(record, outcome != BM_PASSED_FOREIGN
                               ? outcome
                               : join_new_scope(record, NULL, BM_MAX_QUEUES));
}

/* Set up a communicator in its parent's scope, reusing the parent's members and queues for the
 * agreement where possible. */
static void join_like_parent(struct bm_comm_record *record, const struct bm_comm_record *parent,
                             bool is_collective_on_parent)
{
    struct bm_coll_state *state = parent->state;
    struct bm_join_hints hints = {.scope = parent->is_in_job ? world_scope : state->scope};
    if (state && state->scope == hints.scope) {
        hints.parent = state->transport.members;
        if (is_collective_on_parent && parent->size == record->size &&
            hints.parent->traits.nodes == 1 && !state->lacks_queues)
            hints.parent_state = state;
    }
    record->is_in_job = parent->is_in_job;
    record_outcome(record, hints.scope ? bm_join_scope(record, hints) : world_outcome);
}

void bm_coll_comm_created(MPI_Comm parent_comm, MPI_Comm new_comm, bool is_collective_on_parent)
{
    if (new_comm == MPI_COMM_NULL || start_count == 0)
        return;
    const struct bm_comm_record *parent =
        parent_comm == MPI_COMM_NULL ? NULL : bm_record_find(parent_comm);
    bool has_parent = parent && (parent->state || parent->is_in_job);
    struct bm_scope *known = has_parent ? NULL : find_session_scope(new_comm);
    struct bm_comm_record *record =
        attach_record(new_comm, has_parent || known ? NULL : runs_bindmap_hook);
    if (record && !record->closed && !record->state) {
        if (has_parent)
            join_like_parent(record, parent, is_collective_on_parent);
        else
            join_any_scope(record, known ? known : world_scope);
    }
    bm_scope_release(known);
}

/* Set-up calls the MPI's allreduce, which can take more stack than its other collectives, so it is
 * done only inside a reduction. The MPI also reduces in another order than bindmap does. So a kind
 * of reduction that the MPI has already run on this communicator stays with the MPI, and its
 * results do not change. */
enum bm_outcome bm_coll_set_up_late(struct bm_comm_record *record, enum bm_collective collective,
                                    bool depends_on_order)
{
    static const struct bm_size_range always_mpi = {UINT64_MAX, BM_ALGORITHM_MPI, BM_PASSED_RULE};
    const struct bm_collective_row *row = &bm_collectives[collective];
    if ((!row->reduces || bm_is_one_way(row->flow) || bm_blocks_vary(collective)) &&
        !(depends_on_order && is_reproducible())) {
        record->passed_before_setup |= 1U << collective;
        return BM_PASSED_NOT_SET_UP;
    }
    join_any_scope(record, world_scope);
    for (enum bm_collective other = 0; record->state && other < BM_COLLECTIVES; other++)
        if (record->passed_before_setup >> other & 1 && bm_collectives[other].reduces)
            bm_state_plan(record->state, other, &always_mpi);
    return (enum bm_outcome) record->closed;
}

/* Whether the state was set up from the same job table as map. */
static bool is_for_map(const struct bm_coll_state *state, const bindmap_t *map)
{
    return bm_id_equal(state->scope->map->job_table->header->id, map->job_table->header->id);
}

void bm_coll_set_up_for_map(const bindmap_t *map)
{
    struct bm_comm_record *record = (struct bm_comm_record *) map->attachment;
    if ((record->state && is_for_map(record->state, map)) || !attach_record(record->comm, NULL) ||
        record->closed)
        return;
    /* The record's states are a list, the latest used first. Unlink the state for this map. If
     * there is none and the list is full, unlink the last state, which is dropped below. */
    struct bm_coll_state *others = record->state, **position = &others;
    for (int count = 1; *position && !is_for_map(*position, map) && count < MAX_STATES; count++)
        position = &(*position)->next;
    record->state = *position;
    *position = *position ? (*position)->next : NULL;
    if (record->state && !is_for_map(record->state, map)) {
        bm_leave_scope(record->state);
        record->state = NULL;
    }
    if (!record->state)
        record_outcome(record, join_new_scope(record, map, 1));
    if (record->state)
        record->state->next = others;
    else
        leave_all(others);
}

bindmap_status_t bm_coll_prepare(MPI_Comm comm)
{
    struct bm_comm_record *record = attach_record(comm, NULL);
    if (!record)
        return bm_fail(BINDMAP_ERR_MPI, "cannot keep state on this communicator");
    if (record->closed)
        return bm_fail(BINDMAP_ERR_NO_FIT, "every collective goes to the MPI: %s",
                       bm_outcome_name((enum bm_outcome) record->closed));
    if (!record->state)
        join_any_scope(record, world_scope);
    int outcome = record->state ? (int) record->state->lacks_queues : record->closed;
    return !outcome                     ? BINDMAP_OK
           : outcome == BM_PASSED_SETUP ? BINDMAP_ERR_SYSTEM
                                        : BINDMAP_ERR_NO_FIT;
}

bool bm_coll_force(MPI_Comm comm, enum bm_collective collective, enum bm_algorithm algorithm)
{
    struct bm_coll_state *state = bm_coll_record(comm)->state;
    if (!state ||
        (algorithm != BM_ALGORITHMS &&
         !bm_algorithm_fits(collective, algorithm, state->transport.members->traits.nodes)))
        return false;
    state->forced[collective] =
        (struct bm_size_range){UINT64_MAX, algorithm, algorithm ? BM_SERVED : BM_PASSED_RULE};
    bm_state_plan(state, collective,
                  algorithm == BM_ALGORITHMS ? state->transport.members->plan[collective]
                                             : &state->forced[collective]);
    return true;
}

/* ---- Start and end ---- */

int bm_coll_free_comm(MPI_Comm *comm, int (*release)(MPI_Comm *))
{
    if (!comm || !*comm || *comm == MPI_COMM_NULL || *comm == MPI_COMM_WORLD)
        return release(comm);
    /* The MPI may run the attribute callbacks in a different order on each rank. Closing the record
     * first makes all ranks pass a callback's collective to the MPI. */
    struct bm_comm_record *record = bm_record_find(*comm);
    if (record)
        close_record(record);
    struct being_freed entry = {*comm, being_freed};
    being_freed = &entry;
    int code = release(comm);
    being_freed = entry.outer;
    return code;
}

void bm_coll_start_session(bm_runs_bindmap_fn *runs_bindmap)
{
    pthread_once(&types_once, bm_types_init);
    pthread_mutex_lock(&lock);
    if (start_count == 0)
        runs_bindmap_hook = runs_bindmap;
    start_count++;
    pthread_mutex_unlock(&lock);
}

/* Another thread can be starting a session. So the last session takes the states from all records
 * before it releases the lock, and only frees them afterwards. */
void bm_coll_stop_session(void)
{
    struct bm_coll_state *states = NULL;
    for (int i = 0; i < SESSION_SCOPES; i++)
        remember_session_scope(NULL);
    pthread_mutex_lock(&lock);
    if (--start_count == 0)
        bm_records_end(collect_states, &states);
    pthread_mutex_unlock(&lock);
    leave_all(states);
}

static int on_finalize(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) value, (void) extra;
    if (world_scope)
        bm_scope_drain(world_scope);
    bm_coll_stop_session();
    bm_scope_release(world_scope);
    world_scope = NULL;
    world_outcome = BM_PASSED_OFF;
    bindmap_free(&world_map);
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF in the reverse order of their creation, so
 * on_finalize runs after the program's callbacks. */
void bm_coll_start(bm_runs_bindmap_fn *runs_bindmap)
{
    bm_coll_start_session(runs_bindmap);
    bm_comm_call_on_free(MPI_COMM_SELF, on_finalize, NULL);
    struct bm_comm_record *world = attach_record(MPI_COMM_WORLD, NULL);
    if (!world || world->closed)
        return;
    world->is_in_job = true;
    world_outcome = bm_comm_create_without_devices(MPI_COMM_WORLD, BINDMAP_OK, &world_map)
                        ? BM_PASSED_SETUP
                        : bm_scope_create(MPI_COMM_WORLD, world_map, BM_MAX_QUEUES, &world_scope);
    record_outcome(world, world_outcome
                              ? world_outcome
                              : bm_join_scope(world, (struct bm_join_hints){.scope = world_scope}));
}

void bm_coll_progress(MPI_Comm comm)
{
    const struct bm_comm_record *record = world_scope ? NULL : bm_record_cached(comm);
    const struct bm_scope *scope = record && record->state ? record->state->scope : world_scope;
    if (scope)
        bm_scope_progress(scope);
}

const bindmap_t *bm_coll_world_map(void)
{
    return world_map;
}

const char *bm_coll_setup_error(void)
{
    return first_error;
}
