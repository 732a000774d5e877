/* One record for each communicator that has a map or has seen a collective. Thread-safe. */
#ifndef BM_COMM_RECORD_H
#define BM_COMM_RECORD_H

#include "comm/status.h"
#include "map/map.h"

/* It is counted, and notices when the program frees the communicator. */
struct bm_comm_record {
    struct bm_attachment attachment;
    _Atomic(MPI_Comm) comm; /* MPI_COMM_NULL once freed */
    int rank, size;
    bool ends_at_finalize;
    atomic_long references;
    struct bm_comm_record *next; /* in its chain, or among the spare ones */

    /* For src/coll: */
    struct bm_coll_state *state;  /* NULL until it is set up */
    int closed;                   /* the enum bm_outcome for which every call is passed, or 0 */
    bool is_in_job;               /* it is known to have only processes of MPI_COMM_WORLD */
    uint32_t passed_before_setup; /* a bit for each collective that the host ran before set-up */
    void (*on_free)(struct bm_comm_record *record); /* NULL until it has seen a collective */
};

/* A number of bits bits from a handle, which is an integer or a pointer. */
#define BM_HANDLE_HASH(handle, bits)                                                               \
    ((size_t) ((uint64_t) (uintptr_t) (handle) *0x9e3779b97f4a7c15U >> (64 - (bits))))

/* Chains of records by the hash of their handles, the latest used first. Records are reused but
 * never freed, so a thread can look at the first without a lock, even if another is freeing it. */
#define BM_RECORD_BITS 10
extern struct bm_comm_record *_Atomic bm_records[1 << BM_RECORD_BITS]
    __attribute__((visibility("hidden")));

/* NULL unless it is the first of its chain. */
static inline struct bm_comm_record *bm_record_cached(MPI_Comm comm)
{
    struct bm_comm_record *record = atomic_load_explicit(
        &bm_records[BM_HANDLE_HASH(comm, BM_RECORD_BITS)], memory_order_acquire);
    bool is_hit = record && atomic_load_explicit(&record->comm, memory_order_acquire) == comm &&
                  comm != MPI_COMM_NULL;
    return is_hit ? record : NULL;
}

/* NULL if comm has none. It lasts as long as comm. */
struct bm_comm_record *bm_record_find(MPI_Comm comm);

/* A reference to the record of comm, which is made if need be. Local. */
bindmap_status_t bm_record_get(MPI_Comm comm, struct bm_comm_record **record);
void bm_record_put(struct bm_comm_record *record);

/* As MPI ends: visit every record, under a lock, and forget the handles that no map uses. */
void bm_records_end(void (*visit)(struct bm_comm_record *record, void *context), void *context);

/* The communicator. Fails with BINDMAP_ERR_ARGUMENT if it has been freed. */
bindmap_status_t bm_record_comm(const struct bm_comm_record *record, MPI_Comm *comm);

/* The map's communicator. Fails with BINDMAP_ERR_ARGUMENT if the map is null, has none, or has
 * outlived it. */
bindmap_status_t bm_map_comm(const bindmap_t *map, MPI_Comm *comm);

/* Have the host call on_free with value when comm is freed. For MPI_COMM_SELF, that is at the start
 * of MPI_Finalize, the latest watcher first. Returns an MPI error code. */
int bm_comm_watch(MPI_Comm comm, MPI_Comm_delete_attr_function *on_free, void *value);

#endif
