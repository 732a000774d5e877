/* The layout of one node's picture: nested frames for packages, NUMA nodes and L3s, with cores and
 * devices innermost. */
#ifndef BM_CLI_RENDER_BOXES_H
#define BM_CLI_RENDER_BOXES_H

#include "audit/node_usage.h"

#define CLI_CORE_LABEL 12 /* the height of the label under a core */

enum cli_box_type {
    CLI_BOX_FRAME,
    CLI_BOX_CORE,
    CLI_BOX_DEVICE
};

struct cli_box {
    enum cli_box_type type;
    bindmap_level_t level; /* of a frame */
    int index;             /* the index of the frame's object, of the core or of the device */
    int parent;            /* an index in the list; each box comes after its parent */
    int first_child;       /* 0 for none */
    int next;              /* the next child of the parent, or 0 */
    int x, y;              /* from the corner of the first box, which is the node */
    int width, height;
};

struct cli_boxes {
    int count;
    struct cli_box *list;
};

/* Lay a node out in at most width units. The caller frees boxes->list. */
bindmap_status_t cli_boxes_make(const struct bm_node_usage *usage, int width,
                                struct cli_boxes *boxes);

#endif
