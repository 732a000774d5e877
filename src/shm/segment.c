/* Creates, maps and removes the files of shared-memory segments.
 *
 * The creator holds a lock on its file for as long as the file has a name. The kernel drops the
 * lock when the creator dies, so a file that can be locked is one that a killed job left. */
#include "shm/segment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"
#include "util/settings.h"

#define PREFIX "bindmap-"
#define NAME_DIGITS 32
#define OPEN_FLAGS (O_RDWR | O_CLOEXEC | O_NOFOLLOW)

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#define MADV_POPULATE_WRITE 23
#endif

const char *bm_segment_directory(void)
{
    const char *chosen = bm_setting("BINDMAP_SHM_DIR");
    return chosen ? chosen : "/dev/shm";
}

static const char *path_of(struct bm_id name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%.4000s/" PREFIX "%016" PRIx64 "%016" PRIx64, bm_segment_directory(),
             name.word[0], name.word[1]);
    return path;
}

static bindmap_status_t fail(const char *action)
{
    return bm_fail(BINDMAP_ERR_SYSTEM, "cannot %s in %s: %s", action, bm_segment_directory(),
                   strerror(errno));
}

static bool is_segment_name(const char *name)
{
    size_t prefix = strlen(PREFIX);
    return strncmp(name, PREFIX, prefix) == 0 && strlen(name) == prefix + NAME_DIGITS &&
           strspn(name + prefix, "0123456789abcdef") == NAME_DIGITS;
}

/* Remove this user's segment files that no process has locked. */
static void remove_stale_files(void)
{
    DIR *listing = opendir(bm_segment_directory());
    if (!listing)
        return;
    int at = dirfd(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat file;
        if (!is_segment_name(entry->d_name) ||
            fstatat(at, entry->d_name, &file, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(file.st_mode) ||
            file.st_uid != geteuid())
            continue;
        int fd = openat(at, entry->d_name, OPEN_FLAGS);
        if (fd < 0)
            continue;
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
            unlinkat(at, entry->d_name, 0);
        close(fd);
    }
    closedir(listing);
}

/* Create and lock a file with a random name. Another job can take it for a stale file and remove it
 * before it is locked, and then this starts again. */
static bindmap_status_t create_file(struct bm_segment *segment)
{
    for (int attempt = 0; attempt < 8; attempt++) {
        bindmap_status_t status = bm_id_random(&segment->name);
        if (status)
            return status;
        char path[PATH_MAX];
        segment->fd = open(path_of(segment->name, path), OPEN_FLAGS | O_CREAT | O_EXCL, 0600);
        if (segment->fd < 0)
            break;
        segment->is_creator = true;
        struct stat file;
        if (flock(segment->fd, LOCK_EX | LOCK_NB) == 0 && fstat(segment->fd, &file) == 0 &&
            file.st_nlink > 0)
            return BINDMAP_OK;
        bm_segment_close(segment);
    }
    return fail("create a segment");
}

bindmap_status_t bm_segment_space(uint64_t *bytes)
{
    static pthread_once_t swept = PTHREAD_ONCE_INIT;
    pthread_once(&swept, remove_stale_files);
    struct statvfs space;
    if (statvfs(bm_segment_directory(), &space) < 0)
        return fail("create a segment");
    /* A tmpfs with no limit on its size reports no blocks at all. */
    *bytes = space.f_blocks ? (uint64_t) space.f_bavail * space.f_frsize : UINT64_MAX;
    return BINDMAP_OK;
}

void *bm_segment_map(const struct bm_segment *segment, size_t offset, size_t size)
{
    void *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, segment->fd, (off_t) offset);
    if (base != MAP_FAILED)
        return base;
    fail("map a segment");
    return NULL;
}

/* Map all of the open file into *out, or close it. */
static bindmap_status_t map_whole(struct bm_segment segment, size_t size, struct bm_segment *out)
{
    segment.size = size;
    if (!(segment.base = bm_segment_map(&segment, 0, size))) {
        bm_segment_close(&segment);
        return BINDMAP_ERR_SYSTEM;
    }
    *out = segment;
    return BINDMAP_OK;
}

bindmap_status_t bm_segment_create_file(size_t size, struct bm_segment *segment)
{
    if (!bm_file_may_grow_to(size))
        return fail("create a segment under this 'ulimit -f'");
    struct bm_segment made = {.size = size, .fd = -1};
    bindmap_status_t status = create_file(&made);
    if (!status && ftruncate(made.fd, (off_t) size) < 0)
        status = fail("size a segment");
    if (status)
        bm_segment_close(&made);
    else
        *segment = made;
    return status;
}

bindmap_status_t bm_segment_create_sparse(size_t size, struct bm_segment *segment)
{
    struct bm_segment made = BM_SEGMENT_NONE;
    bindmap_status_t status = bm_segment_create_file(size, &made);
    return status ? status : map_whole(made, size, segment);
}

bindmap_status_t bm_segment_create(size_t size, size_t reserved, struct bm_segment *segment)
{
    uint64_t space;
    bindmap_status_t status = bm_segment_space(&space);
    if (!status && size > space / 2) {
        errno = ENOSPC;
        return bm_fail(BINDMAP_ERR_SYSTEM,
                       "%s has %" PRIu64 " bytes free, and a segment of %zu may take only half; "
                       "set BINDMAP_SHM_DIR to a larger tmpfs",
                       bm_segment_directory(), space, size);
    }
    struct bm_segment made = BM_SEGMENT_NONE;
    if (!status)
        status = bm_segment_create_sparse(size, &made);
    if (!status)
        status = bm_segment_reserve(&made, 0, reserved);
    if (status)
        bm_segment_free(&made);
    else
        *segment = made;
    return status;
}

bindmap_status_t bm_segment_open(struct bm_id name, struct bm_segment *segment)
{
    char path[PATH_MAX];
    int fd = open(path_of(name, path), OPEN_FLAGS);
    if (fd < 0)
        return fail("open the node's segment");
    *segment = (struct bm_segment){.name = name, .fd = fd};
    return BINDMAP_OK;
}

bindmap_status_t bm_segment_attach(struct bm_id name, size_t size, struct bm_segment *segment)
{
    struct bm_segment found = BM_SEGMENT_NONE;
    bindmap_status_t status = bm_segment_open(name, &found);
    return status ? status : map_whole(found, size, segment);
}

bindmap_status_t bm_segment_reserve(const struct bm_segment *segment, size_t offset, size_t size)
{
    int cause = size ? EINTR : 0;
    for (int attempt = 0; cause == EINTR && attempt < 100; attempt++)
        cause = posix_fallocate(segment->fd, (off_t) offset, (off_t) size);
    if (!cause)
        return BINDMAP_OK;
    errno = cause;
    return fail("reserve space for a segment");
}

bindmap_status_t bm_segment_populate(const struct bm_segment *segment, void *address, size_t offset,
                                     size_t size)
{
    /* Several ranks can populate pages at the same time, whereas posix_fallocate locks the file.
     * But MADV_POPULATE_WRITE needs Linux 5.14 and does not say why it fails, so posix_fallocate is
     * the fallback. */
    if (madvise(address, size, MADV_POPULATE_WRITE) == 0)
        return BINDMAP_OK;
    bindmap_status_t status = bm_segment_reserve(segment, offset, size);
    return status && (errno == ENOSPC || errno == ENOMEM) ? BINDMAP_ERR_MEMORY : status;
}

void bm_segment_prefault(const struct bm_segment *segment)
{
    /* A read fault maps many pages at once, and on a tmpfs it maps them for writing too. */
    madvise(segment->base, segment->size, MADV_POPULATE_READ);
}

void bm_segment_unlink(struct bm_segment *segment)
{
    char path[PATH_MAX];
    if (segment->is_creator)
        unlink(path_of(segment->name, path));
    segment->is_creator = false;
}

void bm_segment_close(struct bm_segment *segment)
{
    if (segment->fd < 0)
        return;
    int saved_errno = errno;
    bm_segment_unlink(segment);
    close(segment->fd);
    segment->fd = -1;
    errno = saved_errno;
}

void bm_segment_free(struct bm_segment *segment)
{
    bm_segment_close(segment);
    if (segment->base)
        munmap(segment->base, segment->size);
    *segment = BM_SEGMENT_NONE;
}

bindmap_status_t bm_segment_directory_id(uint64_t *id)
{
    struct stat found;
    if (stat(bm_segment_directory(), &found) < 0)
        return fail("create a segment");
    uint64_t place[] = {found.st_dev, found.st_ino};
    *id = bm_hash(BM_ID_NONE, place, sizeof place).word[0] | 1;
    return BINDMAP_OK;
}
