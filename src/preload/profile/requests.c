/* The cache of what requests wait for, and the table of persistent requests. */
#include "preload/profile/requests.h"

#include "comm/record.h"
#include "preload/profile/counters.h"
#include "util/array.h"

enum {
    SET_BITS = 10,
    WAYS = 4
};

/* ---- What requests wait for ---- */

/* A handle can be in any of the ways of one set. Its oldest entry makes room for a new one. */
static struct set {
    struct bm_request ways[WAYS];
    _Atomic uint64_t added_count;
} sets[1 << SET_BITS];

static struct bm_request *find_request(uintptr_t handle)
{
    struct set *set = &sets[BM_HANDLE_HASH(handle, SET_BITS)];
    for (int way = 0; way < WAYS; way++)
        if (atomic_load_explicit(&set->ways[way].handle, memory_order_relaxed) == handle)
            return &set->ways[way];
    return NULL;
}

struct bm_request *bm_request_add(uintptr_t handle)
{
    struct bm_request *request = find_request(handle);
    if (request)
        return request;
    struct set *set = &sets[BM_HANDLE_HASH(handle, SET_BITS)];
    request = &set->ways[bm_count(&set->added_count, 1) % WAYS];
    atomic_store_explicit(&request->handle, handle, memory_order_relaxed);
    return request;
}

const struct bm_request *bm_request_find(uintptr_t handle)
{
    return handle ? find_request(handle) : NULL;
}

/* ---- Persistent requests ---- */

struct send {
    int to;
    uint64_t bytes;
};

/* Entries are never freed or unlinked, so a thread can walk a chain while another changes it. */
static struct persistent {
    _Atomic uintptr_t handle; /* 0 in an entry that is free to be used again */
    struct persistent *next;
    int send_count;
    struct send *sends;
} * _Atomic chains[1 << SET_BITS];

static struct persistent *find_persistent(uintptr_t handle)
{
    struct persistent *entry = chains[BM_HANDLE_HASH(handle, SET_BITS)];
    while (entry && entry->handle != handle)
        entry = entry->next;
    return handle ? entry : NULL;
}

void bm_persistent_add(uintptr_t handle)
{
    struct persistent *_Atomic *chain = &chains[BM_HANDLE_HASH(handle, SET_BITS)], *entry;
    bm_persistent_forget(handle);
    for (entry = *chain; entry; entry = entry->next)
        if (atomic_compare_exchange_strong(&entry->handle, &(uintptr_t){0}, handle))
            return;
    if (!(entry = calloc(1, sizeof *entry))) {
        bm_counters_mark_incomplete();
        return;
    }
    entry->handle = handle;
    while (!atomic_compare_exchange_weak(chain, &entry->next, entry))
        continue;
}

void bm_persistent_add_send(uintptr_t handle, int to, uint64_t bytes)
{
    struct persistent *entry = find_persistent(handle);
    if (entry && BM_ARRAY_MAKE_ROOM(entry->sends, entry->send_count))
        entry->sends[entry->send_count++] = (struct send){to, bytes};
    else
        bm_counters_mark_incomplete();
}

uint64_t bm_persistent_start(uintptr_t handle)
{
    const struct persistent *entry = find_persistent(handle);
    uint64_t bytes = 0;
    /* A call that is not recorded has made it, so the cache may hold an older request's entry. */
    if (!entry)
        bm_request_add(handle)->awaited.kind = BM_AWAITS_UNKNOWN;
    for (int i = 0; entry && i < entry->send_count; i++) {
        bm_counters_add_send(entry->sends[i].to, entry->sends[i].bytes);
        bytes += entry->sends[i].bytes;
    }
    return bytes;
}

void bm_persistent_forget(uintptr_t handle)
{
    struct persistent *entry = find_persistent(handle);
    if (!entry)
        return;
    free(entry->sends);
    entry->sends = NULL;
    entry->send_count = 0;
    entry->handle = 0;
}
