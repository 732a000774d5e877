/* A streaming reader for large JSON files. It scans the punctuation of the top-level object and of
 * its lists by hand, and has Jansson parse each value inside them. */
#include "cli/read/scan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/lines.h"

#define WINDOW_BYTES (2 * CLI_MAX_VALUE_BYTES)
#define FIRST_WINDOW_BYTES 4096
#define MAX_TREE_BYTES (128L << 20)

struct scanner {
    FILE *in;
    char *window; /* the buffer that holds a part of the input */
    char *at;     /* the next unread byte in it */
    char *end;    /* the end of its data */
    long size;    /* of the window */
    long total;   /* bytes read */
    long line;
    bindmap_status_t status;
    cli_value_reader *reader;
    void *context;
};

/* The bytes that Jansson may still allocate for the current value. A limit on the text is not
 * enough: "[[],[],...]" takes fifty times its length in memory. */
static long tree_budget;

static void *budgeted_malloc(size_t size)
{
    tree_budget -= (long) size + 16;
    return tree_budget < 0 ? NULL : malloc(size);
}

static void fail(struct scanner *scanner, const char *why)
{
    if (scanner->status == BINDMAP_OK)
        scanner->status = bm_fail(BINDMAP_ERR_INPUT, "line %ld: %s", scanner->line, why);
}

static bindmap_status_t fail_size(void)
{
    return bm_fail(BINDMAP_ERR_INPUT, "it is larger than the limit of %ld MiB",
                   CLI_MAX_REPORT_BYTES >> 20);
}

/* Move the unread bytes to the front of the window, double its size up to WINDOW_BYTES, and fill
 * the rest from the file. */
static void read_more(struct scanner *scanner)
{
    long kept = scanner->end - scanner->at;
    long size = scanner->size < WINDOW_BYTES ? 2 * scanner->size : WINDOW_BYTES;
    memmove(scanner->window, scanner->at, (size_t) kept);
    char *window = realloc(scanner->window, (size_t) size);
    if (!window) {
        scanner->status = bm_fail_memory();
        return;
    }
    long got = (long) fread(window + kept, 1, (size_t) (size - kept), scanner->in);
    scanner->window = scanner->at = window;
    scanner->end = window + kept + got;
    scanner->size = size;
    scanner->total += got;
    if (ferror(scanner->in))
        scanner->status = bm_fail(BINDMAP_ERR_INPUT, "%s", strerror(errno));
    else if (scanner->total > CLI_MAX_REPORT_BYTES)
        scanner->status = fail_size();
}

/* Read until the window holds at least need unread bytes, or the input ends. */
static void fill(struct scanner *scanner, long need)
{
    while (scanner->end - scanner->at < need && !feof(scanner->in) && scanner->status == BINDMAP_OK)
        read_more(scanner);
}

/* Skip white space, and return the next character without consuming it. Returns EOF at the end or
 * after a failure. */
static int peek(struct scanner *scanner)
{
    for (;; scanner->at++) {
        fill(scanner, 1);
        if (scanner->at == scanner->end || scanner->status != BINDMAP_OK)
            return EOF;
        char next = *scanner->at;
        if (next != ' ' && next != '\n' && next != '\r' && next != '\t')
            return (unsigned char) next;
        scanner->line += next == '\n';
    }
}

static bool accept(struct scanner *scanner, char wanted)
{
    bool is_there = peek(scanner) == wanted;
    scanner->at += is_there;
    return is_there;
}

static void expect(struct scanner *scanner, char wanted)
{
    char why[32];
    snprintf(why, sizeof why, "not JSON: '%c' expected", wanted);
    if (!accept(scanner, wanted))
        fail(scanner, peek(scanner) == EOF ? "the file is cut short" : why);
}

static void fail_to_parse(struct scanner *scanner, const json_error_t *error, long length)
{
    char why[JSON_ERROR_TEXT_LENGTH + 64];
    if (tree_budget < 0 || (length == CLI_MAX_VALUE_BYTES && error->position >= length))
        snprintf(why, sizeof why, "one value is past the limit of %ld MiB, or of %ld MiB in memory",
                 CLI_MAX_VALUE_BYTES >> 20, MAX_TREE_BYTES >> 20);
    else if (json_error_code(error) == json_error_premature_end_of_input &&
             error->position >= length)
        snprintf(why, sizeof why, "the file is cut short");
    else
        snprintf(why, sizeof why, "not JSON: %s", error->text[0] ? error->text : "out of memory");
    fail(scanner, why);
}

/* Parse the next JSON value, and advance past it. Returns NULL after a failure. */
static json_t *parse(struct scanner *scanner)
{
    peek(scanner);
    fill(scanner, CLI_MAX_VALUE_BYTES);
    if (scanner->status != BINDMAP_OK)
        return NULL;
    long length = scanner->end - scanner->at;
    if (length > CLI_MAX_VALUE_BYTES)
        length = CLI_MAX_VALUE_BYTES;

    json_error_t error;
    tree_budget = MAX_TREE_BYTES;
    json_set_alloc_funcs(budgeted_malloc, free);
    json_t *value =
        json_loadb(scanner->at, (size_t) length, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    json_set_alloc_funcs(malloc, free);

    const char *end = scanner->at + (error.position < length ? error.position : length);
    for (; scanner->at < end; scanner->at++)
        scanner->line += *scanner->at == '\n';
    if (!value)
        fail_to_parse(scanner, &error, length);
    return value;
}

static void read_value(struct scanner *scanner, const char *key, bool is_element)
{
    peek(scanner);
    long line = scanner->line;
    json_t *value = parse(scanner);
    if (!value)
        return;
    scanner->status = scanner->reader(scanner->context, key, value, is_element);
    if (scanner->status == BINDMAP_ERR_INPUT && is_element)
        bm_error_set("line %ld: in \"%s\": %s", line, key, bindmap_last_error());
    json_decref(value);
}

/* Read one "key": value pair of the top-level object. A list goes to the reader one element at a
 * time. */
static void read_member(struct scanner *scanner)
{
    if (peek(scanner) != '"')
        expect(scanner, '"');
    json_t *key = parse(scanner);
    expect(scanner, ':');
    if (!accept(scanner, '[')) {
        read_value(scanner, json_string_value(key), false);
    } else if (!accept(scanner, ']')) {
        do
            read_value(scanner, json_string_value(key), true);
        while (accept(scanner, ','));
        expect(scanner, ']');
    }
    json_decref(key);
}

static void read_document(struct scanner *scanner, const char *noun, const char *command)
{
    char why[128];
    snprintf(why, sizeof why, "not %s, which is a JSON object in UTF-8 from '%s'", noun, command);
    fill(scanner, 3);
    scanner->at += bm_byte_order_mark_length(scanner->at, (size_t) (scanner->end - scanner->at));
    if (!accept(scanner, '{'))
        fail(scanner, peek(scanner) == EOF ? "the file is empty" : why);
    if (!accept(scanner, '}')) {
        do
            read_member(scanner);
        while (accept(scanner, ','));
        expect(scanner, '}');
    }
    if (peek(scanner) != EOF)
        fail(scanner, "text follows the end of the object");
}

bindmap_status_t cli_scan(FILE *in, const char *noun, const char *command, cli_value_reader *reader,
                          void *context)
{
    struct stat file;
    if (fileno(in) >= 0 && fstat(fileno(in), &file) == 0 && file.st_size > CLI_MAX_REPORT_BYTES)
        return fail_size();
    char *window = malloc(FIRST_WINDOW_BYTES);
    if (!window)
        return bm_fail_memory();
    struct scanner scanner = {in,
                              window,
                              window,
                              window,
                              FIRST_WINDOW_BYTES,
                              .line = 1,
                              .reader = reader,
                              .context = context};
    read_document(&scanner, noun, command);
    free(scanner.window);
    return scanner.status;
}

/* ---- Fields ---- */

static const json_t *get_unless_null(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_null(value) ? NULL : value;
}

int cli_as_int(const json_t *value, const char *name, int min, int max, bindmap_status_t *status)
{
    double number = json_number_value(value);
    if (json_is_number(value) && number >= min && number <= max && number == (int) number)
        return (int) number;
    if (*status == BINDMAP_OK)
        *status = bm_fail(BINDMAP_ERR_INPUT, "\"%s\" must be a whole number from %d to %d", name,
                          min, max);
    return min;
}

bindmap_status_t cli_check_format(const json_t *value, int latest)
{
    bindmap_status_t status = BINDMAP_OK;
    int format = cli_as_int(value, "format", 1, INT32_MAX, &status);
    if (format > latest)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "it has format %d, but this bindmap reads format %d; use a later version",
                       format, latest);
    return status;
}

int cli_get_int(const json_t *object, const char *name, int min, int max, bindmap_status_t *status)
{
    return cli_as_int(json_object_get(object, name), name, min, max, status);
}

int cli_get_int_or(const json_t *object, const char *name, int max, int fallback,
                   bindmap_status_t *status)
{
    return get_unless_null(object, name) ? cli_get_int(object, name, fallback, max, status)
                                         : fallback;
}

const char *cli_get_text(const json_t *object, const char *name, bindmap_status_t *status)
{
    const char *text = json_string_value(json_object_get(object, name));
    if (!text && *status == BINDMAP_OK)
        *status = bm_fail(BINDMAP_ERR_INPUT, "\"%s\" must be a string", name);
    return text ? text : "";
}

const char *cli_get_text_or(const json_t *object, const char *name, bindmap_status_t *status)
{
    return get_unless_null(object, name) ? cli_get_text(object, name, status) : "";
}

json_t *cli_get_list(const json_t *object, const char *name, int max_length,
                     bindmap_status_t *status)
{
    json_t *list = json_object_get(object, name);
    if (json_is_array(list) && json_array_size(list) <= (size_t) max_length)
        return list;
    if (get_unless_null(object, name) && *status == BINDMAP_OK)
        *status =
            bm_fail(BINDMAP_ERR_INPUT, "\"%s\" must be a list of at most %d", name, max_length);
    return NULL;
}

char *cli_copy_text(const json_t *object, const char *name, bindmap_status_t *status)
{
    const char *text = cli_get_text_or(object, name, status);
    char *copy = *text ? strdup(text) : NULL;
    if (*text && !copy)
        *status = bm_fail_memory();
    return copy;
}

double cli_get_amount(const json_t *object, const char *name, bindmap_status_t *status)
{
    const json_t *value = json_object_get(object, name);
    double amount = json_number_value(value);
    if (!value || (json_is_number(value) && amount >= 0 && amount < 0x1p63))
        return amount;
    if (*status == BINDMAP_OK)
        *status = bm_fail(BINDMAP_ERR_INPUT, "\"%s\" must be a number from 0 to below 2^63", name);
    return 0;
}

uint64_t cli_get_count(const json_t *object, const char *name, bindmap_status_t *status)
{
    double amount = cli_get_amount(object, name, status);
    const json_t *value = json_object_get(object, name);
    return amount > 0 && json_is_integer(value) ? (uint64_t) json_integer_value(value)
                                                : (uint64_t) amount;
}
