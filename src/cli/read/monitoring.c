/* Parses the output of Open MPI's monitoring. The first word of a line says what it counts:
 *
 *   E    FROM TO N bytes ...     messages; these are the traffic
 *   I    FROM TO N bytes ...     messages within collectives, if the user had them kept out of E
 *   S, R FROM TO N bytes ...     one-sided calls
 *   C    FROM TO N bytes ...     the arguments of collectives, whose messages are in E or I
 *   D    NAME procs: 0,1,2       a communicator
 *   O2A, A2O, A2A FROM N bytes   the collectives of that communicator
 */
#include "cli/read/monitoring.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"

/* Open MPI writes tabs. The others come from a spreadsheet. */
#define SEPARATORS " \t,;\""
#define DIGITS "0123456789"

static const struct line_type {
    const char *word;
    int ranks; /* how many ranks come before the bytes */
} line_types[] = {{"E", 2}, {"I", 2},   {"S", 2},   {"R", 2},
                  {"C", 2}, {"O2A", 1}, {"A2O", 1}, {"A2A", 1}};

struct line {
    const struct line_type *type;
    unsigned long long rank[2], bytes;
};

/* If the next word is word, advance *text past it and return true. */
static bool take_word(const char **text, const char *word)
{
    const char *start = *text + strspn(*text, SEPARATORS);
    size_t length = strcspn(start, SEPARATORS);
    if (length != strlen(word) || strncasecmp(start, word, length) != 0)
        return false;
    *text = start + length;
    return true;
}

/* As take_word, for a whole number. One that is too large becomes ULLONG_MAX. */
static bool take_number(const char **text, unsigned long long *number)
{
    const char *start = *text + strspn(*text, SEPARATORS);
    size_t length = strcspn(start, SEPARATORS);
    *number = strtoull(start, NULL, 10);
    *text = start + length;
    return length > 0 && length == strspn(start, DIGITS);
}

static bool parse_counts(const char *text, struct line *line)
{
    *line = (struct line){0};
    for (size_t i = 0; i < sizeof line_types / sizeof *line_types && !line->type; i++)
        if (take_word(&text, line_types[i].word))
            line->type = &line_types[i];
    return line->type && take_number(&text, &line->rank[0]) &&
           (line->type->ranks < 2 || take_number(&text, &line->rank[1])) &&
           take_number(&text, &line->bytes) && take_word(&text, "bytes");
}

bool cli_monitoring_starts(const char *text)
{
    /* A damaged line counts too, so that it is reported and not skipped as a title. */
    struct line line;
    bool is_whole = parse_counts(text, &line);
    return is_whole || (line.type && strcasestr(text, "msgs sent")) ||
           (take_word(&text, "#") && take_word(&text, "POINT") && take_word(&text, "TO") &&
            take_word(&text, "POINT") && !text[strspn(text, SEPARATORS)]);
}

static bindmap_status_t check_rank(unsigned long long rank, int rank_limit)
{
    if (rank < (unsigned long long) rank_limit)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_INPUT, "rank %llu is past the %s %d ranks", rank,
                   rank_limit < BM_MAX_ORDER_RANKS ? "job's" : "limit of", rank_limit);
}

/* The members of MPI_COMM_WORLD give the size of the job, even if its last ranks send nothing. A
 * program can rename that communicator, so this reads the members of all of them. */
static bindmap_status_t read_members(struct cli_monitoring *monitoring, const char *list,
                                     int rank_limit)
{
    bindmap_status_t status = BINDMAP_OK;
    for (unsigned long long rank; take_number(&list, &rank);) {
        if ((status = check_rank(rank, rank_limit)) != BINDMAP_OK)
            break;
        if ((int) rank >= monitoring->world_size)
            monitoring->world_size = (int) rank + 1;
    }
    return status;
}

bindmap_status_t cli_monitoring_read(struct cli_monitoring *monitoring, const char *text,
                                     int rank_limit, struct bm_traffic *traffic)
{
    text += strspn(text, SEPARATORS);
    if (!*text || *text == '#')
        return BINDMAP_OK;
    const char *members = strcasestr(text, "procs:");
    if (members && take_word(&text, "D"))
        return read_members(monitoring, members + strlen("procs:"), rank_limit);
    struct line line;
    if (!parse_counts(text, &line))
        return bm_fail(BINDMAP_ERR_INPUT,
                       "it is not a line of Open MPI's monitoring, like 'E 0 1 800 bytes'; give "
                       "the files of pml_monitoring_filename as they were written");
    bindmap_status_t status;
    if ((status = check_rank(line.rank[0], rank_limit)) != BINDMAP_OK ||
        (status = check_rank(line.rank[1], rank_limit)) != BINDMAP_OK)
        return status;
    int from = (int) line.rank[0], to = (int) line.rank[1];
    monitoring->has_file[from / 8] |= (uint8_t) (1 << from % 8);
    monitoring->has_internal |= *line.type->word == 'I';
    /* An entry without bytes still shows that its ranks exist. */
    return bm_traffic_add(traffic, from, to, *line.type->word == 'E' ? line.bytes : 0);
}

bindmap_status_t cli_monitoring_check(const struct cli_monitoring *monitoring)
{
    for (int rank = 0; rank < monitoring->world_size; rank++)
        if (!(monitoring->has_file[rank / 8] >> rank % 8 & 1))
            return bm_fail(BINDMAP_ERR_INPUT,
                           "the job had %d ranks, but the file of rank %d is missing; give them "
                           "all, as in '--traffic NAME.*.prof'",
                           monitoring->world_size, rank);
    return BINDMAP_OK;
}
