/* What the collectives of one process may take. Thread-safe. */
#ifndef BM_COLL_BUDGET_H
#define BM_COLL_BUDGET_H

#include "shm/segment.h"

/* Charge the process for its box in one more segment, and return the size: 0 past the budget. */
size_t bm_budget_take_box(void);
void bm_budget_return_bytes(size_t bytes);

/* Likewise for a communicator of node leaders. */
bool bm_budget_take_context(void);
void bm_budget_return_context(void);

/* Create an unreserved segment for ranks boxes of *box_size bytes, or smaller ones if a node or
 * its file system cannot spare that. */
bindmap_status_t bm_budget_create_segment(int ranks, size_t *box_size, struct bm_segment *segment);

#endif
