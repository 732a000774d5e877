/* Decides which hosts `bindmap order` uses, and how many ranks each of them gets. */
#ifndef BM_CLI_ORDER_NODES_H
#define BM_CLI_ORDER_NODES_H

#include "cli/read/allocation.h"
#include "map/map.h"

struct cli_nodes {
    /* The caller sets these. Each is 0 or NULL if it was not given. */
    const char *host_list, *hostfile; /* --hosts and --hostfile */
    int ranks_per_node;
    const bindmap_machine_t *machine; /* of --topology */
    const bindmap_t *profiled;        /* the map of --from */
    bool needs_names;                 /* the launcher's file names the hosts */

    /* The result. Node i is on host i of given.hosts, if there are that many hosts. */
    int count;
    int *sizes;          /* by node: its number of ranks */
    bool is_as_profiled; /* the nodes have the same sizes as in the profile */
    struct cli_host_slots given;
    enum cli_scheduler scheduler; /* whose allocation the hosts are */
    char launch_node[256];        /* the host that was left out as one, or empty */
};

/* Divide rank_count ranks among nodes. Fails with BINDMAP_ERR_INPUT if the hosts cannot be read, or
 * have too few slots. Call cli_nodes_free also after a failure. */
bindmap_status_t cli_nodes_choose(struct cli_nodes *nodes, int rank_count);

/* Print what the user may not expect of the choice, on standard error. */
void cli_nodes_warn(const struct cli_nodes *nodes);

void cli_nodes_free(struct cli_nodes *nodes);

#endif
