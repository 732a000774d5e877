#ifndef BM_LAUNCH_PLACING_H
#define BM_LAUNCH_PLACING_H

#include "place/node.h"

typedef void bm_teller(const char *subject, const char *line);

/* Plan with the node's other ranks, which all call it, and apply the plan to this process. A
 * failure or a warning goes to tell, on one rank where that can be arranged. */
bindmap_status_t bm_place_self(const struct bm_wishes *wishes, bm_teller *tell);

#endif
