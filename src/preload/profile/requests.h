/* What is known of the program's requests: what each waits for, and what a persistent one sends at
 * every start. Nothing here takes a lock or calls the MPI. */
#ifndef BM_PRELOAD_PROFILE_REQUESTS_H
#define BM_PRELOAD_PROFILE_REQUESTS_H

#include "watch/slot.h"

struct bm_request {
    _Atomic uintptr_t handle;
    struct bm_awaited awaited;
    struct bm_transfer transfer;
};

#pragma GCC visibility push(hidden)

/* Returns the entry of a request that has just been made, for the caller to fill in.
 *
 * Entries are not removed when requests complete, which spares every wait and test that work. They
 * are in a cache of fixed size, where one is overwritten when the MPI uses its handle again. */
struct bm_request *bm_request_add(uintptr_t handle);

/* Returns NULL if the request is not known. */
const struct bm_request *bm_request_find(uintptr_t handle);

/* Record that a new request is persistent, and then each message that it sends. */
void bm_persistent_add(uintptr_t handle);
void bm_persistent_add_send(uintptr_t handle, int to, uint64_t bytes);

/* Count the messages of one start of the request, and return their bytes. */
uint64_t bm_persistent_start(uintptr_t handle);

void bm_persistent_forget(uintptr_t handle);

#pragma GCC visibility pop

#endif
