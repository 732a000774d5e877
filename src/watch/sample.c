/* Samples the threads of a node's ranks: which are busy, where they may run, and whom they queue
 * behind. */
#include "watch/sample.h"

#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/array.h"

/* A thread is busy if it runs or is ready to run for this share of a sample. The helper threads of
 * MPI, CUDA and other runtimes stay far below it. */
#define BUSY_SHARE 0.25

/* Busy threads whose shares add up to less than this take turns, and count as one. */
#define TURNS_SHARE 1.2

/* A shorter sample says too little about which threads are busy. */
#define SHORTEST_SAMPLE_SECONDS 0.1

struct busy_thread {
    struct bm_watched_rank *rank;
    double queued; /* its part of the rank's queued_behind */
    int cpu_count;
    uint64_t *mask;
};

/* The busy threads of one sample, in the order of their ranks. */
struct busy_threads {
    int count, mask_words;
    struct busy_thread *all;
};

void bm_watched_rank_start(struct bm_watched_rank *rank, struct bm_rank_slot *slot, pid_t process)
{
    *rank = (struct bm_watched_rank){.slot = slot, .moment = bm_moment_now()};
    rank->active_ticks = bm_slot_active_ticks(slot, rank->moment.ticks);
    bm_threads_open(&rank->threads, process);
    rank->is_visible = bm_threads_read(&rank->threads);
    slot->seen.queued_offset = -bm_threads_queued(&rank->threads);
    slot->seen.is_sampled = rank->is_visible;
}

/* ---- The call that a rank is in ---- */

/* Returns false if the call that began at start has returned meanwhile. */
static bool copy_call(const struct bm_thread_call *call, uint64_t start,
                      struct bm_thread_call *copy)
{
    memcpy(copy, call, offsetof(struct bm_thread_call, awaited));
    memcpy(copy->awaited, call->awaited, (size_t) copy->awaited_count * sizeof *copy->awaited);
    atomic_thread_fence(memory_order_acquire);
    return call->start == start;
}

static void read_call(struct bm_watched_rank *rank)
{
    struct bm_rank_slot *slot = rank->slot;
    const struct bm_thread_call *oldest = NULL;
    uint64_t latest = rank->suspended_ticks ? rank->suspended_ticks : slot->start.ticks;
    uint64_t oldest_start = UINT64_MAX;
    rank->in_calls = 0;
    for (int i = 0; i < slot->thread_count; i++) {
        uint64_t start = slot->threads[i].start, event = start ? start : slot->threads[i].end;
        latest = event > latest ? event : latest;
        rank->in_calls += start != 0;
        if (start && start < oldest_start) {
            oldest = &slot->threads[i];
            oldest_start = start;
        }
    }
    if (oldest && !copy_call(oldest, oldest_start, &rank->call))
        latest = rank->moment.ticks;
    rank->quiet_seconds = (double) bm_ticks_between(latest, rank->moment.ticks) *
                          bm_slot_tick_seconds(slot, rank->moment);
    if (rank->in_calls > slot->seen.most_in_calls)
        slot->seen.most_in_calls = rank->in_calls;
    if (bm_watched_rank_waited(rank) > 0 && rank->call.caller != rank->caller) {
        free(rank->code_path);
        rank->caller = rank->call.caller;
        rank->code_path = bm_threads_find_code(&rank->threads, rank->caller, &rank->code_base);
    }
}

/* ---- Busy threads ---- */

/* Add a thread to busy, and its mask to the CPUs on which its rank was seen. The system call is
 * made directly, since it then returns the size of the kernel's masks. */
static void add_busy(struct busy_threads *busy, struct bm_watched_rank *rank, pid_t id,
                     double queued)
{
    uint64_t mask[BM_MAX_CPUS / 64];
    long size = syscall(SYS_sched_getaffinity, id, sizeof mask, mask);
    if (size <= 0 || !BM_ARRAY_MAKE_ROOM(busy->all, busy->count))
        return;
    struct busy_thread thread = {rank, queued, .mask = malloc((size_t) size)};
    if (!thread.mask)
        return;
    struct bm_slot_seen *seen = &rank->slot->seen;
    seen->mask_words = busy->mask_words = (int) size / 8;
    for (int word = 0; word < busy->mask_words; word++) {
        seen->cpus[word] |= thread.mask[word] = mask[word];
        thread.cpu_count += __builtin_popcountll(mask[word]);
    }
    busy->all[busy->count++] = thread;
}

/* Find the rank's busy threads in a sample of that length, of which the share active was not
 * paused. */
static void find_busy(struct bm_watched_rank *rank, double seconds, double active,
                      struct busy_threads *busy)
{
    const struct bm_threads *threads = &rank->threads;
    int first = busy->count;
    double shares = 0;
    for (const struct bm_thread *thread = threads->all; thread < threads->all + threads->count;
         thread++) {
        double share = (thread->run + thread->queued) / seconds;
        if (share < BUSY_SHARE)
            continue;
        shares += share;
        add_busy(busy, rank, thread->id,
                 active * (thread->queued < seconds ? thread->queued : seconds));
    }
    int count = busy->count - first;
    for (int i = first; i < busy->count; i++)
        busy->all[i].queued /= count;
    rank->busy_count = count && shares < TURNS_SHARE ? 1 : count;
    struct bm_profile_usage *usage = &rank->slot->seen.usage;
    if (active > 0 && rank->busy_count > usage->threads)
        usage->threads = rank->busy_count;
}

/* ---- Whom a thread queues behind ----
 *
 * Each busy thread puts a load of 1 on its mask, spread evenly. If the CPUs of a thread have a mean
 * load above 1, the job's own threads explain why it queues. */

/* Add the thread's load to its CPUs, times sign. Returns their mean load afterwards. */
static double add_load(const struct busy_thread *thread, int words, double sign, double *loads)
{
    double sum = 0;
    for (int word = 0; word < words; word++)
        for (uint64_t bits = thread->mask[word]; bits; bits &= bits - 1)
            sum += loads[word * 64 + __builtin_ctzll(bits)] += sign / thread->cpu_count;
    return sum / thread->cpu_count;
}

static void blame_queueing(const struct busy_threads *busy)
{
    static const double crowded = 1.001;
    int words = busy->mask_words;
    double *job_loads = calloc(2 * (size_t) words * 64 + 1, sizeof *job_loads);
    if (!job_loads)
        return;
    double *rank_loads = job_loads + (size_t) words * 64;
    const struct busy_thread *end = busy->all + busy->count, *thread, *next;
    for (thread = busy->all; thread < end; thread++)
        add_load(thread, words, 1, job_loads);
    for (const struct busy_thread *first = busy->all; first < end; first = next) {
        for (next = first; next < end && next->rank == first->rank; next++)
            add_load(next, words, 1, rank_loads);
        for (thread = first; thread < next; thread++) {
            enum bm_rival rival =
                add_load(thread, words, 0, rank_loads) > crowded  ? BM_RIVAL_OWN_THREADS
                : add_load(thread, words, 0, job_loads) > crowded ? BM_RIVAL_OTHER_RANKS
                                                                  : BM_RIVAL_OTHER_PROCESSES;
            thread->rank->slot->seen.usage.queued_behind[rival] += thread->queued;
        }
        for (thread = first; thread < next; thread++)
            add_load(thread, words, -1, rank_loads);
    }
    free(job_loads);
}

/* ---- One sample ---- */

static void add_to_slot(const struct bm_watched_rank *rank, double active)
{
    const struct bm_threads *threads = &rank->threads;
    struct bm_slot_seen *seen = &rank->slot->seen;
    for (int i = 0; i < threads->count; i++)
        seen->usage.queued_seconds += active * threads->all[i].queued;
    seen->queued_offset = seen->usage.queued_seconds - bm_threads_queued(threads);
    seen->usage.peak_bytes = threads->peak_bytes;
    if (rank->slot->threads[0].start && !rank->slot->paused_since) {
        seen->samples_in_mpi++;
        seen->samples_asleep_in_mpi += threads->state != 'R';
    }
}

static void sample_rank(struct bm_watched_rank *rank, bool was_suspended, struct busy_threads *busy)
{
    struct bm_moment before = rank->moment;
    uint64_t active_before = rank->active_ticks;
    double cpu_before = rank->threads.cpu_seconds;
    was_suspended |= bm_watched_rank_is_suspended(rank);
    rank->has_ended = (rank->is_visible && !bm_threads_read(&rank->threads)) ||
                      (rank->has_hung_up && !rank->threads.has_memory);
    rank->moment = bm_moment_now();
    rank->wall_time = bm_clock_seconds(CLOCK_REALTIME);
    rank->active_ticks = bm_slot_active_ticks(rank->slot, rank->moment.ticks);
    if (was_suspended || bm_watched_rank_is_suspended(rank))
        rank->suspended_ticks = rank->moment.ticks;
    if (rank->threads.count > 1 + rank->slot->helper_threads)
        rank->threaded_time = rank->wall_time;
    read_call(rank);
    if (rank->has_ended || !rank->is_visible)
        return;

    double seconds = (double) (rank->moment.nanoseconds - before.nanoseconds) / 1e9;
    double active = (double) bm_ticks_between(active_before, rank->active_ticks) /
                    (double) (bm_ticks_between(before.ticks, rank->moment.ticks) + 1);
    active = active < 1 ? active : 1;
    add_to_slot(rank, active);
    if (seconds < SHORTEST_SAMPLE_SECONDS)
        return;
    rank->cpu_use = (rank->threads.cpu_seconds - cpu_before) / seconds;
    find_busy(rank, seconds, active, busy);
}

void bm_sample(struct bm_watched_rank *ranks, int count, bool was_suspended)
{
    struct busy_threads busy = {0};
    for (struct bm_watched_rank *rank = ranks; rank < ranks + count; rank++)
        if (!rank->has_ended)
            sample_rank(rank, was_suspended, &busy);
    if (busy.count)
        blame_queueing(&busy);
    for (int i = 0; i < busy.count; i++)
        free(busy.all[i].mask);
    free(busy.all);
}
