/* This process's cgroups, of version 1 or 2, and the numbers in files such as theirs. */
#ifndef BM_UTIL_CGROUP_H
#define BM_UTIL_CGROUP_H

#include <stdint.h>

typedef void bm_cgroup_visitor(const char *folder, int version, void *context);

/* Visit the cgroup of controller and its ancestors, each of which limits it. A container may have
 * only the last of these folders. Paths are under root, which is "" except in tests. */
void bm_cgroups_visit(const char *root, const char *controller, bm_cgroup_visitor *visit,
                      void *context);

/* Word column, from 0, after key on the first line of a file that starts with key. fallback unless
 * that is a number from 0 up. */
uint64_t bm_read_number(const char *folder, const char *name, const char *key, int column,
                        uint64_t fallback);

#endif
