/* Bundles, in which short blocks for several ranks travel together.
 *
 * A bundle is a sequence of entries, each of which names its sender, its receiver and its size. So
 * a rank can pass blocks on without knowing anything about the call's counts. For a long block the
 * entry has only the metadata, and the data goes straight from sender to receiver afterwards.
 *
 * Each rank keeps the entries that it currently has in node->held. An algorithm starts with
 * bm_bundle_pack, moves entries from hop to hop until each has reached its receiver, and ends with
 * bm_bundle_unpack. */
#ifndef BM_COLL_NODE_BUNDLE_H
#define BM_COLL_NODE_BUNDLE_H

#include "coll/node/node.h"

/* The most bytes of blocks in one bundle. It also limits the algorithms that keep a whole vector in
 * a private buffer. */
#define BM_MAX_BUNDLED ((size_t) 2 << 20)

/* The header of one block. If metadata has BM_METADATA_HAS_DATA, the block follows, padded to a
 * multiple of 8 bytes. */
struct bm_bundle_entry {
    int32_t from, to;  /* ranks in the communicator */
    uint64_t metadata; /* see streams.h */
};

/* Append an entry from this rank to the held bundle. */
void bm_bundle_add(struct bm_node *node, int to, uint64_t metadata, const char *data);

/* Return the entry at offset *at of the held bundle, and advance *at past it. Returns NULL at the
 * end, or if the queues have failed. */
const struct bm_bundle_entry *bm_bundle_next(const struct bm_node *node, size_t *at);

/* The longest block whose data travels in a bundle. It is small enough to keep any bundle within
 * BM_MAX_BUNDLED. */
size_t bm_bundle_limit(const struct bm_routing *routing, enum bm_flow flow);

/* Fill the held bundle with an entry for each block that this rank sends to another. Empty blocks
 * get no entry. A long block for a rank on this node will go as a stream if may_stream, and any
 * other long block as an MPI message. The task's blocks must be listed, and its root is a rank in
 * the communicator. */
void bm_bundle_pack(struct bm_node *node, const struct bm_task *task, bool may_stream);

/* Accept the held entries that are for this rank into the result. Then move the long blocks that go
 * as streams inside the node. */
void bm_bundle_unpack(struct bm_node *node, const struct bm_task *task);

/* Return the index of the next hop for an entry whose receiver is to, a rank in the communicator.
 * Return -1 to keep the entry. */
typedef int bm_next_hop_fn(const void *context, int to);

/* The next hop that leads straight to a receiver on this node. Entries for this rank and for other
 * nodes are kept. The context is the routing. */
bm_next_hop_fn bm_hop_to_receiver;

/* Move the held entries that have a next hop to the outbox, grouped by hop. For each of the count
 * hops, in and send_bytes then describe its entries, which have BM_HEADER_ROOM spare bytes before
 * them. */
void bm_bundle_sort(struct bm_node *node, bm_next_hop_fn *next_hop_of, const void *context,
                    struct bm_stream *hops, int count);

/* Sort the held entries with local ranks as the hops, and run the streams, which adds the entries
 * received to the held bundle. The caller has set is_sending and is_receiving in node->streams. */
void bm_bundle_swap(struct bm_node *node, bm_next_hop_fn *next_hop_of, const void *context,
                    bool is_one_way);

/* Take one phase in which all entries move up the tree, which hangs from the rank top. Afterwards
 * each rank holds its own entries, followed by those of the other ranks in its subtree. */
void bm_bundle_up(struct bm_node *node, int top);

/* Take one phase in which the entries of top move down the tree to their receivers. The other ranks
 * first drop the entries that they hold. */
void bm_bundle_down(struct bm_node *node, int top);

#endif
