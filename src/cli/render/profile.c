/* Prints a profile as text: where the time went, where the bytes went, and whether another rank
 * order would help. */
#include <inttypes.h>

#include "cli/profile_order.h"
#include "cli/render/output.h"
#include "cli/render/phrases.h"
#include "cli/render/suggest.h"
#include "report/profile.h"

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static void print_heading(FILE *out, const char *heading)
{
    fprintf(out, "\n%s%s%s: ", cli_style(out, CLI_BOLD), heading, cli_style(out, CLI_RESET));
}

/* ---- Time ---- */

/* The result is clamped at 0, since the MPI calls of several threads can add up to more than the
 * run. */
static double seconds_outside_mpi(const struct bm_profile_rank *rank)
{
    return rank->seconds > rank->mpi_seconds ? rank->seconds - rank->mpi_seconds : 0;
}

static void print_rank(FILE *out, const struct bm_report *report, const char *title, int rank)
{
    const bindmap_t *map = report->placement.map;
    fprintf(out, "  %s rank %d on ", title, rank);
    cli_print_text(out, bindmap_node_name(map, bindmap_node(map, rank)));
    fprintf(out, ", with %.3f s of its own and %.3f s in MPI\n",
            seconds_outside_mpi(&report->profile->ranks[rank]),
            report->profile->ranks[rank].mpi_seconds);
}

static void print_time(FILE *out, const struct bm_report *report)
{
    const struct bm_profile *profile = report->profile;
    const struct bm_profile_rank *ranks = profile->ranks;
    double all = 0, own = 0, longest = 0, in_calls = 0;
    int slowest = 0, fastest = 0;
    for (int rank = 0; rank < profile->rank_count; rank++) {
        all += ranks[rank].seconds;
        own += seconds_outside_mpi(&ranks[rank]);
        longest = ranks[rank].seconds > longest ? ranks[rank].seconds : longest;
        slowest = seconds_outside_mpi(&ranks[rank]) > seconds_outside_mpi(&ranks[slowest])
                      ? rank
                      : slowest;
        fastest = seconds_outside_mpi(&ranks[rank]) < seconds_outside_mpi(&ranks[fastest])
                      ? rank
                      : fastest;
    }
    for (int i = 0; i < profile->call_count; i++)
        in_calls += profile->calls[i].seconds;

    print_heading(out, "Time");
    if (all > 0) {
        fprintf(out, "the run took %.3f s, and the ranks spent %.1f%% of it in MPI.\n", longest,
                percent(all - own, all));
        print_rank(out, report, "Slowest:", slowest);
        print_rank(out, report, "Fastest:", fastest);
    } else {
        fprintf(out, "%.3f s in MPI, over all ranks.\n", in_calls);
    }
    if (profile->call_count > 0)
        fprintf(out, "\n%-32s %14s %11s %12s %7s\n", "CALL (ALL RANKS)", "COUNT", "BYTES",
                "SECONDS", "OF MPI");
    for (int i = 0; i < profile->call_count; i++) {
        const struct bm_profile_call *call = &profile->calls[i];
        fprintf(out, "%-32s %14" PRIu64 " %11s %12.3f %6.1f%%\n", call->name, call->count,
                call->bytes ? cli_bytes_phrase((double) call->bytes).text : "-", call->seconds,
                percent(call->seconds, in_calls));
    }
}

/* ---- Bytes ---- */

/* How far a message travels, nearest first. The first three values are the levels of
 * bm_order_levels in reverse order. */
enum distance {
    IN_L3,
    IN_NUMA,
    IN_PACKAGE,
    IN_NODE,
    BETWEEN_NODES,
    TO_SELF,
    UNLISTED,
    DISTANCES
};

static enum distance distance_of(const struct bm_placement *job, int from, int to)
{
    if (from == to)
        return TO_SELF;
    if (bindmap_node(job->map, from) != bindmap_node(job->map, to))
        return BETWEEN_NODES;
    enum distance distance = IN_L3;
    for (; distance < IN_NODE; distance++) {
        bindmap_level_t level = bm_order_levels[IN_PACKAGE - distance];
        int index = bm_placement_row(job, from)->index[level];
        if (index >= 0 && index == bm_placement_row(job, to)->index[level])
            break;
    }
    return distance;
}

/* Print the traffic by distance, and return the bytes that went between nodes. */
static double print_bytes(FILE *out, const struct bm_report *report)
{
    static const char *const names[DISTANCES] = {
        "within an L3",  "within a NUMA node",    "within a package",   "within a node",
        "between nodes", "from a rank to itself", "to peers not listed"};
    double bytes[DISTANCES] = {0}, messages[DISTANCES] = {0}, all = 0;
    for (int rank = 0; rank < report->profile->rank_count; rank++) {
        const struct bm_profile_rank *sender = &report->profile->ranks[rank];
        for (int i = 0; i < sender->peer_count; i++) {
            enum distance distance = distance_of(&report->placement, rank, sender->peers[i].to);
            bytes[distance] += (double) sender->peers[i].bytes;
            messages[distance] += (double) sender->peers[i].messages;
        }
        bytes[UNLISTED] += (double) sender->others.bytes;
        messages[UNLISTED] += (double) sender->others.messages;
    }
    for (enum distance distance = 0; distance < DISTANCES; distance++)
        all += bytes[distance];

    print_heading(out, "Traffic");
    fprintf(out, "%s went from one rank to another.\n", cli_bytes_phrase(all).text);
    if (all > 0)
        fprintf(out, "\n%-32s %14s %11s %7s\n", "WHERE", "MESSAGES", "BYTES", "SHARE");
    for (enum distance distance = 0; distance < DISTANCES && all > 0; distance++)
        if (distance < TO_SELF || bytes[distance] > 0)
            fprintf(out, "%-32s %14.0f %11s %6.1f%%\n", names[distance], messages[distance],
                    cli_bytes_phrase(bytes[distance]).text, percent(bytes[distance], all));
    return bytes[BETWEEN_NODES];
}

/* ---- Advice ---- */

static void print_advice(FILE *out, const struct bm_report *report, const char *path, double remote)
{
    struct bm_improvement improvement = {0};
    print_heading(out, "Order");
    if (remote == 0) {
        fputs("none of these bytes crossed the network, so no other order of nodes would help.\n",
              out);
        return;
    }
    if (cli_profile_improve(report, &improvement) != BINDMAP_OK) {
        fprintf(out, "not known, since %s.\n", bindmap_last_error());
        return;
    }
    if (!improvement.changes_nodes) {
        fputs("nothing would help; no other order was found that keeps 1% more off the network.\n",
              out);
        return;
    }
    double saved = (double) (improvement.before.nodes - improvement.after.nodes);
    fprintf(out, "a better one would keep %s off the network, %.0f%% of what crosses it now:\n",
            cli_bytes_phrase(saved).text, percent(saved, remote));
    cli_suggest_order(out, report, path, NULL);
}

void cli_print_profile(FILE *out, const struct bm_report *report, const char *path)
{
    print_time(out, report);
    print_advice(out, report, path, print_bytes(out, report));
}
