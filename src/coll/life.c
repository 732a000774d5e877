#include "coll/life.h"

#include <pthread.h>

#include "coll/data/buffer.h"
#include "coll/state.h"
#include "util/error.h"

/* Set-up costs as much as hundreds of small calls save, and many communicators are short-lived. */
#define YOUNG_CALLS 16
#define BYTES_A_CALL ((size_t) 64 << 10)

/* The lock guards these. No MPI is called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int starts; /* of MPI and its sessions; also read without the lock */
static char first_error[BM_ERROR_SIZE];

static pthread_once_t types_once = PTHREAD_ONCE_INIT;
static bm_coll_trust_fn *trusts;
static struct bm_state *_Atomic world_state;

/* The communicators that this thread is in the middle of freeing. */
struct dying {
    MPI_Comm comm;
    const struct dying *outer;
};
static _Thread_local const struct dying *dying;

/* The caller frees the state, which can call MPI. */
static struct bm_state *detach_state(struct bm_record *record)
{
    struct bm_state *state = record->state;
    record->state = NULL;
    if (state && state == world_state)
        world_state = NULL;
    return state;
}

static void close_record(struct bm_record *record)
{
    record->closed = BM_PASSED_OFF;
    bm_state_free(detach_state(record));
}

static bool is_dying(MPI_Comm comm)
{
    const struct dying *entry = dying;
    while (entry && entry->comm != comm)
        entry = entry->outer;
    return entry != NULL;
}

/* NULL if comm can have no record. */
static struct bm_record *attach(MPI_Comm comm, bm_coll_trust_fn *trust)
{
    struct bm_record *record = bm_record_find(comm);
    if (record && record->on_free)
        return record;
    int is_inter;
    if (is_dying(comm) || PMPI_Comm_test_inter(comm, &is_inter))
        return NULL;
    pthread_once(&types_once, bm_types_init);
    if (bm_record_get(comm, &record)) {
        bm_raise(comm, MPI_ERR_NO_MEM);
        return NULL;
    }
    record->on_free = close_record;
    record->closed = is_inter                ? BM_PASSED_INTER
                     : record->size == 1     ? BM_PASSED_ALONE
                     : trust && !trust(comm) ? BM_PASSED_FOREIGN
                                             : BM_SERVED;
    bm_record_put(record);
    return record;
}

struct bm_record *bm_coll_record(MPI_Comm comm)
{
    static struct bm_record invalid = {.closed = BM_PASSED_ARGUMENT},
                            off = {.closed = BM_PASSED_OFF};
    /* Zero is no handle in either MPI, and Open MPI would follow it. */
    if (comm == MPI_COMM_NULL || !comm)
        return &invalid;
    struct bm_record *record = starts > 0 ? attach(comm, trusts) : bm_record_find(comm);
    return record && record->on_free ? record : &off;
}

void bm_coll_adopt(MPI_Comm parent, MPI_Comm made)
{
    (void) parent;
    bm_coll_record(made);
}

const bindmap_t *bm_coll_world_map(void)
{
    const struct bm_state *world = world_state;
    return world ? world->map : NULL;
}

static void set_up(struct bm_record *record)
{
    const struct bm_state *world = world_state;
    record->closed = (int) bm_state_create(record->comm, world ? world->map : NULL, &record->state);
    if (record->comm == MPI_COMM_WORLD)
        world_state = record->state;
    if (record->closed != BM_PASSED_SETUP)
        return;
    pthread_mutex_lock(&lock);
    if (!first_error[0])
        strncpy(first_error, bindmap_last_error(), sizeof first_error - 1);
    pthread_mutex_unlock(&lock);
}

enum bm_outcome bm_coll_age(struct bm_record *record, size_t bytes, bool is_urgent)
{
    record->age += 1 + bytes / BYTES_A_CALL;
    if (record->age < YOUNG_CALLS && !is_urgent && record->comm != MPI_COMM_WORLD)
        return BM_PASSED_YOUNG;
    set_up(record);
    return (enum bm_outcome) record->closed;
}

void bm_coll_open(struct bm_record *record)
{
    if (!record->state && attach(record->comm, NULL) && !record->closed)
        set_up(record);
}

bindmap_status_t bm_coll_prepare(MPI_Comm comm)
{
    struct bm_record *record = attach(comm, NULL);
    if (!record)
        return bm_fail(BINDMAP_ERR_MPI, "cannot keep state on this communicator");
    if (record->closed)
        return bm_fail(BINDMAP_ERR_NO_FIT, "every collective goes to the host MPI: %s",
                       bm_outcome_name((enum bm_outcome) record->closed));
    bm_coll_open(record);
    return record->state                       ? BINDMAP_OK
           : record->closed == BM_PASSED_SETUP ? BINDMAP_ERR_SYSTEM
                                               : BINDMAP_ERR_NO_FIT;
}

bool bm_coll_force(MPI_Comm comm, enum bm_collective collective, enum bm_algorithm algorithm)
{
    struct bm_state *state = bm_coll_record(comm)->state;
    if (!state ||
        (algorithm != BM_ALGORITHMS && !bm_algorithm_fits(collective, algorithm, state->nodes)))
        return false;
    state->plan[collective][0] = algorithm == BM_ALGORITHMS
                                     ? state->unforced[collective]
                                     : (struct bm_size_span){UINT64_MAX, algorithm};
    return true;
}

int bm_coll_free_comm(MPI_Comm *comm, int (*release)(MPI_Comm *))
{
    if (!comm || !*comm || *comm == MPI_COMM_NULL || *comm == MPI_COMM_WORLD)
        return release(comm);
    /* Ranks can have their attributes in different orders, so ours goes first on all. */
    struct bm_record *record = bm_record_find(*comm);
    if (record)
        close_record(record);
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

static void collect_state(struct bm_record *record, void *context)
{
    struct bm_state *state = detach_state(record), **states = context;
    record->closed = BM_PASSED_OFF;
    if (state) {
        state->next = *states;
        *states = state;
    }
}

/* Another thread can be starting a session, so nothing of the last one is left after the lock. */
void bm_coll_stop_session(void)
{
    struct bm_state *states = NULL;
    pthread_mutex_lock(&lock);
    if (--starts == 0)
        bm_records_end(collect_state, &states);
    pthread_mutex_unlock(&lock);
    for (struct bm_state *next; states; states = next) {
        next = states->next;
        bm_state_free(states);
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
