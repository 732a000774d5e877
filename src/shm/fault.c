#include "shm/fault.h"

static void stop(struct bm_rings *rings)
{
    rings->trouble |= BM_FAILED;
    rings->is_diverted = true;
}

void bm_rings_learn(struct bm_rings *rings, const struct bm_fault *fault)
{
    uint64_t call = fault->made[0].call;
    if (!rings->broken_from || call < rings->broken_from) {
        rings->broken_from = call;
        rings->fault = *fault;
    }
    struct bm_commons *commons = rings->commons;
    if (atomic_exchange(&commons->is_claimed, true))
        return;
    commons->fault = *fault;
    atomic_store_explicit(&commons->broken_from, call, memory_order_release);
}

bool bm_rings_check(struct bm_rings *rings)
{
    if (atomic_load_explicit(&rings->commons->broken_from, memory_order_acquire))
        bm_rings_learn(rings, &rings->commons->fault);
    if (rings->broken_from && rings->broken_from <= rings->call)
        stop(rings);
    return bm_rings_have_failed(rings);
}

static void report(struct bm_rings *rings, const struct bm_fault *fault)
{
    if (bm_rings_check(rings))
        return;
    bm_rings_learn(rings, fault);
    rings->is_finder = true;
    stop(rings);
}

/* Its call is 0 unless the log has it. The owner clears an entry's call before it reuses the rest,
 * and every store releases, so an entry is whole if its call is the same before and after. */
static struct bm_signature look_up(const struct bm_ring *ring, uint64_t call)
{
    const struct bm_log_entry *entry = &ring->log[call % BM_LOG];
    struct bm_signature found = {entry->call, 0, 0};
    found.label = entry->label;
    found.bytes = entry->bytes;
    return found.call == call && entry->call == call ? found : (struct bm_signature){0};
}

struct bm_signature bm_rings_signature(const struct bm_rings *rings)
{
    return look_up(rings->own, rings->call);
}

void bm_rings_fail(struct bm_rings *rings, int code)
{
    report(rings,
           &(struct bm_fault){code, {rings->names[rings->rank]}, {bm_rings_signature(rings)}});
}

void bm_rings_disagree(struct bm_rings *rings, int name, struct bm_signature theirs)
{
    struct bm_signature own = look_up(rings->own, theirs.call);
    report(rings, &(struct bm_fault){0,
                                     {rings->names[rings->rank], name},
                                     {own.call ? own : bm_rings_signature(rings), theirs}});
}

bool bm_rings_compare(struct bm_rings *rings, int name, struct bm_signature theirs)
{
    struct bm_signature own = look_up(rings->own, theirs.call);
    if (own.call >= rings->first_call && own.label != theirs.label)
        bm_rings_disagree(rings, name, theirs);
    return bm_rings_have_failed(rings);
}

bool bm_rings_compare_logs(struct bm_rings *rings, int rank, bool is_certain)
{
    const struct bm_ring *ring = rings->peer[rank].ring;
    uint64_t call = rings->call;
    call = call - rings->first_call < BM_LOG ? rings->first_call : call - (BM_LOG - 1);
    while (call <= rings->call && !bm_rings_compare(rings, rings->names[rank], look_up(ring, call)))
        call++;
    if (is_certain)
        bm_rings_disagree(rings, rings->names[rank], look_up(ring, rings->call));
    return bm_rings_have_failed(rings);
}
