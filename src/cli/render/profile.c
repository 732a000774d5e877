/* Prints a profile as text. The answer comes first: the run, where its core time went, and what
 * would help. The details follow: the placement, the calls, the bytes and the rank order. */
#include <inttypes.h>
#include <math.h>

#include "cli/render/answer/actions.h"
#include "cli/render/answer/run.h"
#include "cli/render/answer/shares.h"
#include "cli/render/output.h"
#include "cli/render/phrases.h"
#include "cli/render/suggest.h"
#include "cli/render/waits.h"
#include "report/seen.h"

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static void print_heading(FILE *out, const char *heading)
{
    fprintf(out, "\n%s%s%s: ", cli_style(out, CLI_BOLD), heading, cli_style(out, CLI_RESET));
}

/* ---- Time ---- */

static void print_rank(FILE *out, const struct bm_report *report, const char *title, int number)
{
    const bindmap_t *map = report->placement.map;
    const struct bm_profile_rank *rank = &report->profile->ranks[number];
    double queued = 0;
    for (int rival = 0; rival < BM_RIVALS; rival++)
        queued += rank->usage.queued_behind[rival];
    fprintf(out, "  %s rank %d on ", title, number);
    cli_print_text(out, bindmap_node_name(map, bindmap_node(map, number)));
    fprintf(out, ", with %.3f s of its own and %.3f s in MPI", bm_seconds_outside_mpi(rank),
            rank->mpi_seconds);
    if (queued >= 0.01 * rank->seconds)
        fprintf(out, "; queued for %.3f s", queued);
    fputc('\n', out);
}

static void print_time(FILE *out, const struct cli_analysis *analysis)
{
    const struct bm_report *report = analysis->report;
    const struct bm_profile *profile = report->profile;
    double all = 0, own = 0, in_calls = 0, most = -1, least = 2;
    int slowest = 0, fastest = 0;
    for (int rank = 0; rank < profile->rank_count; rank++) {
        if (profile->ranks[rank].seconds <= 0)
            continue;
        double share = bm_rank_time(report, rank).outside_mpi;
        all += profile->ranks[rank].seconds;
        own += bm_seconds_outside_mpi(&profile->ranks[rank]);
        slowest = share > most ? rank : slowest;
        fastest = share < least ? rank : fastest;
        most = fmax(most, share);
        least = fmin(least, share);
    }
    for (int i = 0; i < profile->call_count; i++)
        in_calls += profile->calls[i].seconds;

    print_heading(out, "Time");
    if (all > 0) {
        fprintf(out, "the run took %.3f s%s, and the ranks spent %.1f%% of it in MPI.\n",
                analysis->time.seconds, profile->run.state == BM_RUN_RUNNING ? " so far" : "",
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

/* ---- Bytes and their order ---- */

static void print_bytes(FILE *out, const struct cli_traffic_totals *traffic)
{
    static const char *const names[CLI_DISTANCES] = {
        "within an L3",  "within a NUMA node",    "within a package",   "within a node",
        "between nodes", "from a rank to itself", "to peers not listed"};
    print_heading(out, "Traffic");
    fprintf(out, "%s went from one rank to another", cli_bytes_phrase(traffic->all_bytes).text);
    if (traffic->group_bytes > 0)
        fprintf(out, ", %s of it in collectives of some of the ranks",
                cli_bytes_phrase(traffic->group_bytes).text);
    fputs(".\n", out);
    if (traffic->all_bytes == 0)
        return;
    fprintf(out, "\n%-32s %14s %11s %7s\n", "WHERE", "MESSAGES", "BYTES", "SHARE");
    for (enum cli_distance distance = 0; distance < CLI_DISTANCES; distance++)
        if (distance < CLI_TO_SELF || traffic->bytes[distance] > 0)
            fprintf(out, "%-32s %14.0f %11s %6.1f%%\n", names[distance],
                    traffic->messages[distance], cli_bytes_phrase(traffic->bytes[distance]).text,
                    percent(traffic->bytes[distance], traffic->all_bytes));
}

static void print_order(FILE *out, const struct cli_analysis *analysis)
{
    const struct cli_traffic_totals *traffic = &analysis->traffic;
    double remote = traffic->bytes[CLI_BETWEEN_NODES];
    bool is_left_to_order = traffic->search_status == BINDMAP_ERR_NO_FIT;
    print_heading(out, "Order");
    if (remote == 0)
        fputs("none of these bytes crossed the network, so no other order of nodes would help.\n",
              out);
    else if (traffic->search_status != BINDMAP_OK)
        fprintf(out, "not known, since %s%s\n", traffic->search_error,
                is_left_to_order ? ". This line runs it:" : ".");
    else if (traffic->saved_bytes == 0)
        fputs("nothing would help; no other order was found that keeps 1% more off the network.\n",
              out);
    else
        fprintf(out, "a better one would keep %s off the network, %.0f%% of what crosses it now:\n",
                cli_bytes_phrase(traffic->saved_bytes).text, percent(traffic->saved_bytes, remote));
    if (is_left_to_order || traffic->saved_bytes > 0)
        cli_suggest_order(out, analysis->report, analysis->path,
                          bm_run_common_command(&analysis->report->profile->run));
}

/* ---- The whole ---- */

bindmap_status_t cli_print_profile(FILE *out, const struct bm_report *report, const char *path,
                                   bool all)
{
    struct cli_analysis analysis = {report, .path = path};
    bindmap_status_t status = bm_core_time(report, &analysis.time);
    if (status != BINDMAP_OK ||
        (status = cli_traffic_totals(report, &analysis.traffic)) != BINDMAP_OK)
        return status;
    if (report->profile->run.command) {
        cli_print_run(out, report);
        cli_print_waits(out, report->profile);
        fputc('\n', out);
    }
    if (analysis.time.core_seconds > 0) {
        cli_print_shares(out, &analysis.time);
        if (bm_report_hangs(report))
            fputs("  These shares include the time of the hang.\n", out);
        fputc('\n', out);
    }
    cli_print_actions(out, &analysis);
    if ((status = cli_print_table(out, report, all)) != BINDMAP_OK)
        return status;
    print_time(out, &analysis);
    print_bytes(out, &analysis.traffic);
    print_order(out, &analysis);
    return BINDMAP_OK;
}
