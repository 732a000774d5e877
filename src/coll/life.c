#include "coll/life.h"

#include <pthread.h>
#include <stdlib.h>

#include "coll/data/buffer.h"
#include "util/error.h"

/* Set-up costs as much as hundreds of small calls save, and many communicators are short-lived. */
#define YOUNG_CALLS 16
#define BYTES_A_CALL ((size_t) 64 << 10)

struct bm_state *_Atomic bm_states[1 << BM_STATE_BITS];

/* The lock guards these and the chains. No MPI is called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bm_state *spare_states;
static atomic_int starts; /* of MPI and its sessions; also read without the lock */
static char first_error[BM_ERROR_SIZE];

static pthread_once_t types_once = PTHREAD_ONCE_INIT;
static bm_coll_trust_fn *trusts;
static const struct bm_engine *_Atomic world_engine;

/* The communicators that this thread is in the middle of freeing. */
struct dying {
    MPI_Comm comm;
    const struct dying *outer;
};
static _Thread_local const struct dying *dying;

/* A rank that had no state would lose count of the calls, so the first ones need no allocation. */
static struct bm_state *take_state(void)
{
    static struct bm_state reserve[4096];
    static size_t used;
    pthread_mutex_lock(&lock);
    struct bm_state *state = spare_states;
    if (state)
        spare_states = state->next;
    else if (used < sizeof reserve / sizeof *reserve)
        state = &reserve[used++];
    else
        state = calloc(1, sizeof *state);
    pthread_mutex_unlock(&lock);
    return state;
}

/* Under the lock: take comm's state, if it has one, out of its chain. */
static struct bm_state *unlink_state(MPI_Comm comm)
{
    struct bm_state *_Atomic *chain = &bm_states[BM_HANDLE_HASH(comm, BM_STATE_BITS)];
    struct bm_state *state = *chain, *before = NULL;
    for (; state && state->comm != comm; state = state->next)
        before = state;
    if (state && before)
        before->next = state->next;
    else if (state)
        *chain = state->next;
    return state;
}

/* Under the lock. */
static void link_state(struct bm_state *state)
{
    MPI_Comm comm = state->comm;
    struct bm_state *_Atomic *chain = &bm_states[BM_HANDLE_HASH(comm, BM_STATE_BITS)];
    state->next = *chain;
    *chain = state;
}

static struct bm_state *find_state(MPI_Comm comm)
{
    pthread_mutex_lock(&lock);
    struct bm_state *state = unlink_state(comm);
    if (state)
        link_state(state);
    pthread_mutex_unlock(&lock);
    return state;
}

/* Under the lock. The state stays on its communicator, empty, until the host deletes the attribute.
 * The caller frees its engine, which can call MPI. */
static struct bm_engine *detach_engine(struct bm_state *state)
{
    if (state->comm != MPI_COMM_NULL)
        unlink_state(state->comm);
    state->comm = MPI_COMM_NULL;
    struct bm_engine *engine = state->engine;
    state->engine = NULL;
    if (engine && engine == world_engine)
        world_engine = NULL;
    return engine;
}

static void empty_state(struct bm_state *state)
{
    pthread_mutex_lock(&lock);
    struct bm_engine *engine = detach_engine(state);
    pthread_mutex_unlock(&lock);
    bm_engine_free(engine);
}

static void return_state(void *value)
{
    struct bm_state *state = value;
    empty_state(state);
    pthread_mutex_lock(&lock);
    state->next = spare_states;
    spare_states = state;
    pthread_mutex_unlock(&lock);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) extra;
    return_state(value);
    return MPI_SUCCESS;
}

static bool is_dying(MPI_Comm comm)
{
    const struct dying *entry = dying;
    while (entry && entry->comm != comm)
        entry = entry->outer;
    return entry != NULL;
}

/* The state of a map's communicator ends with its context. An attribute of its own could go before
 * one whose callback still uses the map, and the host would lose a new one that is set there. */
static struct bm_state *attach_state(MPI_Comm comm, bm_coll_trust_fn *trust,
                                     struct bm_context *context)
{
    int is_inter;
    if (is_dying(comm) || PMPI_Comm_test_inter(comm, &is_inter))
        return NULL;
    struct bm_state *state = take_state();
    if (!state) {
        bm_raise(comm, MPI_ERR_NO_MEM);
        return NULL;
    }
    PMPI_Comm_rank(comm, &state->rank);
    PMPI_Comm_size(comm, &state->size);
    state->age = 0;
    state->closed = is_inter                ? BM_PASSED_INTER
                    : state->size == 1      ? BM_PASSED_ALONE
                    : trust && !trust(comm) ? BM_PASSED_FOREIGN
                                            : BM_SERVED;
    state->comm = comm;
    pthread_mutex_lock(&lock);
    link_state(state);
    pthread_mutex_unlock(&lock);
    if (context) {
        context->on_free = return_state;
        context->value = state;
    } else if (bm_comm_watch(comm, on_delete, state)) {
        return_state(state);
        return NULL;
    }
    return state;
}

struct bm_state *bm_state_fetch(MPI_Comm comm)
{
    static struct bm_state invalid = {.closed = BM_PASSED_ARGUMENT},
                           off = {.closed = BM_PASSED_OFF};
    /* Zero is no handle in either MPI, and Open MPI would follow it. */
    if (comm == MPI_COMM_NULL || !comm)
        return &invalid;
    struct bm_state *state = find_state(comm);
    if (!state && starts > 0)
        state = attach_state(comm, trusts, NULL);
    return state ? state : &off;
}

static void set_up(struct bm_state *state)
{
    const struct bm_engine *world = world_engine;
    state->closed = bm_engine_create(state->comm, world ? world->map : NULL, &state->engine);
    if (state->comm == MPI_COMM_WORLD)
        world_engine = state->engine;
    if (state->closed != BM_PASSED_SETUP)
        return;
    pthread_mutex_lock(&lock);
    if (!first_error[0])
        strncpy(first_error, bindmap_last_error(), sizeof first_error - 1);
    pthread_mutex_unlock(&lock);
}

enum bm_outcome bm_state_age(struct bm_state *state, size_t bytes, bool is_urgent)
{
    state->age += 1 + bytes / BYTES_A_CALL;
    if (state->age < YOUNG_CALLS && !is_urgent && state->comm != MPI_COMM_WORLD)
        return BM_PASSED_YOUNG;
    set_up(state);
    return state->closed;
}

static struct bm_state *find_or_attach(MPI_Comm comm, struct bm_context *context)
{
    pthread_once(&types_once, bm_types_init);
    struct bm_state *state = find_state(comm);
    return state ? state : attach_state(comm, NULL, context);
}

void bm_state_open(struct bm_context *context)
{
    MPI_Comm comm = context->comm;
    struct bm_state *state = bm_state_cached(comm);
    if (!state)
        state = find_or_attach(comm, context);
    if (state && !state->closed && !state->engine)
        set_up(state);
}

bindmap_status_t bm_coll_prepare(MPI_Comm comm)
{
    struct bm_state *state = find_or_attach(comm, NULL);
    if (!state)
        return bm_fail(BINDMAP_ERR_MPI, "cannot keep state on this communicator");
    if (state->closed)
        return bm_fail(BINDMAP_ERR_NO_FIT, "every collective goes to the host MPI: %s",
                       bm_outcome_name(state->closed));
    if (!state->engine)
        set_up(state);
    return state->engine                      ? BINDMAP_OK
           : state->closed == BM_PASSED_SETUP ? BINDMAP_ERR_SYSTEM
                                              : BINDMAP_ERR_NO_FIT;
}

bool bm_coll_force(MPI_Comm comm, enum bm_collective collective, enum bm_algorithm algorithm)
{
    struct bm_engine *engine = bm_state_of(comm)->engine;
    if (!engine ||
        (algorithm != BM_ALGORITHMS && !bm_algorithm_fits(collective, algorithm, engine->nodes)))
        return false;
    engine->plan[collective][0] = algorithm == BM_ALGORITHMS
                                      ? engine->unforced[collective]
                                      : (struct bm_span){UINT64_MAX, algorithm};
    return true;
}

int bm_coll_free_comm(MPI_Comm *comm, int (*release)(MPI_Comm *))
{
    if (!comm || !*comm || *comm == MPI_COMM_NULL || *comm == MPI_COMM_WORLD)
        return release(comm);
    /* Ranks can have their attributes in different orders, so ours goes first on all. */
    struct bm_state *state = find_state(*comm);
    if (state)
        empty_state(state);
    struct dying entry = {*comm, dying};
    dying = &entry;
    int code = release(comm);
    dying = entry.outer;
    return code;
}

void bm_coll_start_session(bm_coll_trust_fn *trust)
{
    pthread_once(&types_once, bm_types_init);
    pthread_mutex_lock(&lock);
    if (starts == 0)
        trusts = trust;
    starts++;
    pthread_mutex_unlock(&lock);
}

/* Another thread can be starting a session, so nothing of the last one is left after the lock. */
void bm_coll_stop_session(void)
{
    struct bm_engine *engines = NULL;
    pthread_mutex_lock(&lock);
    bool is_last = --starts == 0;
    for (size_t i = 0; is_last && i < sizeof bm_states / sizeof *bm_states; i++) {
        while (bm_states[i]) {
            struct bm_engine *engine = detach_engine(bm_states[i]);
            if (engine) {
                engine->next = engines;
                engines = engine;
            }
        }
    }
    pthread_mutex_unlock(&lock);
    for (struct bm_engine *next; engines; engines = next) {
        next = engines->next;
        bm_engine_free(engines);
    }
}

static int on_finalize(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) value, (void) extra;
    bm_coll_stop_session();
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF in reverse order, so this one goes last. */
void bm_coll_start(bm_coll_trust_fn *trust)
{
    bm_coll_start_session(trust);
    bm_comm_watch(MPI_COMM_SELF, on_finalize, NULL);
}

const char *bm_coll_setup_error(void)
{
    pthread_mutex_lock(&lock);
    bool has_failed = first_error[0] != '\0';
    pthread_mutex_unlock(&lock);
    return has_failed ? first_error : NULL;
}
