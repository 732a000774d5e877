/* A strip shows a node's cores as one line of characters, with one rank's cores marked, like "[##..
 * ....|.... ....]". A space separates NUMA nodes, and a bar separates packages. */
#ifndef BM_CLI_RENDER_STRIP_H
#define BM_CLI_RENDER_STRIP_H

#include "audit/node_usage.h"

#define CLI_MAX_STRIP 100

struct cli_strip {
    const struct bm_node_usage *usage;
    int scale;             /* cores for each character */
    bindmap_level_t level; /* what the separators divide: NUMA nodes, packages, or the node */
};

/* Choose the finest strip that has at most width characters. width is from 4 to CLI_MAX_STRIP. */
struct cli_strip cli_strip_fit(const struct bm_node_usage *usage, int width);

/* Both write a string of the strip's width to text. The ruler is the heading, which names the NUMA
 * nodes or packages; cli_strip_draw marks the cores of group. */
void cli_strip_ruler(const struct cli_strip *strip, char *text);
void cli_strip_draw(const struct cli_strip *strip, const struct bm_mask_group *group, char *text);

#endif
