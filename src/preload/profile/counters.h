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

/* One message to a rank of the world. */
void bm_counters_add_send(int to, uint64_t bytes);

/* Note a message that each start of a persistent request sends. */
void bm_counters_add_persistent(uintptr_t request, int to, uint64_t bytes);

/* Count the messages of one start, and give their bytes. */
uint64_t bm_counters_start_persistent(uintptr_t request);

/* The world's rank of a rank of a communicator or window, if it has been learnt. */
int bm_counters_world_rank(uintptr_t handle, int rank);
void bm_counters_cache_world_rank(uintptr_t handle, int rank, int world_rank);

/* Drop what is known of a request, communicator or window, whose handle may come again. */
void bm_counters_forget_handle(uintptr_t handle);

/* Note that something could not be counted. */
void bm_counters_mark_incomplete(void);

/* Give the calls, and set the peers of rank, which has room for BM_PROFILE_PEERS. False if memory
 * has run out at any time, so that the figures are short. */
bool bm_counters_read(struct bm_call_totals calls[BM_MPI_CALLS], struct bm_profile_rank *rank);

#endif
