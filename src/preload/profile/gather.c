/* Gathers the counters of all ranks into one profile on rank 0. */
#include "preload/profile/gather.h"

#include <stdlib.h>
#include <string.h>

#include "comm/exchange.h"
#include "preload/call_chain.h"
#include "preload/profile/clock.h"
#include "preload/profile/counters.h"
#include "util/error.h"

static uint64_t start_ticks, start_nanoseconds;

void bm_profile_start_clock(void)
{
    start_nanoseconds = bm_nanoseconds();
    start_ticks = bm_ticks();
}

/* Set the rank's seconds, and turn the calls' ticks into nanoseconds. */
static void stop_clock(struct bm_call_totals *calls, struct bm_profile_rank *rank)
{
    double ticks = (double) bm_ticks_since(start_ticks) + 1;
    double nanoseconds = (double) (bm_nanoseconds() - start_nanoseconds);
    rank->seconds = nanoseconds / 1e9;
    for (int call = 0; call < BM_MPI_CALLS; call++) {
        calls[call].time = (uint64_t) ((double) calls[call].time * nanoseconds / ticks);
        rank->mpi_seconds += (double) calls[call].time / 1e9;
    }
}

/* Sum each call's totals over the ranks, and list them by descending time. profile is NULL on all
 * ranks but 0. */
static bindmap_status_t sum_calls(const struct bm_call_totals *own, struct bm_profile *profile)
{
    struct bm_call_totals sums[BM_MPI_CALLS];
    int code = PMPI_Reduce(own, sums, sizeof sums / (sizeof(uint64_t)), MPI_UINT64_T, MPI_SUM, 0,
                           MPI_COMM_WORLD);
    if (code != MPI_SUCCESS || !profile)
        return bm_mpi_status(code, "MPI_Reduce");
    bindmap_status_t status = BINDMAP_OK;
    for (int call = 0; call < BM_MPI_CALLS && !status; call++) {
        struct bm_profile_call row = {.count = sums[call].count,
                                      .bytes = sums[call].bytes,
                                      .seconds = (double) sums[call].time / 1e9};
        snprintf(row.name, sizeof row.name, "%s", bm_call_names[call][BM_FORM_C]);
        status = row.count ? bm_profile_add_call(profile, &row) : status;
    }
    bm_profile_sort(profile);
    return status;
}

/* Rank 0's receive buffer for the peers of all ranks, with the counts and offsets for
 * MPI_Gatherv. */
struct all_peers {
    int *counts, *offsets;
    struct bm_profile_peer *peers;
};

static bindmap_status_t make_room(struct bm_profile *profile, struct all_peers *all_peers)
{
    all_peers->counts = calloc((size_t) profile->rank_count, sizeof(int));
    all_peers->offsets = calloc((size_t) profile->rank_count, sizeof(int));
    bool has_memory = all_peers->counts && all_peers->offsets;
    int total = 0;
    for (int i = 0; i < profile->rank_count; i++) {
        struct bm_profile_rank *rank = &profile->ranks[i];
        rank->peers = calloc((size_t) rank->peer_count + 1, sizeof *rank->peers);
        has_memory = has_memory && rank->peers;
        if (has_memory) {
            all_peers->offsets[i] = total;
            total += all_peers->counts[i] = rank->peer_count;
        }
    }
    all_peers->peers = calloc((size_t) total + 1, sizeof *all_peers->peers);
    return has_memory && all_peers->peers ? BINDMAP_OK : bm_fail_memory();
}

static bindmap_status_t gather_peers(const struct bm_profile_rank *own,
                                     const struct all_peers *all_peers)
{
    MPI_Datatype type;
    PMPI_Type_contiguous(sizeof *own->peers, MPI_BYTE, &type);
    PMPI_Type_commit(&type);
    int code = PMPI_Gatherv(own->peers, own->peer_count, type, all_peers->peers, all_peers->counts,
                            all_peers->offsets, type, 0, MPI_COMM_WORLD);
    PMPI_Type_free(&type);
    return bm_mpi_status(code, "MPI_Gatherv");
}

static bindmap_status_t gather_ranks(const struct bm_profile_rank *own, struct bm_profile *profile)
{
    struct all_peers all_peers = {0};
    struct bm_profile_rank sent = *own;
    sent.peers = NULL;
    bindmap_status_t status =
        bm_mpi_status(PMPI_Gather(&sent, sizeof sent, MPI_BYTE, profile ? profile->ranks : NULL,
                                  sizeof sent, MPI_BYTE, 0, MPI_COMM_WORLD),
                      "MPI_Gather");
    if (!status && profile)
        status = make_room(profile, &all_peers);
    status = bm_comm_agree(MPI_COMM_WORLD, status);
    if (!status)
        status = gather_peers(own, &all_peers);
    for (int i = 0; !status && all_peers.peers && i < profile->rank_count; i++)
        memcpy(profile->ranks[i].peers, all_peers.peers + all_peers.offsets[i],
               (size_t) all_peers.counts[i] * sizeof *all_peers.peers);
    free(all_peers.peers);
    free(all_peers.offsets);
    free(all_peers.counts);
    return status;
}

bindmap_status_t bm_profile_gather(struct bm_profile **profile)
{
    struct bm_call_totals calls[BM_MPI_CALLS];
    struct bm_profile_rank own = {0};
    bindmap_status_t status = bm_counters_read(calls, &own) ? BINDMAP_OK : bm_fail_memory();
    stop_clock(calls, &own);

    int rank, size;
    struct bm_profile *made = NULL;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    if (!status && rank == 0)
        status = bm_profile_new(size, &made);
    status = bm_comm_agree(MPI_COMM_WORLD, status);
    if (!status)
        status = gather_ranks(&own, made);
    if (!status)
        status = sum_calls(calls, made);
    free(own.peers);
    if (status)
        bm_profile_free(made);
    else
        *profile = made;
    return status;
}
