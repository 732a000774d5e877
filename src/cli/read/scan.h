/* Reads a JSON object piece by piece: each element of a list at its top level is parsed alone, so
 * a report of any length needs the memory of its largest piece. Also checked access to fields. */
#ifndef BM_CLI_READ_SCAN_H
#define BM_CLI_READ_SCAN_H

#include <jansson.h>
#include <stdbool.h>

#include "bindmap.h"

#define CLI_MAX_REPORT_BYTES (1L << 30)
#define CLI_MAX_VALUE_BYTES (16L << 20)

/* Gets the value of key or, with is_element, one element of it. It does not own value. */
typedef bindmap_status_t cli_value_reader(void *context, const char *key, json_t *value,
                                          bool is_element);

/* noun, such as "a report", is what the file should be, and command makes one. Fails with
 * BINDMAP_ERR_INPUT and a line that says where, or as reader does. */
bindmap_status_t cli_scan(FILE *in, const char *noun, const char *command, cli_value_reader *reader,
                          void *context);

/* Fail unless value, that of "format", is a number from 1 to latest. */
bindmap_status_t cli_check_format(const json_t *value, int latest);

/* The first failure sticks in *status; a field that fails gives a harmless value. */
int cli_as_int(const json_t *value, const char *name, int min, int max, bindmap_status_t *status);
int cli_get_int(const json_t *object, const char *name, int min, int max, bindmap_status_t *status);
const char *cli_get_text(const json_t *object, const char *name, bindmap_status_t *status);

/* These take a missing field, or null, for fallback, "" and an empty list. */
int cli_get_int_or(const json_t *object, const char *name, int max, int fallback,
                   bindmap_status_t *status);
const char *cli_get_text_or(const json_t *object, const char *name, bindmap_status_t *status);
json_t *cli_get_list(const json_t *object, const char *name, int max_length,
                     bindmap_status_t *status);

#endif
