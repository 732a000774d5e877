/* Operations that are built on any exchange: agreeing on a status, and sharing a block within each
 * node. */
#include "create/exchange.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "shm/segment.h"
#include "util/error.h"

bindmap_status_t bm_exchange_agree_max(struct bm_exchange *x, bindmap_status_t status,
                                       int32_t *values, int count)
{
    /* A rank that has failed contributes size - rank, so the maximum identifies the lowest such
     * rank. */
    int32_t message[1 + BM_MAX_AGREED_VALUES] = {status ? x->size - x->rank : 0};
    for (int i = 0; i < count; i++)
        message[1 + i] = values[i];
    /* Callers also use this agreement to hand over data in a shared segment. The fences are needed
     * because MPI guarantees no ordering for memory that it does not know about. */
    atomic_thread_fence(memory_order_release);
    bindmap_status_t transport_status = x->ops->max(x, message, 1 + count);
    atomic_thread_fence(memory_order_acquire);
    for (int i = 0; i < count; i++)
        values[i] = message[1 + i];
    if (transport_status || message[0] == 0)
        return transport_status;

    struct {
        int32_t status;
        char line[BM_ERROR_SIZE];
    } failure = {(int32_t) status, ""};
    snprintf(failure.line, sizeof failure.line, "%s", bindmap_last_error());
    transport_status = x->ops->bcast(x, x->size - message[0], &failure, sizeof failure);
    return transport_status ? transport_status : bm_fail(failure.status, "%s", failure.line);
}

static void release_mapping(void *bytes, size_t size)
{
    munmap(bytes, size);
}

/* What a leader broadcasts to its node, so that the other ranks can attach to its segment. */
struct offer {
    struct bm_id segment;
    uint64_t size; /* 0 if the leader has failed */
};

static bindmap_status_t share_segment(struct bm_exchange *x, bindmap_status_t status,
                                      struct bm_block *block)
{
    struct bm_segment segment = BM_SEGMENT_NONE;
    struct offer offer = {0};
    if (!status && x->local_rank == 0 && x->local_size > 1)
        status = bm_segment_create(block->size, block->size, &segment);
    if (segment.base) {
        memcpy(segment.base, block->bytes, block->size);
        offer = (struct offer){segment.name, block->size};
    }
    bindmap_status_t transport_status = x->ops->node_bcast(x, &offer, sizeof offer);
    if (!status && !transport_status && x->local_rank > 0 && offer.size)
        status = bm_segment_attach(offer.segment, offer.size, &segment);
    status = transport_status ? transport_status : bm_exchange_agree(x, status);

    if (!status && segment.base) {
        bm_segment_close(&segment);
        bm_block_release(block);
        *block = (struct bm_block){segment.base, segment.size, release_mapping};
    } else {
        bm_segment_free(&segment);
    }
    return status;
}

static bindmap_status_t share_copies(struct bm_exchange *x, bindmap_status_t status,
                                     struct bm_block *block)
{
    uint64_t size = block->size;
    bindmap_status_t transport_status = x->ops->node_bcast(x, &size, sizeof size);
    if (transport_status)
        return transport_status;
    if (!status && x->local_rank > 0) {
        *block = bm_block_on_heap(malloc(size + 1), size);
        status = block->bytes ? BINDMAP_OK : bm_fail_memory();
    }
    status = bm_exchange_agree(x, status);
    return status ? status : x->ops->node_bcast(x, block->bytes, (int) size);
}

bindmap_status_t bm_exchange_share(struct bm_exchange *x, bindmap_status_t status, bool use_segment,
                                   struct bm_block *block, char *segment_error, size_t error_size)
{
    bindmap_status_t agreed = use_segment ? share_segment(x, status, block) : BINDMAP_OK;
    if (agreed == BINDMAP_ERR_SYSTEM)
        snprintf(segment_error, error_size, "%s", bindmap_last_error());
    if (!use_segment || agreed == BINDMAP_ERR_SYSTEM)
        agreed = share_copies(x, status, block);
    if (agreed)
        bm_block_release(block);
    return agreed;
}
