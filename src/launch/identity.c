/* Works out this process's job id, rank and local rank.
 *
 * All ranks of a job must compute the same job id without communicating, so it is derived from what
 * the launcher provides. If the launcher provides nothing suitable, each process takes a random id
 * and counts as a job of its own. Rank maps then take more memory, but all answers are still
 * right. */
#include "launch/identity.h"

#include <pthread.h>
#include <stdlib.h>

#include "launch/launcher.h"
#include "launch/pmix.h"
#include "topo/cpulist.h"
#include "topo/mask.h"
#include "util/settings.h"

static bool name_job(const struct bm_launcher *launcher, const struct bm_pmix_job *pmix,
                     struct bm_id *job)
{
    *job = pmix ? pmix->name : bm_hash_text(BM_ID_NONE, bm_setting("PMIX_NAMESPACE"));
    return bm_launcher_job_id(launcher, job);
}

static bool read_mask_variable(const struct bm_launcher *launcher, hwloc_bitmap_t launcher_mask)
{
    char *mask = launcher->type->read_mask(launcher->local_rank);
    bool found = mask && hwloc_bitmap_taskset_sscanf(launcher_mask, mask) == 0 &&
                 hwloc_bitmap_last(launcher_mask) < BM_MAX_CPUS;
    free(mask);
    return found;
}

static void read_launcher_mask(hwloc_bitmap_t launcher_mask)
{
    /* bindmap run --place binds after the launcher does, so its mask replaces the launcher's. */
    const char *placed = bm_setting("BINDMAP_PLACED");
    struct bm_launcher launcher = bm_launcher_detect();
    bool found = placed                     ? bm_cpulist_parse(placed, launcher_mask) == BINDMAP_OK
                 : launcher.type->read_mask ? read_mask_variable(&launcher, launcher_mask)
                                            : bm_pmix_launcher_mask(launcher_mask);
    if (!found)
        hwloc_bitmap_zero(launcher_mask);
}

static bindmap_status_t identify(int world_rank, int world_size, struct bm_process *process)
{
    struct bm_launcher launcher = bm_launcher_detect();
    struct bm_pmix_job pmix;
    bool has_pmix = bm_pmix_job(&pmix);
    bool has_peers = has_pmix && pmix.local_size > 0;
    bool has_launcher = launcher.type->rank != NULL;
    *process = (struct bm_process){
        .job_rank = world_rank >= 0 ? world_rank
                    : has_pmix      ? pmix.rank
                                    : launcher.rank,
        .local_rank = has_peers      ? pmix.local_rank
                      : has_launcher ? launcher.local_rank
                                     : -1,
        .local_size = has_peers      ? pmix.local_size
                      : has_launcher ? launcher.local_size
                                     : -1,
        .read_launcher_mask = read_launcher_mask,
        .launcher_machine = bm_pmix_machine,
    };
    /* A job of one rank takes a random id. It has no peer to agree with, and it may have inherited
     * the variables of another job's launcher. */
    bool is_alone = world_size == 1 || (world_size < 0 && has_launcher && launcher.size == 1);
    if (!is_alone && process->job_rank >= 0 &&
        name_job(&launcher, has_pmix ? &pmix : NULL, &process->job))
        return BINDMAP_OK;
    process->job_rank = process->job_rank < 0 ? 0 : process->job_rank;
    return bm_id_random(&process->job);
}

bindmap_status_t bm_process_identify(int world_rank, int world_size, struct bm_process *process)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct bm_process known;
    static bool is_known;
    pthread_mutex_lock(&lock);
    bindmap_status_t status = is_known ? BINDMAP_OK : identify(world_rank, world_size, &known);
    is_known = status == BINDMAP_OK;
    *process = known;
    pthread_mutex_unlock(&lock);
    return status;
}
