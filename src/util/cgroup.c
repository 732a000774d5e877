/* Walks the cgroups of this process, and reads numbers from their files. */
#include "util/cgroup.h"

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

uint64_t bm_read_number(const char *folder, const char *name, const char *key, int column,
                        uint64_t fallback)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return fallback;
    char line[128], *rest, *word = NULL;
    while (!word && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            word = strtok_r(line + strlen(key), " ", &rest);
    fclose(file);
    for (; word && column > 0; column--)
        word = strtok_r(NULL, " ", &rest);
    return word && isdigit((unsigned char) *word) ? strtoull(word, NULL, 10) : fallback;
}

/* Whether the comma-separated list controllers, which this modifies, includes wanted. */
static bool lists_controller(char *controllers, const char *wanted)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

void bm_cgroups_visit(const char *root, const char *controller, bm_cgroup_visitor *visit,
                      void *context)
{
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return;
    for (char line[PATH_MAX / 2], folder[PATH_MAX]; fgets(line, sizeof line, file);) {
        /* A line is "ID:CONTROLLERS:PATH". Version 2 lists no controllers. */
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *path = strsep(&rest, "\n");
        int version = path && *controllers ? 1 : 2;
        if (!path || (version == 1 && !lists_controller(controllers, controller)))
            continue;
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root,
                     version == 1 ? controller : "", path);
            visit(folder, version, context);
        }
    }
    fclose(file);
}
