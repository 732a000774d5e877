/* Writes the fields that a profile adds to a report, in the format of docs/profile.md. */
#include <inttypes.h>
#include <time.h>

#include "report/json.h"
#include "report/profile.h"

#define TRAFFIC ", \"bytes\": %" PRIu64 ", \"messages\": %" PRIu64 "}"

static void put_usage(FILE *out, const struct bm_profile_usage *usage, const char *cpus)
{
    bm_json_amount(out, ",\n   \"cpu_seconds\": ", usage->cpu_seconds);
    bm_json_amount(out, ", \"useful_seconds\": ", usage->useful_seconds);
    bm_json_amount(out, ", \"queued_seconds\": ", usage->queued_seconds);
    fprintf(out, ", \"peak_bytes\": %" PRIu64, usage->peak_bytes);
    if (usage->lent_seconds > 0) {
        bm_json_amount(out, ", \"lent_seconds\": ", usage->lent_seconds);
        bm_json_amount(out, ", \"lent_used_seconds\": ", usage->lent_used_seconds);
    }
    fputs(usage->has_openmp ? ", \"openmp\": true" : "", out);
    if (!usage->threads)
        return;
    fprintf(out, ",\n   \"seen\": {\"threads\": %d", usage->threads);
    bm_json_optional(out, ", \"cpus\": ", cpus);
    fputs(", \"queued_behind\": {", out);
    for (int rival = 0; rival < BM_RIVALS; rival++) {
        bm_json_string(out, bm_json_comma(rival), bm_rival_names[rival]);
        bm_json_amount(out, ": ", usage->queued_behind[rival]);
    }
    fputs("}}", out);
}

static void put_now(FILE *out, const struct bm_profile_now *now)
{
    bm_json_string(out, ",\n   \"now\": {\"state\": ", bm_rank_state_names[now->state]);
    fputs(now->has_ended_early ? ", \"ended_early\": true" : "", out);
    bm_json_optional(out, ", \"call\": ", now->call[0] ? now->call : NULL);
    bm_json_amount(out, ", \"quiet_seconds\": ", now->quiet_seconds);
    fputs(now->is_busy ? ", \"busy\": true" : "", out);
    bm_json_amount(out, ", \"cpu_use\": ", now->cpu_use);
    fprintf(out, ", \"bytes\": %" PRIu64 "}", now->bytes);
}

static void put_waiting(FILE *out, const struct bm_profile_wait *wait)
{
    bm_json_string(out, ",\n   \"waiting\": {\"call\": ", wait->call);
    if (wait->ranks)
        bm_json_numbers(out, ", \"for\": ", wait->ranks, wait->rank_count);
    if (wait->unlisted_count)
        fprintf(out, ", \"for_more\": %d", wait->unlisted_count);
    bm_json_amount(out, ", \"seconds\": ", wait->seconds);
    bm_json_optional(out, ", \"at\": ", wait->at);
    fprintf(out, "%s%s}", wait->is_wildcard ? ", \"wildcard\": true" : "",
            wait->is_deadlocked ? ", \"deadlocked\": true" : "");
}

void bm_profile_write_rank(FILE *out, const struct bm_profile_rank *rank)
{
    if (rank->is_missing)
        return;
    bm_json_amount(out, ", \"seconds\": ", rank->seconds);
    bm_json_amount(out, ", \"mpi_seconds\": ", rank->mpi_seconds);
    if (rank->longest_call_seconds > 0)
        bm_json_amount(out, ", \"longest_call_seconds\": ", rank->longest_call_seconds);
    if (rank->mpi_threads > 1)
        fprintf(out, ", \"mpi_threads\": %d", rank->mpi_threads);
    if (rank->is_sampled)
        put_usage(out, &rank->usage, rank->seen_cpus);
    if (rank->now.state != BM_RANK_FINISHED)
        put_now(out, &rank->now);
    if (rank->waiting.seconds > 0)
        put_waiting(out, &rank->waiting);
    fputs(",\n   \"sent\": [", out);
    for (int i = 0; i < rank->peer_count; i++)
        fprintf(out, "%s{\"to\": %d" TRAFFIC, bm_json_comma(i), rank->peers[i].to,
                rank->peers[i].bytes, rank->peers[i].messages);
    fputc(']', out);
    if (rank->others.peers)
        fprintf(out, ",\n   \"sent_to_others\": {\"peers\": %" PRIu64 TRAFFIC, rank->others.peers,
                rank->others.bytes, rank->others.messages);
}

/* Write a time in UTC. strftime is not used, since it would follow the program's locale. */
static void put_time(FILE *out, const char *prefix, time_t time)
{
    struct tm utc;
    if (time && gmtime_r(&time, &utc))
        fprintf(out, "%s\"%04d-%02d-%02dT%02d:%02d:%02dZ\"", prefix, utc.tm_year + 1900,
                utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec);
}

static void put_run(FILE *out, const struct bm_profile_run *run)
{
    bm_json_string(out, ",\n \"run\": {\"state\": ", bm_run_state_names[run->state]);
    fputs(", \"command\": [", out);
    for (int i = 0; run->command[i]; i++)
        bm_json_string(out, bm_json_comma(i), run->command[i]);
    fputs(run->is_mpmd ? "], \"mpmd\": true" : "]", out);
    put_time(out, ", \"started\": ", run->started);
    put_time(out, ", \"saved\": ", run->saved);
    bm_json_optional(out, ", \"job\": ", run->job[0] ? run->job : NULL);
    if (run->parts_id)
        fprintf(out, ", \"parts\": %" PRIu64, run->parts_id);
    for (int i = 0; i < run->fault_count; i++) {
        fprintf(out, "%s%s{\"node\": %d", i ? "" : ", \"faulty_parts\": [", bm_json_line_break(i),
                run->faults[i].node);
        bm_json_string(out, ", \"why\": ", run->faults[i].why);
        fputc('}', out);
    }
    fputs(run->fault_count ? "]}" : "}", out);
}

void bm_profile_write_run(FILE *out, const struct bm_profile *profile)
{
    struct bm_efficiency efficiency;
    if (profile->run.command)
        put_run(out, &profile->run);
    if (!bm_profile_efficiency(profile, &efficiency))
        return;
    bm_json_amount(out, ",\n \"efficiency\": {\"parallel\": ", efficiency.parallel);
    bm_json_amount(out, ", \"load_balance\": ", efficiency.load_balance);
    bm_json_amount(out, ", \"communication\": ", efficiency.communication);
    fputc('}', out);
}

void bm_profile_write_calls(FILE *out, const struct bm_profile *profile)
{
    fputs(",\n \"calls\": [", out);
    for (int i = 0; i < profile->call_count; i++) {
        const struct bm_profile_call *call = &profile->calls[i];
        fprintf(out, "%s{\"name\": \"%s\", \"count\": %" PRIu64 ", \"bytes\": %" PRIu64,
                bm_json_line_break(i), call->name, call->count, call->bytes);
        bm_json_amount(out, ", \"seconds\": ", call->seconds);
        fputc('}', out);
    }
    fputc(']', out);
}

void bm_profile_write_groups(FILE *out, const struct bm_profile *profile)
{
    for (int i = 0; i < profile->group_count; i++) {
        const struct bm_profile_group *group = &profile->groups[i];
        fprintf(out, "%s%s", i ? "" : ",\n \"groups\": [", bm_json_line_break(i));
        bm_json_numbers(out, "{\"ranks\": ", group->ranks, group->rank_count);
        fprintf(out, TRAFFIC, group->bytes, group->messages);
    }
    if (profile->group_count)
        fputc(']', out);
}
