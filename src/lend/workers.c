/* Lists a rank's threads from /proc, and changes their masks. */
#include "lend/workers.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shm/wait.h"
#include "watch/threads.h"

/* A rank is scanned at most this often, in nanoseconds, and less often if that would take more than
 * a small share of the time. */
#define SCAN_PERIOD 20000000
#define SCAN_COST_MULTIPLE 100

/* A thread is busy if it was ready to run for this part of the time between two scans. It then
 * counts as busy for so many nanoseconds, which bridges a serial phase. */
#define BUSY_PART 20
#define BUSY_FOR 1000000000

/* ---- Masks ---- */

struct mask {
    uint64_t words[BM_MAX_CPUS / 64];
};

static bool set_mask(pid_t thread, const uint64_t *mask, int words)
{
    return syscall(SYS_sched_setaffinity, thread, (size_t) words * sizeof *mask, mask) == 0;
}

/* Whether mask is exactly that of one of the node's ranks. */
static bool is_a_ranks_mask(const struct bm_bind_map *bind_map, const struct mask *mask)
{
    for (int rank = 0; rank < bind_map->rank_count; rank++)
        if (!memcmp(mask, bm_bind_map_mask(bind_map, rank),
                    (size_t) bind_map->mask_words * sizeof *mask->words))
            return true;
    return false;
}

/* Get the mask of a thread of rank. Returns false if the thread must be left alone: it has ended,
 * the program has pinned it, or something else has taken some of the rank's CPUs from it. A
 * thread with just a lender's CPUs is movable, since it has inherited them from a worker that
 * bm_workers_move was moving. */
static bool is_movable(const struct bm_board *board, int rank, pid_t thread, struct mask *mask)
{
    const struct bm_board_entry *entry = &board->entries[rank];
    const uint64_t *own = bm_bind_map_mask(board->bind_map, rank);
    memset(mask, 0, (size_t) board->bind_map->mask_words * sizeof *own);
    if (!thread || syscall(SYS_tgkill, entry->process, thread, 0) != 0 ||
        syscall(SYS_sched_getaffinity, thread, sizeof *mask, mask) <= 0)
        return false;
    for (int word = 0; word < board->bind_map->mask_words; word++)
        if (own[word] & ~mask->words[word] && !is_a_ranks_mask(board->bind_map, mask))
            return false;
    return !bm_pins_have(&entry->pins, thread);
}

static bool is_busy(const struct bm_worker *worker, uint64_t now)
{
    return worker->id && worker->busy_at && worker->busy_at + BUSY_FOR > now;
}

/* Set mask to the CPUs of rank and of its lenders. */
static void combine_masks(const struct bm_board *board, int rank, struct mask *mask)
{
    int words = board->bind_map->mask_words;
    memset(mask, 0, (size_t) words * sizeof *mask->words);
    for (int other = 0; other < board->bind_map->rank_count; other++)
        if (other == rank || board->entries[other].borrower == rank + 1)
            for (int word = 0; word < words; word++)
                mask->words[word] |= bm_bind_map_mask(board->bind_map, other)[word];
}

/* Several lenders can be doing this at once, each with a mask that is out of date by then. So each
 * goes on until no loan has changed during its pass, and the last to finish leaves the right
 * masks. */
void bm_workers_set_masks(const struct bm_board *board, int rank)
{
    struct bm_board_entry *entry = &board->entries[rank];
    int words = board->bind_map->mask_words;
    struct mask wanted, current;
    entry->pins.movers++;
    for (unsigned seen = ++entry->changes, before = seen - 1; seen != before;
         seen = entry->changes) {
        before = seen;
        combine_masks(board, rank, &wanted);
        for (const struct bm_worker *worker = entry->workers;
             worker < entry->workers + entry->worker_count; worker++) {
            pid_t id = worker->busy_at ? worker->id : 0;
            if (is_movable(board, rank, id, &current) &&
                memcmp(&current, &wanted, (size_t) words * sizeof *wanted.words) != 0)
                set_mask(id, wanted.words, words);
        }
    }
    entry->pins.movers--;
}

/* The workers are taken from the end of the list, after those that earlier lenders have taken. Each
 * gets its mask back at once, which leaves it where it has been moved to. */
bool bm_workers_move(const struct bm_board *board, int rank, int lender, int borrowed_cores)
{
    struct bm_board_entry *entry = &board->entries[rank];
    int words = board->bind_map->mask_words, lent = board->entries[lender].cores;
    int cores = entry->cores + borrowed_cores + lent, threads = entry->busy_threads;
    int first = threads * borrowed_cores / cores, end = threads * (borrowed_cores + lent) / cores;
    end = end > first ? end : first + 1;
    struct mask wanted, current;
    combine_masks(board, rank, &wanted);
    bool is_allowed = true;
    entry->pins.movers++;
    for (int i = entry->worker_count - 1, position = 0; is_allowed && i >= 0 && position < end;
         i--) {
        pid_t id = entry->workers[i].id;
        if (!is_busy(&entry->workers[i], entry->scanned_at) || position++ < first ||
            !is_movable(board, rank, id, &current))
            continue;
        is_allowed =
            set_mask(id, bm_bind_map_mask(board->bind_map, lender), words) || errno == ESRCH;
        if (is_allowed)
            set_mask(id, wanted.words, words);
    }
    entry->pins.movers--;
    return is_allowed;
}

/* ---- Scans ---- */

static struct bm_worker *find_worker(struct bm_board_entry *entry, pid_t id)
{
    for (int i = 0; i < entry->worker_count; i++)
        if (entry->workers[i].id == id)
            return &entry->workers[i];
    return NULL;
}

static void drop_ended(struct bm_board_entry *entry, const struct bm_threads *threads)
{
    for (struct bm_worker *worker = entry->workers; worker < entry->workers + entry->worker_count;
         worker++) {
        int i = 0;
        while (i < threads->count && threads->all[i].id != worker->id)
            i++;
        if (i == threads->count)
            worker->id = 0;
    }
}

/* Returns NULL if the list is full or the thread may be pinned. A thread that a worker has started
 * during a loan has inherited a wide mask, so it counts as having been busy long ago, which gets
 * that mask narrowed. */
static struct bm_worker *add_worker(const struct bm_board *board, int rank, pid_t id)
{
    struct bm_board_entry *entry = &board->entries[rank];
    struct bm_worker *worker = find_worker(entry, 0);
    if (entry->pins.covers_new || (!worker && entry->worker_count == BM_MAX_WORKERS))
        return NULL;
    worker = worker ? worker : &entry->workers[entry->worker_count++];
    struct mask mask;
    worker->ready = 0;
    worker->busy_at = is_movable(board, rank, id, &mask) &&
                      memcmp(&mask, bm_bind_map_mask(board->bind_map, rank),
                             (size_t) board->bind_map->mask_words * sizeof *mask.words) != 0;
    worker->id = id;
    return worker;
}

bool bm_workers_scan(const struct bm_board *board, int rank, uint64_t now)
{
    struct bm_board_entry *entry = &board->entries[rank];
    uint64_t due = entry->next_scan;
    if (now < due || !atomic_compare_exchange_strong(&entry->next_scan, &due, now + BUSY_FOR))
        return false;
    struct bm_threads threads;
    bm_threads_open(&threads, entry->process);
    bool is_alive = bm_threads_read(&threads);
    if (is_alive)
        drop_ended(entry, &threads);
    int busy = is_alive;
    for (const struct bm_thread *thread = threads.all; thread < threads.all + threads.count;
         thread++) {
        struct bm_worker *worker = find_worker(entry, thread->id);
        if (thread->id == entry->main_thread ||
            (!worker && !(worker = add_worker(board, rank, thread->id))))
            continue;
        uint64_t ready = thread->run_total + thread->queued_total;
        if (entry->scanned_at && (ready - worker->ready) * BUSY_PART > now - entry->scanned_at)
            worker->busy_at = now;
        worker->ready = ready;
        busy += is_busy(worker, now) && !bm_pins_have(&entry->pins, thread->id);
    }
    bm_threads_close(&threads);
    entry->busy_threads = busy;
    entry->scanned_at = now;
    uint64_t pause = (bm_nanoseconds() - now) * SCAN_COST_MULTIPLE;
    entry->next_scan = now + (pause < SCAN_PERIOD ? SCAN_PERIOD
                              : pause < BUSY_FOR  ? pause
                                                  : BUSY_FOR);
    return true;
}
