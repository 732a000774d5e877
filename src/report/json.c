/* Writes JSON strings and numbers. */
#include "report/json.h"

#include <inttypes.h>

#include "audit/text.h"

/* Characters other than printable ASCII are
 * escaped, with a surrogate pair above U+FFFF. */
void bm_json_string(FILE *out, const char *prefix, const char *text)
{
    fputs(prefix, out);
    fputc('"', out);
    for (uint32_t code; (code = bm_next_character(&text));) {
        if (code == '"' || code == '\\')
            fprintf(out, "\\%c", (int) code);
        else if (code >= ' ' && code <= '~')
            fputc((int) code, out);
        else if (code < 0x10000)
            fprintf(out, "\\u%04x", code);
        else
            fprintf(out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
    }
    fputc('"', out);
}

void bm_json_optional(FILE *out, const char *prefix, const char *text)
{
    if (text)
        bm_json_string(out, prefix, text);
}

/* %f cannot be used: its decimal point follows the locale of the user's program. */
void bm_json_amount(FILE *out, const char *prefix, double amount)
{
    uint64_t whole = (uint64_t) amount;
    uint64_t billionths = ((uint64_t) ((amount - (double) whole) * 2e9) + 1) / 2;
    fprintf(out, "%s%" PRIu64 ".%09" PRIu64, prefix, whole + billionths / 1000000000,
            billionths % 1000000000);
}

void bm_json_numbers(FILE *out, const char *prefix, const int *numbers, int count)
{
    fprintf(out, "%s[", prefix);
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%d", i ? "," : "", numbers[i]);
    fputc(']', out);
}
