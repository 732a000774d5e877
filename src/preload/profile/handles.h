/* The ranks of each communicator, window and file of the program, as ranks of MPI_COMM_WORLD.
 *
 * A handle is looked up with no lock and no MPI call, so that is safe before the program's call,
 * whose arguments may be invalid. Only making and freeing an object takes a lock. */
#ifndef BM_PRELOAD_PROFILE_HANDLES_H
#define BM_PRELOAD_PROFILE_HANDLES_H

#include <mpi.h>

#include "comm/record.h"
#include "preload/profile/counters.h"

/* A rank in another job, whose traffic has no place in the profile. */
#define BM_RANK_OF_OTHER_JOB (-1)

/* For an intercommunicator, the members are those of the remote group. */
struct bm_handle {
    _Atomic uintptr_t handle; /* 0 once the object is freed; the entry is then used again */
    struct bm_handle *next;
    int size;
    int first, stride; /* of the world ranks, if those are regular */
    int *world_ranks;  /* NULL if they are regular */
    int group;         /* a position in the slot's groups, or -1 if it has none there */
    bool is_inter;
    /* The same on all members, and different for any other object of the job. It is 0 if that
     * cannot be known, as for an intercommunicator. */
    uint64_t id;
    uint64_t collective_count; /* that this rank has entered */
};

#define BM_HANDLE_BITS 10

#pragma GCC visibility push(hidden)

extern struct bm_handle *_Atomic bm_handles[1 << BM_HANDLE_BITS];

/* Add a communicator that has just been made, unless it is MPI_COMM_NULL. parent is the one on
 * which that was a collective, or MPI_COMM_NULL if there is none. */
void bm_handle_add(MPI_Comm comm, MPI_Comm parent);

/* Add an object that a collective on parent has just made, with the same ranks. */
void bm_handle_add_copy(uintptr_t handle, MPI_Comm parent);

/* Add a valid window, or else communicator, that was made where the recorders could not see it.
 * Returns NULL if memory ran out. */
struct bm_handle *bm_handle_add_unseen(MPI_Comm comm, MPI_Win win);

void bm_handle_forget(uintptr_t handle);

#pragma GCC visibility pop

/* Returns NULL if the handle is not known. */
static inline struct bm_handle *bm_handle_find(uintptr_t handle)
{
    struct bm_handle *members = atomic_load_explicit(
        &bm_handles[BM_HANDLE_HASH(handle, BM_HANDLE_BITS)], memory_order_acquire);
    while (members && atomic_load_explicit(&members->handle, memory_order_acquire) != handle)
        members = members->next;
    return handle ? members : NULL;
}

static inline int bm_world_rank(const struct bm_handle *members, int rank)
{
    return members->world_ranks ? members->world_ranks[rank]
                                : members->first + rank * members->stride;
}

#endif
