/* A layout says which ranks are on which node. Block and round-robin layouts are a formula. */
#ifndef BM_MAP_LAYOUT_H
#define BM_MAP_LAYOUT_H

#include "map/rankmap.h"

enum bm_layout_form {
    BM_LAYOUT_CYCLIC, /* blocks dealt to the nodes in turn: covers block and round-robin */
    BM_LAYOUT_UNEVEN, /* one block a node: full_nodes of block ranks, the rest of one fewer */
    BM_LAYOUT_TABLE
};

/* Also the wire form. The table form is followed by four arrays of int32_t: the node of each
 * rank, the local rank of each rank, the ranks by node, and where each node starts among those. */
struct bm_layout {
    int32_t form;
    int32_t size;
    int32_t node_count;
    int32_t block;
    int32_t full_nodes;
    int32_t unused;
};

struct bm_location {
    int node;
    int local;
};

static inline struct bm_location bm_layout_locate(const struct bm_layout *layout, int rank)
{
    int block = layout->block;
    if (layout->form == BM_LAYOUT_CYCLIC) {
        int turn = rank / block;
        return (struct bm_location){turn % layout->node_count,
                                    turn / layout->node_count * block + rank % block};
    }
    if (layout->form == BM_LAYOUT_UNEVEN) {
        int past = rank - layout->full_nodes * block;
        if (past < 0)
            return (struct bm_location){rank / block, rank % block};
        return (struct bm_location){layout->full_nodes + past / (block - 1), past % (block - 1)};
    }
    const int32_t *table = (const int32_t *) (layout + 1);
    return (struct bm_location){table[rank], table[(size_t) layout->size + (size_t) rank]};
}

int bm_layout_node_size(const struct bm_layout *layout, int node);
int bm_layout_rank(const struct bm_layout *layout, int node, int local);

/* The bytes of the layout, a multiple of 8. */
size_t bm_layout_size(const struct bm_layout *layout);

/* Find a formula that fits accepts, for a layout whose first block ranks, and no more, are on node
 * 0. Only formulas that seat every rank are offered. */
bool bm_layout_find_formula(int size, int node_count, int block,
                            bool (*fits)(const struct bm_layout *layout, const void *context),
                            const void *context, struct bm_layout *layout);

/* Build a layout from the node of each of size ranks, with nodes numbered in order of their lowest
 * rank. The caller frees *layout with free(). */
bindmap_status_t bm_layout_build(const int *node_of, int size, int node_count,
                                 struct bm_layout **layout);

/* Build the layout of the ranks that members picks from parent, with nodes renumbered. */
bindmap_status_t bm_layout_select(const struct bm_layout *parent, const struct bm_rankmap *members,
                                  struct bm_layout **layout);

/* Whether the size bytes at layout, from an untrusted source, start with a usable layout. */
bool bm_layout_is_valid(const struct bm_layout *layout, size_t size);

#endif
