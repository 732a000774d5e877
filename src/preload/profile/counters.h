/* What one rank has called and sent so far. It knows nothing of MPI, and any thread can use it. */
#ifndef BM_PRELOAD_PROFILE_COUNTERS_H
#define BM_PRELOAD_PROFILE_COUNTERS_H

#include <stdbool.h>

#include "preload/calls.h"
#include "report/profile.h"

#define BM_RANK_UNKNOWN (-1)

/* A rank in another job, whose traffic has no place in the profile. */
#define BM_RANK_OF_OTHER_JOB (-2)

struct bm_call_totals {
    uint64_t count, bytes, time;
};

void bm_counters_add_call(enum bm_mpi_call call, uint64_t bytes, uint64_t time);

/* Count one message to a rank of MPI_COMM_WORLD. A negative rank is ignored. */
void bm_counters_add_send(int to, uint64_t bytes);

/* Record a message that each start of a persistent request sends. */
void bm_counters_add_persistent(uintptr_t request, int to, uint64_t bytes);

/* Count the messages of one start of the request, and return their bytes. */
uint64_t bm_counters_start_persistent(uintptr_t request);

/* A cache that translates a rank of a communicator or window to MPI_COMM_WORLD. A rank that is not
 * in it yields BM_RANK_UNKNOWN. */
int bm_counters_world_rank(uintptr_t handle, int rank);
void bm_counters_cache_world_rank(uintptr_t handle, int rank, int world_rank);

/* Drop what is known of a request, communicator or window, since the MPI may reuse its handle. */
void bm_counters_forget_handle(uintptr_t handle);

/* Record that something could not be counted. */
void bm_counters_mark_incomplete(void);

/* Copy the totals to calls, and set the peers of rank, which has room for BM_PROFILE_PEERS. Returns
 * false if memory has run out at any time, so that the figures are too low. */
bool bm_counters_read(struct bm_call_totals calls[BM_MPI_CALLS], struct bm_profile_rank *rank);

#endif
