/* Giving a communicator its members and its queues, from those of a scope. */
#ifndef BM_COLL_SETUP_JOIN_H
#define BM_COLL_SETUP_JOIN_H

#include "coll/setup/scope.h"
#include "comm/record.h"

/* What the caller knows. The ranks must agree on the last. */
struct bm_join_hints {
    struct bm_scope *scope;    /* that may have all of the communicator's processes, or NULL */
    struct bm_members *parent; /* that it may have the same as, or NULL */
    struct bm_coll_state
        *parent_state; /* of the same processes, on one node, to vote on; or NULL */
};

/* Set record->state. Collective, in one or two short allreduces unless the order of the ranks is
 * irregular. The outcome is the same on all ranks: BM_PASSED_FOREIGN if they are not all in the
 * scope, and BM_PASSED_SETUP with an error line. With a state, it is the state's lacks_queues. */
enum bm_outcome bm_join_scope(struct bm_comm_record *record, struct bm_join_hints hints);

/* Does not communicate. NULL is fine. */
void bm_leave_scope(struct bm_coll_state *state);

#endif
