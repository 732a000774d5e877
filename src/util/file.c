/* Writes a file under a temporary name, and renames it when it is complete. */
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/error.h"

static bindmap_status_t fail_to_write(bindmap_status_t status, const char *path)
{
    return bm_fail(status, "cannot write '%s': %s", path, strerror(errno));
}

/* Create the temporary file beside the target. old is the stat of the file that is being replaced,
 * whose permissions are kept, or NULL if there is none. */
static FILE *open_temporary(struct bm_file *file, const struct stat *old)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    file->target = old ? realpath(file->path, NULL) : strdup(file->path);
    if (!file->target || (old && access(file->target, W_OK) != 0))
        return NULL;
    char *name;
    if (asprintf(&name, "%s.%x-%lx.tmp", file->target, (unsigned) getpid(),
                 (unsigned long) now.tv_nsec) < 0)
        return NULL;
    file->temporary = name;
    FILE *out = fopen(file->temporary, "wxe");
    if (out && old)
        fchmod(fileno(out), old->st_mode & 0777);
    return out;
}

static void release(struct bm_file *file)
{
    free(file->target);
    free(file->temporary);
    *file = (struct bm_file){0};
}

bindmap_status_t bm_file_open(const char *path, struct bm_file *file)
{
    *file = (struct bm_file){.path = path};
    struct stat old;
    if (stat(path, &old) != 0)
        file->out = open_temporary(file, NULL);
    else if (S_ISREG(old.st_mode))
        file->out = open_temporary(file, &old);
    else
        file->out = fopen(path, "we");
    if (file->out)
        return BINDMAP_OK;
    bindmap_status_t status = fail_to_write(BINDMAP_ERR_INPUT, path);
    release(file);
    return status;
}

bindmap_status_t bm_file_close(struct bm_file *file, bindmap_status_t status)
{
    if (status == BINDMAP_OK && (fflush(file->out) != 0 || ferror(file->out) ||
                                 (file->temporary && fsync(fileno(file->out)) != 0)))
        status = fail_to_write(BINDMAP_ERR_SYSTEM, file->path);
    if (fclose(file->out) != 0 && status == BINDMAP_OK)
        status = fail_to_write(BINDMAP_ERR_SYSTEM, file->path);
    if (file->temporary && status == BINDMAP_OK && rename(file->temporary, file->target) != 0)
        status = fail_to_write(BINDMAP_ERR_SYSTEM, file->path);
    if (file->temporary && status != BINDMAP_OK)
        unlink(file->temporary);
    release(file);
    return status;
}

bindmap_status_t bm_file_probe(const char *path)
{
    /* Do not open a pipe: closing it again would give its reader an end of file. */
    struct stat old;
    if (stat(path, &old) == 0 && S_ISFIFO(old.st_mode))
        return BINDMAP_OK;

    struct bm_file file;
    bindmap_status_t status = bm_file_open(path, &file);
    if (status == BINDMAP_OK)
        bm_file_close(&file, BINDMAP_ERR_ARGUMENT);
    return status;
}
