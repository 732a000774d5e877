/* Keeps the records of communicators in a hash table, and removes each when its communicator is
 * freed. */
#include "comm/record.h"

#include <pthread.h>
#include <stdlib.h>

#include "util/error.h"

struct bm_comm_record *_Atomic bm_records[1 << BM_RECORD_BITS];

/* The lock guards the hash chains and the free list. MPI can hold a lock of its own when it calls
 * on_comm_free, so we must not call MPI while we hold ours. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bm_comm_record *free_list;

/* Return an unused record, or NULL. The caller holds the lock. A rank without a record would take a
 * different path from its peers in a collective, so the first records come from a static array,
 * which cannot fail. */
static struct bm_comm_record *allocate_record(void)
{
    static struct bm_comm_record reserve[4096];
    static size_t used;
    struct bm_comm_record *record = free_list;
    if (record)
        free_list = record->next;
    else
        record =
            used < sizeof reserve / sizeof *reserve ? &reserve[used++] : calloc(1, sizeof *record);
    return record;
}

void bm_record_put(struct bm_comm_record *record)
{
    if (!record || atomic_fetch_sub_explicit(&record->references, 1, memory_order_acq_rel) > 1)
        return;
    pthread_mutex_lock(&lock);
    record->next = free_list;
    free_list = record;
    pthread_mutex_unlock(&lock);
}

static void release_attachment(struct bm_attachment *attachment)
{
    bm_record_put((struct bm_comm_record *) attachment);
}

/* Remove the record of comm from its chain and return it, or return NULL. The caller holds the
 * lock. */
static struct bm_comm_record *unlink_record(MPI_Comm comm)
{
    struct bm_comm_record *_Atomic *chain = &bm_records[BM_HANDLE_HASH(comm, BM_RECORD_BITS)];
    struct bm_comm_record *record = *chain, *before = NULL;
    for (; record && record->comm != comm; record = record->next)
        before = record;
    if (record && before)
        before->next = record->next;
    else if (record)
        atomic_store_explicit(chain, record->next, memory_order_release);
    return record;
}

/* The caller holds the lock. */
static void link_record(struct bm_comm_record *record)
{
    MPI_Comm comm = record->comm;
    struct bm_comm_record *_Atomic *chain = &bm_records[BM_HANDLE_HASH(comm, BM_RECORD_BITS)];
    record->next = *chain;
    atomic_store_explicit(chain, record, memory_order_release);
}

struct bm_comm_record *bm_record_find(MPI_Comm comm)
{
    struct bm_comm_record *record = bm_record_cached(comm);
    if (record)
        return record;
    pthread_mutex_lock(&lock);
    record = unlink_record(comm);
    if (record)
        link_record(record);
    pthread_mutex_unlock(&lock);
    return record;
}

/* The caller holds the lock. */
static void forget_handle(struct bm_comm_record *record)
{
    if (record->comm != MPI_COMM_NULL)
        unlink_record(record->comm);
    atomic_store_explicit(&record->comm, MPI_COMM_NULL, memory_order_relaxed);
}

static int on_comm_free(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) extra;
    struct bm_comm_record *record = value;
    pthread_mutex_lock(&lock);
    forget_handle(record);
    pthread_mutex_unlock(&lock);
    if (record->on_free)
        record->on_free(record);
    bm_record_put(record);
    return MPI_SUCCESS;
}

/* This creates a new keyval each time. A keyval silently becomes invalid when the session that it
 * was created in ends, and MPI then reuses its number. */
int bm_comm_call_on_free(MPI_Comm comm, MPI_Comm_delete_attr_function *on_free, void *value)
{
    int key;
    int code = PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &key, NULL);
    if (!code) {
        code = PMPI_Comm_set_attr(comm, key, value);
        PMPI_Comm_free_keyval(&key);
    }
    return code;
}

/* Have MPI call on_comm_free for this record. A keyval that is created between MPI_Init and
 * MPI_Finalize stays valid until MPI_Finalize, so in that case one keyval is reused. */
static int watch_record(struct bm_comm_record *record)
{
    static atomic_int kept = MPI_KEYVAL_INVALID;
    if (!record->ends_at_finalize)
        return bm_comm_call_on_free(record->comm, on_comm_free, record);
    int key = kept, code = MPI_SUCCESS;
    if (key == MPI_KEYVAL_INVALID &&
        !(code = PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &key, NULL)))
        kept = key;
    return code ? code : PMPI_Comm_set_attr(record->comm, key, record);
}

bindmap_status_t bm_record_get(MPI_Comm comm, struct bm_comm_record **result)
{
    int rank, size;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    bool ends_at_finalize = bm_world_is_running();

    pthread_mutex_lock(&lock);
    struct bm_comm_record *found = unlink_record(comm), *record = found ? found : allocate_record();
    if (record && !found) {
        record->attachment.release = release_attachment;
        record->ends_at_finalize = ends_at_finalize;
        record->rank = rank;
        record->size = size;
        record->closed = 0;
        record->is_in_job = false;
        record->passed_before_setup = 0;
        record->on_free = NULL;
        atomic_store_explicit(&record->comm, comm, memory_order_release);
    }
    if (record) {
        /* A new record gets a second reference, which on_comm_free drops. */
        atomic_fetch_add_explicit(&record->references, found ? 1 : 2, memory_order_relaxed);
        link_record(record);
    }
    pthread_mutex_unlock(&lock);
    if (!record)
        return bm_fail_memory();

    int code = found ? MPI_SUCCESS : watch_record(record);
    if (code) {
        on_comm_free(comm, 0, record, NULL);
        bm_record_put(record);
        return bm_mpi_status(code, "MPI_Comm_set_attr");
    }
    *result = record;
    return BINDMAP_OK;
}

void bm_records_end(void (*visit)(struct bm_comm_record *record, void *context), void *context)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < sizeof bm_records / sizeof *bm_records; i++) {
        for (struct bm_comm_record *record = bm_records[i], *next; record; record = next) {
            next = record->next;
            visit(record, context);
            if (record->references == 1)
                forget_handle(record);
        }
    }
    pthread_mutex_unlock(&lock);
}

bindmap_status_t bm_record_comm(const struct bm_comm_record *record, MPI_Comm *comm)
{
    MPI_Comm found = record->comm;
    int is_over = 0;
    if (record->ends_at_finalize)
        PMPI_Finalized(&is_over);
    if (found == MPI_COMM_NULL || is_over)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the communicator behind this map has been freed");
    *comm = found;
    return BINDMAP_OK;
}

bindmap_status_t bm_map_comm(const bindmap_t *map, MPI_Comm *comm)
{
    if (!map || !map->attachment)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "this call needs a map from bindmap_create, "
                                             "bindmap_derive or bindmap_inter_merge");
    return bm_record_comm((const struct bm_comm_record *) map->attachment, comm);
}
