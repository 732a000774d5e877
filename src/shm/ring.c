#include "shm/ring.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* The turns of a long wait between looks at what the peer is doing, which slow it down. */
#define LOOKS 64

/* How long a writer waits for room before it spills. */
#define PATIENCE_NANOSECONDS 10000000

/* A call is long from this many steps on, and a peer that takes this long for one has stopped. */
#define LONG_STEPS 8
#define STALL_NANOSECONDS 50000

#define TURNS_AWAKE 5
#define SLEEP_NANOSECONDS 2000000

#define MESSAGE (offsetof(struct bm_slot, data) + BM_PIECE)

/* The departures of all ranks of a communicator add up to this. */
#define ALL_DEPARTED ((uint64_t) 1 << 20)

/* ---- The life of a view ---- */

bool bm_rings_init(struct bm_rings *rings, int capacity)
{
    struct bm_peer *peers = calloc((size_t) (capacity - BM_TO_NEIGHBOURS), sizeof *peers);
    *rings = (struct bm_rings){.peer = peers ? peers - BM_TO_NEIGHBOURS : NULL,
                               .spare = malloc(3 * MESSAGE)};
    return rings->peer && rings->spare;
}

void bm_rings_free(struct bm_rings *rings)
{
    if (rings->peer)
        free(rings->peer + BM_TO_NEIGHBOURS);
    free(rings->spare);
}

struct bm_ring *bm_ring_new_private(void)
{
    struct bm_ring *ring = aligned_alloc(BM_LINE, sizeof *ring);
    if (ring) {
        memset(ring, 0, sizeof *ring);
        ring->spilled = UINT64_MAX;
    }
    return ring;
}

/* What an earlier communicator left in the rings has lower steps and calls, and so means nothing.
 * The count of departures cannot pass its next multiple before this rank has departed. */
void bm_rings_open(struct bm_rings *rings, size_t ring_size, uint64_t phase)
{
    rings->step = phase << BM_PHASE_BITS;
    rings->call = phase;
    rings->first_call = phase + 1;
    rings->label = 0;
    rings->spins = rings->waiter.crowded || rings->is_by_messages ? 0 : BM_SPINS;
    rings->own = rings->peer[rings->rank].ring;
    rings->commons = &rings->peer[0].ring->commons;
    rings->departed_at = (rings->commons->departures / ALL_DEPARTED + 1) * ALL_DEPARTED;
    rings->busy = rings->is_by_messages ? UINT64_MAX : 0;
    rings->head = rings->oldest = rings->newest = 0;
    rings->room = rings->capacity = ring_size - sizeof(struct bm_ring);
    for (int rank = BM_TO_NEIGHBOURS; rank < rings->size; rank++)
        rings->peer[rank].finished = 0;
}

void bm_rings_close(struct bm_rings *rings)
{
    /* The first rank's ring must keep its fault for the others. */
    uint64_t others = rings->is_by_messages ? 0 : (uint64_t) rings->size - 1;
    if (!rings->broken_from)
        rings->commons->departures += others && rings->rank ? 1 : ALL_DEPARTED - others;
}

bool bm_rings_are_free(const struct bm_rings *rings)
{
    return !rings->commons || (rings->commons->departures >= rings->departed_at &&
                               !rings->broken_from && !rings->commons->broken_from);
}

/* ---- Waiting ---- */

struct wait {
    unsigned turn;  /* counted from 1 */
    uint64_t start; /* 0 until somebody asks */
};

static uint64_t waited(struct wait *wait)
{
    uint64_t now = bm_nanoseconds();
    wait->start = wait->start ? wait->start : now;
    return now - wait->start;
}

static int publish_cpu(struct bm_rings *rings)
{
    int cpu = sched_getcpu() + 1;
    if (atomic_load_explicit(&rings->own->cpu, memory_order_relaxed) != cpu)
        atomic_store_explicit(&rings->own->cpu, cpu, memory_order_relaxed);
    return cpu;
}

void bm_rings_tick(struct bm_rings *rings)
{
    publish_cpu(rings);
    if (rings->waiter.progress)
        rings->waiter.progress(rings->waiter.context);
}

/* Whether this is a long call, in the middle of which rank is too. */
static bool is_in_long_call(const struct bm_rings *rings, int rank, uint64_t step)
{
    return (step & BM_PHASE_END) > LONG_STEPS &&
           rings->peer[rank].ring->finished > (step & ~BM_PHASE_END);
}

/* One turn of a wait for rank to raise flag to step. Gives the flag.
 *
 * A long call needs both ranks on their CPUs. A peer that stops in the middle of one has lost its
 * CPU to another process. Spinning would use up this rank's share of its own CPU, and the two would
 * then seldom run at once. A rank that has slept gets its CPU back at once. */
static uint64_t idle(struct bm_rings *rings, int rank, struct wait *wait,
                     const _Atomic uint64_t *flag, uint64_t step)
{
    bool is_alone = !rings->waiter.crowded && !rings->is_by_messages;
    bool shares_cpu = is_alone && publish_cpu(rings) == rings->peer[rank].ring->cpu;
    if (is_alone && !shares_cpu && is_in_long_call(rings, rank, step) &&
        waited(wait) > STALL_NANOSECONDS)
        bm_sleep();
    return bm_wait_turn(&rings->waiter, wait->turn, shares_cpu, flag, step);
}

/* ---- Writing ---- */

static bool await_reader(struct bm_rings *rings, int rank, uint64_t step)
{
    struct bm_peer *peer = &rings->peer[rank];
    if (peer->finished < step)
        peer->finished = bm_spin(&peer->ring->finished, step, rings->spins, NULL, 0);
    for (struct wait wait = {1, 0}; peer->finished < step; wait.turn++) {
        if (bm_rings_check(rings) ||
            (wait.turn % LOOKS == 0 && bm_rings_compare_logs(rings, rank, false)))
            return false;
        if (rings->may_spill && rings->overflow.send &&
            (rings->stalled_on == step || waited(&wait) > PATIENCE_NANOSECONDS)) {
            rings->stalled_on = step;
            return false;
        }
        peer->finished = idle(rings, rank, &wait, &peer->ring->finished, step);
    }
    return true;
}

static int count_readers(const struct bm_rings *rings, int readers)
{
    return readers >= 0 ? 1 : readers == BM_TO_ALL ? rings->size : rings->neighbour_count;
}

/* The writer itself can be among them. */
static int nth_reader(const struct bm_rings *rings, int readers, int i)
{
    return readers >= 0 ? readers : readers == BM_TO_ALL ? i : rings->neighbours[i];
}

bool bm_ring_await_readers(struct bm_rings *rings, const struct bm_post *post)
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < count_readers(rings, post->readers); i++) {
        int rank = nth_reader(rings, post->readers, i);
        if (rank == rings->rank)
            continue;
        if (!await_reader(rings, rank, post->step))
            return false;
        if (rings->peer[rank].finished < least)
            least = rings->peer[rank].finished;
    }
    rings->peer[post->readers].finished = least;
    return true;
}

bool bm_ring_take(struct bm_rings *rings, size_t size, struct bm_post *post, char **data)
{
    size_t room = bm_ring_room(size);
    size_t start = rings->head, end = start + room;
    if (end > rings->capacity && rings->grow) {
        size_t more = rings->grow(rings);
        rings->grow = NULL;
        rings->capacity += more;
        rings->room += more;
    }
    if (end > rings->capacity) {
        end = room;
        room += rings->capacity - start;
        start = 0;
    }
    while (rings->room < room)
        if (!bm_ring_retire(rings))
            return false;
    rings->room -= room;
    rings->head = end;
    post->room = (uint32_t) room;
    *data = rings->own->data + start;
    return true;
}

char *bm_ring_divert(struct bm_rings *rings, int readers)
{
    rings->is_diverted = true;
    rings->diverted_to = readers;
    return rings->spare + offsetof(struct bm_slot, data);
}

void bm_ring_spill(struct bm_rings *rings, uint64_t step, size_t size, uint64_t note)
{
    if (bm_rings_have_failed(rings))
        return;
    struct bm_slot *slot = (struct bm_slot *) rings->spare;
    atomic_init(&slot->step, step);
    atomic_init(&slot->label, rings->label);
    slot->note = note;
    slot->offset = slot->touch = offsetof(struct bm_slot, data);
    rings->is_diverted = false;
    if (step > rings->own->spilled)
        rings->own->spilled = step;
    for (int i = 0; i < count_readers(rings, rings->diverted_to); i++) {
        int rank = nth_reader(rings, rings->diverted_to, i);
        if (rank != rings->rank && !(rings->skips && rings->skips(rings, rank)))
            rings->overflow.send(rings->waiter.context, rank, slot, slot->offset + size);
    }
}

/* ---- Reading ---- */

/* The first spilled post of rank that is not older than step, if it has come. */
static const struct bm_slot *receive(struct bm_rings *rings, int rank, uint64_t step)
{
    struct bm_slot *slot = (struct bm_slot *) (rings->spare + (1 + rings->received % 2) * MESSAGE);
    while (rings->overflow.receive(rings->waiter.context, rank, slot, MESSAGE)) {
        if (slot->step >= step) {
            rings->received++;
            return slot;
        }
    }
    return NULL;
}

/* Where ranks outnumber CPUs, those that only wait leave them to the leader, which polls the
 * network. A wait that goes on can be for a message of this rank's, so the sleep is only at its
 * start. */
static bool should_sleep(const struct bm_rings *rings, struct wait *wait)
{
    return rings->may_sleep && rings->rank != 0 && !rings->waiter.has_work &&
           wait->turn > TURNS_AWAKE && waited(wait) < SLEEP_NANOSECONDS;
}

const struct bm_slot *bm_ring_await_post(struct bm_rings *rings, int rank, uint64_t step)
{
    const struct bm_ring *ring = rings->peer[rank].ring;
    const struct bm_slot *slot = &ring->slot[bm_slot_of(step)];
    for (struct wait wait = {1, 0}; !bm_rings_have_failed(rings); wait.turn++) {
        /* In this order: what shows that a post is overdue, and then whether it is there. */
        bool looks = wait.turn % LOOKS == 0;
        bool is_over = slot->step > step || (looks && ring->finished >= (step | BM_PHASE_END));
        bool is_spilled = ring->spilled >= step;
        const struct bm_slot *found = slot->step == step ? slot
                                      : is_spilled       ? receive(rings, rank, step)
                                                         : NULL;
        if (found && found->step == step && found->label == rings->label)
            return found;
        bool is_lost = found || (is_over && !is_spilled);
        if (!bm_rings_check(rings) && (looks || is_lost))
            bm_rings_compare_logs(rings, rank, is_lost);
        if (bm_rings_have_failed(rings))
            break;
        if (should_sleep(rings, &wait))
            bm_sleep_until(&rings->peer[rank].ring->is_awaited, &slot->step, step);
        else
            idle(rings, rank, &wait, &slot->step, step);
    }
    struct bm_slot *nothing = memset(rings->spare + MESSAGE, 0, MESSAGE);
    nothing->offset = offsetof(struct bm_slot, data);
    return nothing;
}
