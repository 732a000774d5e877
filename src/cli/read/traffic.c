/* Parses traffic files and grid sizes for `bindmap order`. Traffic files often come from scripts
 * and spreadsheets, so the parser accepts several separators, comments, titles and a header. */
#include "cli/read/traffic.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"
#include "util/lines.h"

#define LINE_SIZE 4096
#define MAX_FIELDS 32
#define MAX_TITLE_LINES 100
#define MAX_LINES (2L * BM_MAX_TRAFFIC_ENTRIES)
#define DIGITS "0123456789"

enum column {
    FROM,
    TO,
    BYTES,
    COLUMNS
};

struct reader {
    struct bm_traffic *traffic;
    int rank_limit;
    long line;
    int titles; /* the number of lines skipped above the data */
    bool has_data;
    bool is_monitoring;  /* the rest of the file is Open MPI's monitoring */
    int width;           /* the fields that a line should have: 3, or as many as the header */
    int column[COLUMNS]; /* the index of each column among those fields */

    /* The current line */
    int count;               /* its fields, up to the last that is not empty */
    bool keeps_empty_fields; /* false if white space separates the fields */
    char *field[MAX_FIELDS];
    char *text;
};

/* ---- Lines and fields ---- */

static char *trim(char *text)
{
    static const char padding[] = " \t\"'";
    char *end = strchr(text, '\0');
    while (end > text && strchr(padding, end[-1]))
        *--end = '\0';
    return text + strspn(text, padding);
}

/* Cut the line at its first '#', unless that starts a spreadsheet's error value, such as #N/A or
 * #VALUE!. Such a value stands where a number should be, and must be reported, not skipped. */
static void drop_comment(char *text)
{
    char *mark = strchr(text, '#');
    if (!mark)
        return;
    size_t length = 1 + strspn(mark + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    if (strncmp(mark, "#N/A", 4) != 0 &&
        (length == 1 || (mark[length] != '!' && mark[length] != '?')))
        *mark = '\0';
}

/* Split the current line into fields. The separator is the semicolon if the line has one, else the
 * comma if one comes before any tab, else white space. */
static void split(struct reader *reader)
{
    char *rest = reader->text;
    drop_comment(rest);
    rest += strspn(rest, " \t");
    const char *separators = strchr(rest, ';')                   ? ";"
                             : rest[strcspn(rest, ",\t")] == ',' ? ","
                                                                 : " \t";
    reader->keeps_empty_fields = *separators != ' ';
    reader->count = 0;
    for (int fields = 0; rest && fields < MAX_FIELDS;) {
        char *field = reader->field[fields] = trim(strsep(&rest, separators));
        fields += *field || reader->keeps_empty_fields;
        if (*field)
            reader->count = fields;
    }
}

static bool to_number(const char *text, long double *number)
{
    char *end;
    if (text[strspn(text, DIGITS "+-.eE")])
        return false;
    *number = strtold(text, &end);
    return end > text && !*end;
}

/* ---- Titles and headers ---- */

/* The column that a word such as "Source rank" names, or COLUMNS. */
static enum column column_named(const char *field)
{
    static const char *const names[COLUMNS][7] = {
        {"from", "source", "src", "sender", "origin"},
        {"to", "destination", "dest", "dst", "receiver", "target"},
        {"bytes", "size", "volume", "weight"},
    };
    for (enum column column = FROM; column < COLUMNS; column++)
        for (const char *const *name = names[column]; *name; name++)
            if (!strncasecmp(field, *name, strlen(*name)) &&
                !isalpha((unsigned char) field[strlen(*name)]))
                return column;
    return COLUMNS;
}

/* If the current line names all three columns, record where they are and return true. The header
 * may have other columns too. */
static bool read_header(struct reader *reader)
{
    int column[COLUMNS + 1] = {-1, -1, -1}, width = 0;
    for (int i = 0; i < reader->count; i++) {
        enum column named = column_named(reader->field[i]);
        if (column[named] < 0)
            column[named] = width;
        /* Splitting at white space makes two fields of "from rank" or "size (bytes)". The second is
         * not a column. */
        width += strcasecmp(reader->field[i], "rank") != 0 && *reader->field[i] != '(';
    }
    if (column[FROM] < 0 || column[TO] < 0 || column[BYTES] < 0)
        return false;
    memcpy(reader->column, column, sizeof reader->column);
    reader->width = width;
    return true;
}

/* Whether the current line is text, such as a title or a header. Numbers with one bad field among
 * them count as data, so that the bad field is reported. */
static bool is_title(const struct reader *reader)
{
    int numbers = 0, words = 0;
    long double number;
    for (int i = 0; i < reader->count; i++) {
        numbers += to_number(reader->field[i], &number);
        words += *reader->field[i] != '\0';
    }
    words -= numbers;
    return words > 1 || (words == 1 && numbers < 2);
}

/* ---- Data ---- */

static bindmap_status_t read_rank(const struct reader *reader, const char *text, int *rank)
{
    long double number;
    if (!*text)
        return bm_fail(BINDMAP_ERR_INPUT, "a rank is absent; a line is FROM TO BYTES");
    if (!to_number(text, &number) || number != floorl(number))
        return bm_fail(BINDMAP_ERR_INPUT, "'%.40s' is not a rank", text);
    if (number < 0)
        return bm_fail(BINDMAP_ERR_INPUT, "rank %.40s is negative", text);
    if (number >= reader->rank_limit)
        return bm_fail(BINDMAP_ERR_INPUT, "rank %.40s is past the %s %d ranks", text,
                       reader->rank_limit < BM_MAX_ORDER_RANKS ? "job's" : "limit of",
                       reader->rank_limit);
    *rank = (int) number;
    return BINDMAP_OK;
}

/* Parse a number of bytes. The decimal mark can be a point or a comma. Numbers like 1,500 and 1.500
 * are rejected, since in some locales the mark separates thousands. */
static bindmap_status_t read_bytes(char *text, uint64_t *bytes)
{
    size_t whole = strspn(text, DIGITS);
    char mark = text[whole];
    bool has_mark = mark == '.' || mark == ',';
    if (has_mark && whole <= 3 && *text != '0' && strspn(text + whole + 1, DIGITS) == 3 &&
        !text[whole + 4])
        return bm_fail(BINDMAP_ERR_INPUT, "'%s' bytes is ambiguous; write it without the '%c'",
                       text, mark);
    long double number;
    text[whole] = (char) (has_mark ? '.' : mark);
    bool is_number = to_number(text, &number);
    text[whole] = mark;
    if (!is_number || number < 0)
        return bm_fail(BINDMAP_ERR_INPUT, "'%.40s' is not a number of bytes, like 1500000 or 1.5e6",
                       text);
    *bytes = number > BM_MAX_TRAFFIC_BYTES ? UINT64_MAX : (uint64_t) roundl(number);
    return BINDMAP_OK;
}

static bindmap_status_t read_entry(struct reader *reader)
{
    const int *column = reader->column;
    reader->has_data = true;
    if (reader->count > reader->width ||
        (reader->count < reader->width && !reader->keeps_empty_fields) ||
        reader->count <= column[FROM] || reader->count <= column[TO] ||
        reader->count <= column[BYTES])
        return bm_fail(BINDMAP_ERR_INPUT, "it has %d field%s, but should have %d: FROM TO BYTES",
                       reader->count, reader->count == 1 ? "" : "s", reader->width);
    int from, to;
    uint64_t bytes;
    bindmap_status_t status;
    if ((status = read_rank(reader, reader->field[column[FROM]], &from)) != BINDMAP_OK ||
        (status = read_rank(reader, reader->field[column[TO]], &to)) != BINDMAP_OK ||
        (status = read_bytes(reader->field[column[BYTES]], &bytes)) != BINDMAP_OK)
        return status;
    return bm_traffic_add(reader->traffic, from, to, bytes);
}

/* Handle the current line as data, a header or a title. A header may recur after data, as it does
 * in files that were concatenated. */
static bindmap_status_t take_line(struct reader *reader)
{
    split(reader);
    if (reader->count == 0)
        return BINDMAP_OK;
    if ((reader->has_data && isdigit((unsigned char) *reader->field[0])) || !is_title(reader))
        return read_entry(reader);
    if (read_header(reader))
        return BINDMAP_OK;
    return reader->has_data || ++reader->titles > MAX_TITLE_LINES ? read_entry(reader) : BINDMAP_OK;
}

/* Read the next line, in the format that the file has shown so far. */
static bindmap_status_t read_line(FILE *in, struct reader *reader,
                                  struct cli_monitoring *monitoring)
{
    if (reader->line > MAX_LINES)
        return bm_fail(BINDMAP_ERR_INPUT, "this is past the limit of %ld lines", MAX_LINES);
    bindmap_status_t status = bm_read_line(
        in, reader->text, reader->is_monitoring ? CLI_MONITORING_LINE_SIZE : LINE_SIZE);
    if (status != BINDMAP_OK)
        return status;
    if (!reader->has_data && !reader->is_monitoring)
        reader->is_monitoring = cli_monitoring_starts(reader->text);
    return reader->is_monitoring
               ? cli_monitoring_read(monitoring, reader->text, reader->rank_limit, reader->traffic)
               : take_line(reader);
}

bindmap_status_t cli_traffic_read(FILE *in, void *files)
{
    struct cli_traffic_files *shared = files;
    struct reader reader = {shared->traffic,
                            shared->rank_count ? shared->rank_count : BM_MAX_ORDER_RANKS,
                            .width = COLUMNS, .column = {0, 1, 2}};
    /* This is too large for the stack. Only the pages that a line reaches take memory. */
    static char text[CLI_MONITORING_LINE_SIZE];
    reader.text = text;
    bindmap_status_t status = BINDMAP_OK;
    while (status == BINDMAP_OK && !feof(in)) {
        reader.line++;
        status = read_line(in, &reader, &shared->monitoring);
    }
    return status ? bm_fail(status, "line %ld: %s", reader.line, bindmap_last_error()) : status;
}

bindmap_status_t cli_traffic_finish(struct cli_traffic_files *files)
{
    bindmap_status_t status = cli_monitoring_check(&files->monitoring);
    if (status != BINDMAP_OK)
        return status;
    if (files->traffic->count == 0)
        return bm_fail(BINDMAP_ERR_INPUT, "it has no traffic between two ranks; %s",
                       files->monitoring.has_internal
                           ? "to count collectives too, run with pml_monitoring_enable 1"
                           : "its lines should be FROM TO BYTES");
    if (files->rank_count)
        files->traffic->rank_count = files->rank_count;
    return BINDMAP_OK;
}

bindmap_status_t cli_grid_parse(const char *text, bool is_periodic, struct bm_grid *grid)
{
    *grid = BM_GRID_POINT;
    for (const char *at = text;; at++) {
        char *end;
        long length = strtol(at, &end, 10);
        at = end + strspn(end, " \t\r\n");
        if (length < 1 || (*at && !strchr("xX*,", *at)))
            return bm_fail(BINDMAP_ERR_INPUT, "'%s' is not a grid, like 16x16x8", text);
        if (length > BM_MAX_ORDER_RANKS ||
            !bm_grid_extend(grid, (int) length, is_periodic, BM_MAX_ORDER_RANKS))
            return bm_fail(BINDMAP_ERR_INPUT, "%s is past the limit of %d ranks", text,
                           BM_MAX_ORDER_RANKS);
        if (!*at)
            return BINDMAP_OK;
    }
}
