/* Reads one node's part of a profile, which watch/part.c writes. */
#ifndef BM_CLI_READ_PART_H
#define BM_CLI_READ_PART_H

#include "cli/read/source_line.h"
#include "watch/waits.h"

struct cli_part_rank {
    int rank;
    struct bm_profile_rank figures;
    struct bm_rank_waits waits;
    struct cli_code_address caller; /* of a waiting rank; its file is NULL if it is not known */
};

struct cli_part {
    int job_size; /* the caller sets this; every rank that the part names must be below it */
    uint64_t parts_id;
    int node, node_size;
    char host[BM_NAME_SIZE];
    double saved, period;
    int rank_count;
    struct cli_part_rank *ranks;
    struct bm_groups groups;
    struct bm_profile calls; /* only its calls are used */
};

/* Fails with BINDMAP_ERR_INPUT. Release the part also after a failure. */
bindmap_status_t cli_part_read(FILE *in, struct cli_part *part);
void cli_part_release(struct cli_part *part);

#endif
