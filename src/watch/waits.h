/* Works out who waits for whom in a job, and which ranks are deadlocked, from what the parts say of
 * each rank. It computes on plain data. */
#ifndef BM_WATCH_WAITS_H
#define BM_WATCH_WAITS_H

#include "watch/slot.h"

/* As struct bm_awaited, with the group's id in place of its position in a slot. */
struct bm_wait_target {
    enum bm_awaited_kind kind;
    int rank, call;
    uint64_t group, comm, number;
};

struct bm_collective_number {
    uint64_t comm, number;
};

/* What a part says of a rank, beyond its struct bm_profile_rank. */
struct bm_rank_waits {
    double sampled; /* when, in seconds since 1970 */
    int entered_count;
    struct bm_collective_number *entered; /* its latest collective on some communicators */

    /* The rest is about the call of a waiting rank. */
    int target_count;
    struct bm_wait_target *targets;
    bool may_go_on;       /* even if all of its targets are blocked */
    bool sends, receives; /* the call itself does so */
    /* The most bytes that may be on their way from the rank, and to it. */
    struct bm_transfer transfer;
};

/* Fill in the ranks and flags of each rank's "waiting" in profile. waits has an entry for each
 * rank, and every rank in it and in groups must be one of the job. */
bindmap_status_t bm_waits_resolve(struct bm_profile *profile, const struct bm_rank_waits *waits,
                                  const struct bm_groups *groups);

#endif
