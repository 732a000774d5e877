/* Files that are written whole or not at all. */
#ifndef BM_UTIL_FILE_H
#define BM_UTIL_FILE_H

#include <stdio.h>

#include "bindmap.h"

struct bm_file {
    FILE *out;
    const char *path;
    char *target;    /* path with its links followed */
    char *temporary; /* beside target; NULL for a device or a pipe, which is written in place */
};

/* Start a new content for path, which must outlive file. Fails with BINDMAP_ERR_INPUT. */
bindmap_status_t bm_file_open(const char *path, struct bm_file *file);

/* If status is BINDMAP_OK and all that went to file->out was written, replace the file. Otherwise
 * leave it as it was, and give status or BINDMAP_ERR_SYSTEM. */
bindmap_status_t bm_file_close(struct bm_file *file, bindmap_status_t status);

/* Whether bm_file_open would succeed, for a program to find out before long work. */
bindmap_status_t bm_file_probe(const char *path);

#endif
