/* Makes and reads claims. A claim's offset is made of a scope, a CPU and a job, in that order. */
#include "launch/claims.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "launch/process.h"
#include "util/settings.h"

/* This variable lists the job of this process, and the jobs that it is nested in. */
#define JOBS_VARIABLE "BINDMAP_PLACED_JOBS"
#define JOB_FORMAT "%08" PRIx32 ":"

#define JOB_BITS 32
#define CPU_BITS 16
#define SCOPES (1 << 14)
#define FIRST_FLAG (INT64_C(1) << 62)
#define TURN_TRIES 500
#define TURN_PAUSE_US 2000

static int descriptor = -1;

/* The descriptor stays open across exec. It is moved away from the low numbers, which shell scripts
 * reuse. */
static void open_file(void)
{
    int low = open("/proc/self/ns/net", O_RDONLY); /* NOLINT(android-cloexec-open) */
    descriptor = low;
    if (bm_setting(JOBS_VARIABLE))
        return; /* closing low would drop any claims that this process has made before exec */
    int high = fcntl(low, F_DUPFD, 100);
    if (high >= 0) {
        close(low);
        descriptor = high;
    }
}

static int file(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_file);
    return descriptor;
}

/* The turn is a lock of the other kind, flock, which does not interact with the claims. */
void bm_claims_take_turn(void)
{
    for (int i = 0; i < TURN_TRIES && flock(file(), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; i++)
        usleep(TURN_PAUSE_US);
}

void bm_claims_end_turn(void)
{
    flock(file(), LOCK_UN);
}

static void lock_byte(int64_t offset)
{
    fcntl(file(), F_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = offset, .l_len = 1});
}

/* Return a locked byte from first up to end, or -1 if no other process has one. Sets *holder to
 * that process, or to 0 if it is not visible. */
static int64_t find_lock(int64_t first, int64_t end, pid_t *holder)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = first, .l_len = end - first};
    if (first >= end || fcntl(file(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK)
        return -1;
    *holder = lock.l_pid;
    return lock.l_start > first ? lock.l_start : first;
}

/* Return the offset of the first claim on cpu. Slurm divides a node itself, and it may suspend one
 * job to give its CPUs to another. So each of its allocations has a scope of its own. */
static int64_t first_offset(int cpu)
{
    int allocation = bm_setting_int("SLURM_JOB_ID", -1);
    int64_t scope = allocation < 0 ? 0 : 1 + allocation % (SCOPES - 1);
    return ((scope << CPU_BITS) + cpu) << JOB_BITS;
}

static bool is_own_job(uint32_t job)
{
    char text[16];
    const char *jobs = bm_setting(JOBS_VARIABLE);
    snprintf(text, sizeof text, JOB_FORMAT, job);
    return jobs && strstr(jobs, text);
}

/* Add the other jobs with a claim from first up to end to count, and return the sum. The kernel
 * names any one lock of a range, so the search goes on at both sides of it.
 *
 * The kernel frees a dead process's memory before it drops its locks, which can take seconds. Such
 * a claim does not count, or a job that is restarted at once would lose cores for its whole run. */
static int count_jobs(int64_t first, int64_t end, int count)
{
    pid_t holder;
    int64_t offset = count < UINT8_MAX ? find_lock(first, end, &holder) : -1;
    if (offset < 0)
        return count;
    bool is_other_job = !is_own_job((uint32_t) offset) && !bm_process_is_ending(holder);
    count = count_jobs(first, offset, count + is_other_job);
    return count_jobs(offset + 1, end, count);
}

uint8_t bm_claims_count(int cpu)
{
    return (uint8_t) count_jobs(first_offset(cpu), first_offset(cpu + 1), 0);
}

void bm_claims_make(uint32_t job, hwloc_const_bitmap_t cpus)
{
    const char *outer = bm_setting(JOBS_VARIABLE);
    char *jobs;
    if (file() < 0 || asprintf(&jobs, "%s" JOB_FORMAT, outer ? outer : "", job) < 0)
        return;
    if (setenv(JOBS_VARIABLE, jobs, 1) == 0)
        for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
            lock_byte(first_offset(cpu) + job);
    free(jobs);
}

static int64_t flag_offset(uint64_t key)
{
    return FIRST_FLAG | (int64_t) (key >> 3);
}

void bm_claims_raise_flag(uint64_t key)
{
    lock_byte(flag_offset(key));
}

bool bm_claims_has_flag(uint64_t key)
{
    return find_lock(flag_offset(key), flag_offset(key) + 1, &(pid_t){0}) >= 0;
}
