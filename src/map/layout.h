/* A layout translates between a rank and its node and local rank. Regular layouts, such as block
 * and round-robin, are stored as a formula, and all others as a table. */
#ifndef BM_MAP_LAYOUT_H
#define BM_MAP_LAYOUT_H

#include "map/rankmap.h"

enum bm_layout_form {
    BM_LAYOUT_CYCLIC, /* blocks of ranks go to the nodes in turn; includes block and round-robin */
    BM_LAYOUT_UNEVEN, /* consecutive ranks: full_nodes nodes have block ranks, the rest one fewer */
    BM_LAYOUT_TABLE
};

/* This struct is also the wire format. The table form is followed by four arrays of int32_t: the
 * node of each rank, the local rank of each rank, all ranks sorted by node, and the start of each
 * node in that third array. */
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

/* The size of the layout in bytes, including any arrays. It is a multiple of 8. */
size_t bm_layout_size(const struct bm_layout *layout);

/* Look for a formula for size ranks on node_count nodes, where block is the number of consecutive
 * ranks from 0 that are on node 0. Each valid candidate is passed to the callback fits, and the
 * first that it accepts is written to *layout. Returns false if it accepts none. */
bool bm_layout_find_formula(int size, int node_count, int block,
                            bool (*fits)(const struct bm_layout *layout, const void *context),
                            const void *context, struct bm_layout *layout);

/* Build a layout from the node of each of size ranks, with nodes numbered in order of their lowest
 * rank. The caller frees *layout with free(). */
bindmap_status_t bm_layout_build(const int *node_of, int size, int node_count,
                                 struct bm_layout **layout);

/* Build the layout of a subset of parent's ranks. members maps each new rank to a rank of parent.
 * The nodes are renumbered in order of their lowest new rank. */
bindmap_status_t bm_layout_select(const struct bm_layout *parent, const struct bm_rankmap *members,
                                  struct bm_layout **layout);

/* Whether the size bytes at layout, which come from an untrusted source, start with a valid
 * layout. */
bool bm_layout_is_valid(const struct bm_layout *layout, size_t size);

#endif
