/* Writes a node's part of a profile from the slots of its ranks. */
#include "watch/part.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/json.h"
#include "util/error.h"

/* A thread still counts for so long after it was last seen. When a rank is killed, its other
 * threads can be gone before its last sample, which would turn its wait into a deadlock. */
#define THREAD_MEMORY_SECONDS 5

struct part {
    FILE *out;
    struct bm_groups groups; /* those with traffic, and those that a rank waits for */
    struct bm_profile_call calls[BM_SLOT_CALLS];
    bindmap_status_t status;
};

static void add_group(struct part *part, struct bm_group group)
{
    if (part->status == BINDMAP_OK)
        part->status = bm_groups_add(&part->groups, &group);
}

/* ---- What a rank waits for ---- */

/* Whether the rank could go on although all that its call waits for are blocked. Its message may
 * have come while it could not run, or another of its threads may send what the others wait for. */
static bool may_go_on(const struct bm_watched_rank *rank)
{
    const struct bm_rank_slot *slot = rank->slot;
    /* A killed rank is in state D too, while the kernel frees its memory. */
    if (bm_watched_rank_is_suspended(rank) ||
        (rank->threads.state == 'D' && rank->threads.has_memory))
        return true;
    return slot->is_multithreaded &&
           (!rank->is_visible || rank->in_calls > 1 || rank->busy_count > 1 ||
            rank->wall_time < rank->threaded_time + THREAD_MEMORY_SECONDS);
}

static void put_awaited(struct part *part, const struct bm_rank_slot *slot,
                        const struct bm_awaited *awaited)
{
    if (awaited->kind == BM_AWAITS_RANK) {
        fprintf(part->out, "{\"rank\": %d}", awaited->rank);
        return;
    }
    if (awaited->kind == BM_AWAITS_UNKNOWN) {
        fputs("{}", part->out);
        return;
    }
    struct bm_group group = bm_slot_group(slot, awaited->group);
    group.bytes = group.messages = 0;
    add_group(part, group);
    fprintf(part->out, "{\"group\": %" PRIu64, group.id);
    if (awaited->kind == BM_AWAITS_COLLECTIVE)
        fprintf(part->out, ", \"comm\": %" PRIu64 ", \"number\": %" PRIu64 ", \"call\": %d",
                awaited->comm, awaited->number, awaited->call);
    fputc('}', part->out);
}

static void put_caller(FILE *out, const struct bm_watched_rank *rank)
{
    if (!rank->code_path)
        return;
    bm_json_string(out, ", \"file\": ", rank->code_path);
    fprintf(out, ", \"base\": %" PRIuPTR ", \"address\": %" PRIuPTR, rank->code_base, rank->caller);
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* A message that the rank sent or posted in an earlier call can still be under way, so the largest
 * of those count towards the bytes that may be moving. */
static void put_blocked(struct part *part, const struct bm_watched_rank *rank)
{
    const struct bm_thread_call *call = &rank->call;
    const struct bm_rank_slot *slot = rank->slot;
    const struct bm_transfer *transfer = &call->transfer;
    fprintf(part->out,
            ",\n   \"blocked\": {\"may_go_on\": %s, \"sends\": %s, \"receives\": %s, "
            "\"sending\": %" PRIu64 ", \"receiving\": %" PRIu64,
            bm_json_boolean(may_go_on(rank)), bm_json_boolean(transfer->sending),
            bm_json_boolean(transfer->receiving), larger(transfer->sending, slot->largest_send),
            larger(transfer->receiving, slot->largest_receive));
    put_caller(part->out, rank);
    fputs(", \"awaits\": [", part->out);
    for (int i = 0; i < call->awaited_count; i++) {
        fputs(bm_json_comma(i), part->out);
        put_awaited(part, slot, &call->awaited[i]);
    }
    fputs("]}", part->out);
}

/* List the communicators on which the rank has most recently entered a collective. */
static void put_entered(FILE *out, const struct bm_rank_slot *slot)
{
    const struct bm_entered *used[1 << BM_SLOT_COMM_BITS];
    int count = 0;
    for (int i = 0; i < 1 << BM_SLOT_COMM_BITS; i++)
        if (slot->entered[i].order)
            used[count++] = &slot->entered[i];
    fputs(", \"entered\": [", out);
    for (int written = 0; written < BM_PART_COMMS && count; written++) {
        int latest = 0;
        for (int i = 1; i < count; i++)
            latest = used[i]->order > used[latest]->order ? i : latest;
        fprintf(out, "%s[%" PRIu64 ",%" PRIu64 "]", bm_json_comma(written),
                (uint64_t) used[latest]->comm, (uint64_t) used[latest]->number);
        used[latest] = used[--count];
    }
    fputc(']', out);
}

/* ---- The part ---- */

static void put_rank(struct part *part, const struct bm_watched_rank *rank)
{
    const struct bm_rank_slot *slot = rank->slot;
    struct bm_profile_rank figures;
    bindmap_status_t status =
        bm_slot_read(slot, rank->moment, rank->threads.cpu_seconds, &figures, part->calls);
    part->status = part->status ? part->status : status;
    figures.now =
        (struct bm_profile_now){.state = rank->has_ended                      ? BM_RANK_ENDED
                                         : bm_watched_rank_is_suspended(rank) ? BM_RANK_SUSPENDED
                                                                              : BM_RANK_RUNNING,
                                .cpu_use = rank->cpu_use,
                                .is_busy = rank->busy_count > 0,
                                .bytes = rank->threads.bytes,
                                .quiet_seconds = rank->quiet_seconds};
    if (rank->in_calls)
        memcpy(figures.now.call, slot->calls[rank->call.call].name, sizeof slot->calls->name);
    figures.waiting.seconds = bm_watched_rank_waited(rank);
    memcpy(figures.waiting.call, figures.now.call, sizeof figures.now.call);

    fprintf(part->out, "{\"rank\": %d", slot->rank);
    bm_json_amount(part->out, ", \"sampled\": ", rank->wall_time);
    bm_profile_write_rank(part->out, &figures);
    put_entered(part->out, slot);
    if (figures.waiting.seconds > 0)
        put_blocked(part, rank);
    fputc('}', part->out);
    bm_profile_rank_release(&figures);
    for (int i = 0; i < slot->group_count; i++)
        if (slot->groups[i].sent.messages)
            add_group(part, bm_slot_group(slot, i));
}

static void put_groups(FILE *out, const struct bm_groups *groups)
{
    fputs(",\n \"groups\": [", out);
    for (int i = 0; i < groups->count; i++) {
        const struct bm_group *group = groups->all[i];
        fprintf(out,
                "%s{\"id\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"messages\": %" PRIu64
                ", \"runs\": [",
                bm_json_line_break(i), group->id, group->bytes, group->messages);
        for (int at = 0; at < group->run_count; at++)
            fprintf(out, "%s[%d,%d,%d]", bm_json_comma(at), group->runs[at].first,
                    group->runs[at].count, group->runs[at].stride);
        fputs("]}", out);
    }
    fputc(']', out);
}

static void put_calls(FILE *out, struct bm_profile_call *calls)
{
    struct bm_profile made = {.calls = calls};
    for (int i = 0; i < BM_SLOT_CALLS; i++)
        if (calls[i].count)
            calls[made.call_count++] = calls[i];
    bm_profile_write_calls(out, &made);
}

bindmap_status_t bm_part_write(FILE *out, const struct bm_watched_rank *ranks, int count,
                               double period)
{
    struct part part = {.out = out};
    const struct bm_rank_slot *first = ranks->slot;
    fprintf(out, "{\"format\": %d, \"parts\": %" PRIu64 ", \"node\": %d, \"size\": %d",
            BM_PART_FORMAT, first->job.parts_id, first->node, first->node_size);
    bm_json_string(out, ", \"hostname\": ", first->host);
    bm_json_amount(out, ", \"saved\": ", bm_clock_seconds(CLOCK_REALTIME));
    bm_json_amount(out, ", \"period\": ", period);
    fputs(",\n \"ranks\": [", out);
    for (int i = 0; i < count; i++) {
        fputs(bm_json_line_break(i), out);
        put_rank(&part, &ranks[i]);
    }
    fputc(']', out);
    put_groups(out, &part.groups);
    put_calls(out, part.calls);
    fputs("}\n", out);
    bm_groups_clear(&part.groups);
    return part.status;
}
