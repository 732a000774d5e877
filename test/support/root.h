/* A temporary folder that stands for the root of the file system, so that a test can make up files
 * in /proc and /sys. make_root and remove_root are cmocka's set-up and tear-down functions. */
#ifndef TEST_SUPPORT_ROOT_H
#define TEST_SUPPORT_ROOT_H

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "support/unit.h"

static char root[32];

static int make_root(void **state)
{
    (void) state;
    snprintf(root, sizeof root, "/tmp/root.XXXXXX");
    return !mkdtemp(root);
}

static int remove_file(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void) file, (void) type, (void) place;
    return remove(path);
}

static int remove_root(void **state)
{
    (void) state;
    return nftw(root, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

/* Write text to the file name under the root, and create the folders that lead to it. */
static void put(const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

#endif
