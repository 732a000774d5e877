/* Creates and maps a rank's slot, and turns its counters into the figures of a profile. */
#include "watch/slot.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "audit/text.h"
#include "util/error.h"
#include "util/file.h"

static size_t slot_size(int rank_count)
{
    return sizeof(struct bm_rank_slot) + BM_SLOT_SPARE_RUNS * sizeof(struct bm_run) +
           (size_t) rank_count * (sizeof(struct bm_tally) + sizeof(int) + sizeof(struct bm_run));
}

static int create_file(size_t size)
{
    if (!bm_file_may_grow_to(size))
        return -1;
    int file = memfd_create("bindmap-slot", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, (off_t) size) == 0)
        return file;
    close(file);
    return -1;
}

struct bm_rank_slot *bm_slot_create(const struct bm_watched_job *job, int *file)
{
    size_t size = slot_size(job->rank_count);
    *file = create_file(size);
    struct bm_rank_slot *slot =
        mmap(NULL, size, PROT_READ | PROT_WRITE,
             *file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, *file, 0);
    if (slot == MAP_FAILED)
        return NULL;
    slot->job = *job;
    return slot;
}

struct bm_rank_slot *bm_slot_map(int file)
{
    struct stat about;
    if (fstat(file, &about) != 0 || (size_t) about.st_size < slot_size(1))
        return NULL;
    size_t size = (size_t) about.st_size;
    struct bm_rank_slot *slot = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (slot == MAP_FAILED)
        return NULL;
    if (size == slot_size(slot->job.rank_count))
        return slot;
    munmap(slot, size);
    return NULL;
}

double bm_slot_tick_seconds(const struct bm_rank_slot *slot, struct bm_moment now)
{
    return (double) bm_ticks_between(slot->start.nanoseconds, now.nanoseconds) / 1e9 /
           (double) (bm_ticks_between(slot->start.ticks, now.ticks) + 1);
}

uint64_t bm_slot_active_ticks(const struct bm_rank_slot *slot, uint64_t now)
{
    uint64_t paused_since = slot->paused_since;
    return bm_ticks_between(slot->start.ticks + slot->paused_ticks,
                            paused_since ? paused_since : now);
}

/* Add the slot's calls to calls, those that have not returned yet included. Returns their time. */
static double read_calls(const struct bm_rank_slot *slot, struct bm_moment now,
                         struct bm_profile_call *calls)
{
    double tick = bm_slot_tick_seconds(slot, now), all = 0;
    for (int call = 0; call < BM_SLOT_CALLS; call++) {
        const struct bm_call_totals *totals = &slot->calls[call];
        double seconds = (double) totals->ticks * tick;
        memcpy(calls[call].name, totals->name, sizeof totals->name);
        calls[call].count += totals->count;
        calls[call].bytes += totals->bytes;
        calls[call].seconds += seconds;
        all += seconds;
    }
    for (int i = 0; i < slot->thread_count && !slot->paused_since; i++) {
        const struct bm_thread_call *thread = &slot->threads[i];
        uint64_t start = thread->start;
        if (!start)
            continue;
        double seconds = (double) bm_ticks_between(start, now.ticks) * tick;
        struct bm_profile_call *call = &calls[thread->call];
        call->count++;
        call->seconds += seconds;
        all += seconds;
    }
    return all;
}

static bindmap_status_t read_peers(const struct bm_rank_slot *slot, struct bm_profile_rank *rank)
{
    int listed = slot->peer_count;
    struct bm_profile_peer *all = calloc((size_t) listed + 1, sizeof *all);
    if (!all)
        return bm_fail_memory();
    size_t count = 0;
    for (int i = 0; i < listed; i++) {
        int to = bm_slot_peers(slot)[i] - 1;
        if (to >= 0)
            all[count++] =
                (struct bm_profile_peer){to, slot->sent[to].bytes, slot->sent[to].messages};
    }
    bindmap_status_t status = bm_profile_set_peers(rank, all, count);
    free(all);
    return status;
}

static double at_least_0(double number)
{
    return number > 0 ? number : 0;
}

/* Most MPIs spin while they wait, so a call uses its CPU except while the thread is queued or
 * asleep. The watcher's samples tell how often it is asleep. */
static double cpu_seconds_in_mpi(const struct bm_slot_seen *seen,
                                 const struct bm_profile_rank *rank)
{
    double ready = rank->usage.cpu_seconds + rank->usage.queued_seconds;
    double asleep = (double) seen->samples_asleep_in_mpi / (double) (seen->samples_in_mpi + 1);
    return ready > 0 ? rank->mpi_seconds * (1 - asleep) * rank->usage.cpu_seconds / ready : 0;
}

static bindmap_status_t read_usage(const struct bm_rank_slot *slot, double cpu_seconds,
                                   struct bm_profile_rank *rank)
{
    const struct bm_slot_seen *seen = &slot->seen;
    struct bm_profile_usage *usage = &rank->usage;
    rank->is_sampled = seen->is_sampled;
    *usage = seen->usage;
    usage->has_openmp = slot->has_openmp;
    usage->lent_seconds = slot->lent_seconds;
    usage->lent_used_seconds = slot->lent_used_seconds;
    usage->cpu_seconds = at_least_0((slot->paused_since ? slot->paused_cpu_since : cpu_seconds) -
                                    slot->start_cpu_seconds - slot->paused_cpu_seconds);
    usage->useful_seconds = at_least_0(usage->cpu_seconds - cpu_seconds_in_mpi(seen, rank));
    if (!usage->threads)
        return BINDMAP_OK;
    /* A list takes at most six characters for each CPU. */
    size_t size = (size_t) seen->mask_words * 64 * 6 + 4;
    if (!(rank->seen_cpus = malloc(size)))
        return bm_fail_memory();
    bm_list_mask(rank->seen_cpus, size, seen->cpus, seen->mask_words);
    return BINDMAP_OK;
}

bindmap_status_t bm_slot_read(const struct bm_rank_slot *slot, struct bm_moment now,
                              double cpu_seconds, struct bm_profile_rank *rank,
                              struct bm_profile_call *calls)
{
    double tick = bm_slot_tick_seconds(slot, now);
    *rank = (struct bm_profile_rank){
        .seconds = (double) bm_slot_active_ticks(slot, now.ticks) * tick,
        .mpi_seconds = read_calls(slot, now, calls),
        .longest_call_seconds = (double) slot->longest_call * tick,
        .mpi_threads = slot->seen.most_in_calls > 1 ? slot->seen.most_in_calls : 1};
    bindmap_status_t status = read_peers(slot, rank);
    return status == BINDMAP_OK ? read_usage(slot, cpu_seconds, rank) : status;
}

struct bm_group bm_slot_group(const struct bm_rank_slot *slot, int position)
{
    const struct bm_slot_group *group = &slot->groups[position];
    return (struct bm_group){group->id, group->sent.bytes, group->sent.messages, group->run_count,
                             bm_slot_runs(slot) + group->first_run};
}
