/* Writes the file of --report as MPI starts. The file of --profile is written twice. As MPI starts,
 * it gets the placement and the run, and stands for the parts that the watchers save beside it. As
 * MPI ends, it gets the figures. */
#include "preload/profile/save.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "comm/exchange.h"
#include "comm/report.h"
#include "preload/profile/counters.h"
#include "preload/profile/gather.h"
#include "preload/profile/pattern.h"
#include "preload/profile/recording.h"
#include "preload/profile/unattended.h"
#include "preload/variables.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/settings.h"
#include "watch/command.h"

static bindmap_t *map;
static bool is_unattended; /* the profile is that of BINDMAP_PROFILE */

/* Only rank 0 has these. The path of --profile is copied, since the program may change its
 * environment. */
static struct bm_report *report;
static char *profile_path;
static bool saves_profile; /* false with --hang-timeout alone */

static void print_error(const char *option, bindmap_status_t status)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (status != BINDMAP_OK && rank == 0)
        fprintf(stderr, "bindmap: %s: %s\n", option, bindmap_last_error());
}

/* As print_error, for the recording and its profile. */
static void print_recording_error(bindmap_status_t status)
{
    static bool has_printed;
    if (is_unattended && has_printed)
        return;
    has_printed = status != BINDMAP_OK;
    print_error(is_unattended                                     ? BM_VARIABLE_PROFILE_PATTERN
                : profile_path || bm_setting(BM_VARIABLE_PROFILE) ? "--profile"
                                                                  : "--hang-timeout",
                status);
}

/* Save the report. Writing past `ulimit -f`, or to a pipe that nobody reads, raises a signal that
 * would end the rank. With the signals blocked, the write just fails. */
static bindmap_status_t save_report(const char *path)
{
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    bindmap_status_t status = bm_report_save(path, report);
    while (status != BINDMAP_OK && sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

static void free_all(void)
{
    bm_report_free(report);
    report = NULL;
    free(profile_path);
    bindmap_free(&map);
}

/* ---- The start ---- */

static char **own_command(void)
{
    return bm_command_unpack(bm_setting(BM_VARIABLE_PROGRAM));
}

/* Find out whether any rank has another command than rank 0. The largest hash and the largest
 * complement of a hash are complements only if all hashes are the same. */
static bindmap_status_t compare_commands(bool *is_mpmd)
{
    struct bm_id id = BM_ID_NONE;
    char **command = own_command();
    for (char **word = command; word && *word; word++)
        id = bm_hash(id, *word, strlen(*word) + 1);
    bm_command_free(command);
    int64_t own[2] = {(int64_t) id.word[0], ~(int64_t) id.word[0]}, largest[2];
    int code = PMPI_Allreduce(own, largest, 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    *is_mpmd = code == MPI_SUCCESS && largest[0] != ~largest[1];
    return bm_mpi_status(code, "MPI_Allreduce");
}

static bindmap_status_t start_profile(uint64_t parts_id, bool is_mpmd)
{
    bindmap_status_t status = bm_profile_new(bm_map_size(map), &report->profile);
    if (status != BINDMAP_OK)
        return status;
    struct bm_profile *profile = report->profile;
    for (int rank = 0; rank < profile->rank_count; rank++)
        profile->ranks[rank].is_missing = true;
    profile->run = (struct bm_profile_run){BM_RUN_RUNNING, own_command(), is_mpmd, time(NULL),
                                           .parts_id = parts_id};
    const char *job = bm_scheduler_job();
    snprintf(profile->run.job, sizeof profile->run.job, "%s", job ? job : "");
    return profile->run.command ? BINDMAP_OK : bm_fail_memory();
}

/* Replace any earlier profile by the start of this one, and have the parts saved beside it. A pipe
 * or a device can be written only once, so it gets nothing now, and has no parts. */
static void save_start_of_profile(struct bm_watched_job *job)
{
    struct stat file;
    if (stat(profile_path, &file) == 0 && !S_ISREG(file.st_mode))
        return;
    bindmap_status_t status = save_report(profile_path);
    if (status != BINDMAP_OK)
        bm_error_set("%s; until the job ends, the file is not this run's", bindmap_last_error());
    print_error("--profile", status);
    job->keeps_profile = !status && realpath(profile_path, job->path) && !stat(job->path, &file);
    job->mode = job->keeps_profile ? file.st_mode & 0666 : job->mode;
}

/* A job whose profile cannot be started is not recorded, unless --hang-timeout needs that. */
static bindmap_status_t start_unattended(struct bm_watched_job *job, bool is_mpmd)
{
    bindmap_status_t status = start_profile(job->parts_id, is_mpmd);
    if (status == BINDMAP_OK)
        status = bm_unattended_start(bm_setting(BM_VARIABLE_PROFILE_PATTERN), report, job);
    if (status != BINDMAP_OK)
        bm_error_set("%s; the job runs without a profile", bindmap_last_error());
    print_recording_error(status);
    saves_profile = status == BINDMAP_OK;
    job->is_silent = !job->hang_timeout;
    return job->hang_timeout ? BINDMAP_OK : status;
}

/* On rank 0, fill in job and start the profile. */
static bindmap_status_t describe_job(struct bm_watched_job *job, bool is_mpmd)
{
    const char *path = bm_setting(BM_VARIABLE_PROFILE);
    struct bm_id random;
    bindmap_status_t status = bm_id_random(&random);
    /* The id is short enough for JSON readers that hold every number in a double. */
    *job =
        (struct bm_watched_job){random.word[0] >> 11 | 1, bm_map_size(map), bindmap_node_count(map),
                                bm_setting_int(BM_VARIABLE_HANG_TIMEOUT, 0), .mode = 0600};
    if (status == BINDMAP_OK && path)
        status = (profile_path = strdup(path)) ? start_profile(job->parts_id, is_mpmd)
                                               : bm_fail_memory();
    if (status == BINDMAP_OK && path)
        save_start_of_profile(job);
    saves_profile = path;
    if (status == BINDMAP_OK && is_unattended)
        status = start_unattended(job, is_mpmd);
    /* Without a profile, the watchers of a hanging job meet in the working folder. */
    char folder[PATH_MAX - 64];
    if (!job->keeps_profile)
        snprintf(job->path, sizeof job->path, "%s/bindmap-hang-%" PRIx64,
                 getcwd(folder, sizeof folder) ? folder : ".", job->parts_id);
    return status;
}

/* A job without watchers is still recorded. Only the finished profile then has its figures. */
static void warn_if_unwatched(bindmap_status_t watched)
{
    if (watched == BINDMAP_OK)
        return;
    bm_error_set("%s; not all ranks are watched while the job runs", bindmap_last_error());
    if (is_unattended)
        print_recording_error(watched);
    else if (map->rank == 0)
        fprintf(stderr, "bindmap: %s\n", bindmap_last_error());
}

void bm_save_start(bool reports, bool records, bool follows_pattern)
{
    if (!reports && !records)
        return;
    is_unattended = follows_pattern;
    bindmap_status_t watched = BINDMAP_OK;
    struct bm_watched_job job = {0};
    bool is_mpmd = false;
    bindmap_status_t status = bindmap_create(MPI_COMM_WORLD, 0, &map);
    if (status == BINDMAP_OK)
        status = bm_report_gather(map, 0, &report);
    if (reports)
        print_error("--report", report ? save_report(bm_setting(BM_VARIABLE_REPORT)) : status);
    if (records && status == BINDMAP_OK)
        status = compare_commands(&is_mpmd);
    if (records && status == BINDMAP_OK)
        status = bm_comm_agree(MPI_COMM_WORLD, report ? describe_job(&job, is_mpmd) : BINDMAP_OK);
    if (records && status == BINDMAP_OK)
        status = bm_recording_start(map, &job, &watched);
    warn_if_unwatched(watched);
    if (records)
        print_recording_error(status);
    if (!records || status != BINDMAP_OK)
        free_all();
}

/* ---- The end ---- */

static bindmap_status_t save_profile(void)
{
    report->profile->run.state = BM_RUN_FINISHED;
    report->profile->run.parts_id = 0;
    bindmap_status_t status = bm_report_finish(report);
    if (status != BINDMAP_OK)
        return status;
    return is_unattended ? bm_unattended_finish(report) : save_report(profile_path);
}

void bm_save_finish(void)
{
    if (!map)
        return;
    struct bm_profile_rank own;
    struct bm_profile_call calls[BM_SLOT_CALLS] = {0};
    bool saves = saves_profile;
    bindmap_status_t status = bm_comm_agree(MPI_COMM_WORLD, bm_recording_stop(&own, calls));
    /* All ranks are here, so the job does not hang, however long the file system now takes. */
    bm_own_call()->start = 0;
    PMPI_Bcast(&saves, sizeof saves, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (status == BINDMAP_OK && saves)
        status = bm_profile_gather(&own, calls, report ? report->profile : NULL);
    if (status == BINDMAP_OK && saves_profile)
        status = save_profile();
    /* If the profile could not be saved, the parts stay in its place. */
    status = saves ? bm_comm_agree(MPI_COMM_WORLD, status) : BINDMAP_OK;
    print_recording_error(status);
    bindmap_status_t watched = bm_recording_finish(map, status == BINDMAP_OK);
    /* These watchers are silent, so it falls to rank 0 to say that one has failed. */
    if (is_unattended)
        print_recording_error(bm_comm_agree(MPI_COMM_WORLD, watched));
    bm_profile_rank_release(&own);
    free_all();
}
