/* Reading a text file line by line, as editors and spreadsheets save it. */
#ifndef BM_UTIL_LINES_H
#define BM_UTIL_LINES_H

#include <stdio.h>

#include "bindmap.h"

/* The length of the UTF-8 byte-order mark with which the size bytes at text start, or 0. */
size_t bm_byte_order_mark_length(const char *text, size_t size);

/* Read the next line into text, which has room for size bytes. A line ends with LF, CR or both.
 * The result has neither that ending nor a byte-order mark. Once feof(in) is true, the line that
 * was just read is the last; it is empty if the file ends with a line ending. Fails with
 * BINDMAP_ERR_INPUT if the line is too long, is not text, or cannot be read. */
bindmap_status_t bm_read_line(FILE *in, char *text, size_t size);

#endif
