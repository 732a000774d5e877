/* Compares the ranks' logs of calls, and records faults. See fault.h. */
#include "shm/fault.h"

/* is_overflowing sends every later post to bm_queue_publish_overflow, which drops it. */
static void mark_failed(struct bm_queues *queues)
{
    queues->call_flags |= BM_FAILED;
    queues->is_overflowing = true;
}

void bm_queues_import_fault(struct bm_queues *queues, const struct bm_fault *fault)
{
    uint64_t call = fault->made[0].call;
    if (!queues->failed_from || call < queues->failed_from) {
        queues->failed_from = call;
        queues->fault = *fault;
    }
    struct bm_shared_status *shared_status = queues->shared_status;
    if (atomic_exchange(&shared_status->is_claimed, true))
        return;
    shared_status->fault = *fault;
    atomic_store_explicit(&shared_status->failed_from, call, memory_order_release);
}

bool bm_queues_check(struct bm_queues *queues)
{
    if (atomic_load_explicit(&queues->shared_status->failed_from, memory_order_acquire))
        bm_queues_import_fault(queues, &queues->shared_status->fault);
    if (queues->failed_from && queues->failed_from <= queues->call)
        mark_failed(queues);
    return bm_queues_have_failed(queues);
}

/* Fail with a fault that this rank has found, unless a known fault covers this call already. */
static void report_fault(struct bm_queues *queues, const struct bm_fault *fault)
{
    if (bm_queues_check(queues))
        return;
    bm_queues_import_fault(queues, fault);
    queues->found_fault = true;
    mark_failed(queues);
}

/* Return a call from the log of queue, or zeros if the log does not have it. The owner may be
 * rewriting the entry. It clears the entry's call number first, and releases each later store, so
 * the entry is consistent if that number is the same before and after the rest is read. */
static struct bm_call_id read_log(const struct bm_queue *queue, uint64_t call)
{
    const struct bm_log_entry *entry = &queue->log[call % BM_LOG_ENTRIES];
    struct bm_call_id found = {entry->call, 0, 0};
    found.fingerprint = entry->fingerprint;
    found.bytes = entry->bytes;
    return found.call == call && entry->call == call ? found : (struct bm_call_id){0};
}

struct bm_call_id bm_queues_call_id(const struct bm_queues *queues)
{
    return read_log(queues->own, queues->call);
}

void bm_queues_fail(struct bm_queues *queues, int code)
{
    report_fault(
        queues,
        &(struct bm_fault){code, {queues->comm_ranks[queues->rank]}, {bm_queues_call_id(queues)}});
}

void bm_queues_disagree(struct bm_queues *queues, int comm_rank, struct bm_call_id theirs)
{
    struct bm_call_id own = read_log(queues->own, theirs.call);
    report_fault(queues, &(struct bm_fault){0,
                                            {queues->comm_ranks[queues->rank], comm_rank},
                                            {own.call ? own : bm_queues_call_id(queues), theirs}});
}

bool bm_queues_compare(struct bm_queues *queues, int comm_rank, struct bm_call_id theirs)
{
    struct bm_call_id own = read_log(queues->own, theirs.call);
    if (own.call >= queues->first_call && own.fingerprint != theirs.fingerprint)
        bm_queues_disagree(queues, comm_rank, theirs);
    return bm_queues_have_failed(queues);
}

bool bm_queues_compare_logs(struct bm_queues *queues, int rank, bool is_certain)
{
    const struct bm_queue *queue = queues->peer[rank].queue;
    uint64_t call = queues->call;
    call = call - queues->first_call < BM_LOG_ENTRIES ? queues->first_call
                                                      : call - (BM_LOG_ENTRIES - 1);
    while (call <= queues->call &&
           !bm_queues_compare(queues, queues->comm_ranks[rank], read_log(queue, call)))
        call++;
    if (is_certain)
        bm_queues_disagree(queues, queues->comm_ranks[rank], read_log(queue, queues->call));
    return bm_queues_have_failed(queues);
}
