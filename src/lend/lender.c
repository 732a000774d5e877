/* Decides when a waiting rank lends its cores, sleeps, and takes them back. */
#include "lend/lender.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lend/workers.h"

/* All times are in nanoseconds. */

/* The MPI must have been idle for this long before the rank sleeps. */
#define IDLE_BEFORE_SLEEP 50000

/* A loan that is shorter than this gains less than it costs to move threads there and back. Such a
 * loan doubles the rank's patience, which is the idle time before its next loan, up to this time. A
 * longer one halves it, down to IDLE_BEFORE_SLEEP. */
#define USEFUL_LOAN 400000

/* The sleep between polls. The kernel adds up to 50 µs to it. */
#define NAP 40000

/* The sleep of a lender that relies on its borrower to wake it. Each poll takes some microseconds
 * from the borrower's threads, and in a virtual machine tens of them. */
#define LONG_NAP 1000000

/* Between two sleeps, the rank polls at least so often and for so long. */
#define POLLS_PER_WAKE 3
#define AWAKE 1000

/* If this much time passes between two idle polls, the MPI has been moving data. */
#define WORK_GAP 15000

/* A borrower wakes polling lenders at most this often, so that many short calls cost it little. */
#define WAKE_PERIOD 100000

/* How often a lender looks at whether its own threads need its cores. */
#define CHECK_PERIOD 10000000

/* The shortest time slice that Linux grants. */
#define SHORT_SLICE 100000

bool bm_lender_start(struct bm_lender *lender, struct bm_board board, int rank, int cores,
                     bm_depends_on *depends_on)
{
    size_t count = (size_t) board.bind_map->rank_count;
    *lender = (struct bm_lender){board,
                                 &board.entries[rank],
                                 rank,
                                 depends_on,
                                 calloc(count, sizeof *lender->ranks),
                                 calloc(count, sizeof *lender->is_refused),
                                 .patience = IDLE_BEFORE_SLEEP,
                                 .borrower = -1};
    struct stat namespace = {0};
    stat("/proc/self/ns/pid", &namespace);
    lender->own->pid_namespace = namespace.st_ino;
    lender->own->main_thread = (pid_t) syscall(SYS_gettid);
    lender->own->cores = cores;
    lender->own->process = getpid();
    lender->own->outside_since = bm_ticks();
    /* What the threads did before now does not count. */
    bm_workers_scan(&board, rank, bm_nanoseconds());
    lender->own->next_scan = bm_nanoseconds() + 1000000;
    return lender->ranks && lender->is_refused;
}

/* ---- A loan ---- */

/* The kernel's struct sched_attr, which glibc has only since 2.41. */
struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice, deadline, period;
};

/* Since Linux 6.6, a thread that wakes up must wait for the end of the running thread's time slice,
 * which is milliseconds. From 6.12 on it need not if its own slice is shorter. Earlier kernels let
 * it in at once, and ignore this setting. A slice of 0 is the default. */
static void set_slice(uint64_t slice)
{
    struct scheduling scheduling = {0};
    if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0) != 0 ||
        scheduling.policy != SCHED_OTHER)
        return;
    scheduling.slice = slice;
    syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

static double process_seconds(pid_t process)
{
    clockid_t clock;
    return clock_getcpuclockid(process, &clock) ? 0 : bm_clock_seconds(clock);
}

/* Describe the node's ranks for the choice. A rank that has not been scanned lately is scanned, but
 * only one at a time, since the caller must soon poll again. */
static void describe_ranks(struct bm_lender *lender, uint64_t now)
{
    const struct bm_board *board = &lender->board;
    const struct bm_row *rows = board->bind_map->row;
    bool has_scanned = false;
    for (int i = 0; i < board->bind_map->rank_count; i++)
        lender->ranks[i] = (struct bm_lend_rank){.row = &rows[i]};
    for (int i = 0; i < board->bind_map->rank_count; i++) {
        const struct bm_board_entry *entry = &board->entries[i];
        if (bm_lend_distance(&rows[lender->rank], &rows[i]) == BM_LEND_TOO_FAR)
            continue;
        int borrower = entry->borrower - 1;
        if (borrower >= 0)
            lender->ranks[borrower].borrowed_cores += entry->cores;
        if (!entry->outside_since || lender->is_refused[i] ||
            entry->pid_namespace != lender->own->pid_namespace)
            continue;
        has_scanned = has_scanned || bm_workers_scan(board, i, now);
        lender->ranks[i].cores = entry->cores;
        lender->ranks[i].threads = entry->busy_threads;
    }
}

static void end_loan(struct bm_lender *lender)
{
    const struct bm_board_entry *borrower = &lender->board.entries[lender->borrower];
    lender->own->borrower = 0;
    bm_workers_set_masks(&lender->board, lender->borrower);

    uint64_t length = bm_nanoseconds() - lender->lent_at;
    if (length < USEFUL_LOAN && lender->patience < USEFUL_LOAN)
        lender->patience *= 2;
    else if (length >= USEFUL_LOAN && lender->patience > IDLE_BEFORE_SLEEP)
        lender->patience /= 2;

    /* What the borrower has run beyond its own cores' time is divided among its lenders. */
    double seconds = (double) length / 1e9;
    double ran = lender->counts_use ? process_seconds(borrower->process) : 0;
    int cores = lender->own->cores, others = lender->ranks[lender->borrower].borrowed_cores;
    lender->totals.lent += seconds * cores;
    lender->totals.loans++;
    if (ran > 0)
        lender->totals.used +=
            (ran - lender->borrower_seconds - seconds * borrower->cores) * cores / (cores + others);
    lender->borrower = -1;
}

static void start_loan(struct bm_lender *lender, uint64_t now)
{
    const struct bm_board *board = &lender->board;
    describe_ranks(lender, now);
    int borrower = bm_lend_choose(lender->ranks, board->bind_map->rank_count, lender->rank);
    if (borrower < 0)
        return;
    if (!lender->has_lent)
        set_slice(SHORT_SLICE);
    lender->has_lent = true;
    lender->borrower = borrower;
    lender->own->borrower = borrower + 1;
    lender->lent_at = lender->borrower_free_at = lender->checked_at = now;
    lender->dependent_since = lender->depends_on(borrower);
    lender->other_threads_seconds = -1;
    if (lender->counts_use)
        lender->borrower_seconds = process_seconds(board->entries[borrower].process);
    lender->is_refused[borrower] =
        !bm_workers_move(board, borrower, lender->rank, lender->ranks[borrower].borrowed_cores);
    if (lender->is_refused[borrower])
        end_loan(lender);
    else
        bm_workers_set_masks(board, borrower);
}

/* Whether the rank's other threads have been using its cores since the check before, as they do in
 * a program that computes while its main thread communicates. */
static bool has_busy_threads(struct bm_lender *lender, uint64_t now)
{
    double before = lender->other_threads_seconds;
    lender->other_threads_seconds =
        bm_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - bm_clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    double cores =
        (lender->other_threads_seconds - before) * 1e9 / (double) (now - lender->checked_at);
    lender->checked_at = now;
    return before >= 0 && cores > lender->own->cores / 4.0;
}

/* End the loan if the borrower waits too or has no threads for it, or if this rank needs its cores.
 * Returns whether the borrower is working on them. */
static bool review_loan(struct bm_lender *lender, uint64_t now)
{
    const struct bm_board_entry *borrower = &lender->board.entries[lender->borrower];
    bool is_working = borrower->outside_since;
    lender->borrower_free_at = is_working ? now : lender->borrower_free_at;
    if (is_working && bm_workers_scan(&lender->board, lender->borrower, now))
        bm_workers_set_masks(&lender->board, lender->borrower);
    if (now - lender->checked_at > CHECK_PERIOD)
        lender->has_busy_threads = has_busy_threads(lender, now);
    if (lender->has_busy_threads || borrower->busy_threads <= borrower->cores ||
        now - lender->borrower_free_at > IDLE_BEFORE_SLEEP)
        end_loan(lender);
    return is_working && lender->borrower >= 0;
}

/* ---- Waiting ---- */

void bm_lender_wake_others(struct bm_lender *lender)
{
    uint64_t now = bm_nanoseconds();
    if (!(lender->own->sleepers & BM_SLEEPER_RELIES) && now - lender->woke_others_at < WAKE_PERIOD)
        return;
    lender->woke_others_at = now;
    lender->own->sleepers = 0;
    int saved_errno = errno;
    syscall(SYS_futex, &lender->own->sleepers, FUTEX_WAKE, INT_MAX);
    errno = saved_errno;
}

/* The lender sets its bit and then reads outside_since, and the borrower does the reverse. So a
 * call that begins meanwhile is either seen here, or ends the sleep.
 *
 * MPICH holds its lock during the sleep, so the sleep is short if the rank's other threads call
 * MPI too. */
static void nap(struct bm_lender *lender, uint64_t now)
{
    struct bm_board_entry *borrower = &lender->board.entries[lender->borrower];
    uint64_t outside_since = borrower->outside_since;
    bool relies = outside_since < lender->dependent_since && !borrower->has_other_callers &&
                  !lender->own->has_other_callers && now - lender->moved_at > LONG_NAP;
    unsigned bit = relies ? BM_SLEEPER_RELIES : BM_SLEEPER_POLLS;
    unsigned sleepers = atomic_fetch_or(&borrower->sleepers, bit) | bit;
    if (outside_since && borrower->outside_since == outside_since)
        syscall(SYS_futex, &borrower->sleepers, FUTEX_WAIT, sleepers,
                &(struct timespec){.tv_nsec = relies ? LONG_NAP : NAP});
}

bool bm_lender_idle(struct bm_lender *lender)
{
    if (atomic_load_explicit(&lender->own->outside_since, memory_order_relaxed))
        return false; /* in a call that is not recorded, whose end we would not see */
    uint64_t now = bm_nanoseconds();
    if (now - lender->polled_at > WORK_GAP) {
        lender->moved_at = lender->has_lent ? now : 0;
        lender->awake_until = now + (lender->borrower < 0 ? lender->patience : IDLE_BEFORE_SLEEP);
    }
    lender->polled_at = now;
    if (now < lender->awake_until || lender->polls_to_go-- > 0 || lender->has_busy_threads)
        return false;

    int saved_errno = errno;
    if (lender->borrower < 0)
        start_loan(lender, now);
    bool sleeps = lender->borrower >= 0 && review_loan(lender, now);
    if (sleeps)
        nap(lender, now);
    errno = saved_errno;
    lender->polled_at = bm_nanoseconds();
    lender->polls_to_go = POLLS_PER_WAKE;
    lender->awake_until =
        lender->polled_at + (lender->borrower < 0 ? IDLE_BEFORE_SLEEP / 2 : AWAKE);
    return sleeps;
}

void bm_lender_end_wait(struct bm_lender *lender)
{
    int saved_errno = errno;
    if (lender->borrower >= 0)
        end_loan(lender);
    set_slice(0);
    errno = saved_errno;
    lender->has_lent = lender->has_busy_threads = false;
}
