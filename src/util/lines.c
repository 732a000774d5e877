/* Reading a text file line by line. */
#include "util/lines.h"

#include <errno.h>
#include <string.h>

#include "util/error.h"

size_t bm_byte_order_mark_length(const char *text, size_t size)
{
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/* getline will not do, because it has no limit: on a file without newlines, such as /dev/zero, it
 * would take all memory. */
bindmap_status_t bm_read_line(FILE *in, char *text, size_t size)
{
    size_t length = 0;
    int c;
    while ((c = getc_unlocked(in)) != EOF && c != '\n' && c != '\r' && c != '\0' &&
           length < size - 1)
        text[length++] = (char) c;
    text[length] = '\0';
    if (c == '\0')
        return bm_fail(BINDMAP_ERR_INPUT, "this is not plain text; save it as ASCII or UTF-8");
    if (c != EOF && c != '\n' && c != '\r')
        return bm_fail(BINDMAP_ERR_INPUT, "it is longer than the limit of %zu bytes", length);
    if (c == '\r' && (c = getc_unlocked(in)) != '\n')
        ungetc(c, in);
    if (ferror(in))
        return bm_fail(BINDMAP_ERR_INPUT, "%s", strerror(errno));
    size_t mark = bm_byte_order_mark_length(text, length);
    memmove(text, text + mark, length - mark + 1);
    return BINDMAP_OK;
}
