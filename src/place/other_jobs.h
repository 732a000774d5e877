/* Keep a plan off the CPUs that other jobs have claimed. */
#ifndef BM_PLACE_OTHER_JOBS_H
#define BM_PLACE_OTHER_JOBS_H

#include "place/groups.h"

/* masks is a plan for request, whose field job_cpus points to job_cpus. claims has the number of
 * other jobs on each CPU of the machine, in logical order. Narrow job_cpus to the least claimed
 * CPUs in which the ranks fit, and replace masks by a plan for those. */
bindmap_status_t bm_avoid_other_jobs(struct bm_groups_request *request, const uint8_t *claims,
                                     hwloc_bitmap_t job_cpus, struct bm_masks *masks);

#endif
