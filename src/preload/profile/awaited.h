/* Works out what a call waits for, with a function for each WAITS of calls.def.
 *
 * For a blocking call this runs before the call, when the arguments may be invalid, and so asks the
 * MPI nothing. For a call that makes a request it runs after the call has succeeded. */
#ifndef BM_PRELOAD_PROFILE_AWAITED_H
#define BM_PRELOAD_PROFILE_AWAITED_H

#include "coll/data/types.h"
#include "preload/profile/handles.h"
#include "preload/profile/payload.h"
#include "preload/profile/requests.h"

#define BM_AWAITS static inline __attribute__((always_inline))

/* What is assumed of a buffer whose size cannot be known. */
#define BM_UNKNOWN_BYTES ((uint64_t) 1 << 40)

/* The list that these functions append to. */
struct bm_wait_list {
    struct bm_awaited *awaited;
    int call, count;
    struct bm_transfer transfer;
};

/* The most bytes that a buffer holds, and at least 1. Its type is known to be valid if is_valid. */
BM_AWAITS uint64_t bm_most_bytes(const struct bm_buffer_args *side, bool is_valid)
{
    if (side->counts)
        return BM_UNKNOWN_BYTES;
    if (side->count <= 0)
        return 1;
    MPI_Count size = bm_type_entry(side->type)->size;
    if (!size && is_valid)
        PMPI_Type_size_x(side->type, &size);
    return size > 0 ? (uint64_t) side->count * (uint64_t) size : BM_UNKNOWN_BYTES;
}

BM_AWAITS void bm_awaits_unknown(struct bm_wait_list *list, const struct bm_args *args,
                                 const struct bm_extra_args *extra)
{
    (void) args, (void) extra;
    list->awaited[list->count++].kind = BM_AWAITS_UNKNOWN;
}

/* Append a rank of comm. Returns false, and appends nothing, for MPI_PROC_NULL. */
BM_AWAITS bool bm_await_rank(struct bm_wait_list *list, MPI_Comm comm, int rank)
{
    if (rank == MPI_PROC_NULL)
        return false;
    const struct bm_handle *members = bm_handle_find((uintptr_t) comm);
    struct bm_awaited *awaited = &list->awaited[list->count++];
    if (members && rank >= 0 && rank < members->size) {
        awaited->rank = bm_world_rank(members, rank);
        awaited->kind = awaited->rank < 0 ? BM_AWAITS_UNKNOWN : BM_AWAITS_RANK;
    } else if (members && rank == MPI_ANY_SOURCE && members->group >= 0) {
        awaited->group = members->group;
        awaited->kind = BM_AWAITS_ANY_SOURCE;
    } else {
        awaited->kind = BM_AWAITS_UNKNOWN;
    }
    return true;
}

BM_AWAITS void bm_awaits_receiver(struct bm_wait_list *list, const struct bm_args *args,
                                  const struct bm_extra_args *extra)
{
    if (bm_await_rank(list, args->comm, extra->peer))
        list->transfer.sending = bm_most_bytes(&args->send, extra->makes_request);
}

BM_AWAITS void bm_awaits_sender(struct bm_wait_list *list, const struct bm_args *args,
                                const struct bm_extra_args *extra)
{
    if (bm_await_rank(list, args->comm, extra->source))
        list->transfer.receiving = bm_most_bytes(&args->receive, extra->makes_request);
}

BM_AWAITS void bm_awaits_both(struct bm_wait_list *list, const struct bm_args *args,
                              const struct bm_extra_args *extra)
{
    bm_awaits_receiver(list, args, extra);
    bm_awaits_sender(list, args, extra);
}

/* A send and a receive in one request, which can name only one rank. If it named one of two, the
 * rank would seem to be blocked while it waits for the other. */
BM_AWAITS void bm_awaits_partner(struct bm_wait_list *list, const struct bm_args *args,
                                 const struct bm_extra_args *extra)
{
    if (extra->peer != extra->source) {
        bm_awaits_unknown(list, args, extra);
        return;
    }
    bm_awaits_receiver(list, args, extra);
    if (list->count)
        list->transfer.receiving = bm_most_bytes(&args->receive, true);
}

/* A collective that no rank can leave before all have entered it. This also publishes that the rank
 * has entered it. */
BM_AWAITS void bm_awaits_all(struct bm_wait_list *list, const struct bm_args *args,
                             const struct bm_extra_args *extra)
{
    struct bm_handle *members =
        bm_handle_find(extra->handle ? extra->handle : (uintptr_t) args->comm);
    if (!members || !members->id) {
        bm_awaits_unknown(list, args, extra);
        return;
    }
    uint64_t number = ++members->collective_count;
    list->awaited[list->count++] = (struct bm_awaited){
        BM_AWAITS_COLLECTIVE, .group = members->group, list->call, members->id, number};
    bm_counters_enter_collective(members->id, number);
}

/* A collective that a rank may leave before all have entered it. A rank that is still in it can so
 * be waiting for its data, and not for the ranks that are missing. */
BM_AWAITS void bm_awaits_some(struct bm_wait_list *list, const struct bm_args *args,
                              const struct bm_extra_args *extra)
{
    uint64_t sent = bm_most_bytes(&args->send, false);
    uint64_t received = bm_most_bytes(&args->receive, false);
    bm_awaits_all(list, args, extra);
    list->transfer.sending = list->transfer.receiving = sent > received ? sent : received;
}

BM_AWAITS void bm_awaits_requests(struct bm_wait_list *list, const struct bm_args *args,
                                  const struct bm_extra_args *extra)
{
    bool has_unknown = false;
    for (int i = 0; extra->requests && i < extra->request_count; i++) {
        if (extra->requests[i] == MPI_REQUEST_NULL)
            continue;
        const struct bm_request *request = bm_request_find((uintptr_t) extra->requests[i]);
        if (!request || list->count == BM_SLOT_AWAITED - 1) {
            has_unknown = true;
        } else if (request->awaited.kind != BM_AWAITS_NOTHING) {
            list->awaited[list->count++] = request->awaited;
            list->transfer.sending += request->transfer.sending;
            list->transfer.receiving += request->transfer.receiving;
        }
    }
    if (has_unknown)
        bm_awaits_unknown(list, args, extra);
}

/* ---- The lists of a blocking call and of a request ---- */

BM_AWAITS struct bm_wait_list bm_wait_list_of_call(struct bm_thread_call *own, int call)
{
    return (struct bm_wait_list){own->awaited, .call = call};
}

BM_AWAITS void bm_wait_list_end_call(const struct bm_wait_list *list, struct bm_thread_call *own)
{
    own->call = list->call;
    own->awaited_count = list->count;
    /* A copy of the whole struct would go through the stack, and stall for some nanoseconds. */
    own->transfer.sending = list->transfer.sending;
    own->transfer.receiving = list->transfer.receiving;
}

/* A request waits for at most one thing. */
BM_AWAITS struct bm_wait_list bm_wait_list_of_request(struct bm_request *request, int call)
{
    request->awaited.kind = BM_AWAITS_NOTHING;
    return (struct bm_wait_list){&request->awaited, .call = call};
}

BM_AWAITS void bm_wait_list_end_request(const struct bm_wait_list *list, struct bm_request *request)
{
    request->transfer = list->transfer;
    bm_raise(&bm_own_slot->largest_receive, list->transfer.receiving);
}

#endif
