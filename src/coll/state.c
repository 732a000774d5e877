#include "coll/state.h"

#include <pthread.h>
#include <stdlib.h>

#include "coll/buffer.h"
#include "util/error.h"

/* Set-up costs as much as hundreds of small calls save, and many communicators are short-lived. */
#define YOUNG_CALLS 16
#define BYTES_A_CALL ((size_t) 64 << 10)

struct bm_state *_Atomic bm_states[1 << BM_STATE_BITS];

/* The lock guards these, and is never held while waiting for another rank. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bm_state *all_states, *spare_states;
static int starts;
static char first_error[BM_ERROR_SIZE];

static atomic_int keyval = MPI_KEYVAL_INVALID;
static atomic_bool is_started;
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
    if (state) {
        spare_states = state->next_spare;
    } else {
        state =
            used < sizeof reserve / sizeof *reserve ? &reserve[used++] : calloc(1, sizeof *state);
        if (state) {
            state->comm = MPI_COMM_NULL;
            state->next = all_states;
            all_states = state;
        }
    }
    pthread_mutex_unlock(&lock);
    return state;
}

static void empty_state(struct bm_state *state)
{
    struct bm_engine *engine = state->engine;
    if (engine == world_engine)
        world_engine = NULL;
    state->comm = MPI_COMM_NULL;
    state->engine = NULL;
    bm_engine_free(engine);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) extra;
    struct bm_state *state = value;
    empty_state(state);
    pthread_mutex_lock(&lock);
    state->next_spare = spare_states;
    spare_states = state;
    pthread_mutex_unlock(&lock);
    return MPI_SUCCESS;
}

static void make_keyval(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, bm_types_init);
    int made = MPI_KEYVAL_INVALID, none = MPI_KEYVAL_INVALID;
    if (keyval == none && !PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &made, NULL) &&
        !atomic_compare_exchange_strong(&keyval, &none, made))
        PMPI_Comm_free_keyval(&made);
}

static struct bm_state *find_state(MPI_Comm comm)
{
    struct bm_state *state;
    int found = 0, key = keyval;
    if (key == MPI_KEYVAL_INVALID || PMPI_Comm_get_attr(comm, key, &state, &found) || !found)
        return NULL;
    return state;
}

static bool is_dying(MPI_Comm comm)
{
    const struct dying *entry = dying;
    while (entry && entry->comm != comm)
        entry = entry->outer;
    return entry != NULL;
}

static struct bm_state *attach_state(MPI_Comm comm, bm_coll_trust_fn *trust)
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
    if (PMPI_Comm_set_attr(comm, keyval, state)) {
        on_delete(comm, keyval, state, NULL);
        return NULL;
    }
    state->comm = comm;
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
    if (!state && is_started)
        state = attach_state(comm, trusts);
    if (!state)
        return &off;
    bm_states[BM_HANDLE_HASH(comm, BM_STATE_BITS)] = state;
    return state;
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

static struct bm_state *find_or_attach(MPI_Comm comm)
{
    make_keyval();
    struct bm_state *state = find_state(comm);
    return state ? state : attach_state(comm, NULL);
}

void bm_state_open(MPI_Comm comm)
{
    struct bm_state *state = bm_state_of(comm);
    if (state->engine || (state->closed && state->comm == comm))
        return;
    state = find_or_attach(comm);
    if (state && !state->closed && !state->engine)
        set_up(state);
}

bindmap_status_t bm_coll_prepare(MPI_Comm comm)
{
    struct bm_state *state = find_or_attach(comm);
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
    if (find_state(*comm))
        PMPI_Comm_delete_attr(*comm, keyval);
    struct dying entry = {*comm, dying};
    dying = &entry;
    int code = release(comm);
    dying = entry.outer;
    return code;
}

void bm_coll_start_session(bm_coll_trust_fn *trust)
{
    make_keyval();
    pthread_mutex_lock(&lock);
    if (starts++ == 0)
        trusts = trust;
    is_started = true;
    pthread_mutex_unlock(&lock);
}

/* States stay on their communicators, empty, until the host deletes the attributes. */
void bm_coll_stop_session(void)
{
    pthread_mutex_lock(&lock);
    bool is_last = --starts == 0;
    struct bm_state *state = all_states;
    pthread_mutex_unlock(&lock);
    if (!is_last)
        return;
    is_started = false;
    for (; state; state = state->next)
        empty_state(state);
    int key = atomic_exchange(&keyval, MPI_KEYVAL_INVALID);
    if (key != MPI_KEYVAL_INVALID)
        PMPI_Comm_free_keyval(&key);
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
    int key;
    if (PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, NULL))
        return;
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
}

const char *bm_coll_setup_error(void)
{
    pthread_mutex_lock(&lock);
    bool has_failed = first_error[0] != '\0';
    pthread_mutex_unlock(&lock);
    return has_failed ? first_error : NULL;
}
