/* Writes the file of BINDMAP_PROFILE, under a time limit. */
#include "preload/profile/unattended.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload/profile/pattern.h"
#include "preload/profile/timed.h"
#include "util/error.h"
#include "util/file.h"

/* A write may take so many seconds, and one more for each so many ranks. */
#define LIMIT_SECONDS 10
#define RANKS_PER_SECOND 1000

/* While a write is going on, only its thread uses these. */
static struct {
    struct bm_path_pattern pattern;
    char *text; /* the report as JSON */
    size_t size;
    char path[PATH_MAX];
    bool is_stream; /* a pipe or a device, which can be written only once */
    char real_path[PATH_MAX];
    mode_t mode;
} own;

static int limit_seconds;

static bindmap_status_t fail_to_write(const char *cause)
{
    return bm_fail(BINDMAP_ERR_INPUT, "cannot write '%s': %s", own.path, cause);
}

/* The text goes past stdio, whose streams the program's exit would try to flush. */
static bindmap_status_t write_text(void)
{
    struct bm_file file;
    bindmap_status_t status = bm_file_open(own.path, &file);
    if (status != BINDMAP_OK)
        return status;
    for (size_t done = 0; status == BINDMAP_OK && done < own.size;) {
        ssize_t count = write(fileno(file.out), own.text + done, own.size - done);
        if (count <= 0)
            status = fail_to_write(strerror(errno));
        done += (size_t) count;
    }
    return bm_file_close(&file, status);
}

/* Turn the report into own.text, and have work write it. After a failure the text is kept, since a
 * write that has taken too long may still be using it. */
static bindmap_status_t save(const struct bm_report *report, bindmap_status_t (*work)(void))
{
    FILE *out = open_memstream(&own.text, &own.size);
    if (!out)
        return bm_fail_memory();
    bindmap_status_t status = bm_report_write(out, report);
    if ((ferror(out) | fclose(out)) && status == BINDMAP_OK)
        status = bm_fail_memory();
    if (status == BINDMAP_OK)
        status = bm_timed_call(work, limit_seconds);
    if (status == BINDMAP_OK)
        free(own.text);
    return status;
}

static bindmap_status_t write_start(void)
{
    struct stat file;
    bindmap_status_t status = bm_pattern_claim(&own.pattern, own.path);
    if (status != BINDMAP_OK)
        return status;
    own.is_stream = stat(own.path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
    if (own.is_stream)
        return BINDMAP_OK;
    status = write_text();
    if (status != BINDMAP_OK && strstr(own.pattern.text, BM_PATTERN_JOB))
        unlink(own.path); /* the empty file that has claimed the name */
    if (status != BINDMAP_OK)
        return status;
    if (!realpath(own.path, own.real_path) || stat(own.real_path, &file) != 0)
        return fail_to_write(strerror(errno));
    own.mode = file.st_mode & 0666;
    return BINDMAP_OK;
}

bindmap_status_t bm_unattended_start(const char *text, const struct bm_report *report,
                                     struct bm_watched_job *job)
{
    limit_seconds = LIMIT_SECONDS + job->rank_count / RANKS_PER_SECOND;
    bindmap_status_t status = bm_pattern_read(text, &own.pattern);
    if (status == BINDMAP_OK)
        status = save(report, write_start);
    if (status == BINDMAP_OK && !own.is_stream) {
        job->keeps_profile = true;
        job->mode = own.mode;
        memcpy(job->path, own.real_path, sizeof job->path);
    }
    return status;
}

/* Opening a pipe waits for a reader, unless it is done with O_NONBLOCK. That descriptor stays open
 * while the profile is written, or the reader would take its closing for the end of the file. */
static bindmap_status_t write_end(void)
{
    int probe = own.is_stream ? open(own.path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
    if (own.is_stream && probe < 0)
        return fail_to_write(errno == ENXIO ? "no process reads it" : strerror(errno));
    bindmap_status_t status = write_text();
    if (probe >= 0)
        close(probe);
    return status;
}

bindmap_status_t bm_unattended_finish(const struct bm_report *report)
{
    return save(report, write_end);
}
