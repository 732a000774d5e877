/* A strip draws a node's cores as one line of characters, with one rank's cores marked. */
#ifndef BM_CLI_RENDER_STRIP_H
#define BM_CLI_RENDER_STRIP_H

#include "audit/node_usage.h"

#define CLI_MAX_STRIP 100

struct cli_strip {
    const struct bm_node_usage *usage;
    int scale;             /* cores for each character */
    bindmap_level_t level; /* of the gaps: NUMA nodes, else packages, else only the node */
};

/* The finest strip of no more than width characters, from 4 to CLI_MAX_STRIP. */
struct cli_strip cli_strip_fit(const struct bm_node_usage *usage, int width);

/* Both write a string of the strip's width: the names of its parts, and the cores of pool. */
void cli_strip_ruler(const struct cli_strip *strip, char *text);
void cli_strip_draw(const struct cli_strip *strip, const struct bm_mask_group *group, char *text);

#endif
