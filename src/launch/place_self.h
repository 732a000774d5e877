/* Placing this process on CPUs and devices before its program starts. */
#ifndef BM_LAUNCH_PLACE_SELF_H
#define BM_LAUNCH_PLACE_SELF_H

#include "place/node.h"

typedef void bm_message_fn(const char *subject, const char *line);

/* Compute a placement with the node's other ranks, which must all call this, and apply it to this
 * process. An error or a warning is passed to print_message, on only one rank if the ranks can
 * still communicate. */
bindmap_status_t bm_place_self(const struct bm_place_options *place_options,
                               bm_message_fn *print_message);

#endif
