/* Lists of hosts, as users type them and as schedulers give them. */
#ifndef BM_LAUNCH_HOSTS_H
#define BM_LAUNCH_HOSTS_H

#include <stdbool.h>

#include "bindmap.h"

#define BM_MAX_HOSTS (1 << 21)

/* Starts out zeroed. Free it also after a failure. */
struct bm_hosts {
    int count;
    char **names; /* each once, in the order of their first mention */
    int *slots;   /* the N of NAME:N, or 0 */
};

/* Add one host. Fails with BINDMAP_ERR_INPUT for a name that no launcher's file could hold. */
bindmap_status_t bm_hosts_add(struct bm_hosts *hosts, const char *name, int slots);

/* After bm_hosts_add: make one of the hosts that have the same name, with all their slots. */
bindmap_status_t bm_hosts_merge(struct bm_hosts *hosts);

/* Read a list such as "a,b:4 node[01-03,07]". Fails with BINDMAP_ERR_INPUT. */
bindmap_status_t bm_hosts_parse(const char *text, struct bm_hosts *hosts);

/* The hosts of the Slurm, PBS or LSF job that this process is in; none outside one. */
bindmap_status_t bm_hosts_allocated(struct bm_hosts *hosts);

void bm_hosts_free(struct bm_hosts *hosts);

#endif
