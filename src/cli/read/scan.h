/* Reads a JSON object one value at a time, and gives checked access to fields. Each element of a
 * top-level list is parsed alone, so parsing a report of any length needs only the memory of its
 * largest element. */
#ifndef BM_CLI_READ_SCAN_H
#define BM_CLI_READ_SCAN_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "bindmap.h"

#define CLI_MAX_REPORT_BYTES (1L << 30)
#define CLI_MAX_VALUE_BYTES (16L << 20)

/* Called for each key of the top-level object, with its value. If that is a list, it is called for
 * each element instead, with is_element set. value is freed when the call returns. */
typedef bindmap_status_t cli_value_reader(void *context, const char *key, json_t *value,
                                          bool is_element);

/* Read the object in the stream in, and call reader for its values. For error messages, noun says
 * what the file should be, such as "a report", and command is the command that writes one. Fails
 * with BINDMAP_ERR_INPUT and a message that says where, or with the status of reader. */
bindmap_status_t cli_scan(FILE *in, const char *noun, const char *command, cli_value_reader *reader,
                          void *context);

/* Check value, which is the field "format": it must be a number from 1 to latest. */
bindmap_status_t cli_check_format(const json_t *value, int latest);

/* Read a required value or field. A bad one sets *status, unless that holds a failure already, and
 * returns min or "". So a caller can read many fields and check *status once. */
int cli_as_int(const json_t *value, const char *name, int min, int max, bindmap_status_t *status);
int cli_get_int(const json_t *object, const char *name, int min, int max, bindmap_status_t *status);
const char *cli_get_text(const json_t *object, const char *name, bindmap_status_t *status);

/* Read an optional field. If it is missing or null, these return fallback, "", NULL and NULL.
 * Jansson treats NULL as an empty list. fallback is also the lowest valid number. The caller frees
 * the copy of a text. */
int cli_get_int_or(const json_t *object, const char *name, int max, int fallback,
                   bindmap_status_t *status);
const char *cli_get_text_or(const json_t *object, const char *name, bindmap_status_t *status);
char *cli_copy_text(const json_t *object, const char *name, bindmap_status_t *status);
json_t *cli_get_list(const json_t *object, const char *name, int max_length,
                     bindmap_status_t *status);

/* Read an optional number that must not be negative. A missing one counts as zero. A count is exact
 * if it is a JSON integer, whose low digits a double would lose. */
double cli_get_amount(const json_t *object, const char *name, bindmap_status_t *status);
uint64_t cli_get_count(const json_t *object, const char *name, bindmap_status_t *status);

#endif
