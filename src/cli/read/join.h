/* Joins the parts that the watchers of an unfinished job have saved into one profile. */
#ifndef BM_CLI_READ_JOIN_H
#define BM_CLI_READ_JOIN_H

#include "map/job_table.h"
#include "report/profile.h"

struct cli_join {
    const char *path; /* of the profile, beside which the parts are; NULL to read no file */
    int node_count;

    /* The rest is for a watcher, and is otherwise zero. */
    FILE *own_part; /* read in place of the file of own_node */
    int own_node;
    char (*hosts)[BM_NAME_SIZE]; /* gets the nodes' names, to which the ranks will point */
};

/* Fill in profile, whose run has its parts_id and its start. A part that cannot be used is named in
 * the run's faults, and its ranks stay missing. Fails only if memory runs out. */
bindmap_status_t cli_join_parts(const struct cli_join *join, struct bm_profile *profile);

#endif
