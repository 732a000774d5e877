/* Setting a communicator up inside a scope, which gives it a member list and a queue for each
 * rank. */
#ifndef BM_COLL_SETUP_JOIN_H
#define BM_COLL_SETUP_JOIN_H

#include "coll/setup/scope.h"
#include "comm/record.h"

/* What the caller knows about a new communicator. Each field can be NULL. */
struct bm_join_hints {
    struct bm_scope *scope;    /* may contain all of the communicator's processes */
    struct bm_members *parent; /* the parent's members, which may be the same */
    /* The state of a parent with the same processes, all on one node, whose queues can carry the
     * allreduces. Either all ranks set this or none does. */
    struct bm_coll_state *parent_state;
};

/* Set record->state. Collective; it takes one or two small allreduces, unless the order of the
 * ranks is irregular or the ranks first propose different queue numbers.
 *
 * Returns the same outcome on all ranks: BM_PASSED_FOREIGN if they are not all in the scope, or
 * BM_PASSED_SETUP with a message in bindmap_last_error(). If the record has got a state, the
 * outcome is the state's lacks_queues. */
enum bm_outcome bm_join_scope(struct bm_comm_record *record, struct bm_join_hints hints);

/* Close the state's queues and return it to its pool. Does not communicate. */
void bm_leave_scope(struct bm_coll_state *state);

#endif
