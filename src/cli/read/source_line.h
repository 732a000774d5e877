/* Turns the address of a call in a rank's program into a place that its author knows. */
#ifndef BM_CLI_READ_SOURCE_LINE_H
#define BM_CLI_READ_SOURCE_LINE_H

#include <stdint.h>

struct cli_code_address {
    char *file;       /* the program or library */
    uint64_t base;    /* where the rank has mapped its first byte */
    uint64_t address; /* that the call returns to */
};

/* Returns "solver.c:88" if the file has debug information. Otherwise it returns the file's name and
 * the address for addr2line, and the function if that is known: "app+0x11d3 (solve)". A file that
 * has changed since the job started, in seconds since 1970, is not read. The caller frees the text,
 * which is NULL if memory ran out. */
char *cli_source_line(const struct cli_code_address *caller, int64_t started);

#endif
