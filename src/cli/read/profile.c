/* Parses and checks a profile's times, traffic and MPI calls. */
#include "cli/read/profile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "order/graph.h"
#include "util/error.h"

/* Read a number that must not be negative. A missing field counts as zero. */
static double get_amount(const json_t *object, const char *name, bindmap_status_t *status)
{
    const json_t *value = json_object_get(object, name);
    double amount = json_number_value(value);
    if (!value || (json_is_number(value) && amount >= 0 && amount < 0x1p63))
        return amount;
    if (*status == BINDMAP_OK)
        *status = bm_fail(BINDMAP_ERR_INPUT, "\"%s\" must be a number from 0 to below 2^63", name);
    return 0;
}

/* Read a count as get_amount does, but take a JSON integer exactly: a double would lose its low
 * digits. */
static uint64_t get_count(const json_t *object, const char *name, bindmap_status_t *status)
{
    double amount = get_amount(object, name, status);
    const json_t *value = json_object_get(object, name);
    return amount > 0 && json_is_integer(value) ? (uint64_t) json_integer_value(value)
                                                : (uint64_t) amount;
}

bindmap_status_t cli_profile_read_rank(const json_t *object, struct bm_profile_rank *rank)
{
    bindmap_status_t status = BINDMAP_OK;
    const json_t *others = json_object_get(object, "sent_to_others");
    const json_t *sent = cli_get_list(object, "sent", BM_MAX_ORDER_RANKS, &status);
    rank->seconds = get_amount(object, "seconds", &status);
    rank->mpi_seconds = get_amount(object, "mpi_seconds", &status);
    rank->others.peers = get_count(others, "peers", &status);
    rank->others.bytes = get_count(others, "bytes", &status);
    rank->others.messages = get_count(others, "messages", &status);
    if (json_array_size(sent) &&
        !(rank->peers = calloc(json_array_size(sent), sizeof *rank->peers)))
        return bm_fail_memory();
    for (size_t i = 0; i < json_array_size(sent) && status == BINDMAP_OK; i++) {
        const json_t *entry = json_array_get(sent, i);
        struct bm_profile_peer *peer = &rank->peers[rank->peer_count++];
        peer->to = cli_get_int(entry, "to", 0, BM_MAX_ORDER_RANKS - 1, &status);
        peer->bytes = get_count(entry, "bytes", &status);
        peer->messages = get_count(entry, "messages", &status);
    }
    return status;
}

bindmap_status_t cli_profile_read_call(const json_t *object, struct bm_profile_call *call)
{
    bindmap_status_t status = BINDMAP_OK;
    const char *name = cli_get_text(object, "name", &status), *end = name;
    call->count = get_count(object, "count", &status);
    call->bytes = get_count(object, "bytes", &status);
    call->seconds = get_amount(object, "seconds", &status);
    while (isalnum((unsigned char) *end) || *end == '_')
        end++;
    if (status == BINDMAP_OK && (*end || end == name || strlen(name) >= sizeof call->name))
        return bm_fail(BINDMAP_ERR_INPUT, "'%.60s' is not the name of an MPI call", name);
    snprintf(call->name, sizeof call->name, "%s", name);
    return status;
}

static int compare_calls(const void *left, const void *right)
{
    const struct bm_profile_call *a = left, *b = right;
    return a->seconds > b->seconds ? -1 : a->seconds < b->seconds ? 1 : strcmp(a->name, b->name);
}

bindmap_status_t cli_profile_finish(struct bm_profile *profile)
{
    for (int rank = 0; rank < profile->rank_count; rank++)
        for (int i = 0; i < profile->ranks[rank].peer_count; i++)
            if (profile->ranks[rank].peers[i].to >= profile->rank_count)
                return bm_fail(BINDMAP_ERR_INPUT, "rank %d sends to rank %d, which is missing",
                               rank, profile->ranks[rank].peers[i].to);
    if (profile->call_count > 0)
        qsort(profile->calls, (size_t) profile->call_count, sizeof *profile->calls, compare_calls);
    return BINDMAP_OK;
}
