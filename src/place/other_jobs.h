/* Keep a plan off the CPUs that other jobs have claimed. */
#ifndef BM_PLACE_OTHER_JOBS_H
#define BM_PLACE_OTHER_JOBS_H

#include "place/groups.h"
#include "util/error.h"

/* masks is a plan for request, whose field job_cpus points to job_cpus, and whose requests have
 * claims. Narrow job_cpus to the least claimed CPUs in which the ranks fit, and replace masks by a
 * plan for those. Sets *cpus_lost to how many fewer CPUs the ranks have now. */
bindmap_status_t bm_avoid_other_jobs(struct bm_groups_request *request, hwloc_bitmap_t job_cpus,
                                     struct bm_masks *masks, int *cpus_lost);

/* Write a warning to line if masks share a core with another job, or have lost CPUs to one. Returns
 * whether it did. */
bool bm_other_jobs_warning(const struct bm_node_requests *requests, const struct bm_masks *masks,
                           int cpus_lost, const char *host, char line[BM_ERROR_SIZE]);

#endif
