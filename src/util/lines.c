/* Reading a text file line by line. */
#include "util/lines.h"

#include <errno.h>
#include <string.h>

#include "util/error.h"

size_t bm_byte_order_mark_length(const char *text, size_t size)
{
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/* This uses fscanf rather than getline, which has no length limit and would take all memory on a
 * file without newlines, such as /dev/zero. */
bindmap_status_t bm_read_line(FILE *in, char *text, size_t size)
{
    char format[40];
    int length = 0;
    snprintf(format, sizeof format, "%%%zu[^\r\n]%%n", size - 1);
    if (fscanf(in, format, text, &length) != 1)
        *text = '\0';
    int end = getc(in), next;
    if (end == '\r' && (next = getc(in)) != '\n')
        ungetc(next, in);
    if (ferror(in))
        return bm_fail(BINDMAP_ERR_INPUT, "%s", strerror(errno));
    if (strlen(text) < (size_t) length)
        return bm_fail(BINDMAP_ERR_INPUT, "this is not plain text; save it as ASCII or UTF-8");
    if (end != EOF && end != '\n' && end != '\r')
        return bm_fail(BINDMAP_ERR_INPUT, "it is longer than the limit of %d bytes", length);
    size_t mark = bm_byte_order_mark_length(text, (size_t) length);
    memmove(text, text + mark, (size_t) length - mark + 1);
    return BINDMAP_OK;
}
