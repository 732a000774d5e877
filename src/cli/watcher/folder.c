/* Saves and removes a node's part, and marks a job that is being ended. */
#include "cli/watcher/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "util/error.h"
#include "util/file.h"
#include "watch/part.h"

#define ENDING_PREFIX "ending-"
#define WAIT_SECONDS 1.5

/* The main thread changes these only while the task is not running. */
static struct cli_task task;
static struct {
    const struct bm_watched_job *job;
    int node;
    char folder[PATH_MAX + 16], part[PATH_MAX + 64], ending[PATH_MAX + 64];
    char *text;
    size_t size;
    bool is_wanted, has_saved, has_complained;
} own;

static atomic_bool has_ending;

char *cli_part_text(const struct cli_watcher *watcher, double period, size_t *size)
{
    char *text = NULL;
    FILE *out = open_memstream(&text, size);
    if (out && !((bm_part_write(out, watcher->ranks, watcher->rank_count, period) != BINDMAP_OK) |
                 ferror(out) | fclose(out)))
        return text;
    free(text);
    return NULL;
}

bool cli_folder_wait(double seconds)
{
    return cli_task_wait(&task, seconds);
}

static void start(const struct cli_watcher *watcher, void *(*work)(void *) )
{
    own.job = watcher->job;
    own.node = watcher->node;
    snprintf(own.folder, sizeof own.folder, BM_PARTS_FOLDER, own.job->path);
    snprintf(own.part, sizeof own.part, "%s/" BM_PART_FILE, own.folder, own.node);
    snprintf(own.ending, sizeof own.ending, "%s/" ENDING_PREFIX "%" PRIx64, own.folder,
             own.job->parts_id);
    cli_task_start(&task, work, NULL);
}

/* ---- Saving ---- */

/* Make the folder. It and the parts get the profile's permissions, whatever an earlier run has left
 * there. */
static void prepare_folder(void)
{
    struct stat about;
    mode_t mode = own.job->mode | (own.job->mode & 0444) >> 2 | S_IRWXU;
    umask(~mode & 0777);
    if (mkdir(own.folder, mode) != 0 && lstat(own.folder, &about) == 0 && S_ISDIR(about.st_mode))
        chmod(own.folder, mode | (about.st_mode & S_ISGID));
    unlink(own.part);
}

static void *save(void *unused)
{
    (void) unused;
    if (!own.is_wanted && access(own.folder, F_OK) != 0)
        return NULL;
    if (!own.has_saved)
        prepare_folder();
    struct bm_file file;
    bindmap_status_t status = bm_file_open(own.part, &file);
    if (status == BINDMAP_OK) {
        fwrite(own.text, 1, own.size, file.out);
        status = bm_file_close(&file, BINDMAP_OK);
    }
    own.has_saved |= status == BINDMAP_OK;
    if (status != BINDMAP_OK && access(own.folder, F_OK) != 0)
        own.has_saved = false; /* someone has removed the folder */
    /* A reader names the parts that are missing, so one line for the job is enough. */
    if (status != BINDMAP_OK && own.node == 0 && own.job->keeps_profile && !own.has_complained) {
        cli_fail_here(CLI_OK, "--profile: %s; the job goes on", bindmap_last_error());
        own.has_complained = true;
    }
    if (own.job->hang_timeout && access(own.ending, F_OK) == 0)
        has_ending = true;
    return NULL;
}

void cli_folder_save(const struct cli_watcher *watcher, double period, bool is_wanted)
{
    if (!cli_folder_wait(0))
        return;
    free(own.text);
    own.is_wanted = is_wanted;
    if ((own.text = cli_part_text(watcher, period, &own.size)))
        start(watcher, save);
}

/* ---- Ending ---- */

static void *mark_ending(void *unused)
{
    (void) unused;
    int file = open(own.ending, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    has_ending = file < 0 && errno == EEXIST;
    close(file);
    return NULL;
}

bool cli_folder_claim_ending(const struct cli_watcher *watcher)
{
    if (cli_folder_wait(WAIT_SECONDS) && !has_ending)
        start(watcher, mark_ending);
    cli_folder_wait(WAIT_SECONDS);
    return !has_ending;
}

bool cli_folder_has_ending(void)
{
    return has_ending;
}

/* ---- Removing ---- */

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* Once the profile is saved, node 0 removes all. Otherwise the mark must stay until every node has
 * seen it, and has removed its own part. */
static void *remove_files(void *unused)
{
    (void) unused;
    unlink(own.part);
    bool removes_all = own.job->keeps_profile && own.node == 0, has_part = false;
    DIR *folder = removes_all || own.job->hang_timeout ? opendir(own.folder) : NULL;
    for (const struct dirent *entry; folder && !has_part && (entry = readdir(folder));) {
        bool is_part = starts_with(entry->d_name, BM_PART_PREFIX);
        if (removes_all && (is_part || starts_with(entry->d_name, ENDING_PREFIX)))
            unlinkat(dirfd(folder), entry->d_name, 0);
        else
            has_part = is_part;
    }
    if (folder && !has_part)
        unlink(own.ending);
    if (folder)
        closedir(folder);
    rmdir(own.folder);
    return NULL;
}

void cli_folder_remove(const struct cli_watcher *watcher)
{
    if (cli_folder_wait(WAIT_SECONDS))
        start(watcher, remove_files);
    cli_folder_wait(WAIT_SECONDS);
}
