/* Parses and checks a profile's run, times, traffic and MPI calls. */
#include "cli/read/profile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "order/graph.h"
#include "topo/machine.h"
#include "util/error.h"

/* ---- Fields ---- */

/* Return the position of a field's text among count names. A name that this version does not know
 * yields 0. */
static int get_choice(const json_t *object, const char *name, const char *const *names, int count,
                      bindmap_status_t *status)
{
    const char *text = cli_get_text_or(object, name, status);
    while (--count > 0 && strcmp(text, names[count]) != 0)
        continue;
    return count;
}

/* Copy the name of an MPI call, which is empty if the field is missing. */
static void get_call_name(const json_t *object, const char *field, char name[BM_CALL_NAME_SIZE],
                          bindmap_status_t *status)
{
    const char *text = cli_get_text_or(object, field, status), *end = text;
    while (isalnum((unsigned char) *end) || *end == '_')
        end++;
    if (*status == BINDMAP_OK && (*end || end - text >= BM_CALL_NAME_SIZE))
        *status = bm_fail(BINDMAP_ERR_INPUT, "'%.60s' is not the name of an MPI call", text);
    snprintf(name, BM_CALL_NAME_SIZE, "%s", text);
}

/* A missing time yields 0. */
static int64_t get_time(const json_t *object, const char *name, bindmap_status_t *status)
{
    const char *text = cli_get_text_or(object, name, status);
    struct tm utc = {0};
    const char *end = strptime(text, "%Y-%m-%dT%H:%M:%SZ", &utc);
    if (end && !*end)
        return timegm(&utc);
    if (*text && *status == BINDMAP_OK)
        *status = bm_fail(BINDMAP_ERR_INPUT, "\"%s\" must be like \"2026-12-29T10:00:00Z\"", name);
    return 0;
}

static int compare_numbers(const void *a, const void *b)
{
    return *(const int *) a - *(const int *) b;
}

int *cli_get_ranks(const json_t *object, const char *name, int *count, bindmap_status_t *status)
{
    const json_t *list = cli_get_list(object, name, BM_MAX_ORDER_RANKS, status);
    size_t size = json_array_size(list);
    int *ranks = list ? calloc(size + 1, sizeof *ranks) : NULL;
    *count = 0;
    if (!ranks) {
        *status = list ? bm_fail_memory() : *status;
        return NULL;
    }
    for (size_t i = 0; i < size; i++)
        ranks[i] = cli_as_int(json_array_get(list, i), name, 0, BM_MAX_ORDER_RANKS - 1, status);
    qsort(ranks, size, sizeof *ranks, compare_numbers);
    for (size_t i = 0; i < size; i++)
        if (i == 0 || ranks[i] != ranks[*count - 1])
            ranks[(*count)++] = ranks[i];
    return ranks;
}

/* ---- A rank ---- */

static void read_traffic(const json_t *object, struct bm_profile_rank *rank,
                         bindmap_status_t *status)
{
    const json_t *others = json_object_get(object, "sent_to_others");
    const json_t *sent = cli_get_list(object, "sent", BM_MAX_ORDER_RANKS, status);
    rank->others.peers = cli_get_count(others, "peers", status);
    rank->others.bytes = cli_get_count(others, "bytes", status);
    rank->others.messages = cli_get_count(others, "messages", status);
    if (json_array_size(sent) &&
        !(rank->peers = calloc(json_array_size(sent), sizeof *rank->peers)))
        *status = bm_fail_memory();
    for (size_t i = 0; i < json_array_size(sent) && *status == BINDMAP_OK; i++) {
        const json_t *entry = json_array_get(sent, i);
        struct bm_profile_peer *peer = &rank->peers[rank->peer_count++];
        peer->to = cli_get_int(entry, "to", 0, BM_MAX_ORDER_RANKS - 1, status);
        peer->bytes = cli_get_count(entry, "bytes", status);
        peer->messages = cli_get_count(entry, "messages", status);
    }
}

static void read_usage(const json_t *object, struct bm_profile_rank *rank, bindmap_status_t *status)
{
    const json_t *seen = json_object_get(object, "seen");
    struct bm_profile_usage *usage = &rank->usage;
    rank->is_sampled = json_object_get(object, "cpu_seconds");
    rank->seen_cpus = cli_copy_text(seen, "cpus", status);
    usage->cpu_seconds = cli_get_amount(object, "cpu_seconds", status);
    usage->useful_seconds = cli_get_amount(object, "useful_seconds", status);
    usage->queued_seconds = cli_get_amount(object, "queued_seconds", status);
    usage->lent_seconds = cli_get_amount(object, "lent_seconds", status);
    usage->lent_used_seconds = cli_get_amount(object, "lent_used_seconds", status);
    usage->has_openmp = json_is_true(json_object_get(object, "openmp"));
    usage->peak_bytes = cli_get_count(object, "peak_bytes", status);
    usage->threads = cli_get_int_or(seen, "threads", BM_MAX_CPUS, 0, status);
    for (int rival = 0; rival < BM_RIVALS; rival++)
        usage->queued_behind[rival] =
            cli_get_amount(json_object_get(seen, "queued_behind"), bm_rival_names[rival], status);
}

static void read_now(const json_t *object, struct bm_profile_now *now, bindmap_status_t *status)
{
    now->state = (enum bm_rank_state) get_choice(object, "state", bm_rank_state_names,
                                                 BM_RANK_STATES, status);
    now->has_ended_early = json_is_true(json_object_get(object, "ended_early"));
    get_call_name(object, "call", now->call, status);
    now->quiet_seconds = cli_get_amount(object, "quiet_seconds", status);
    now->is_busy = json_is_true(json_object_get(object, "busy"));
    now->cpu_use = cli_get_amount(object, "cpu_use", status);
    now->bytes = cli_get_count(object, "bytes", status);
}

static void read_waiting(const json_t *object, struct bm_profile_wait *wait,
                         bindmap_status_t *status)
{
    get_call_name(object, "call", wait->call, status);
    wait->seconds = cli_get_amount(object, "seconds", status);
    wait->at = cli_copy_text(object, "at", status);
    wait->ranks = cli_get_ranks(object, "for", &wait->rank_count, status);
    wait->unlisted_count = cli_get_int_or(object, "for_more", BM_MAX_ORDER_RANKS, 0, status);
    wait->is_wildcard = json_is_true(json_object_get(object, "wildcard"));
    wait->is_deadlocked = json_is_true(json_object_get(object, "deadlocked"));
}

bindmap_status_t cli_profile_read_rank(const json_t *object, struct bm_profile_rank *rank)
{
    bindmap_status_t status = BINDMAP_OK;
    rank->is_missing = !json_object_get(object, "seconds") && !json_object_get(object, "sent");
    rank->seconds = cli_get_amount(object, "seconds", &status);
    rank->mpi_seconds = cli_get_amount(object, "mpi_seconds", &status);
    rank->longest_call_seconds = cli_get_amount(object, "longest_call_seconds", &status);
    rank->mpi_threads = cli_get_int_or(object, "mpi_threads", BM_MAX_CPUS, 1, &status);
    read_traffic(object, rank, &status);
    read_usage(object, rank, &status);
    read_now(json_object_get(object, "now"), &rank->now, &status);
    read_waiting(json_object_get(object, "waiting"), &rank->waiting, &status);
    return status;
}

/* ---- The job ---- */

static char **read_command(const json_t *object, bindmap_status_t *status)
{
    const json_t *words = cli_get_list(object, "command", INT32_MAX, status);
    char **command = calloc(json_array_size(words) + 1, sizeof *command);
    if (!command)
        *status = bm_fail_memory();
    for (size_t i = 0; command && i < json_array_size(words) && *status == BINDMAP_OK; i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (!word)
            *status = bm_fail(BINDMAP_ERR_INPUT, "\"command\" must be a list of strings");
        else if (!(command[i] = strdup(word)))
            *status = bm_fail_memory();
    }
    return command;
}

bindmap_status_t cli_profile_read_run(const json_t *object, struct bm_profile_run *run)
{
    bindmap_status_t status = BINDMAP_OK;
    bm_profile_run_release(run);
    run->state =
        (enum bm_run_state) get_choice(object, "state", bm_run_state_names, BM_RUN_STATES, &status);
    run->command = read_command(object, &status);
    run->is_mpmd = json_is_true(json_object_get(object, "mpmd"));
    run->started = get_time(object, "started", &status);
    run->saved = get_time(object, "saved", &status);
    run->parts_id = cli_get_count(object, "parts", &status);
    snprintf(run->job, sizeof run->job, "%s", cli_get_text_or(object, "job", &status));

    const json_t *faults = cli_get_list(object, "faulty_parts", BM_MAX_ORDER_RANKS, &status);
    if (faults && !(run->faults = calloc(json_array_size(faults) + 1, sizeof *run->faults)))
        return bm_fail_memory();
    for (size_t i = 0; faults && i < json_array_size(faults); i++) {
        const json_t *entry = json_array_get(faults, i);
        struct bm_part_fault *fault = &run->faults[run->fault_count++];
        fault->node = cli_get_int(entry, "node", 0, BM_MAX_ORDER_RANKS - 1, &status);
        snprintf(fault->why, sizeof fault->why, "%s", cli_get_text(entry, "why", &status));
    }
    return status;
}

bindmap_status_t cli_profile_read_call(const json_t *object, struct bm_profile *profile)
{
    bindmap_status_t status = BINDMAP_OK;
    struct bm_profile_call call = {.count = cli_get_count(object, "count", &status),
                                   .bytes = cli_get_count(object, "bytes", &status),
                                   .seconds = cli_get_amount(object, "seconds", &status)};
    get_call_name(object, "name", call.name, &status);
    if (status == BINDMAP_OK && !call.name[0])
        return bm_fail(BINDMAP_ERR_INPUT, "\"name\" must be the name of an MPI call");
    if (status == BINDMAP_OK && profile->call_count == CLI_MAX_CALLS)
        return bm_fail(BINDMAP_ERR_INPUT, "there are more than the limit of %d", CLI_MAX_CALLS);
    return status == BINDMAP_OK ? bm_profile_add_call(profile, &call) : status;
}

bindmap_status_t cli_profile_read_group(const json_t *object, struct bm_profile *profile)
{
    bindmap_status_t status = BINDMAP_OK;
    struct bm_profile_group group = {.bytes = cli_get_count(object, "bytes", &status),
                                     .messages = cli_get_count(object, "messages", &status)};
    group.ranks = cli_get_ranks(object, "ranks", &group.rank_count, &status);
    if (status == BINDMAP_OK && group.rank_count < 2)
        status = bm_fail(BINDMAP_ERR_INPUT, "\"ranks\" must list at least 2 ranks");
    if (status == BINDMAP_OK)
        return bm_profile_add_group(profile, group);
    free(group.ranks);
    return status;
}

bindmap_status_t cli_profile_check_rank(const struct bm_profile_rank *rank, int number,
                                        int rank_count)
{
    for (int i = 0; i < rank->peer_count; i++)
        if (rank->peers[i].to >= rank_count)
            return bm_fail(BINDMAP_ERR_INPUT, "rank %d sends to rank %d, which is missing", number,
                           rank->peers[i].to);
    for (int i = 0; i < rank->waiting.rank_count; i++)
        if (rank->waiting.ranks[i] >= rank_count)
            return bm_fail(BINDMAP_ERR_INPUT, "rank %d waits for rank %d, which is missing", number,
                           rank->waiting.ranks[i]);
    return BINDMAP_OK;
}

bindmap_status_t cli_profile_finish(struct bm_profile *profile, int node_count)
{
    bindmap_status_t status = BINDMAP_OK;
    for (int rank = 0; rank < profile->rank_count && status == BINDMAP_OK; rank++)
        status = cli_profile_check_rank(&profile->ranks[rank], rank, profile->rank_count);
    for (int i = 0; i < profile->group_count && status == BINDMAP_OK; i++) {
        int last = profile->groups[i].ranks[profile->groups[i].rank_count - 1];
        if (last >= profile->rank_count)
            status = bm_fail(BINDMAP_ERR_INPUT, "a group has rank %d, which is missing", last);
    }
    for (int i = 0; i < profile->run.fault_count && status == BINDMAP_OK; i++)
        if (profile->run.faults[i].node >= node_count)
            status = bm_fail(BINDMAP_ERR_INPUT, "\"faulty_parts\" has node %d, which is missing",
                             profile->run.faults[i].node);
    bm_profile_sort(profile);
    return status;
}
