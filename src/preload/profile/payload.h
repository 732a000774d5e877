/* The functions that measure the payload of each kind of call. Each runs after the call has
 * succeeded, adds what went to individual peers to the counters, and returns the call's bytes. */
#ifndef BM_PRELOAD_PROFILE_PAYLOAD_H
#define BM_PRELOAD_PROFILE_PAYLOAD_H

#include <stdint.h>

#include "coll/call/args.h"

/* The arguments that struct bm_args has no place for. */
struct bm_extra_args {
    int peer;
    MPI_Win win; /* MPI_WIN_NULL if peer is a rank of the communicator */
    const MPI_Request *requests;
    int request_count;
    bool is_persistent; /* nothing is sent before the request is started */
};

typedef uint64_t bm_measure_fn(const struct bm_args *args, const struct bm_extra_args *extra);

bm_measure_fn bm_measure_peer;       /* one message or transfer */
bm_measure_fn bm_measure_persistent; /* the starts of persistent requests */
bm_measure_fn bm_measure_neighbours; /* a block for each neighbour */
bm_measure_fn bm_measure_each_rank;  /* a block for each rank, unless it is empty */

/* For collectives whose messages the MPI routes as it likes, so that no peers are counted. */
bm_measure_fn bm_measure_own_block;      /* the block that this rank contributes */
bm_measure_fn bm_measure_received_block; /* the block that this rank receives */
bm_measure_fn bm_measure_all_blocks;     /* a block for each rank */
bm_measure_fn bm_measure_vector;         /* the whole input of a reduce-scatter */

#endif
