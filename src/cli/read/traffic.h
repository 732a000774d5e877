/* Reads the input of `bindmap order`: files with lines of FROM TO BYTES, those of Open MPI's
 * monitoring, or the size of a grid. */
#ifndef BM_CLI_READ_TRAFFIC_H
#define BM_CLI_READ_TRAFFIC_H

#include <stdio.h>

#include "cli/read/monitoring.h"

/* The state that several traffic files share. Set the first two fields, and zero the rest. */
struct cli_traffic_files {
    struct bm_traffic *traffic;
    int rank_count; /* the size of the job, or 0 if the files are to tell it */
    struct cli_monitoring monitoring;
};

/* Add one file's lines to the traffic. files is a struct cli_traffic_files; this suits
 * cli_read_file. Fails with BINDMAP_ERR_INPUT and a message that names the line. */
bindmap_status_t cli_traffic_read(FILE *in, void *files);

/* Call this after the last file. Fails with BINDMAP_ERR_INPUT if a file is missing, or if there is
 * no traffic. */
bindmap_status_t cli_traffic_finish(struct cli_traffic_files *files);

/* Parse a grid such as "16x16x8". Fails with BINDMAP_ERR_INPUT. */
bindmap_status_t cli_grid_parse(const char *text, bool is_periodic, struct bm_grid *grid);

#endif
