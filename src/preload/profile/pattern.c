/* Names a job, and finds a path with that name that no other run has taken. */
#include "preload/profile/pattern.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/error.h"
#include "util/settings.h"

#define MAX_RUNS (1 << 24) /* of one step */

/* The variables in which each scheduler names a job and its step. The first that is set counts. */
static const struct scheduler {
    const char *job, *step;
} schedulers[] = {
    {"SLURM_JOB_ID", "SLURM_STEP_ID"},
    {"PBS_JOBID", NULL},
    {"LSB_JOBID", NULL},
    {"FLUX_JOB_ID", NULL},
};

static const struct scheduler *find_scheduler(void)
{
    for (size_t i = 0; i < sizeof schedulers / sizeof *schedulers; i++)
        if (bm_setting(schedulers[i].job))
            return &schedulers[i];
    return NULL;
}

const char *bm_scheduler_job(void)
{
    const struct scheduler *scheduler = find_scheduler();
    return scheduler ? bm_setting(scheduler->job) : NULL;
}

/* A batch script has no step. Without a scheduler, the time in UTC names the job. */
static void name_job(char *name, size_t size)
{
    const struct scheduler *scheduler = find_scheduler();
    int step = scheduler && scheduler->step ? bm_setting_int(scheduler->step, -1) : -1;
    if (!scheduler)
        strftime(name, size, "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    else if (step < 0)
        snprintf(name, size, "%.64s", bm_scheduler_job());
    else
        snprintf(name, size, "%.64s.%d", bm_scheduler_job(), step);
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
}

static bindmap_status_t fail_to_write(const char *path, int error)
{
    /* A long path is cut short, so that the message still has room for the cause. */
    return bm_fail(BINDMAP_ERR_INPUT, "cannot write '%.400s': %s", path, strerror(error));
}

bindmap_status_t bm_pattern_read(const char *text, struct bm_path_pattern *pattern)
{
    *pattern = (struct bm_path_pattern){0};
    if (snprintf(pattern->text, sizeof pattern->text, "%s", text) >= PATH_MAX)
        return fail_to_write(text, ENAMETOOLONG);
    if (text[0] != '/') {
        if (!getcwd(pattern->folder, sizeof pattern->folder - 1))
            return fail_to_write(text, errno);
        pattern->folder[strlen(pattern->folder)] = '/';
    }
    name_job(pattern->job, sizeof pattern->job);
    return BINDMAP_OK;
}

/* Set path to that of the step's run with this number, from 1. Returns false if it is too long. */
static bool expand(const struct bm_path_pattern *pattern, int run, char path[PATH_MAX])
{
    char suffix[16] = "";
    if (run > 1)
        snprintf(suffix, sizeof suffix, "-%d", run);
    const char *rest = pattern->text;
    int length = snprintf(path, PATH_MAX, "%s", pattern->folder);
    for (const char *mark; length < PATH_MAX && (mark = strstr(rest, BM_PATTERN_JOB));) {
        length += snprintf(path + length, (size_t) (PATH_MAX - length), "%.*s%s%s",
                           (int) (mark - rest), rest, pattern->job, suffix);
        rest = mark + strlen(BM_PATTERN_JOB);
    }
    return length < PATH_MAX &&
           length + snprintf(path + length, (size_t) (PATH_MAX - length), "%s", rest) < PATH_MAX;
}

static bool is_taken(const struct bm_path_pattern *pattern, int run)
{
    char path[PATH_MAX];
    struct stat file;
    return run < MAX_RUNS && expand(pattern, run, path) && lstat(path, &file) == 0;
}

/* A step may run thousands of programs, and each look at a parallel file system is slow. So the end
 * of the numbers that are taken is found by doubling, and then by bisection. */
static int find_free_run(const struct bm_path_pattern *pattern)
{
    int taken = 0, unused = 1;
    for (; is_taken(pattern, unused); unused *= 2)
        taken = unused;
    while (unused - taken > 1) {
        int middle = (taken + unused) / 2;
        if (is_taken(pattern, middle))
            taken = middle;
        else
            unused = middle;
    }
    return unused;
}

/* Make the folders of path whose names end after its first fixed_length bytes. Nobody can have made
 * them beforehand, since they are named after the job. */
static void make_folders(char *path, size_t fixed_length)
{
    for (char *slash = path + fixed_length; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

bindmap_status_t bm_pattern_claim(const struct bm_path_pattern *pattern, char path[PATH_MAX])
{
    const char *mark = strstr(pattern->text, BM_PATTERN_JOB);
    for (int run = mark ? find_free_run(pattern) : 1; run < MAX_RUNS; run++) {
        if (!expand(pattern, run, path))
            return fail_to_write(pattern->text, ENAMETOOLONG);
        if (!mark)
            return BINDMAP_OK;
        make_folders(path, strlen(pattern->folder) + (size_t) (mark - pattern->text));
        /* Of the runs that try one name at the same time, only one creates the file. */
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0) {
            close(file);
            return BINDMAP_OK;
        }
        if (errno != EEXIST)
            return fail_to_write(path, errno);
    }
    return fail_to_write(pattern->text, EEXIST);
}
