/* Parses and checks the JSON of one node's part. */
#include "cli/read/part.h"

#include "cli/read/profile.h"
#include "util/array.h"
#include "util/error.h"
#include "watch/part.h"

static uint64_t element(const json_t *list, size_t position)
{
    return (uint64_t) json_integer_value(json_array_get(list, position));
}

static void read_entered(const json_t *object, struct bm_rank_waits *waits,
                         bindmap_status_t *status)
{
    const json_t *list = cli_get_list(object, "entered", BM_PART_COMMS, status);
    if (!(waits->entered = calloc(json_array_size(list) + 1, sizeof *waits->entered)))
        *status = bm_fail_memory();
    for (size_t i = 0; waits->entered && i < json_array_size(list); i++)
        waits->entered[waits->entered_count++] = (struct bm_collective_number){
            element(json_array_get(list, i), 0), element(json_array_get(list, i), 1)};
}

static struct bm_wait_target read_target(const json_t *object, int job_size,
                                         bindmap_status_t *status)
{
    struct bm_wait_target target = {
        .rank = cli_get_int_or(object, "rank", job_size - 1, -1, status),
        .call = cli_get_int_or(object, "call", BM_SLOT_CALLS, 0, status),
        .group = cli_get_count(object, "group", status),
        .comm = cli_get_count(object, "comm", status),
        .number = cli_get_count(object, "number", status)};
    target.kind = target.rank >= 0 ? BM_AWAITS_RANK
                  : target.comm    ? BM_AWAITS_COLLECTIVE
                  : target.group   ? BM_AWAITS_ANY_SOURCE
                                   : BM_AWAITS_UNKNOWN;
    return target;
}

static void read_blocked(const json_t *object, int job_size, struct cli_part_rank *rank,
                         bindmap_status_t *status)
{
    struct bm_rank_waits *waits = &rank->waits;
    waits->may_go_on = json_is_true(json_object_get(object, "may_go_on"));
    waits->sends = json_is_true(json_object_get(object, "sends"));
    waits->receives = json_is_true(json_object_get(object, "receives"));
    waits->transfer.sending = cli_get_count(object, "sending", status);
    waits->transfer.receiving = cli_get_count(object, "receiving", status);
    rank->caller.file = cli_copy_text(object, "file", status);
    rank->caller.base = cli_get_count(object, "base", status);
    rank->caller.address = cli_get_count(object, "address", status);
    const json_t *list = cli_get_list(object, "awaits", BM_SLOT_AWAITED, status);
    if (list && !(waits->targets = calloc(json_array_size(list) + 1, sizeof *waits->targets)))
        *status = bm_fail_memory();
    for (size_t i = 0; waits->targets && i < json_array_size(list); i++)
        waits->targets[waits->target_count++] =
            read_target(json_array_get(list, i), job_size, status);
}

static bindmap_status_t read_rank(struct cli_part *part, const json_t *object)
{
    if (part->rank_count == part->job_size)
        return bm_fail(BINDMAP_ERR_INPUT, "there are more than the job has");
    if (!BM_ARRAY_MAKE_ROOM(part->ranks, part->rank_count))
        return bm_fail_memory();
    struct cli_part_rank *rank = &part->ranks[part->rank_count++];
    bindmap_status_t status = cli_profile_read_rank(object, &rank->figures);
    rank->rank = cli_get_int(object, "rank", 0, part->job_size - 1, &status);
    rank->waits.sampled = cli_get_amount(object, "sampled", &status);
    read_entered(object, &rank->waits, &status);
    read_blocked(json_object_get(object, "blocked"), part->job_size, rank, &status);
    if (status == BINDMAP_OK && rank->figures.waiting.ranks)
        return bm_fail(BINDMAP_ERR_INPUT, "\"for\" belongs in a joined profile");
    return status ? status : cli_profile_check_rank(&rank->figures, rank->rank, part->job_size);
}

static bindmap_status_t read_group(struct cli_part *part, const json_t *object)
{
    bindmap_status_t status = BINDMAP_OK;
    const json_t *runs = cli_get_list(object, "runs", part->job_size, &status);
    struct bm_group group = {cli_get_count(object, "id", &status),
                             cli_get_count(object, "bytes", &status),
                             cli_get_count(object, "messages", &status),
                             .runs = calloc(json_array_size(runs) + 1, sizeof *group.runs)};
    if (!group.runs)
        return bm_fail_memory();
    /* Each run must start after the one before, and end inside the job. */
    int last = -1, highest = part->job_size - 1;
    for (size_t i = 0; i < json_array_size(runs) && status == BINDMAP_OK; i++) {
        const json_t *numbers = json_array_get(runs, i);
        struct bm_run *run = &group.runs[group.run_count++];
        run->first = cli_as_int(json_array_get(numbers, 0), "runs", last + 1, highest, &status);
        run->stride = cli_as_int(json_array_get(numbers, 2), "runs", 1, part->job_size, &status);
        run->count = cli_as_int(json_array_get(numbers, 1), "runs", 1,
                                (highest - run->first) / run->stride + 1, &status);
        last = run->first + (run->count - 1) * run->stride;
    }
    if (status == BINDMAP_OK)
        status = group.id ? bm_groups_add(&part->groups, &group)
                          : bm_fail(BINDMAP_ERR_INPUT, "a group has no \"id\"");
    free(group.runs);
    return status;
}

/* The cli_value_reader for a part. The id comes before the lists, so a part of another run, whose
 * job can have another size, is known as such even if its lists are refused. */
static bindmap_status_t read_value(void *context, const char *key, json_t *value, bool is_element)
{
    struct cli_part *part = context;
    if (is_element)
        return !strcmp(key, "ranks")    ? read_rank(part, value)
               : !strcmp(key, "groups") ? read_group(part, value)
               : !strcmp(key, "calls")  ? cli_profile_read_call(value, &part->calls)
                                        : BINDMAP_OK;
    bindmap_status_t status = BINDMAP_OK;
    if (!strcmp(key, "format"))
        status = cli_check_format(value, BM_PART_FORMAT);
    else if (!strcmp(key, "parts"))
        part->parts_id = (uint64_t) json_integer_value(value);
    else if (!strcmp(key, "node"))
        part->node = cli_as_int(value, key, 0, INT32_MAX, &status);
    else if (!strcmp(key, "size"))
        part->node_size = cli_as_int(value, key, 0, INT32_MAX, &status);
    else if (!strcmp(key, "saved"))
        part->saved = json_number_value(value);
    else if (!strcmp(key, "period"))
        part->period = json_number_value(value);
    else if (!strcmp(key, "hostname") && json_is_string(value))
        snprintf(part->host, sizeof part->host, "%s", json_string_value(value));
    return status;
}

bindmap_status_t cli_part_read(FILE *in, struct cli_part *part)
{
    bindmap_status_t status = cli_scan(in, "a part", "bindmap run --profile", read_value, part);
    if (status == BINDMAP_OK && (!part->parts_id || !(part->saved > 0 && part->saved < 0x1p37)))
        return bm_fail(BINDMAP_ERR_INPUT, "it has no valid \"parts\" and \"saved\"");
    return status;
}

void cli_part_release(struct cli_part *part)
{
    for (int i = 0; i < part->rank_count; i++) {
        struct cli_part_rank *rank = &part->ranks[i];
        bm_profile_rank_release(&rank->figures);
        free(rank->waits.entered);
        free(rank->waits.targets);
        free(rank->caller.file);
    }
    free(part->ranks);
    free(part->calls.calls);
    bm_groups_clear(&part->groups);
}
