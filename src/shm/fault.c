#include "shm/fault.h"

static void stop(struct bm_queues *queues)
{
    queues->trouble |= BM_FAILED;
    queues->is_diverted = true;
}

void bm_queues_learn(struct bm_queues *queues, const struct bm_fault *fault)
{
    uint64_t call = fault->made[0].call;
    if (!queues->broken_from || call < queues->broken_from) {
        queues->broken_from = call;
        queues->fault = *fault;
    }
    struct bm_commons *commons = queues->commons;
    if (atomic_exchange(&commons->is_claimed, true))
        return;
    commons->fault = *fault;
    atomic_store_explicit(&commons->broken_from, call, memory_order_release);
}

bool bm_queues_check(struct bm_queues *queues)
{
    if (atomic_load_explicit(&queues->commons->broken_from, memory_order_acquire))
        bm_queues_learn(queues, &queues->commons->fault);
    if (queues->broken_from && queues->broken_from <= queues->call)
        stop(queues);
    return bm_queues_have_failed(queues);
}

static void report(struct bm_queues *queues, const struct bm_fault *fault)
{
    if (bm_queues_check(queues))
        return;
    bm_queues_learn(queues, fault);
    queues->is_finder = true;
    stop(queues);
}

/* Its call is 0 unless the log has it. The owner clears an entry's call before it reuses the rest,
 * and every store releases, so an entry is whole if its call is the same before and after. */
static struct bm_signature look_up(const struct bm_queue *queue, uint64_t call)
{
    const struct bm_log_entry *entry = &queue->log[call % BM_LOG];
    struct bm_signature found = {entry->call, 0, 0};
    found.label = entry->label;
    found.bytes = entry->bytes;
    return found.call == call && entry->call == call ? found : (struct bm_signature){0};
}

struct bm_signature bm_queues_signature(const struct bm_queues *queues)
{
    return look_up(queues->own, queues->call);
}

void bm_queues_fail(struct bm_queues *queues, int code)
{
    report(queues,
           &(struct bm_fault){code, {queues->names[queues->rank]}, {bm_queues_signature(queues)}});
}

void bm_queues_disagree(struct bm_queues *queues, int name, struct bm_signature theirs)
{
    struct bm_signature own = look_up(queues->own, theirs.call);
    report(queues, &(struct bm_fault){0,
                                      {queues->names[queues->rank], name},
                                      {own.call ? own : bm_queues_signature(queues), theirs}});
}

bool bm_queues_compare(struct bm_queues *queues, int name, struct bm_signature theirs)
{
    struct bm_signature own = look_up(queues->own, theirs.call);
    if (own.call >= queues->first_call && own.label != theirs.label)
        bm_queues_disagree(queues, name, theirs);
    return bm_queues_have_failed(queues);
}

bool bm_queues_compare_logs(struct bm_queues *queues, int rank, bool is_certain)
{
    const struct bm_queue *queue = queues->peer[rank].queue;
    uint64_t call = queues->call;
    call = call - queues->first_call < BM_LOG ? queues->first_call : call - (BM_LOG - 1);
    while (call <= queues->call &&
           !bm_queues_compare(queues, queues->names[rank], look_up(queue, call)))
        call++;
    if (is_certain)
        bm_queues_disagree(queues, queues->names[rank], look_up(queue, queues->call));
    return bm_queues_have_failed(queues);
}
