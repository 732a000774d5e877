/* A record holds what bindmap keeps for one communicator. There is one for each communicator that
 * has a map or has been used in a collective. All functions here are thread-safe. */
#ifndef BM_COMM_RECORD_H
#define BM_COMM_RECORD_H

#include "comm/status.h"
#include "map/map.h"

/* A record is reference-counted. An attribute on the communicator tells it when the program frees
 * the communicator. */
struct bm_comm_record {
    struct bm_attachment attachment;
    _Atomic(MPI_Comm) comm; /* MPI_COMM_NULL once freed */
    int rank, size;
    bool ends_at_finalize;
    atomic_long references;
    struct bm_comm_record *next; /* in its hash chain, or in the free list */

    /* For src/coll: */
    struct bm_coll_state *state;  /* NULL until the collectives are set up */
    int closed;                   /* if not 0, the enum bm_outcome for passing on every call */
    bool is_in_job;               /* all its processes are known to be in MPI_COMM_WORLD */
    uint32_t passed_before_setup; /* a bit for each collective that the MPI ran before set-up */
    void (*on_free)(struct bm_comm_record *record); /* NULL until the first collective */
};

/* Hash an MPI handle, which is an integer or a pointer, to a number with the given count of
 * bits. */
#define BM_HANDLE_HASH(handle, bits)                                                               \
    ((size_t) ((uint64_t) (uintptr_t) (handle) *0x9e3779b97f4a7c15U >> (64 - (bits))))

/* The hash table of records, by communicator handle. Each chain starts with its most recently used
 * record. Records are reused but never freed, so a thread can read the first of a chain without the
 * lock, even while another thread is releasing it. */
#define BM_RECORD_BITS 10
extern struct bm_comm_record *_Atomic bm_records[1 << BM_RECORD_BITS]
    __attribute__((visibility("hidden")));

/* The lock-free lookup: returns the record of comm if it is the first of its chain, and else
 * NULL. */
static inline struct bm_comm_record *bm_record_cached(MPI_Comm comm)
{
    struct bm_comm_record *record = atomic_load_explicit(
        &bm_records[BM_HANDLE_HASH(comm, BM_RECORD_BITS)], memory_order_acquire);
    bool is_hit = record && atomic_load_explicit(&record->comm, memory_order_acquire) == comm &&
                  comm != MPI_COMM_NULL;
    return is_hit ? record : NULL;
}

/* Return the record of comm, or NULL if it has none. This takes no reference; the record is valid
 * until comm is freed. */
struct bm_comm_record *bm_record_find(MPI_Comm comm);

/* Get a reference to the record of comm, which is created if necessary. Not collective.
 * bm_record_put drops the reference. */
bindmap_status_t bm_record_get(MPI_Comm comm, struct bm_comm_record **record);
void bm_record_put(struct bm_comm_record *record);

/* For use as MPI ends: call visit on every record, with the lock held, and remove from the table
 * the records that no map refers to. */
void bm_records_end(void (*visit)(struct bm_comm_record *record, void *context), void *context);

/* Get the record's communicator. Fails with BINDMAP_ERR_ARGUMENT if it has been freed. */
bindmap_status_t bm_record_comm(const struct bm_comm_record *record, MPI_Comm *comm);

/* Get the map's communicator. Fails with BINDMAP_ERR_ARGUMENT if the map is null or has no
 * communicator, or if the communicator has been freed. */
bindmap_status_t bm_map_comm(const bindmap_t *map, MPI_Comm *comm);

/* Have the MPI call on_free with value when comm is freed. For MPI_COMM_SELF this happens at the
 * start of MPI_Finalize, in reverse order of registration. Returns an MPI error code. */
int bm_comm_call_on_free(MPI_Comm comm, MPI_Comm_delete_attr_function *on_free, void *value);

#endif
