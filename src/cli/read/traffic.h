/* Reads the input of `bindmap order`: a file with lines of FROM TO BYTES, or the size of a grid. */
#ifndef BM_CLI_READ_TRAFFIC_H
#define BM_CLI_READ_TRAFFIC_H

#include <stdio.h>

#include "order/graph.h"

/* Add the file's lines to traffic. If traffic->rank_count is set, every rank must be below it.
 * Fails with BINDMAP_ERR_INPUT and a message that names the line. */
bindmap_status_t cli_traffic_read(FILE *in, struct bm_traffic *traffic);

/* Parse a grid such as "16x16x8". Fails with BINDMAP_ERR_INPUT. */
bindmap_status_t cli_grid_parse(const char *text, bool is_periodic, struct bm_grid *grid);

#endif
