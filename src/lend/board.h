/* The board is the shared memory through which the ranks of a node lend their cores. It has an
 * entry for each rank.
 *
 * A lender does all the work of a loan, since it has the time: it finds the borrower's threads, and
 * widens and narrows their masks. A borrower only says whether it is in MPI. There is no lock, and
 * no wait without a limit, so a rank that dies or stops holds up no other. */
#ifndef BM_LEND_BOARD_H
#define BM_LEND_BOARD_H

#include <stdint.h>

#include "lend/pins.h"
#include "map/bind_map.h"

/* The most threads of a rank that can run on borrowed cores. */
#define BM_MAX_WORKERS 512

/* A thread of a rank, other than its main thread, which never leaves the rank's own cores. */
struct bm_worker {
    _Atomic pid_t id; /* 0 in a free entry */
    /* The nanoseconds for which it had run or been queued at the last scan. */
    _Atomic uint64_t ready;
    /* When a scan last found it busy; 0 if none has, so it is not moved. */
    _Atomic uint64_t busy_at;
};

/* A lender that polls notices soon enough that it has work. One that relies on its borrower's next
 * MPI call to wake it can sleep far longer. */
enum bm_sleeper {
    BM_SLEEPER_POLLS = 1,
    BM_SLEEPER_RELIES = 2
};

struct bm_board_entry {
    /* When the latest MPI call of the rank's main thread returned, in ticks; 0 during a call. */
    _Alignas(64) _Atomic uint64_t outside_since;
    atomic_uint sleepers;          /* a futex for the rank's lenders, with bits of bm_sleeper */
    atomic_bool has_other_callers; /* another thread than the main one has called MPI */

    /* The rank's identity, which is constant. The process is 0 if the rank takes no part. */
    _Alignas(64) pid_t process;
    pid_t main_thread;
    uint64_t pid_namespace;
    int cores;

    atomic_int borrower;     /* the local rank that has this rank's cores, plus 1; or 0 */
    atomic_uint changes;     /* counts the loans to this rank that have begun or ended */
    atomic_int busy_threads; /* those that have been busy lately, the main thread included */

    /* Whichever rank finds a scan due first makes it. Times are those of the monotonic clock. */
    _Atomic uint64_t scanned_at, next_scan;
    atomic_int worker_count; /* of the entries that have ever been used */
    struct bm_worker workers[BM_MAX_WORKERS];
    struct bm_pins pins;
};

struct bm_board {
    struct bm_board_entry *entries; /* by local rank */
    const struct bm_bind_map *bind_map;
};

#endif
