#ifndef BM_LAUNCH_PLACE_SELF_H
#define BM_LAUNCH_PLACE_SELF_H

#include "place/node.h"

typedef void bm_message_fn(const char *subject, const char *line);

/* Plan with the node's other ranks, which all call it, and apply the plan to this process. A
 * failure or a warning goes to tell, on one rank where that can be arranged. */
bindmap_status_t bm_place_self(const struct bm_place_options *place_options,
                               bm_message_fn *print_message);

#endif
