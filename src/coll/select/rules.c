/* Parses and writes rules files. */
#include "coll/select/rules.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/error.h"
#include "util/lines.h"
#include "util/settings.h"

#define BLANKS " \t"

/* The two arguments for "%.*s" that print the word at text, cut to 40 characters. */
#define WORD(text) word_length(text), (text)

static const struct condition {
    const char *name;
    size_t offset; /* of its range in a rule */
    bool is_yes_or_no;
} conditions[] = {
    {"nodes", offsetof(struct bm_rule, nodes), false},
    {"ranks", offsetof(struct bm_rule, ranks), false},
    {"levels", offsetof(struct bm_rule, levels), false},
    {"crowded", offsetof(struct bm_rule, crowded), true},
    {"bytes", offsetof(struct bm_rule, bytes), false},
};
#define CONDITIONS (sizeof conditions / sizeof *conditions)

static struct bm_range *range_of(const struct bm_rule *rule, const struct condition *condition)
{
    return (struct bm_range *) ((const char *) rule + condition->offset);
}

/* ---- Words. A take_ function that matches moves *text past the match and any blanks. ---- */

static int word_length(const char *text)
{
    size_t length = strcspn(text, BLANKS);
    return length < 40 ? (int) length : 40;
}

static bool take_prefix(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncasecmp(*text, prefix, length) != 0)
        return false;
    *text += length + strspn(*text + length, BLANKS);
    return true;
}

static bool take_word(const char **text, const char *word)
{
    size_t length = strlen(word);
    return strcspn(*text, BLANKS "=-,") == length && take_prefix(text, word);
}

/* Take a unit of size. Returns the power of two for which it stands, or -1 if there is none. */
static int take_unit(const char **text)
{
    static const char *const units[] = {"B", "K", "KB", "KiB", "M", "MB", "MiB", "G", "GB", "GiB"};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (take_word(text, units[i]))
            return 10 * (int) ((i + 2) / 3);
    return -1;
}

bool bm_rules_number(const char **text, uint64_t *number)
{
    if (!isdigit((unsigned char) **text))
        return false;
    char *end;
    errno = 0;
    uint64_t value = strtoull(*text, &end, 10);
    const char *rest = end + strspn(end, BLANKS);
    int unit = take_unit(&rest), shift = unit < 0 ? 0 : unit;
    if (errno || value > UINT64_MAX >> shift || (unit < 0 && !strchr(BLANKS "-", *end)))
        return false;
    *number = value << shift;
    *text = rest;
    return true;
}

/* Take a range: N, N-M, or N- for one without an upper end. */
static bool take_range(const char **text, struct bm_range *range)
{
    if (!bm_rules_number(text, &range->low))
        return false;
    range->high = take_prefix(text, "-") ? UINT64_MAX : range->low;
    if (range->high == UINT64_MAX && isdigit((unsigned char) **text) &&
        !bm_rules_number(text, &range->high))
        return false;
    return range->low <= range->high;
}

static bool take_yes_or_no(const char **text, struct bm_range *range)
{
    range->low = range->high = take_word(text, "yes");
    return range->low || take_word(text, "no");
}

/* ---- Lines ---- */

/* Add name to a list for an error message, which has room for size bytes. */
static void append_name(char *list, size_t size, const char *separator, const char *name)
{
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used ? separator : "", name);
}

bindmap_status_t bm_rules_collective(const char **text, enum bm_collective *collective)
{
    const char *start = *text;
    take_prefix(text, "MPI_");
    char names[256] = "";
    for (*collective = 0; *collective < BM_COLLECTIVES; ++*collective) {
        const char *name = bm_collective_name(*collective);
        if (take_word(text, name))
            return BINDMAP_OK;
        append_name(names, sizeof names, *collective + 1 < BM_COLLECTIVES ? ", " : " or ", name);
    }
    return bm_fail(BINDMAP_ERR_INPUT, "'%.*s' is not a collective; use %s", WORD(start), names);
}

static bindmap_status_t take_algorithm(const char **text, struct bm_rule *rule)
{
    char choices[128] = "";
    for (rule->algorithm = 0; rule->algorithm < BM_ALGORITHMS; rule->algorithm++) {
        if (!bm_algorithm_fits(rule->collective, rule->algorithm, 1) &&
            !bm_algorithm_fits(rule->collective, rule->algorithm, 2))
            continue;
        const char *name = bm_algorithm_name(rule->algorithm);
        if (take_word(text, name))
            return BINDMAP_OK;
        append_name(choices, sizeof choices, ", ", name);
    }
    return bm_fail(BINDMAP_ERR_INPUT, "%s needs one of its algorithms (%s), not '%.*s'",
                   bm_collective_name(rule->collective), choices, WORD(*text));
}

static bindmap_status_t take_condition(const char **text, struct bm_rule *rule, bool *seen)
{
    const char *start = *text;
    size_t i = 0;
    while (i < CONDITIONS && !take_word(text, conditions[i].name))
        i++;
    if (i == CONDITIONS || !take_prefix(text, "="))
        return bm_fail(BINDMAP_ERR_INPUT,
                       "'%.*s' is not a condition; use bytes=, nodes=, ranks=, levels= or crowded=",
                       WORD(start));
    const struct condition *condition = &conditions[i];
    if (seen[i])
        return bm_fail(BINDMAP_ERR_INPUT, "%s is given twice; write two rules", condition->name);
    seen[i] = true;

    const char *value = *text;
    struct bm_range *range = range_of(rule, condition);
    if (condition->is_yes_or_no ? take_yes_or_no(text, range) : take_range(text, range))
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_INPUT, "%s: '%.*s' is not %s", condition->name, WORD(value),
                   condition->is_yes_or_no ? "yes or no"
                                           : "a number or a rising range, like 8, 2-64K or 1M-");
}

static bindmap_status_t parse_rule(const char *text, int line, struct bm_rules *rules)
{
    if (rules->count == BM_MAX_RULES)
        return bm_fail(BINDMAP_ERR_INPUT, "a file holds at most %d rules", BM_MAX_RULES);
    struct bm_rule rule = {.line = line};
    for (size_t i = 0; i < CONDITIONS; i++)
        range_of(&rule, &conditions[i])->high = UINT64_MAX;
    bindmap_status_t status = bm_rules_collective(&text, &rule.collective);
    if (status == BINDMAP_OK)
        status = take_algorithm(&text, &rule);
    bool seen[CONDITIONS] = {false};
    while (status == BINDMAP_OK && *text)
        status = take_condition(&text, &rule, seen);
    if (status == BINDMAP_OK)
        rules->rule[rules->count++] = rule;
    return status;
}

static bindmap_status_t parse_format(const char *text)
{
    uint64_t format;
    if (!take_word(&text, "format") || !bm_rules_number(&text, &format) || *text)
        return bm_fail(BINDMAP_ERR_INPUT, "a rules file starts with the line 'format %d'",
                       BM_RULES_FORMAT);
    if (format != BM_RULES_FORMAT)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "this bindmap reads format %d, not %" PRIu64 "; run 'bindmap tune' again",
                       BM_RULES_FORMAT, format);
    return BINDMAP_OK;
}

/* ---- Files ---- */

/* Parse a whole file. text is a buffer with room for the longest line that a file can have. */
static bindmap_status_t parse(FILE *in, const char *name, char *text, struct bm_rules *rules)
{
    bool has_format = false;
    size_t bytes = 0;
    for (int number = 1; !feof(in); number++) {
        bindmap_status_t status = bm_read_line(in, text, BM_MAX_RULES_BYTES + 2);
        if ((bytes += strlen(text) + !feof(in)) > BM_MAX_RULES_BYTES)
            return bm_fail(BINDMAP_ERR_INPUT, "%s is over %d MiB, the limit for a rules file", name,
                           BM_MAX_RULES_BYTES >> 20);
        if (status != BINDMAP_OK)
            return bm_fail(status, "%s: %s", name, bindmap_last_error());
        char *line = text;
        line[strcspn(line, "#")] = '\0';
        line += strspn(line, BLANKS);
        if (!*line)
            continue;
        /* Files that were concatenated repeat the format line. */
        bool is_format = !has_format || strncasecmp(line, "format", strlen("format")) == 0;
        if ((is_format ? parse_format(line) : parse_rule(line, number, rules)) != BINDMAP_OK)
            return bm_fail(BINDMAP_ERR_INPUT, "%s: line %d: %s", name, number,
                           bindmap_last_error());
        has_format = true;
    }
    if (!has_format)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "%s has no 'format %d' line; 'bindmap tune' writes a "
                       "rules file",
                       name, BM_RULES_FORMAT);
    return BINDMAP_OK;
}

bindmap_status_t bm_rules_read(FILE *in, const char *name, struct bm_rules *rules)
{
    char *text = malloc(BM_MAX_RULES_BYTES + 2);
    struct bm_rules found = {.rule = malloc(BM_MAX_RULES * sizeof *found.rule)};
    bindmap_status_t status = text && found.rule ? parse(in, name, text, &found) : bm_fail_memory();
    free(text);
    if (status == BINDMAP_OK)
        *rules = found;
    else
        free(found.rule);
    return status;
}

bindmap_status_t bm_rules_load_setting(struct bm_rules *rules)
{
    const char *path = bm_setting(BM_RULES_VARIABLE);
    *rules = (struct bm_rules){0};
    if (!path)
        return BINDMAP_OK;
    FILE *in = fopen(path, "re");
    if (!in)
        return bm_fail(BINDMAP_ERR_INPUT, BM_RULES_VARIABLE ": %s: %s", path, strerror(errno));
    bindmap_status_t status = bm_rules_read(in, path, rules);
    fclose(in);
    return status ? bm_fail(status, BM_RULES_VARIABLE ": %s", bindmap_last_error()) : BINDMAP_OK;
}

void bm_rules_write_format(FILE *out)
{
    fprintf(out, "format %d\n", BM_RULES_FORMAT);
}

void bm_rules_write_rule(FILE *out, const struct bm_rule *rule)
{
    fprintf(out, "%-20s %-6s", bm_collective_name(rule->collective),
            bm_algorithm_name(rule->algorithm));
    for (const struct condition *condition = conditions; condition < conditions + CONDITIONS;
         condition++) {
        struct bm_range range = *range_of(rule, condition);
        if (range.low == 0 && range.high == UINT64_MAX)
            continue;
        fprintf(out, " %s=", condition->name);
        if (condition->is_yes_or_no)
            fputs(range.low ? "yes" : "no", out);
        else if (range.low == range.high)
            fprintf(out, "%" PRIu64, range.low);
        else if (range.high == UINT64_MAX)
            fprintf(out, "%" PRIu64 "-", range.low);
        else
            fprintf(out, "%" PRIu64 "-%" PRIu64, range.low, range.high);
    }
    fputc('\n', out);
}
