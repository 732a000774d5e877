/* The groups of communicators in a compact form, and a table that joins what several ranks know of
 * each. A group is a set: the order of its ranks does not matter. */
#ifndef BM_WATCH_GROUPS_H
#define BM_WATCH_GROUPS_H

#include "report/profile.h"
#include "util/dictionary.h"

/* The ranks first, first + stride, and so on. */
struct bm_run {
    int first, count, stride;
};

struct bm_group {
    uint64_t id; /* a hash of its ranks */
    uint64_t bytes, messages;
    int run_count;
    struct bm_run *runs; /* ascending */
};

/* Ids have 62 bits, so that they are positive integers in JSON, and are never 0. */
uint64_t bm_short_id(uint64_t seed, const void *data, size_t size);

/* Make the group of count distinct ranks. The caller frees group->runs. False if memory ran out. */
bool bm_group_make(const int *ranks, int count, struct bm_group *group);

int bm_group_size(const struct bm_group *group);
bool bm_group_has(const struct bm_group *group, int rank);

/* A zeroed struct is an empty table. */
struct bm_groups {
    struct bm_dictionary by_id;
    int count;
    struct bm_group **all;
};

/* Add the traffic of group to the table's group with the same id, and copy its runs unless that has
 * some. */
bindmap_status_t bm_groups_add(struct bm_groups *groups, const struct bm_group *group);

/* Returns NULL if there is no such group. */
const struct bm_group *bm_groups_find(const struct bm_groups *groups, uint64_t id);

/* Add the groups that have traffic to profile. */
bindmap_status_t bm_groups_to_profile(const struct bm_groups *groups, struct bm_profile *profile);

void bm_groups_clear(struct bm_groups *groups);

#endif
