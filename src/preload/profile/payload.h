/* The functions that measure the payload of each kind of call. Each runs after the call has
 * succeeded, adds what went to individual peers to the counters, and returns the call's bytes. */
#ifndef BM_PRELOAD_PROFILE_PAYLOAD_H
#define BM_PRELOAD_PROFILE_PAYLOAD_H

#include <stdint.h>

#include "coll/call/args.h"

/* The arguments that struct bm_args has no place for. */
struct bm_extra_args {
    int peer, source;
    MPI_Win win;      /* MPI_WIN_NULL if peer is a rank of the communicator */
    uintptr_t handle; /* the window or file, or 0 in a call on a communicator */
    const MPI_Request *requests;
    int request_count;
    bool makes_request;
    bool is_persistent; /* nothing is sent before the request is started */
};

typedef uint64_t bm_measure_fn(const struct bm_args *args, const struct bm_extra_args *extra);

#pragma GCC visibility push(hidden)

bm_measure_fn bm_measure_nothing;
bm_measure_fn bm_measure_file_read, bm_measure_file_write;
bm_measure_fn bm_measure_peer;       /* one message or transfer */
bm_measure_fn bm_measure_persistent; /* the starts of persistent requests */
bm_measure_fn bm_measure_neighbours; /* a block for each neighbour */
bm_measure_fn bm_measure_each_rank;  /* a block for each rank, unless it is empty */

/* For collectives whose messages the MPI routes as it likes, so that no peers are counted. The
 * fewest blocks that must go from one rank to another are counted for the group as a whole. */
bm_measure_fn bm_measure_own_block;      /* the block that this rank contributes */
bm_measure_fn bm_measure_reduced_block;  /* the same, where all ranks get the result */
bm_measure_fn bm_measure_shared_block;   /* the same, where all ranks get every block */
bm_measure_fn bm_measure_received_block; /* the block that this rank receives */
bm_measure_fn bm_measure_all_blocks;     /* a block for each rank */
bm_measure_fn bm_measure_vector;         /* the whole input of a reduce-scatter */

#pragma GCC visibility pop

#endif
