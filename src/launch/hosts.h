/* Lists of hosts, as users type them and as batch schedulers provide them. */
#ifndef BM_LAUNCH_HOSTS_H
#define BM_LAUNCH_HOSTS_H

#include <stdbool.h>

#include "bindmap.h"

#define BM_MAX_HOSTS (1 << 21)

/* The caller zeroes this before use, and frees it with bm_hosts_free, also after a failure. */
struct bm_hosts {
    int count;
    char **names; /* in order of first mention; distinct after bm_hosts_merge */
    int *slots;   /* how many ranks each host takes, or 0 if that is not known */
};

/* Append one host. Fails with BINDMAP_ERR_INPUT if name is not a valid host name. */
bindmap_status_t bm_hosts_add(struct bm_hosts *hosts, const char *name, int slots);

/* Append each host that a pattern such as "node[01-03]" stands for. Fails as bm_hosts_add does. */
bindmap_status_t bm_hosts_expand(struct bm_hosts *hosts, const char *pattern, int slots);

/* Combine the entries that have the same name in any letter case, adding up their slots. Call it
 * after the last bm_hosts_add. Fails with BINDMAP_ERR_INPUT if the list is empty. */
bindmap_status_t bm_hosts_merge(struct bm_hosts *hosts);

/* Read a list such as "a,b:4 node[01-03,07]". Fails with BINDMAP_ERR_INPUT. */
bindmap_status_t bm_hosts_parse(const char *text, struct bm_hosts *hosts);

/* Whether text, which should be a list of hosts, is the path of a file. */
bool bm_hosts_is_file(const char *text);

/* Remove the hosts that have 0 slots. */
void bm_hosts_drop_empty(struct bm_hosts *hosts);

void bm_hosts_free(struct bm_hosts *hosts);

#endif
