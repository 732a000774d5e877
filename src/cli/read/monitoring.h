/* Reads the lines of the files that Open MPI's monitoring writes, one file for each rank. */
#ifndef BM_CLI_READ_MONITORING_H
#define BM_CLI_READ_MONITORING_H

#include <stdbool.h>

#include "order/graph.h"

/* A line that lists the ranks of a communicator can be this long. */
#define CLI_MONITORING_LINE_SIZE (8 * BM_MAX_ORDER_RANKS + 4096)

/* What the lines so far say about the job. Start with all fields zero. */
struct cli_monitoring {
    int world_size;                           /* 0 if no line lists a communicator's ranks */
    bool has_internal;                        /* a line counts the messages of collectives apart */
    uint8_t has_file[BM_MAX_ORDER_RANKS / 8]; /* a bit for each rank that has written a line */
};

/* Whether text is a line of monitoring that no other traffic file would have. */
bool cli_monitoring_starts(const char *text);

/* Read one line. Ranks must be below rank_limit. */
bindmap_status_t cli_monitoring_read(struct cli_monitoring *monitoring, const char *text,
                                     int rank_limit, struct bm_traffic *traffic);

/* After the last line, check that every rank's file was there. */
bindmap_status_t cli_monitoring_check(const struct cli_monitoring *monitoring);

#endif
