/* Bundles: short blocks that travel together, each behind its address, through ranks that know
 * nothing of their sizes. A long block is in a bundle only as its note. */
#ifndef BM_COLL_NODE_BUNDLE_H
#define BM_COLL_NODE_BUNDLE_H

#include "coll/node/node.h"

/* The most data in a bundle. It also bounds the calls that work on a whole vector at once. */
#define BM_MAX_BUNDLED ((size_t) 2 << 20)

/* Between ranks of the communicator. Its data follows, padded to 8 bytes. */
struct bm_bundle_entry {
    int32_t from, to;
    uint64_t metadata;
};

/* Add a block to the bundle that the node holds. */
void bm_bundle_add(struct bm_node *node, int to, uint64_t metadata, const char *data);

/* Give the entry at *at in the held bundle and move on, or NULL at the end. */
const struct bm_bundle_entry *bm_bundle_next(const struct bm_node *node, size_t *at);

/* The longest block that is bundled in a flow among nodes of up to ranks ranks. */
size_t bm_bundle_limit(const struct bm_layout *layout, enum bm_flow flow, int ranks);

/* Start with the task's listed blocks, of which those up to most bytes are bundled. The task's root
 * is a rank of the communicator. */
void bm_bundle_pack(struct bm_node *node, const struct bm_task *task, size_t limit);

/* End, with only the caller's entries held: take them in, and move the long blocks in the node. */
void bm_bundle_unpack(struct bm_node *node, const struct bm_task *task);

/* The number of the next stop of a entry for a rank of the communicator, or -1 to keep it. */
typedef int bm_next_hop_fn(const void *context, int to);

/* Move held entries to the outbox, sorted for count stops. Each stop gets in and sends, with
 * BM_BUNDLE_GAP bytes of room before its entries. */
void bm_bundle_sort(struct bm_node *node, bm_next_hop_fn *next_hop_of, const void *context,
                    struct bm_stream *hops, int count);

/* The same with the node's ranks as stops. Then send to and get from those whose streams the caller
 * has started. */
void bm_bundle_swap(struct bm_node *node, bm_next_hop_fn *next_hop_of, const void *context,
                    bool is_one_way);

/* A phase in which entries climb the tree towards top, as far as they must. */
void bm_bundle_up(struct bm_node *node, int top);

/* A phase in which they come down from top to their ranks. */
void bm_bundle_down(struct bm_node *node, int top);

#endif
