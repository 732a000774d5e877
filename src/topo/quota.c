#include "topo/quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct version {
    const char *controller; /* as /proc/self/cgroup lists it */
    const char *mount;
    const char *quota, *period; /* the files that start and end with them */
} versions[] = {
    {"", "/sys/fs/cgroup", "cpu.max", "cpu.max"},
    {"cpu", "/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"},
};

/* A file's first or last number; 0 if it has none, as in "max". */
static long read_number(const char *folder, const char *name, bool is_last)
{
    char path[PATH_MAX + NAME_MAX], text[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const char *space = fgets(text, sizeof text, file) && is_last ? strchr(text, ' ') : NULL;
    fclose(file);
    return strtol(space ? space : text, NULL, 10);
}

/* Every ancestor limits a cgroup. A container may see only the last of them, as the mount. */
static void tighten(const char *root, const struct version *version, const char *cgroup,
                    struct bm_quota *tightest)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s", root, version->mount, cgroup);
    for (char *top = folder + strlen(root) + strlen(version->mount), *slash = top; slash;) {
        struct stat file;
        long quota = read_number(folder, version->quota, false);
        long period = quota > 0 ? read_number(folder, version->period, true) : 0;
        long cpus = period <= 0 ? LONG_MAX : quota < period ? 1 : quota / period;
        if (cpus <= (tightest->cpus ? tightest->cpus : UINT16_MAX) && stat(folder, &file) == 0)
            *tightest = (struct bm_quota){(uint16_t) cpus, (uint16_t) file.st_ino};
        if ((slash = strrchr(top, '/')))
            *slash = '\0';
    }
}

static bool lists(char *controllers, const char *wanted)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (!strcmp(name, wanted))
            return true;
    return false;
}

struct bm_quota bm_quota_read(const char *root)
{
    struct bm_quota tightest = {0};
    char path[PATH_MAX], *line = NULL;
    size_t room;
    snprintf(path, sizeof path, "%s/proc/self/cgroup", root);
    FILE *file = fopen(path, "re");
    if (!file)
        return tightest;
    while (getline(&line, &room, file) > 0) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *cgroup = strsep(&rest, "\n");
        const struct version *version = &versions[controllers && *controllers];
        if (cgroup && lists(controllers, version->controller))
            tighten(root, version, cgroup, &tightest);
    }
    free(line);
    fclose(file);
    return tightest;
}
