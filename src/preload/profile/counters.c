/* Counts one rank's calls and messages for --profile, under one lock. */
#include "preload/profile/counters.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "preload/profile/dictionary.h"

/* What has been sent to one rank. Peers are in a dictionary, and also in a list for reading them
 * all. */
struct peer {
    struct bm_profile_peer sent;
    struct peer *older;
};

/* A message that a persistent request sends at each start. */
struct persistent_send {
    int to;
    uint64_t bytes;
};

/* What is known of a handle: world ranks for a communicator or window, and sends for a request. */
struct handle_info {
    struct bm_dictionary world_ranks; /* an int for each rank that was addressed */
    struct persistent_send *sends;
    size_t send_count;
};

/* No MPI function is called under the lock, since a callback of the program's can get here from
 * inside the MPI. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bm_call_totals totals[BM_MPI_CALLS];
static struct bm_dictionary peers, handles;
static struct peer *newest;
static size_t peer_count;
static _Atomic bool is_incomplete;

void bm_counters_mark_incomplete(void)
{
    is_incomplete = true;
}

/* Returns allocation, and marks the counters as incomplete if it is NULL. */
static void *checked(void *allocation)
{
    if (!allocation)
        bm_counters_mark_incomplete();
    return allocation;
}

void bm_counters_add_call(enum bm_mpi_call call, uint64_t bytes, uint64_t time)
{
    pthread_mutex_lock(&lock);
    totals[call].count++;
    totals[call].bytes += bytes;
    totals[call].time += time;
    pthread_mutex_unlock(&lock);
}

static void add_message(int to, uint64_t bytes)
{
    struct peer *peer =
        to < 0 ? NULL : checked(bm_dictionary_get(&peers, (uintptr_t) to, sizeof *peer));
    if (!peer)
        return;
    if (peer->sent.messages++ == 0) {
        peer->sent.to = to;
        peer->older = newest;
        newest = peer;
        peer_count++;
    }
    peer->sent.bytes += bytes;
}

void bm_counters_add_send(int to, uint64_t bytes)
{
    pthread_mutex_lock(&lock);
    add_message(to, bytes);
    pthread_mutex_unlock(&lock);
}

void bm_counters_add_persistent(uintptr_t request, int to, uint64_t bytes)
{
    pthread_mutex_lock(&lock);
    struct handle_info *info = checked(bm_dictionary_get(&handles, request, sizeof *info));
    struct persistent_send *longer =
        info ? checked(reallocarray(info->sends, info->send_count + 1, sizeof *longer)) : NULL;
    if (longer) {
        info->sends = longer;
        longer[info->send_count++] = (struct persistent_send){to, bytes};
    }
    pthread_mutex_unlock(&lock);
}

uint64_t bm_counters_start_persistent(uintptr_t request)
{
    uint64_t bytes = 0;
    pthread_mutex_lock(&lock);
    const struct handle_info *info = bm_dictionary_find(&handles, request);
    for (size_t i = 0; info && i < info->send_count; i++) {
        add_message(info->sends[i].to, info->sends[i].bytes);
        bytes += info->sends[i].bytes;
    }
    pthread_mutex_unlock(&lock);
    return bytes;
}

int bm_counters_world_rank(uintptr_t handle, int rank)
{
    pthread_mutex_lock(&lock);
    const struct handle_info *info = bm_dictionary_find(&handles, handle);
    const int *known = info ? bm_dictionary_find(&info->world_ranks, (uintptr_t) rank) : NULL;
    int world_rank = known ? *known : BM_RANK_UNKNOWN;
    pthread_mutex_unlock(&lock);
    return world_rank;
}

void bm_counters_cache_world_rank(uintptr_t handle, int rank, int world_rank)
{
    pthread_mutex_lock(&lock);
    struct handle_info *info = bm_dictionary_get(&handles, handle, sizeof *info);
    int *known =
        info ? bm_dictionary_get(&info->world_ranks, (uintptr_t) rank, sizeof *known) : NULL;
    if (known)
        *known = world_rank;
    pthread_mutex_unlock(&lock);
}

void bm_counters_forget_handle(uintptr_t handle)
{
    pthread_mutex_lock(&lock);
    struct handle_info *info = bm_dictionary_find(&handles, handle);
    if (info) {
        bm_dictionary_clear(&info->world_ranks);
        free(info->sends);
        bm_dictionary_remove(&handles, handle);
    }
    pthread_mutex_unlock(&lock);
}

bool bm_counters_read(struct bm_call_totals calls[BM_MPI_CALLS], struct bm_profile_rank *rank)
{
    pthread_mutex_lock(&lock);
    memcpy(calls, totals, sizeof totals);
    struct bm_profile_peer *all = checked(calloc(peer_count + 1, sizeof *all));
    size_t count = 0;
    for (const struct peer *peer = newest; all && peer; peer = peer->older)
        all[count++] = peer->sent;
    pthread_mutex_unlock(&lock);
    if (all)
        bm_profile_set_peers(rank, all, count);
    free(all);
    return !is_incomplete;
}
