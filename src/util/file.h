/* Writing a file so that it is either replaced completely or left as it was. */
#ifndef BM_UTIL_FILE_H
#define BM_UTIL_FILE_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/resource.h>

#include "bindmap.h"

struct bm_file {
    FILE *out;
    const char *path;
    char *target;    /* path, with symbolic links resolved */
    char *temporary; /* beside target; NULL for a device or a pipe, which is written in place */
};

/* Open file->out to receive the new content of path. The string path must outlive file. Fails with
 * BINDMAP_ERR_INPUT. */
bindmap_status_t bm_file_open(const char *path, struct bm_file *file);

/* Close file->out. If status is BINDMAP_OK and all writes succeeded, the new content replaces the
 * file. Otherwise the file stays as it was, and this returns status, or BINDMAP_ERR_SYSTEM for a
 * failed write. */
bindmap_status_t bm_file_close(struct bm_file *file, bindmap_status_t status);

/* Check that bm_file_open would succeed, so that a program can fail before it does long work. */
bindmap_status_t bm_file_probe(const char *path);

/* Whether `ulimit -f` lets a file have size bytes. Growing a file past that limit raises SIGXFSZ,
 * even if the file is only in memory. Sets errno if it returns false. */
static inline bool bm_file_may_grow_to(size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur)
        return true;
    errno = EFBIG;
    return false;
}

#endif
