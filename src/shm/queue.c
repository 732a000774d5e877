/* The slow paths of the queues: opening and closing them, long waits, and posts that overflow into
 * MPI messages. queue.h explains the protocol. */
#include "shm/queue.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* A long wait checks the peer's log of calls only once in this many turns, since reading the peer's
 * cache lines slows the peer down. */
#define TURNS_PER_LOG_CHECK 64

/* How long a writer waits for room before its post overflows. */
#define OVERFLOW_AFTER_NANOSECONDS 10000000

/* A call counts as long after LONG_STEPS steps of one phase. A peer that then takes longer than
 * STALL_NANOSECONDS for a step has probably lost its CPU. See wait_turn. */
#define LONG_STEPS 8
#define STALL_NANOSECONDS 50000

/* A reader may sleep only after TURNS_AWAKE turns, and for SLEEP_NANOSECONDS. See should_sleep. */
#define TURNS_AWAKE 5
#define SLEEP_NANOSECONDS 2000000

/* The longest message for a post that overflows: the header of a slot, followed by the data. */
#define MESSAGE_BYTES (offsetof(struct bm_slot, data) + BM_CHUNK)

/* What the ranks of one communicator add to close_count in all, however many they are. */
#define ALL_CLOSED ((uint64_t) 1 << 20)

/* ---- Opening and closing ---- */

bool bm_queues_init(struct bm_queues *queues, int capacity)
{
    struct bm_peer *peers = calloc((size_t) (capacity - BM_TO_NEIGHBOURS), sizeof *peers);
    *queues = (struct bm_queues){.peer = peers ? peers - BM_TO_NEIGHBOURS : NULL,
                                 .overflow_buffers = malloc(3 * MESSAGE_BYTES)};
    return queues->peer && queues->overflow_buffers;
}

void bm_queues_free(struct bm_queues *queues)
{
    if (queues->peer)
        free(queues->peer + BM_TO_NEIGHBOURS);
    free(queues->overflow_buffers);
}

struct bm_queue *bm_queue_new_private(void)
{
    struct bm_queue *queue = aligned_alloc(BM_LINE, sizeof *queue);
    if (queue) {
        memset(queue, 0, sizeof *queue);
        queue->overflow_step = UINT64_MAX;
    }
    return queue;
}

/* The queues need no clearing: what an earlier communicator left in them has lower step and call
 * numbers, and is ignored. close_count cannot reach its next multiple of ALL_CLOSED before this
 * rank has closed the queues, so all ranks compute the same closed_at. */
void bm_queues_open(struct bm_queues *queues, size_t queue_size, uint64_t phase)
{
    queues->step = phase << BM_PHASE_BITS;
    queues->call = phase;
    queues->first_call = phase + 1;
    queues->fingerprint = 0;
    queues->spins = queues->waiter.crowded || queues->is_by_messages ? 0 : BM_SPINS;
    queues->own = queues->peer[queues->rank].queue;
    queues->shared_status = &queues->peer[0].queue->shared_status;
    queues->closed_at = (queues->shared_status->close_count / ALL_CLOSED + 1) * ALL_CLOSED;
    queues->busy = queues->is_by_messages ? UINT64_MAX : 0;
    queues->head = queues->oldest = queues->newest = 0;
    queues->room = queues->capacity = queue_size - sizeof(struct bm_queue);
    for (int rank = BM_TO_NEIGHBOURS; rank < queues->size; rank++)
        queues->peer[rank].finished = 0;
}

void bm_queues_close(struct bm_queues *queues)
{
    /* Rank 0 adds whatever makes the total ALL_CLOSED, and the others add 1 each. A rank that knows
     * of a fault adds nothing, so that the queue of rank 0 is never reused and keeps the fault for
     * the others to find. */
    uint64_t others = queues->is_by_messages ? 0 : (uint64_t) queues->size - 1;
    if (!queues->failed_from)
        queues->shared_status->close_count += others && queues->rank ? 1 : ALL_CLOSED - others;
}

bool bm_queues_are_free(const struct bm_queues *queues)
{
    return !queues->shared_status || (queues->shared_status->close_count >= queues->closed_at &&
                                      !queues->failed_from && !queues->shared_status->failed_from);
}

/* ---- Waiting ---- */

/* The state of one long wait, which is a loop of turns. */
struct wait {
    unsigned turn;  /* counted from 1 */
    uint64_t start; /* the time of the first call of nanoseconds_waited, or 0 */
};

static uint64_t nanoseconds_waited(struct wait *wait)
{
    uint64_t now = bm_nanoseconds();
    wait->start = wait->start ? wait->start : now;
    return now - wait->start;
}

/* Store this rank's current CPU, plus 1, where its peers can see it, and return that value. */
static int publish_cpu(struct bm_queues *queues)
{
    int cpu = sched_getcpu() + 1;
    if (atomic_load_explicit(&queues->own->cpu, memory_order_relaxed) != cpu)
        atomic_store_explicit(&queues->own->cpu, cpu, memory_order_relaxed);
    return cpu;
}

/* Drive the MPI's progress once. */
void bm_queues_progress(struct bm_queues *queues)
{
    publish_cpu(queues);
    if (queues->waiter.progress)
        queues->waiter.progress(queues->waiter.context);
}

/* Whether step is far into its phase, and rank has finished at least one step of that phase. */
static bool is_in_long_call(const struct bm_queues *queues, int rank, uint64_t step)
{
    return (step & BM_PHASE_END) > LONG_STEPS &&
           queues->peer[rank].queue->finished > (step & ~BM_PHASE_END);
}

/* Take one turn of a wait for rank to raise flag to step. Returns the flag's value.
 *
 * A long call advances only while both ranks are on their CPUs. If the peer stops in the middle of
 * one, another process has taken its CPU. Spinning would use up this rank's share of its own CPU,
 * and the two ranks would then seldom run at the same time. So this rank sleeps, since the
 * scheduler gives the CPU back at once to a process that has slept. */
static uint64_t wait_turn(struct bm_queues *queues, int rank, struct wait *wait,
                          const _Atomic uint64_t *flag, uint64_t step)
{
    bool has_own_cpu = !queues->waiter.crowded && !queues->is_by_messages;
    bool shares_cpu = has_own_cpu && publish_cpu(queues) == queues->peer[rank].queue->cpu;
    if (has_own_cpu && !shares_cpu && is_in_long_call(queues, rank, step) &&
        nanoseconds_waited(wait) > STALL_NANOSECONDS)
        bm_sleep();
    return bm_wait_turn(&queues->waiter, wait->turn, shares_cpu, flag, step);
}

/* ---- Writing ---- */

/* Wait until rank has finished step. Returns false if the queues fail, or if the new post should
 * overflow. A writer that has given up on a step once does not wait for it again. */
static bool await_reader(struct bm_queues *queues, int rank, uint64_t step)
{
    struct bm_peer *peer = &queues->peer[rank];
    if (peer->finished < step)
        peer->finished = bm_spin(&peer->queue->finished, step, queues->spins, NULL, 0);
    for (struct wait wait = {1, 0}; peer->finished < step; wait.turn++) {
        if (bm_queues_check(queues) ||
            (wait.turn % TURNS_PER_LOG_CHECK == 0 && bm_queues_compare_logs(queues, rank, false)))
            return false;
        if (queues->may_overflow && queues->overflow.send &&
            (queues->stalled_on == step ||
             nanoseconds_waited(&wait) > OVERFLOW_AFTER_NANOSECONDS)) {
            queues->stalled_on = step;
            return false;
        }
        peer->finished = wait_turn(queues, rank, &wait, &peer->queue->finished, step);
    }
    return true;
}

static int count_readers(const struct bm_queues *queues, int readers)
{
    return readers >= 0 ? 1 : readers == BM_TO_ALL ? queues->size : queues->neighbour_count;
}

/* Return the i-th rank of a set of readers. The set can include the writer itself. */
static int nth_reader(const struct bm_queues *queues, int readers, int i)
{
    return readers >= 0 ? readers : readers == BM_TO_ALL ? i : queues->neighbours[i];
}

/* Wait until all readers of post have finished its step, and remember how far the slowest has come,
 * which spares later posts the check. Returns false as await_reader does. */
bool bm_queue_await_readers(struct bm_queues *queues, const struct bm_post *post)
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < count_readers(queues, post->readers); i++) {
        int rank = nth_reader(queues, post->readers, i);
        if (rank == queues->rank)
            continue;
        if (!await_reader(queues, rank, post->step))
            return false;
        if (queues->peer[rank].finished < least)
            least = queues->peer[rank].finished;
    }
    queues->peer[post->readers].finished = least;
    return true;
}

/* Take size bytes of the data area for post, retiring old posts as needed. A post never wraps
 * round: if it does not fit before the end, it starts at offset 0 and the gap counts as its own.
 * Returns false as bm_queue_retire does. */
bool bm_queue_allocate(struct bm_queues *queues, size_t size, struct bm_post *post, char **data)
{
    size_t room = bm_queue_room(size);
    size_t start = queues->head, end = start + room;
    if (end > queues->capacity && queues->grow) {
        size_t more = queues->grow(queues);
        queues->grow = NULL;
        queues->capacity += more;
        queues->room += more;
    }
    if (end > queues->capacity) {
        end = room;
        room += queues->capacity - start;
        start = 0;
    }
    while (queues->room < room)
        if (!bm_queue_retire(queues))
            return false;
    queues->room -= room;
    queues->head = end;
    post->room = (uint32_t) room;
    *data = queues->own->data + start;
    return true;
}

/* Claim the private send buffer for a post that has found no room in the queue. */
char *bm_queue_claim_overflow(struct bm_queues *queues, int readers)
{
    queues->is_overflowing = true;
    queues->overflow_readers = readers;
    return queues->overflow_buffers + offsetof(struct bm_slot, data);
}

/* Send the post in the send buffer to each of its readers. overflow_step is raised first, since it
 * tells them to look for a message. */
void bm_queue_publish_overflow(struct bm_queues *queues, uint64_t step, size_t size,
                               uint64_t metadata)
{
    if (bm_queues_have_failed(queues))
        return;
    struct bm_slot *slot = (struct bm_slot *) queues->overflow_buffers;
    atomic_init(&slot->step, step);
    atomic_init(&slot->fingerprint, queues->fingerprint);
    slot->metadata = metadata;
    slot->offset = slot->touch = offsetof(struct bm_slot, data);
    queues->is_overflowing = false;
    if (step > queues->own->overflow_step)
        queues->own->overflow_step = step;
    for (int i = 0; i < count_readers(queues, queues->overflow_readers); i++) {
        int rank = nth_reader(queues, queues->overflow_readers, i);
        if (rank != queues->rank && !(queues->skips_reader && queues->skips_reader(queues, rank)))
            queues->overflow.send(queues->waiter.context, rank, slot, slot->offset + size);
    }
}

/* ---- Reading ---- */

/* Return the first message from rank for step or a later one, or NULL if none has arrived. Messages
 * for earlier steps are dropped. */
static const struct bm_slot *receive_overflow(struct bm_queues *queues, int rank, uint64_t step)
{
    struct bm_slot *slot = (struct bm_slot *) (queues->overflow_buffers +
                                               (1 + queues->overflow_received % 2) * MESSAGE_BYTES);
    while (queues->overflow.receive(queues->waiter.context, rank, slot, MESSAGE_BYTES)) {
        if (slot->step >= step) {
            queues->overflow_received++;
            return slot;
        }
    }
    return NULL;
}

/* Whether a reader should sleep until its post comes. Where ranks outnumber CPUs, those that only
 * wait leave the CPUs to the leader, which polls the network. A reader sleeps only at the start of
 * a wait, since a writer that takes longer may need this rank to drive the MPI's progress. */
static bool should_sleep(const struct bm_queues *queues, struct wait *wait)
{
    return queues->may_sleep && queues->rank != 0 && !queues->waiter.has_work &&
           wait->turn > TURNS_AWAKE && nanoseconds_waited(wait) < SLEEP_NANOSECONDS;
}

/* Wait for the post of rank for step, in its slot or as a message. The queues fail if the post
 * belongs to another call, or if rank has gone past the step without making it. After a failure
 * this returns a slot of zeros. */
const struct bm_slot *bm_queue_await_post(struct bm_queues *queues, int rank, uint64_t step)
{
    const struct bm_queue *queue = queues->peer[rank].queue;
    const struct bm_slot *slot = &queue->slot[bm_slot_of(step)];
    for (struct wait wait = {1, 0}; !bm_queues_have_failed(queues); wait.turn++) {
        /* The signs that the writer has gone past this step are read before the slot and
         * overflow_step are checked. In the other order, a post made between the two reads would
         * seem to be lost. */
        bool checks_log = wait.turn % TURNS_PER_LOG_CHECK == 0;
        bool is_overdue =
            slot->step > step || (checks_log && queue->finished >= (step | BM_PHASE_END));
        bool has_overflowed = queue->overflow_step >= step;
        const struct bm_slot *found = slot->step == step ? slot
                                      : has_overflowed   ? receive_overflow(queues, rank, step)
                                                         : NULL;
        if (found && found->step == step && found->fingerprint == queues->fingerprint)
            return found;
        bool is_lost = found || (is_overdue && !has_overflowed);
        if (!bm_queues_check(queues) && (checks_log || is_lost))
            bm_queues_compare_logs(queues, rank, is_lost);
        if (bm_queues_have_failed(queues))
            break;
        if (should_sleep(queues, &wait))
            bm_sleep_until(&queues->peer[rank].queue->is_awaited, &slot->step, step);
        else
            wait_turn(queues, rank, &wait, &slot->step, step);
    }
    struct bm_slot *zeros = memset(queues->overflow_buffers + MESSAGE_BYTES, 0, MESSAGE_BYTES);
    zeros->offset = offsetof(struct bm_slot, data);
    return zeros;
}
