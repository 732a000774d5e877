#include "preload/profile/counters.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "preload/profile/dictionary.h"

struct peer {
    struct bm_profile_peer sent;
    struct peer *older;
};

struct promise {
    int to;
    uint64_t bytes;
};

/* What is known of a handle. */
struct note {
    struct bm_dictionary world_ranks; /* an int for each rank that was addressed */
    struct promise *promises;
    size_t promise_count;
};

/* No MPI is called under the lock: a callback of the program's can get here from inside MPI. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bm_call_totals tallies[BM_MPI_CALLS];
static struct bm_dictionary peers, notes;
static struct peer *newest;
static size_t peer_count;
static _Atomic bool is_spoilt;

void bm_counters_mark_incomplete(void)
{
    is_spoilt = true;
}

static void *checked(void *allocation)
{
    if (!allocation)
        bm_counters_mark_incomplete();
    return allocation;
}

void bm_counters_add_call(enum bm_mpi_call call, uint64_t bytes, uint64_t time)
{
    pthread_mutex_lock(&lock);
    tallies[call].count++;
    tallies[call].bytes += bytes;
    tallies[call].time += time;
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
    struct note *note = checked(bm_dictionary_get(&notes, request, sizeof *note));
    struct promise *longer =
        note ? checked(reallocarray(note->promises, note->promise_count + 1, sizeof *longer))
             : NULL;
    if (longer) {
        note->promises = longer;
        longer[note->promise_count++] = (struct promise){to, bytes};
    }
    pthread_mutex_unlock(&lock);
}

uint64_t bm_counters_start_persistent(uintptr_t request)
{
    uint64_t bytes = 0;
    pthread_mutex_lock(&lock);
    const struct note *note = bm_dictionary_find(&notes, request);
    for (size_t i = 0; note && i < note->promise_count; i++) {
        add_message(note->promises[i].to, note->promises[i].bytes);
        bytes += note->promises[i].bytes;
    }
    pthread_mutex_unlock(&lock);
    return bytes;
}

int bm_counters_world_rank(uintptr_t handle, int rank)
{
    pthread_mutex_lock(&lock);
    const struct note *note = bm_dictionary_find(&notes, handle);
    const int *known = note ? bm_dictionary_find(&note->world_ranks, (uintptr_t) rank) : NULL;
    int world_rank = known ? *known : BM_RANK_UNKNOWN;
    pthread_mutex_unlock(&lock);
    return world_rank;
}

void bm_counters_cache_world_rank(uintptr_t handle, int rank, int world_rank)
{
    pthread_mutex_lock(&lock);
    struct note *note = bm_dictionary_get(&notes, handle, sizeof *note);
    int *known =
        note ? bm_dictionary_get(&note->world_ranks, (uintptr_t) rank, sizeof *known) : NULL;
    if (known)
        *known = world_rank;
    pthread_mutex_unlock(&lock);
}

void bm_counters_forget_handle(uintptr_t handle)
{
    pthread_mutex_lock(&lock);
    struct note *note = bm_dictionary_find(&notes, handle);
    if (note) {
        bm_dictionary_clear(&note->world_ranks);
        free(note->promises);
        bm_dictionary_remove(&notes, handle);
    }
    pthread_mutex_unlock(&lock);
}

bool bm_counters_read(struct bm_call_totals calls[BM_MPI_CALLS], struct bm_profile_rank *rank)
{
    pthread_mutex_lock(&lock);
    memcpy(calls, tallies, sizeof tallies);
    struct bm_profile_peer *all = checked(calloc(peer_count + 1, sizeof *all));
    size_t count = 0;
    for (const struct peer *peer = newest; all && peer; peer = peer->older)
        all[count++] = peer->sent;
    pthread_mutex_unlock(&lock);
    if (all)
        bm_profile_set_peers(rank, all, count);
    free(all);
    return !is_spoilt;
}
