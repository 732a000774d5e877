/* Writes JSON values with no JSON library, so that it can run inside a user's program. Each
 * function writes prefix as it is, and then the value. The output is all ASCII. */
#ifndef BM_REPORT_JSON_H
#define BM_REPORT_JSON_H

#include <stdbool.h>
#include <stdio.h>

void bm_json_string(FILE *out, const char *prefix, const char *text);

/* Writes nothing if text is NULL. */
void bm_json_optional(FILE *out, const char *prefix, const char *text);

/* Write a number that is not negative, with nine decimals. */
void bm_json_amount(FILE *out, const char *prefix, double amount);

void bm_json_numbers(FILE *out, const char *prefix, const int *numbers, int count);

static inline const char *bm_json_boolean(bool value)
{
    return value ? "true" : "false";
}

/* What stands before the element at position in a list. */
static inline const char *bm_json_comma(int position)
{
    return position ? ", " : "";
}

static inline const char *bm_json_line_break(int position)
{
    return position ? ",\n  " : "\n  ";
}

#endif
