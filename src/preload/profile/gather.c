/* Gathers the figures of all ranks into one profile on rank 0. Each rank sends one message, which
 * has its struct bm_profile_rank, its peers, its CPUs and its groups. */
#include "preload/profile/gather.h"

#include <stdlib.h>
#include <string.h>

#include "comm/exchange.h"
#include "preload/profile/counters.h"
#include "util/error.h"

/* Each piece of a message is padded to this unit, which keeps the next aligned, and lets an int
 * count up to 16 GiB. */
#define UNIT (sizeof(uint64_t))

static bindmap_status_t sum_calls(const struct bm_profile_call *own, struct bm_profile *profile)
{
    struct {
        uint64_t count, bytes, nanoseconds;
    } parts[BM_SLOT_CALLS], sums[BM_SLOT_CALLS];
    for (int call = 0; call < BM_SLOT_CALLS; call++) {
        parts[call].count = own[call].count;
        parts[call].bytes = own[call].bytes;
        parts[call].nanoseconds = (uint64_t) (own[call].seconds * 1e9 + 0.5);
    }
    /* MPICH 4.0 gets an MPI_Reduce of this size wrong if rank 0 is alone on its node. */
    bindmap_status_t status = bm_mpi_status(
        PMPI_Allreduce(parts, sums, sizeof sums / UNIT, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD),
        "MPI_Allreduce");
    for (int call = 0; call < BM_SLOT_CALLS && profile && status == BINDMAP_OK; call++) {
        struct bm_profile_call sum = own[call];
        sum.count = sums[call].count;
        sum.bytes = sums[call].bytes;
        sum.seconds = (double) sums[call].nanoseconds / 1e9;
        status = sum.count ? bm_profile_add_call(profile, &sum) : BINDMAP_OK;
    }
    return status;
}

/* ---- One rank's message ---- */

static size_t padded(size_t size)
{
    return (size + UNIT - 1) / UNIT * UNIT;
}

static void put(FILE *out, const void *data, size_t size)
{
    fwrite(data, 1, size, out);
    fwrite(&(uint64_t){0}, 1, padded(size) - size, out);
}

static void *take(char **at, size_t size)
{
    *at += padded(size);
    return *at - padded(size);
}

static void pack(FILE *out, const struct bm_profile_rank *own)
{
    const char *cpus = own->seen_cpus ? own->seen_cpus : "";
    put(out, own, sizeof *own);
    put(out, own->peers, (size_t) own->peer_count * sizeof *own->peers);
    put(out, cpus, strlen(cpus) + 1);
    for (int i = 0; i < bm_own_slot->group_count; i++) {
        struct bm_group group = bm_slot_group(bm_own_slot, i);
        if (group.runs->first != bm_own_slot->rank)
            group.run_count = 0; /* only a group's lowest rank lists its members */
        if (!group.run_count && !group.messages)
            continue;
        put(out, &group, sizeof group);
        put(out, group.runs, (size_t) group.run_count * sizeof *group.runs);
    }
}

static bindmap_status_t unpack(char *at, const char *end, struct bm_profile_rank *rank,
                               struct bm_groups *groups)
{
    *rank = *(struct bm_profile_rank *) take(&at, sizeof *rank);
    size_t size = (size_t) rank->peer_count * sizeof *rank->peers;
    const void *peers = take(&at, size);
    const char *cpus = take(&at, strlen(at) + 1);
    rank->peers = malloc(size + 1);
    rank->seen_cpus = *cpus ? strdup(cpus) : NULL;
    if (!rank->peers || (*cpus && !rank->seen_cpus))
        return bm_fail_memory();
    memcpy(rank->peers, peers, size);
    bindmap_status_t status = BINDMAP_OK;
    while (at < end && status == BINDMAP_OK) {
        struct bm_group *group = take(&at, sizeof *group);
        group->runs = take(&at, (size_t) group->run_count * sizeof *group->runs);
        status = bm_groups_add(groups, group);
    }
    return status;
}

/* ---- All messages ---- */

/* Rank 0's receive buffer, with the counts and offsets for MPI_Gatherv, in units. */
struct messages {
    int *counts, *offsets;
    uint64_t *data;
};

static bindmap_status_t make_room(struct messages *all, int rank_count)
{
    size_t total = 0;
    for (int rank = 0; rank < rank_count; rank++) {
        all->offsets[rank] = (int) total;
        total += (size_t) all->counts[rank];
    }
    return total <= INT32_MAX && (all->data = calloc(total + 1, UNIT)) ? BINDMAP_OK
                                                                       : bm_fail_memory();
}

static bindmap_status_t gather_messages(const char *own, int count, int rank_count,
                                        struct messages *all)
{
    bindmap_status_t status = bm_mpi_status(
        PMPI_Gather(&count, 1, MPI_INT, all->counts, 1, MPI_INT, 0, MPI_COMM_WORLD), "MPI_Gather");
    if (status == BINDMAP_OK && all->counts && all->offsets)
        status = make_room(all, rank_count);
    if ((status = bm_comm_agree(MPI_COMM_WORLD, status)) != BINDMAP_OK)
        return status;
    return bm_mpi_status(PMPI_Gatherv(own, count, MPI_UINT64_T, all->data, all->counts,
                                      all->offsets, MPI_UINT64_T, 0, MPI_COMM_WORLD),
                         "MPI_Gatherv");
}

static bindmap_status_t unpack_all(const struct messages *all, struct bm_profile *profile)
{
    struct bm_groups groups = {0};
    bindmap_status_t status = BINDMAP_OK;
    for (int rank = 0; rank < profile->rank_count && status == BINDMAP_OK; rank++) {
        char *at = (char *) (all->data + all->offsets[rank]);
        status = unpack(at, at + (size_t) all->counts[rank] * UNIT, &profile->ranks[rank], &groups);
    }
    if (status == BINDMAP_OK)
        status = bm_groups_to_profile(&groups, profile);
    bm_groups_clear(&groups);
    bm_profile_sort(profile);
    return status;
}

bindmap_status_t bm_profile_gather(const struct bm_profile_rank *own,
                                   const struct bm_profile_call *calls, struct bm_profile *profile)
{
    int rank_count = bm_own_slot->job.rank_count;
    struct messages all = {0};
    char *message = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&message, &size);
    if (out)
        pack(out, own);
    bool has_memory = out && !(ferror(out) | fclose(out));
    if (profile) {
        all.counts = calloc((size_t) rank_count, sizeof *all.counts);
        all.offsets = calloc((size_t) rank_count, sizeof *all.offsets);
        has_memory = has_memory && all.counts && all.offsets;
    }
    bindmap_status_t status =
        bm_comm_agree(MPI_COMM_WORLD, has_memory ? BINDMAP_OK : bm_fail_memory());
    if (status == BINDMAP_OK)
        status = gather_messages(message, (int) (size / UNIT), rank_count, &all);
    if (status == BINDMAP_OK)
        status = sum_calls(calls, profile);
    if (status == BINDMAP_OK && profile && all.data)
        status = unpack_all(&all, profile);
    free(all.data);
    free(all.offsets);
    free(all.counts);
    free(message);
    return status;
}
