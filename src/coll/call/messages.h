/* Blocks that go straight from one rank's buffer to another's, with the program's own types. */
#ifndef BM_COLL_MESSAGES_H
#define BM_COLL_MESSAGES_H

#include "coll/call/describe.h"

/* Move those that the call's algorithm has left as BM_BY_MESSAGE. */
void bm_move_by_message(const struct bm_call *call);

#endif
