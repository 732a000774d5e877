/* Folds the waiting ranks of a profile into a few lines, and ends with the root of the hang. */
#include "cli/render/waits.h"

#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "cli/render/phrases.h"
#include "report/hang.h"

enum {
    MAX_LINES = 8,
    MAX_STEPS = 8 /* of a cycle */
};

/* The ranks that wait alike. */
struct line {
    int first, count;
    double seconds; /* of the longest wait */
    char ranks[40];
    struct bm_list list;
    bool has_one_target; /* they all wait for the same ranks */
};

static bool has_same_target(const struct bm_profile_wait *a, const struct bm_profile_wait *b)
{
    return a->is_wildcard == b->is_wildcard && !a->ranks == !b->ranks &&
           a->rank_count == b->rank_count &&
           (!a->ranks || !b->ranks ||
            !memcmp(a->ranks, b->ranks, (size_t) a->rank_count * sizeof *a->ranks));
}

static bool has_same_place(const struct bm_profile_wait *a, const struct bm_profile_wait *b)
{
    return !strcmp(a->call, b->call) && !strcmp(a->at ? a->at : "", b->at ? b->at : "");
}

/* Sort the waiting ranks into lines by their place, and if by_target also by whom they wait for.
 * Returns the number of ranks that fit on no line. */
static int fold(const struct bm_profile *profile, bool by_target, struct line *lines)
{
    int left_out = 0;
    memset(lines, 0, MAX_LINES * sizeof *lines);
    for (int rank = 0; rank < profile->rank_count; rank++) {
        const struct bm_profile_wait *wait = &profile->ranks[rank].waiting;
        if (wait->seconds <= 0 || profile->ranks[rank].now.has_ended_early)
            continue;
        struct line *line = lines;
        for (; line < lines + MAX_LINES && line->count; line++) {
            const struct bm_profile_wait *first = &profile->ranks[line->first].waiting;
            if (has_same_place(wait, first) && (!by_target || has_same_target(wait, first)))
                break;
        }
        if (line == lines + MAX_LINES) {
            left_out++;
            continue;
        }
        if (line->count++ == 0) {
            line->first = rank;
            line->has_one_target = true;
            line->list = bm_list_start(line->ranks, sizeof line->ranks);
        }
        line->has_one_target &= has_same_target(wait, &profile->ranks[line->first].waiting);
        line->seconds = wait->seconds > line->seconds ? wait->seconds : line->seconds;
        bm_list_add(&line->list, rank);
    }
    return left_out;
}

static void append_target(struct cli_phrase *phrase, const struct bm_profile_wait *wait)
{
    char ranks[40];
    int count = wait->rank_count + wait->unlisted_count;
    bm_list_numbers(ranks, sizeof ranks, wait->ranks, wait->rank_count);
    if (wait->is_wildcard)
        cli_append(phrase, " for any source");
    else if (wait->unlisted_count)
        cli_append(phrase, " for %d ranks (the first are %s)", count, ranks);
    else if (count)
        cli_append(phrase, " for rank%s %s", bm_plural(count), ranks);
}

static void print_line(FILE *out, const struct bm_profile *profile, struct line *line)
{
    const struct bm_profile_wait *wait = &profile->ranks[line->first].waiting;
    struct cli_phrase phrase = {""};
    cli_append(&phrase, "  rank%s %s", bm_plural(line->count), bm_list_end(&line->list));
    if (line->has_one_target)
        append_target(&phrase, wait);
    cli_append(&phrase, " in %s%s%s, %.0f s", wait->call, wait->at ? " at " : "",
               wait->at ? wait->at : "", line->seconds);
    if (!line->has_one_target && (wait->is_wildcard || wait->rank_count)) {
        cli_append(&phrase, "; rank %d", line->first);
        append_target(&phrase, wait);
        cli_append(&phrase, ", and so on");
    }
    cli_print_text(out, phrase.text);
    fputc('\n', out);
}

static int compare_ranks(const void *a, const void *b)
{
    return *(const int *) a - *(const int *) b;
}

/* The first of the roots that rank waits for, or -1. */
static int next_root(const struct bm_profile *profile, const struct bm_hang *hang, int rank)
{
    const struct bm_profile_wait *wait = &profile->ranks[rank].waiting;
    for (const int *to = wait->ranks; to && to < wait->ranks + wait->rank_count; to++)
        if (bsearch(to, hang->roots, (size_t) hang->root_count, sizeof *to, compare_ranks))
            return *to;
    return -1;
}

/* Print the first steps of one cycle among the roots. After as many steps as there are roots, a
 * walk from any of them is on a cycle. */
static void print_cycle(FILE *out, const struct bm_profile *profile, const struct bm_hang *hang)
{
    int start = hang->roots[0];
    for (int step = 0; step < hang->root_count && start >= 0; step++)
        start = next_root(profile, hang, start);
    if (start < 0)
        return;
    int rank = start;
    fprintf(out, "  A cycle: %d", start);
    for (int step = 0; step < MAX_STEPS && (step == 0 || rank != start); step++)
        fprintf(out, " -> %d", rank = next_root(profile, hang, rank));
    if (rank != start)
        fprintf(out, " -> ... -> %d", start);
    fputc('\n', out);
}

void cli_print_waits(FILE *out, const struct bm_profile *profile)
{
    static const char *const titles[] = {
        [BM_HANG_WAITING] = "Root", [BM_HANG_STALLED] = "Stalled", [BM_HANG_DEADLOCK] = "Deadlock"};
    struct bm_hang hang;
    struct line lines[MAX_LINES];
    char sentence[BM_SENTENCE_SIZE];
    if (bm_hang_find(profile, &hang) == BINDMAP_OK && hang.verdict != BM_HANG_NONE) {
        int left_out = fold(profile, true, lines) ? fold(profile, false, lines) : 0;
        fprintf(out, "\n%sWaiting%s:\n", cli_style(out, CLI_BOLD), cli_style(out, CLI_RESET));
        for (struct line *line = lines; line < lines + MAX_LINES && line->count; line++)
            print_line(out, profile, line);
        if (left_out)
            fprintf(out, "  and %d more in other calls\n", left_out);
        if (hang.is_cycle && hang.root_count > 2)
            print_cycle(out, profile, &hang);
        bm_hang_describe(profile, &hang, sentence);
        fprintf(out, "%s%s%s: ", cli_style(out, CLI_BOLD), titles[hang.verdict],
                cli_style(out, CLI_RESET));
        cli_print_text(out, sentence);
        fputc('\n', out);
    }
    free(hang.roots);
}
