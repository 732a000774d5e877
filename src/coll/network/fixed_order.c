/* The reductions and scans of BINDMAP_REPRODUCIBLE, whose order of operations depends only on the
 * number of ranks. They use MPI messages alone, and ignore which ranks share a node.
 *
 * Ranks 0 and 1 are combined, and ranks 2 and 3; then those two pairs; and so on, in aligned groups
 * of 2, 4, 8... ranks. The lower group is always the left operand, and an incomplete last group
 * takes part as it is. A scan gives each rank what this order yields for the ranks up to its own.
 *
 * "Sum" below stands for the result of any operation. */
#include "coll/network/run.h"
#include "coll/node/streams.h"

/* A rank's share of a vector is halved only if the halves have at least MIN_HALF bytes. A scan is
 * cut into slices only if each has at least MIN_SLICE bytes. */
#define MIN_HALF ((size_t) 8 << 10)
#define MIN_SLICE ((size_t) 2 << 10)

/* Not every MPI can send 2 GiB at once, so a vector is sent in messages of MAX_MESSAGE. The
 * transport has room for only so many transfers, which limits the size of a vector. */
#define MAX_MESSAGE ((size_t) 1 << 30)
#define MAX_VECTOR (64 * MAX_MESSAGE)

/* Each transfer starts with an envelope, whose header names the call, so that ranks that disagree
 * are found out. Short data travels in the envelope, and longer data follows it. */
struct envelope {
    char header[BM_HEADER_ROOM], data[1024];
    /* Not sent: */
    int transfer, peer;
    char *destination; /* of the data, or NULL if this rank is the sender */
    size_t size;       /* of the data in the envelope */
};

struct reduction {
    struct bm_transport *transport;
    const struct bm_task *task;
    int rank, size; /* in the communicator */
    size_t bytes;
    int max_holders;    /* the most ranks among which a group's sum is divided; a power of two */
    const char *own;    /* what this rank has so far: at first its input, and later sum */
    char *sum, *theirs; /* whole vectors, for this rank's results and for a peer's operand */
    struct envelope *envelopes; /* of the transfers that have been started */
    int envelope_count;
    int peers_at_once; /* to which the transport can send a vector while it receives one from each
                        */
};

/* A range of bytes in a vector. */
struct range {
    size_t at, size;
};

/* ---- Messages. They are started in a batch, and waited for together. ---- */

/* Take an envelope for a transfer of size bytes, which must not be 0. */
static struct envelope *new_envelope(struct reduction *r, int peer, char *destination, size_t size)
{
    struct envelope *envelope = &r->envelopes[r->envelope_count++];
    envelope->transfer = r->transport->used;
    envelope->peer = peer;
    envelope->destination = destination;
    envelope->size = size <= sizeof envelope->data ? size : 0;
    return envelope;
}

static void send_to(struct reduction *r, int rank, const char *data, struct range range)
{
    if (range.size == 0)
        return;
    struct envelope *envelope = new_envelope(r, rank, NULL, range.size);
    memcpy(envelope->data, data + range.at, envelope->size);
    bm_transport_send_with_header(r->transport, envelope->transfer, rank, BM_TAG_BLOCK,
                                  (char *) envelope + BM_HEADER_ROOM, envelope->size, false);
    for (size_t at = envelope->size; at < range.size; at += MAX_MESSAGE)
        bm_transport_send(r->transport, r->transport->used, rank, BM_TAG_BLOCK,
                          data + range.at + at, (MPI_Count) bm_min(MAX_MESSAGE, range.size - at),
                          MPI_BYTE, false);
}

static void receive_from(struct reduction *r, int rank, char *data, struct range range)
{
    if (range.size == 0)
        return;
    struct envelope *envelope = new_envelope(r, rank, data + range.at, range.size);
    bm_transport_receive(r->transport, envelope->transfer, rank, BM_TAG_BLOCK, envelope,
                         BM_HEADER_ROOM + sizeof envelope->data, MPI_BYTE);
    for (size_t at = envelope->size; at < range.size; at += MAX_MESSAGE)
        bm_transport_receive(r->transport, r->transport->used, rank, BM_TAG_BLOCK,
                             data + range.at + at, (MPI_Count) bm_min(MAX_MESSAGE, range.size - at),
                             MPI_BYTE);
}

/* Wait for all transfers. The envelopes are checked first, since a rank that is in another call may
 * never send the data that this rank expects. */
static void wait_for_all(struct reduction *r)
{
    for (int i = 0; i < r->envelope_count; i++) {
        const struct envelope *envelope = &r->envelopes[i];
        if (!envelope->destination)
            continue;
        bm_transport_wait_for(r->transport, envelope->transfer);
        bm_transport_check_header(r->transport, envelope->peer,
                                  (const char *) envelope + BM_HEADER_ROOM);
        if (!bm_queues_have_failed(r->transport->queues))
            memcpy(envelope->destination, envelope->data, envelope->size);
    }
    bm_transport_wait(r->transport);
    r->envelope_count = 0;
}

/* Call this after starting the transfers with each of many peers. It waits for all transfers
 * whenever there might be no room for those of the next peer. */
static void wait_if_full(struct reduction *r, int peers_done)
{
    if (peers_done % r->peers_at_once == 0)
        wait_for_all(r);
}

static void combine(const struct reduction *r, char *out, const char *left, const char *right,
                    struct range range)
{
    if (!bm_queues_have_failed(r->transport->queues))
        bm_combine(r->task->reducer, out + range.at, left + range.at, right + range.at, range.size);
}

/* ---- Sums over all ranks ----
 *
 * The sum of a group is divided among its first ranks, which are called its holders. Each has one
 * share of the vector. When two complete groups merge, each holder and its counterpart in the other
 * group split their share in halves, as in recursive halving. So a rank moves a long vector less
 * than twice in all.
 *
 * On the way up, groups merge until one is left. For an allreduce, the result then goes down by the
 * same messages in reverse. */

/* The number of holders in a group of ranks: the largest power of two that fits, up to
 * max_holders. */
static int holders_of(const struct reduction *r, int ranks)
{
    int whole = 1 << (31 - __builtin_clz((unsigned) ranks));
    return whole < r->max_holders ? whole : r->max_holders;
}

/* The share of one holder. Each bit of its number, from the lowest on, picks one half of what is
 * left. So when the holders double, each new share is half of an old one. */
static struct range share_of(const struct reduction *r, int holder, int holders)
{
    size_t unit = r->task->reducer->unit, first = 0, end = r->bytes / unit;
    for (int bit = 1; bit < holders; bit *= 2)
        *(holder & bit ? &first : &end) = first + (end - first) / 2;
    return (struct range){first * unit, (end - first) * unit};
}

/* Exchange data with peer in the other group. On the way up, this sends the range given, receives
 * the range kept, and combines that with its own. On the way down, it sends the result for kept and
 * receives the result for given. */
static void swap(struct reduction *r, int peer, struct range kept, struct range given, bool is_up)
{
    receive_from(r, peer, is_up ? r->theirs : r->sum, is_up ? kept : given);
    send_to(r, peer, r->own, is_up ? given : kept);
    wait_for_all(r);
    if (is_up)
        combine(r, r->sum, peer > r->rank ? r->own : r->theirs, peer > r->rank ? r->theirs : r->own,
                kept);
    r->own = r->sum;
}

/* Merge this rank's group of width ranks with the group beside it. On the way down, the same
 * messages go in the other direction and carry the result.
 *
 * If both groups are complete and the holders may still double, each rank swaps halves with its
 * counterpart. Otherwise the holders of the low group stay the holders, and those of the high group
 * send them their shares. */
static void merge_groups(struct reduction *r, int width, bool is_up)
{
    int low = r->rank & -2 * width, high = low + width, place = r->rank % width;
    if (high >= r->size)
        return;
    int high_ranks = r->size - high < width ? r->size - high : width;
    int low_holders = holders_of(r, width), high_holders = holders_of(r, high_ranks);
    const struct range none = {0, 0};
    if (high_ranks == width && width < r->max_holders) {
        swap(r, r->rank ^ width, share_of(r, r->rank - low, 2 * width),
             share_of(r, (r->rank - low) ^ width, 2 * width), is_up);
    } else if (r->rank < high && place < low_holders) {
        swap(r, high + place % high_holders, share_of(r, place, low_holders), none, is_up);
    } else if (r->rank >= high && place < high_holders) {
        for (int holder = place, done = 0; holder < low_holders; holder += high_holders) {
            if (is_up)
                send_to(r, low + holder, r->own, share_of(r, holder, low_holders));
            else
                receive_from(r, low + holder, r->sum, share_of(r, holder, low_holders));
            wait_if_full(r, ++done);
        }
        wait_for_all(r);
        r->own = is_up ? r->own : r->sum;
    }
}

/* Merge all groups, and gather the holders' shares on the root. */
static void reduce(struct reduction *r)
{
    for (int width = 1; width < r->size; width *= 2)
        merge_groups(r, width, true);
    int holders = holders_of(r, r->size), root = r->task->root;
    if (r->rank != root && r->rank < holders)
        send_to(r, root, r->sum, share_of(r, r->rank, holders));
    for (int holder = 0; r->rank == root && holder < holders; wait_if_full(r, ++holder))
        if (holder != root)
            receive_from(r, holder, r->sum, share_of(r, holder, holders));
    wait_for_all(r);
}

/* Merge all groups, and send the result back down. If the last two groups have one holder each,
 * those two swap their sums and both compute the result, which saves a round. */
static void allreduce(struct reduction *r)
{
    int width = 1;
    for (; 2 * width < r->size; width *= 2)
        merge_groups(r, width, true);
    if (r->max_holders > 1) {
        merge_groups(r, width, true);
        merge_groups(r, width, false);
    } else if (r->rank % width == 0) {
        swap(r, r->rank ^ width, share_of(r, 0, 1), share_of(r, 0, 1), true);
    }
    while ((width /= 2) > 0)
        merge_groups(r, width, false);
}

/* ---- Scans ---- */

/* Scan by recursive doubling. After each round, r->sum is the sum of this rank's group, and prefix
 * is the sum of that group's ranks up to this one. An exclusive scan finally moves each prefix up
 * by one rank. */
static void scan_by_doubling(struct reduction *r, char *prefix)
{
    struct range all = {0, r->bytes};
    memmove(prefix, r->task->in, r->bytes);
    r->own = memcpy(r->sum, prefix, r->bytes);
    for (int width = 1; width < r->size; width *= 2) {
        if ((r->rank ^ width) < r->size)
            swap(r, r->rank ^ width, all, all, true);
        if (r->rank & width)
            combine(r, prefix, r->theirs, prefix, all);
    }
    if (r->task->flow == BM_FLOW_UPWARD)
        return;
    if (r->rank > 0)
        receive_from(r, r->rank - 1, r->task->out, all);
    if (r->rank + 1 < r->size)
        send_to(r, r->rank + 1, prefix, all);
    wait_for_all(r);
}

static struct range slice_of(const struct reduction *r, int rank)
{
    size_t unit = r->task->reducer->unit, units = r->bytes / unit, ranks = (size_t) r->size;
    size_t first = units * (size_t) rank / ranks, end = units * (size_t) (rank + 1) / ranks;
    return (struct range){first * unit, (end - first) * unit};
}

/* Scan a long vector. Each rank receives one slice of every rank's input into rows, scans those
 * rows locally in the fixed order, and sends each rank its slice of the result. */
static void scan_by_slices(struct reduction *r, char *rows)
{
    struct range row = {0, slice_of(r, r->rank).size};
    int shift = r->task->flow == BM_FLOW_TO_HIGHER;
    for (int round = 0; round < r->size; wait_if_full(r, ++round)) {
        int peer = bm_partner(r->rank, r->size, round);
        receive_from(r, peer, rows + (size_t) peer * row.size, row);
        send_to(r, peer, r->task->in, slice_of(r, peer));
    }
    wait_for_all(r);
    for (int width = 1; width < r->size; width *= 2) {
        for (int rank = width; rank < r->size; rank++) {
            char *own = rows + (size_t) rank * row.size;
            if (rank & width)
                combine(r, own, rows + (size_t) ((rank & -width) - 1) * row.size, own, row);
        }
    }
    for (int round = 0; round < r->size; wait_if_full(r, ++round)) {
        int peer = bm_partner(r->rank, r->size, round);
        if (r->rank >= shift)
            receive_from(r, peer, r->task->out, slice_of(r, peer));
        if (peer >= shift)
            send_to(r, peer, rows + (size_t) (peer - shift) * row.size, row);
    }
    wait_for_all(r);
}

/* ---- The call ---- */

/* Run any call but a scan by slices. prefix is where a scan builds its result. A reduce-scatter is
 * an allreduce of which each rank keeps its own block. */
static void run(struct reduction *r, char *prefix)
{
    const struct bm_task *task = r->task;
    if (task->flow >= BM_FLOW_UPWARD) {
        scan_by_doubling(r, prefix);
    } else if (task->flow == BM_FLOW_ALL_TO_ROOT) {
        reduce(r);
    } else {
        allreduce(r);
    }
    if (bm_collectives[task->collective].send) {
        struct bm_rank_block own =
            bm_rank_block_of(task, r->transport->node->ins, task->in, r->rank);
        bm_copy(r->transport->node, task->out, r->sum + (own.data - task->in), own.bytes);
    }
}

void bm_reduce_in_fixed_order(struct bm_transport *transport, const struct bm_task *task,
                              size_t bytes, bool may_cut)
{
    struct reduction r = {transport,
                          task,
                          bm_own_comm_rank(transport->node),
                          transport->node->routing->layout->size,
                          bytes,
                          .max_holders = 1,
                          .own = task->in};
    while (may_cut && r.max_holders < r.size && bytes / (size_t) r.max_holders >= 2 * MIN_HALF)
        r.max_holders *= 2;
    bool by_slices =
        task->flow >= BM_FLOW_UPWARD && r.max_holders > 1 && bytes / (size_t) r.size >= MIN_SLICE;
    bool sums_in_result =
        task->collective == BM_ALLREDUCE || (task->collective == BM_REDUCE && r.rank == task->root);
    size_t room = bm_queue_room(bytes), vectors = sums_in_result                    ? 1
                                                  : task->flow == BM_FLOW_TO_HIGHER ? 3
                                                                                    : 2;
    if (bytes > MAX_VECTOR)
        bm_queues_fail(transport->queues, MPI_ERR_COUNT);
    if (bm_queues_have_failed(transport->queues))
        return;
    r.peers_at_once = (int) bm_min(BM_TRANSFERS / (2 * (bytes / MAX_MESSAGE + 2)), (size_t) r.size);
    size_t for_envelopes = bm_queue_room(2 * (size_t) r.peers_at_once * sizeof(struct envelope));
    char *allocation = bm_allocate(
        transport->queues,
        for_envelopes + (by_slices ? slice_of(&r, r.rank).size * (size_t) r.size : vectors * room));
    if (!allocation)
        return;
    r.envelopes = (struct envelope *) allocation;
    char *memory = allocation + for_envelopes;
    if (by_slices) {
        scan_by_slices(&r, memory);
    } else {
        r.theirs = memory;
        r.sum = sums_in_result ? task->out : memory + room;
        run(&r, task->flow == BM_FLOW_TO_HIGHER ? memory + 2 * room : task->out);
    }
    bm_transport_free_buffer(transport, allocation);
}
