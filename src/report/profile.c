/* Create the profile of a report, and write it as JSON. */
#include "report/profile.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/error.h"

bindmap_status_t bm_profile_new(int rank_count, int call_count, struct bm_profile **profile)
{
    struct bm_profile *made = malloc(sizeof *made);
    struct bm_profile_rank *ranks = calloc((size_t) rank_count + 1, sizeof *ranks);
    struct bm_profile_call *calls = calloc((size_t) call_count + 1, sizeof *calls);
    if (!made || !ranks || !calls) {
        free(calls);
        free(ranks);
        free(made);
        return bm_fail_memory();
    }
    *made = (struct bm_profile){rank_count, ranks, call_count, calls};
    *profile = made;
    return BINDMAP_OK;
}

void bm_profile_free(struct bm_profile *profile)
{
    if (!profile)
        return;
    for (int rank = 0; rank < profile->rank_count; rank++)
        free(profile->ranks[rank].peers);
    free(profile->ranks);
    free(profile->calls);
    free(profile);
}

static int compare_ranks(const void *a, const void *b)
{
    const struct bm_profile_peer *left = a, *right = b;
    return left->to - right->to;
}

static int compare_weights(const void *a, const void *b)
{
    const struct bm_profile_peer *left = a, *right = b;
    int order = (left->bytes < right->bytes) - (left->bytes > right->bytes);
    return order ? order : compare_ranks(a, b);
}

void bm_profile_set_peers(struct bm_profile_rank *rank, struct bm_profile_peer *all, size_t count)
{
    qsort(all, count, sizeof *all, compare_weights);
    for (size_t i = 0; i < count; i++) {
        if (rank->peer_count < BM_PROFILE_PEERS) {
            rank->peers[rank->peer_count++] = all[i];
        } else {
            rank->others.peers++;
            rank->others.bytes += all[i].bytes;
            rank->others.messages += all[i].messages;
        }
    }
    qsort(rank->peers, (size_t) rank->peer_count, sizeof *rank->peers, compare_ranks);
}

/* Write a JSON field with nine decimals. %f cannot be used: its decimal point follows the locale of
 * the user's program. */
static void put_seconds(FILE *out, const char *name, double seconds)
{
    uint64_t whole = (uint64_t) seconds;
    uint64_t nanoseconds = ((uint64_t) ((seconds - (double) whole) * 2e9) + 1) / 2;
    fprintf(out, ", \"%s\": %" PRIu64 ".%09" PRIu64, name, whole + nanoseconds / 1000000000,
            nanoseconds % 1000000000);
}

#define TRAFFIC ", \"bytes\": %" PRIu64 ", \"messages\": %" PRIu64 "}"

void bm_profile_write_rank(FILE *out, const struct bm_profile_rank *rank)
{
    put_seconds(out, "seconds", rank->seconds);
    put_seconds(out, "mpi_seconds", rank->mpi_seconds);
    fputs(",\n   \"sent\": [", out);
    for (int i = 0; i < rank->peer_count; i++)
        fprintf(out, "%s{\"to\": %d" TRAFFIC, i ? ", " : "", rank->peers[i].to,
                rank->peers[i].bytes, rank->peers[i].messages);
    fputc(']', out);
    if (rank->others.peers)
        fprintf(out, ",\n   \"sent_to_others\": {\"peers\": %" PRIu64 TRAFFIC, rank->others.peers,
                rank->others.bytes, rank->others.messages);
}

void bm_profile_write_calls(FILE *out, const struct bm_profile *profile)
{
    fputs(",\n \"calls\": [", out);
    for (int i = 0; i < profile->call_count; i++) {
        const struct bm_profile_call *call = &profile->calls[i];
        fprintf(out, "%s\n  {\"name\": \"%s\", \"count\": %" PRIu64 ", \"bytes\": %" PRIu64,
                i ? "," : "", call->name, call->count, call->bytes);
        put_seconds(out, "seconds", call->seconds);
        fputc('}', out);
    }
    fputc(']', out);
}
