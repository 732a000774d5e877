#include "create/inject.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <hwloc.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

static int countdown = -1;
static const char *victim;
static long outstanding;

void inject_arm(int skipped)
{
    countdown = skipped;
    victim = NULL;
}

const char *inject_disarm(void)
{
    countdown = -1;
    return victim;
}

long inject_outstanding(void)
{
    return outstanding;
}

static bool fails(const char *name, int cause)
{
    if (countdown < 0 || countdown-- > 0)
        return false;
    victim = name;
    errno = cause;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

/* owned is 1 for a call whose result must be given back. */
#define FAILING(type, name, parameters, arguments, failure, cause, owned)                          \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        type result = fails(#name, cause) ? (failure) : __real_##name arguments;                   \
        outstanding += (owned) && result != (failure);                                             \
        return result;                                                                             \
    }

#define RELEASING(name, type)                                                                      \
    void __real_##name(type thing);                                                                \
    void __wrap_##name(type thing)                                                                 \
    {                                                                                              \
        outstanding -= thing != NULL;                                                              \
        __real_##name(thing);                                                                      \
    }

FAILING(void *, malloc, (size_t size), (size), NULL, ENOMEM, 1)
FAILING(void *, calloc, (size_t count, size_t size), (count, size), NULL, ENOMEM, 1)
FAILING(void *, realloc, (void *old, size_t size), (old, size), NULL, ENOMEM, !old)
FAILING(char *, strdup, (const char *text), (text), NULL, ENOMEM, 1)
FAILING(void *, tsearch, (const void *key, void **root, __compar_fn_t order), (key, root, order),
        NULL, ENOMEM, 0)
FAILING(cpu_set_t *, __sched_cpualloc, (size_t count), (count), NULL, ENOMEM, 1)
FAILING(hwloc_bitmap_t, hwloc_bitmap_alloc, (void), (), NULL, ENOMEM, 1)
FAILING(int, hwloc_bitmap_set, (hwloc_bitmap_t set, unsigned bit), (set, bit), -1, ENOMEM, 0)
FAILING(int, hwloc_topology_init, (hwloc_topology_t * topology), (topology), -1, ENOMEM, 1)
FAILING(int, hwloc_topology_load, (hwloc_topology_t topology), (topology), -1, ENOMEM, 0)
FAILING(int, open, (const char *path, int flags, mode_t mode), (path, flags, mode), -1, EMFILE, 0)
FAILING(ssize_t, read, (int fd, void *bytes, size_t size), (fd, bytes, size), -1, EIO, 0)
FAILING(DIR *, opendir, (const char *path), (path), NULL, EMFILE, 0)
FAILING(int, stat, (const char *path, struct stat *out), (path, out), -1, EIO, 0)
FAILING(int, fstat, (int fd, struct stat *out), (fd, out), -1, EIO, 0)
FAILING(int, statvfs, (const char *path, struct statvfs *out), (path, out), -1, EIO, 0)
FAILING(int, flock, (int fd, int how), (fd, how), -1, ENOLCK, 0)
FAILING(int, posix_fallocate, (int fd, off_t at, off_t size), (fd, at, size), ENOSPC, ENOSPC, 0)
FAILING(void *, mmap, (void *at, size_t size, int access, int flags, int fd, off_t offset),
        (at, size, access, flags, fd, offset), MAP_FAILED, ENOMEM, 0)
FAILING(ssize_t, getrandom, (void *bytes, size_t size, unsigned flags), (bytes, size, flags), -1,
        ENOSYS, 0)
FAILING(int, sched_getaffinity, (pid_t pid, size_t size, cpu_set_t *set), (pid, size, set), -1,
        EPERM, 0)
FAILING(int, gethostname, (char *name, size_t size), (name, size), -1, EPERM, 0)

RELEASING(free, void *)
RELEASING(__sched_cpufree, cpu_set_t *)
RELEASING(hwloc_bitmap_free, hwloc_bitmap_t)
RELEASING(hwloc_topology_destroy, hwloc_topology_t)

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
