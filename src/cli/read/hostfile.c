/* Parses host files. Each line names one host, in one of these forms:
 *
 *   HOST slots=4 max_slots=8    Open MPI
 *   HOST:4 ifhn=HOST-ib         Hydra and Intel MPI
 *   HOST 4                      LSF, for bsub -hostfile
 *   HOST                        PBS and LSF, which repeat the line for each slot
 */
#include "cli/read/hostfile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/lines.h"

#define LINE_SIZE 4096
#define MAX_LINES (1 << 23)
#define BLANKS " \t\f\v"
#define DIGITS "0123456789"
#define NO_COUNT (-1)

struct reader {
    struct cli_host_slots *file;
    bool is_in_comment; /* a C comment that began on an earlier line */
    bool has_counts;
    bool is_open_mpi; /* a count was given as KEY=VALUE */
};

/* What one line says about its host's slots. */
struct counts {
    int slots, max_slots;
};

/* Overwrite comments with blanks. All launchers know '#', and Open MPI also knows those of C. */
static void blank_comments(struct reader *reader, char *text)
{
    for (; *text; text++) {
        if (!strncmp(text, reader->is_in_comment ? "*/" : "/*", 2)) {
            reader->is_in_comment = !reader->is_in_comment;
            text[0] = text[1] = ' ';
        } else if (reader->is_in_comment) {
            *text = ' ';
        } else if (*text == '#' || !strncmp(text, "//", 2)) {
            *text = '\0';
            return;
        }
    }
}

/* Remove the blanks around '=' and ':', so that "slots = 4" is one word. */
static void join_pairs(char *text)
{
    char *kept = text;
    for (const char *at = text; *at;) {
        size_t blanks = strspn(at, BLANKS);
        if (blanks == 0)
            *kept++ = *at++;
        else if (at += blanks, kept > text && !strchr("=:", kept[-1]) && !strchr("=:", *at))
            *kept++ = ' ';
    }
    *kept = '\0';
}

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

static bindmap_status_t read_count(const char *text, int *count)
{
    if (*count != NO_COUNT)
        return bm_fail(BINDMAP_ERR_INPUT, "it gives the number of slots twice");
    if (!is_number(text) || strlen(text) > 9)
        return bm_fail(BINDMAP_ERR_INPUT, "'%.40s' is not a number of slots", text);
    *count = (int) strtol(text, NULL, 10);
    return BINDMAP_OK;
}

/* Whether key is in a list of names that ends with NULL. Open MPI takes '-' for '_'. */
static bool is_among(const char *key, size_t length, const char *const *names)
{
    for (; *names; names++) {
        size_t i = 0;
        while (i < length && (key[i] == '-' ? '_' : tolower((unsigned char) key[i])) == (*names)[i])
            i++;
        if (i == length && !(*names)[i])
            return true;
    }
    return false;
}

/* Read a word that follows the host. An unknown key is refused, since it may be a misspelt
 * "slots". */
static bindmap_status_t read_setting(struct reader *reader, const char *word, struct counts *counts)
{
    static const char *const slots[] = {"slots", "cpu", "count", NULL};
    static const char *const max_slots[] = {"max_slots", "slots_max", "max_cpu", "cpu_max",
                                            "max_count", "count_max", NULL};
    static const char *const others[] = {"user",    "username", "user_name", "port",
                                         "binding", "ifhn",     NULL};
    if (is_number(word))
        return read_count(word, &counts->slots);
    size_t length = strcspn(word, "=");
    if (!word[length])
        return bm_fail(BINDMAP_ERR_INPUT,
                       "'%.40s' follows the host; a line is HOST, HOST:N or HOST slots=N, and a "
                       "comment starts with #",
                       word);
    if (is_among(word, length, others)) {
        if (!reader->file->other_setting[0])
            snprintf(reader->file->other_setting, sizeof reader->file->other_setting, "%s", word);
        return BINDMAP_OK;
    }
    bool is_max = is_among(word, length, max_slots);
    if (!is_max && !is_among(word, length, slots))
        return bm_fail(BINDMAP_ERR_INPUT, "'%.40s' is not a known setting, such as slots=4", word);
    reader->is_open_mpi = true;
    return read_count(word + length + 1, is_max ? &counts->max_slots : &counts->slots);
}

/* Add a line that has only a name. What such lines mean is known only at the end of the file, so
 * until then they are counted as negative slots. Lines that repeat a name share one entry. */
static bindmap_status_t add_name(struct bm_hosts *hosts, const char *name)
{
    int last = hosts->count - 1;
    if (last < 0 || hosts->slots[last] > 0 || strcmp(name, hosts->names[last]) != 0)
        return bm_hosts_expand(hosts, name, -1);
    hosts->slots[last]--;
    return BINDMAP_OK;
}

static bindmap_status_t read_host(struct reader *reader, char *rest)
{
    blank_comments(reader, rest);
    join_pairs(rest);
    if (!*rest)
        return BINDMAP_OK;
    char *count = strsep(&rest, " "), *name = strsep(&count, ":");
    struct counts counts = {NO_COUNT, NO_COUNT};
    bindmap_status_t status = count ? read_count(count, &counts.slots) : BINDMAP_OK;
    while (status == BINDMAP_OK && rest)
        status = read_setting(reader, strsep(&rest, " "), &counts);
    if (status != BINDMAP_OK)
        return status;
    if (is_number(name))
        return bm_fail(BINDMAP_ERR_INPUT, "'%.40s' is a number, but a line starts with a host",
                       name);
    int slots = counts.slots == NO_COUNT ? counts.max_slots : counts.slots;
    if (slots == NO_COUNT)
        return add_name(&reader->file->hosts, name);
    reader->has_counts = true;
    return slots ? bm_hosts_expand(&reader->file->hosts, name, slots) : BINDMAP_OK;
}

bindmap_status_t cli_hostfile_read(FILE *in, void *host_slots)
{
    struct reader reader = {.file = host_slots};
    char text[LINE_SIZE];
    for (int line = 1; !feof(in); line++) {
        bindmap_status_t status =
            line > MAX_LINES
                ? bm_fail(BINDMAP_ERR_INPUT, "this is past the limit of %d lines", MAX_LINES)
                : bm_read_line(in, text, sizeof text);
        if (status != BINDMAP_OK || (status = read_host(&reader, text)) != BINDMAP_OK)
            return bm_fail(status, "line %d: %s", line, bindmap_last_error());
    }
    if (reader.is_in_comment)
        return bm_fail(BINDMAP_ERR_INPUT, "a comment that starts with /* has no end");
    /* Open MPI gives a host without a count as many slots as it has cores. */
    struct bm_hosts *hosts = &reader.file->hosts;
    for (int i = 0; i < hosts->count; i++)
        if (hosts->slots[i] < 0)
            hosts->slots[i] = reader.is_open_mpi ? 0 : -hosts->slots[i];
    reader.file->has_only_names = !reader.has_counts;
    return bm_hosts_merge(hosts);
}
