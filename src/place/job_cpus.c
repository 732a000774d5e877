/* Work out which of a node's CPUs belong to the job. The ranks' current masks alone do not say,
 * since the launcher may have bound the ranks to only some of the job's CPUs. */
#include "place/rank_request.h"
#include "util/error.h"

/* Whether the first rank's mask is exactly one object, as Open MPI's own bindings are. */
static bool is_one_object(const struct bm_node_requests *requests)
{
    const bindmap_machine_t *machine = requests->machine;
    const uint64_t *mask = bm_request_mask(requests, 0, BM_MASK_CURRENT);
    const struct bm_cpu *first = machine->cpu, *end = first + machine->cpu_count;
    while (first < end && !bm_mask_has(mask, machine->mask_words, first->os))
        first++;
    for (int level = BINDMAP_PACKAGE; first < end && level <= BINDMAP_PU; level++) {
        const struct bm_cpu *cpu = machine->cpu;
        while (cpu < end && bm_mask_has(mask, machine->mask_words, cpu->os) ==
                                (cpu->index[level] == first->index[level]))
            cpu++;
        if (cpu == end)
            return true;
    }
    return false;
}

/* Whether the ranks' current mask was given to the job as a whole, as by taskset. That is assumed
 * if several ranks all have the same mask, it has a CPU for each, it lies inside the mask of the
 * launcher's process, and it is not just an object that the launcher may have bound them to. */
static bool has_job_wide_mask(const struct bm_node_requests *requests)
{
    for (int rank = 1; rank < requests->count; rank++)
        if (!bm_requests_have_same_mask(requests, 0, rank, BM_MASK_CURRENT))
            return false;
    for (int i = 0; bm_request_cpu_count(requests, 0, BM_MASK_LAUNCHER) > 0 &&
                    i < requests->machine->mask_words;
         i++)
        if (bm_request_mask(requests, 0, BM_MASK_CURRENT)[i] &
            ~bm_request_mask(requests, 0, BM_MASK_LAUNCHER)[i])
            return false;
    return requests->count > 1 &&
           bm_request_cpu_count(requests, 0, BM_MASK_CURRENT) >= requests->count &&
           !(requests->binds_to_objects && is_one_object(requests));
}

/* Return which of the ranks' masks add up to the job's CPUs. The mask of mpiexec's own process is
 * the job's, however it bound the ranks. Slurm's daemon may run on any CPU, so under Slurm the job
 * has the ranks' current masks, or all allowed CPUs if Slurm says that it granted that many. On a
 * pretend machine the job has all allowed CPUs. */
static enum bm_request_mask choose_source_mask(const struct bm_node_requests *requests)
{
    if (requests->flags)
        return BM_MASK_ALLOWED;
    if (has_job_wide_mask(requests))
        return BM_MASK_CURRENT;
    if (!requests->has_unbound_daemon)
        return bm_request_cpu_count(requests, 0, BM_MASK_LAUNCHER) > 0 ? BM_MASK_LAUNCHER
                                                                       : BM_MASK_CURRENT;
    int allowed = 0;
    for (int i = 0; i < requests->machine->cpu_count; i++)
        allowed += requests->machine->cpu[i].allowed;
    bool is_all = requests->granted_cpus >= allowed;
    for (int rank = 0; rank < requests->count; rank++)
        is_all &= bm_request_cpu_count(requests, rank, BM_MASK_ALLOWED) <= allowed;
    return is_all ? BM_MASK_ALLOWED : BM_MASK_CURRENT;
}

/* Add one of the masks of rank to sum. Returns false if memory ran out. */
static bool add_mask(const struct bm_node_requests *requests, int rank, enum bm_request_mask which,
                     hwloc_bitmap_t sum)
{
    const uint64_t *mask = bm_request_mask(requests, rank, which);
    int failed = 0;
    for (int i = 0; i < requests->machine->mask_words; i++)
        failed |= hwloc_bitmap_set_ith_ulong(
            sum, (unsigned) i, mask[i] | hwloc_bitmap_to_ith_ulong(sum, (unsigned) i));
    return !failed;
}

static bool may_use_any(const struct bm_node_requests *requests, int rank,
                        hwloc_const_bitmap_t cpus)
{
    for (int i = 0; i < requests->machine->mask_words; i++)
        if (bm_request_mask(requests, rank, BM_MASK_ALLOWED)[i] &
            hwloc_bitmap_to_ith_ulong(cpus, (unsigned) i))
            return true;
    return false;
}

/* The job has the union of the masks that choose_source_mask picks. A rank whose cgroup lies wholly
 * outside that union adds its current mask. CPUs that no rank is allowed are left out. */
bindmap_status_t bm_job_cpus(const struct bm_node_requests *requests, hwloc_bitmap_t job_cpus)
{
    hwloc_bitmap_t given = hwloc_bitmap_alloc(), allowed_cpus = hwloc_bitmap_alloc();
    enum bm_request_mask source = choose_source_mask(requests);
    bool has_memory = given && allowed_cpus;
    for (int rank = 0; has_memory && rank < requests->count; rank++)
        has_memory = add_mask(requests, rank, source, given) &&
                     add_mask(requests, rank, BM_MASK_ALLOWED, allowed_cpus);
    has_memory = has_memory && hwloc_bitmap_copy(job_cpus, given) == 0;
    for (int rank = 0; has_memory && rank < requests->count; rank++)
        has_memory = may_use_any(requests, rank, given) ||
                     add_mask(requests, rank, BM_MASK_CURRENT, job_cpus);
    has_memory = has_memory && hwloc_bitmap_and(job_cpus, job_cpus, allowed_cpus) == 0;
    hwloc_bitmap_free(allowed_cpus);
    hwloc_bitmap_free(given);
    return has_memory ? BINDMAP_OK : bm_fail_memory();
}
