/* Reads an input file that the user named on the command line. */
#ifndef BM_CLI_READ_INPUT_H
#define BM_CLI_READ_INPUT_H

#include <stdio.h>

#include "bindmap.h"

/* Call read on the file at path; "-" is standard input. A failure's message starts with the path.
 */
bindmap_status_t cli_read_file(const char *path, bindmap_status_t (*read)(FILE *in, void *context),
                               void *context);

#endif
