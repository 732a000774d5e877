/* Generates and runs random programs that are legal MPI, and checks their results by arithmetic.
 *
 *   job_generated FIRST_SEED SEEDS [STEPS]
 *
 * A program is one list of steps, which every rank takes in order, so it cannot deadlock even if
 * every call synchronizes. The steps mix blocking and nonblocking collectives, messages, probes,
 * and the making and freeing of communicators; ranks sleep at random. Prints the number of
 * programs. With TRACE set, rank 0 prints every step. */
#include "programs/sample.h"
#include "support/random.h"

enum {
    SLOTS = 6,
    MOST_PENDING = 8,
    FIRST_TAG = 100,
    CREATION_TAG = 20000 /* a probe can find what the MPIs themselves send with this tag */
};

/* A slot holds disjoint communicators, or MPI_COMM_NULL on ranks that are in none. */
static struct slot {
    enum {
        FREE,
        BEING_MADE,
        LIVE
    } state;
    MPI_Comm comm;
} slots[SLOTS];

/* A nonblocking operation that has not been completed. All ranks keep the same list, but only the
 * members of the slot's communicator act on an entry. */
static struct pending {
    void (*begin)(struct pending *pending), (*end)(struct pending *pending);
    struct slot *slot, *child;
    uint64_t seed;
    int end_step, tag;
    bool is_begun;
    MPI_Request request;
    struct sample *sample;
    uint64_t *words;
} pendings[MOST_PENDING];

static int pending_count, step;
static uint64_t shared_seed, own_seed;
static long program;

static struct plan pick_plan(enum collective collective, MPI_Comm comm, uint64_t *seed)
{
    size_t most_bytes = below(seed, 12) ? 2000 : 400000;
    struct plan plan = plan_random(collective, size_of(comm), most_bytes, seed);
    plan_avoid_mpi_bugs(&plan);
    if (getenv("TRACE") && rank_in(WORLD) == 0)
        plan_print(&plan, stderr);
    return plan;
}

static struct slot *pick_slot(unsigned state)
{
    size_t first = below(&shared_seed, SLOTS);
    for (size_t i = 0; i < SLOTS; i++)
        if (slots[(first + i) % SLOTS].state == state)
            return &slots[(first + i) % SLOTS];
    return NULL;
}

/* Pending operations */

/* Begin, in order, the operations that this rank has postponed on slot, or on all slots if it is
 * NULL. */
static void begin_postponed(const struct slot *slot)
{
    for (struct pending *pending = pendings; pending < pendings + pending_count; pending++)
        if (!pending->is_begun && (!slot || pending->slot == slot)) {
            pending->is_begun = true;
            if (pending->slot->comm != MPI_COMM_NULL)
                pending->begin(pending);
        }
}

/* Complete the operations that are due at this step, and all those on slot. */
static void end_pending(const struct slot *slot)
{
    for (int i = 0; i < pending_count;) {
        struct pending *pending = &pendings[i];
        if (pending->end_step > step && pending->slot != slot) {
            i++;
            continue;
        }
        begin_postponed(NULL);
        if (pending->slot->comm != MPI_COMM_NULL)
            pending->end(pending);
        if (pending->child)
            pending->child->state = LIVE;
        memmove(pending, pending + 1, (size_t) (--pending_count - i) * sizeof *pending);
    }
}

/* Add an operation. Some ranks begin it at once, and others only after their next calls on other
 * communicators. */
static void add_pending(struct pending pending)
{
    if (pending_count == MOST_PENDING)
        return;
    pending.seed = scramble(++shared_seed);
    pending.end_step = step + 1 + (int) below(&shared_seed, 8);
    pending.tag = FIRST_TAG + step;
    pendings[pending_count++] = pending;
    if (pending.child)
        *pending.child = (struct slot){BEING_MADE, MPI_COMM_NULL};
    if (below(&own_seed, 2))
        begin_postponed(pending.slot);
}

static void await(MPI_Request *request)
{
    for (int is_done = below(&own_seed, 2) == 0; !is_done;)
        MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void begin_collective(struct pending *pending)
{
    enum collective collective = (enum collective) below(&pending->seed, COLLECTIVES);
    struct plan plan = pick_plan(collective, pending->slot->comm, &pending->seed);
    plan.in_place = false, plan.is_plain = true;
    pending->sample = sample_create(&plan, pending->slot->comm);
    CHECK(sample_call(pending->sample, NONBLOCKING) == MPI_SUCCESS);
}

static void end_collective(struct pending *pending)
{
    await(&pending->sample->request);
    CHECK(sample_is_right(pending->sample, MPI_SUCCESS));
    sample_free(pending->sample);
}

/* Every rank sends to the rank a random distance ahead of it. Some messages are long enough to need
 * their sender's progress. */
static int message_length(const struct pending *pending)
{
    uint64_t seed = pending->seed;
    return (int) any_size(&seed, pending->seed % 4 ? 100 : 50000);
}

static int peer(const struct pending *pending, int direction)
{
    int size = size_of(pending->slot->comm),
        distance = (int) ((pending->seed >> 8) % (uint64_t) size);
    return (rank_in(pending->slot->comm) + size + direction * distance) % size;
}

static void begin_message(struct pending *pending)
{
    int length = message_length(pending);
    pending->words = allocate(2 * sizeof(uint64_t) * (size_t) length);
    for (int i = 0; i < length; i++)
        pending->words[i] = pending->seed + (uint64_t) (i + peer(pending, 1));
    (below(&own_seed, 4) ? MPI_Isend : MPI_Issend)(pending->words, length, MPI_UINT64_T,
                                                   peer(pending, 1), pending->tag,
                                                   pending->slot->comm, &pending->request);
}

static void end_message(struct pending *pending)
{
    MPI_Comm comm = pending->slot->comm;
    MPI_Status status;
    int length = message_length(pending), found = 0;
    size_t method = below(&own_seed, 4);
    if (method == 0) {
        /* A wildcard probe must find only the program's own messages, never bindmap's. */
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &status);
        CHECK(status.MPI_TAG >= FIRST_TAG);
    }
    while (method == 1 && !found)
        MPI_Iprobe(MPI_ANY_SOURCE, pending->tag, comm, &found, &status);
    if (method == 2) {
        MPI_Message message;
        MPI_Mprobe(peer(pending, -1), pending->tag, comm, &message, &status);
        MPI_Mrecv(pending->words + length, length, MPI_UINT64_T, &message, &status);
    } else {
        MPI_Recv(pending->words + length, length, MPI_UINT64_T, peer(pending, -1), pending->tag,
                 comm, &status);
    }
    for (int i = 0, rank = rank_in(comm); i < length; i++)
        CHECK(pending->words[length + i] == pending->seed + (uint64_t) (i + rank));
    await(&pending->request);
    free(pending->words);
}

static void begin_idup(struct pending *pending)
{
    MPI_Comm_idup(pending->slot->comm, &pending->child->comm, &pending->request);
}

static void end_idup(struct pending *pending)
{
    await(&pending->request);
}

/* Steps */

static void call_once(struct slot *slot, uint64_t seed)
{
    begin_postponed(slot);
    if (slot->comm == MPI_COMM_NULL)
        return;
    struct plan plan = pick_plan((enum collective) below(&seed, COLLECTIVES), slot->comm, &seed);
    sample_run(&plan, slot->comm, below(&own_seed, 4) ? BLOCKING : LARGE_COUNT);
}

/* One short call many times, so that ranks get far ahead of one another. */
static void call_often(struct slot *slot, uint64_t seed)
{
    static const enum collective rooted[] = {BCAST, REDUCE, GATHER, SCATTERV, GATHERV, SCAN};
    begin_postponed(slot);
    if (slot->comm == MPI_COMM_NULL)
        return;
    struct plan plan = pick_plan(rooted[below(&seed, LENGTH(rooted))], slot->comm, &seed);
    plan.count %= 60;
    for (size_t calls = any_size(&seed, 150); calls > 0; calls--, plan.seed++)
        sample_run(&plan, slot->comm, BLOCKING);
}

/* While MPI_Comm_idup is under way, Open MPI 4.1 can fail in another call that makes a
 * communicator, or in a nonblocking collective. */
static bool is_any_being_made(void)
{
    for (int i = 0; i < SLOTS; i++)
        if (slots[i].state == BEING_MADE)
            return true;
    return false;
}

static void start_collective(struct slot *slot, uint64_t seed)
{
    (void) seed;
    if (!is_any_being_made())
        add_pending(
            (struct pending){.slot = slot, .begin = begin_collective, .end = end_collective});
}

static void start_message(struct slot *slot, uint64_t seed)
{
    (void) seed;
    add_pending((struct pending){.slot = slot, .begin = begin_message, .end = end_message});
}

static void start_idup(struct slot *slot, uint64_t seed)
{
    (void) seed;
    struct slot *child = pick_slot(FREE);
    if (child && !is_any_being_made())
        add_pending(
            (struct pending){.slot = slot, .child = child, .begin = begin_idup, .end = end_idup});
}

static void make_from_group(MPI_Comm parent, uint64_t seed, MPI_Comm *child)
{
    MPI_Group all, rest;
    MPI_Comm_group(parent, &all);
    int left_out = (int) below(&seed, (size_t) size_of(parent));
    MPI_Group_excl(all, size_of(parent) > 1, &left_out, &rest);
    if (below(&seed, 2))
        MPI_Comm_create(parent, rest, child);
    else if (rank_in(parent) != left_out || size_of(parent) == 1)
        MPI_Comm_create_group(parent, rest, CREATION_TAG, child);
    MPI_Group_free(&rest);
    MPI_Group_free(&all);
}

static void make_by_merging(MPI_Comm parent, MPI_Comm *child)
{
    MPI_Comm half, both;
    int side = rank_in(parent) % 2;
    MPI_Comm_split(parent, side, 0, &half);
    MPI_Intercomm_create(half, 0, parent, !side, CREATION_TAG, &both);
    MPI_Barrier(both);
    MPI_Intercomm_merge(both, !side, child);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void make_comm(struct slot *slot, uint64_t seed)
{
    struct slot *child = pick_slot(FREE);
    if (!child || is_any_being_made())
        return;
    *child = (struct slot){LIVE, MPI_COMM_NULL};
    begin_postponed(slot);
    MPI_Comm parent = slot->comm;
    if (parent == MPI_COMM_NULL)
        return;
    uint64_t own = scramble(seed + (uint64_t) rank_in(parent));
    int key = (int) below(&own, 100), size = size_of(parent);
    size_t method = below(&seed, 8);
    if (method == 0)
        MPI_Comm_split(parent, 0, key, &child->comm);
    else if (method == 1)
        MPI_Comm_split(parent, key < 10 ? MPI_UNDEFINED : key % 3 == 0, key, &child->comm);
    else if (method == 2)
        MPI_Comm_split_type(parent, MPI_COMM_TYPE_SHARED, key, MPI_INFO_NULL, &child->comm);
    else if (method == 3)
        make_from_group(parent, seed, &child->comm);
    else if (method == 4)
        MPI_Cart_create(parent, 1, &size, &(int){1}, 0, &child->comm);
    else if (method == 5 && size > 1)
        make_by_merging(parent, &child->comm);
    else
        MPI_Comm_dup(parent, &child->comm);
}

static void free_comm(struct slot *slot, uint64_t seed)
{
    (void) seed;
    end_pending(slot);
    if (slot == slots)
        return;
    if (slot->comm != MPI_COMM_NULL)
        MPI_Comm_free(&slot->comm);
    slot->state = FREE;
}

static const struct {
    const char *name;
    size_t weight;
    void (*take)(struct slot *slot, uint64_t seed);
} steps[] = {{"call", 45, call_once},
             {"call often", 5, call_often},
             {"nonblocking", 10, start_collective},
             {"message", 15, start_message},
             {"idup", 5, start_idup},
             {"make", 10, make_comm},
             {"free", 10, free_comm}};

static void run_program(int step_count)
{
    shared_seed = (uint64_t) program << 32;
    own_seed = scramble(shared_seed + (uint64_t) rank_in(WORLD));
    bool is_slow = below(&own_seed, 3) == 0;
    slots[0] = (struct slot){LIVE, WORLD};
    for (step = 0; step < step_count; step++) {
        if (below(&own_seed, is_slow ? 6 : 40) == 0)
            usleep((unsigned) any_size(&own_seed, 1500));
        end_pending(NULL);
        size_t kind = 0, draw = below(&shared_seed, 100);
        while (draw >= steps[kind].weight)
            draw -= steps[kind++].weight;
        struct slot *slot = pick_slot(LIVE);
        if (getenv("TRACE") && rank_in(WORLD) == 0)
            fprintf(stderr, "seed %ld, step %d: %s on %td\n", program, step, steps[kind].name,
                    slot - slots);
        steps[kind].take(slot, scramble(++shared_seed));
    }
    step += 100;
    end_pending(NULL);
    for (int i = 1; i < SLOTS; i++)
        if (slots[i].state == LIVE)
            free_comm(&slots[i], 0);
    /* Tags begin anew in the next program. */
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(argc > 2);
    elements_create();
    long first = atol(argv[1]), count = atol(argv[2]);
    for (program = first; program < first + count; program++)
        run_program(argc > 3 ? atoi(argv[3]) : 60);
    if (rank_in(WORLD) == 0)
        printf("%ld\n", program - first);
    elements_free();
    return MPI_Finalize();
}
