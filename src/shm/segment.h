/* Shared-memory segments, which are files in BINDMAP_SHM_DIR that are unlinked once all ranks have
 * attached to them.
 *
 * One rank creates a segment and tells the others its name and size, and they attach. Once all
 * agree on the outcome, each calls bm_segment_close. Failures are BINDMAP_ERR_SYSTEM, with errno
 * set.
 *
 * To reserve a range is to allocate its pages in the file. Touching a page that nobody has reserved
 * raises SIGBUS if the file system is full. */
#ifndef BM_SHM_SEGMENT_H
#define BM_SHM_SEGMENT_H

#include <stdbool.h>

#include "bindmap.h"
#include "util/hash.h"

struct bm_segment {
    void *base; /* page-aligned and zeroed; NULL if not mapped */
    size_t size;
    struct bm_id name; /* random */
    int fd;            /* -1 once closed */
    bool is_creator;   /* this process created the file, and has not unlinked it yet */
};

#define BM_SEGMENT_NONE ((struct bm_segment){.fd = -1})

/* Return BINDMAP_SHM_DIR, or /dev/shm if that is not set. */
const char *bm_segment_directory(void);

/* Get the free bytes in the directory of segments. The first call in a process, which may be the
 * one that bm_segment_create makes, removes the files that killed jobs of the same user left
 * there. */
bindmap_status_t bm_segment_space(uint64_t *bytes);

/* Create a segment, or open another rank's, with nothing mapped or reserved. */
bindmap_status_t bm_segment_create_file(size_t size, struct bm_segment *segment);
bindmap_status_t bm_segment_open(struct bm_id name, struct bm_segment *segment);

/* Map whole pages of an open segment, which the caller must unmap. On failure, this sets the last
 * error and returns NULL. */
void *bm_segment_map(const struct bm_segment *segment, size_t offset, size_t size);

/* Create and map a segment of any size, with nothing reserved. */
bindmap_status_t bm_segment_create_sparse(size_t size, struct bm_segment *segment);

/* Create and map a segment, and reserve as many bytes at its start as reserved says. Fails if size
 * is more than half of the free space. */
bindmap_status_t bm_segment_create(size_t size, size_t reserved, struct bm_segment *segment);

/* Map another rank's segment. errno is ENOENT if this process cannot see it. */
bindmap_status_t bm_segment_attach(struct bm_id name, size_t size, struct bm_segment *segment);

/* Reserve a range of an open segment, with pages near the caller. */
bindmap_status_t bm_segment_reserve(const struct bm_segment *segment, size_t offset, size_t size);

/* Reserve a large range of whole pages, which are mapped at address. Fails with BINDMAP_ERR_MEMORY
 * if there is no room. */
bindmap_status_t bm_segment_populate(const struct bm_segment *segment, void *address, size_t offset,
                                     size_t size);

/* Map all pages of a segment that is wholly reserved, to spare the caller page faults later. */
void bm_segment_prefault(const struct bm_segment *segment);

/* Unlink the file if this process created it. Nobody can attach after that. */
void bm_segment_unlink(struct bm_segment *segment);

/* Close the descriptor, and unlink the file if this process created it. The mapping stays. */
void bm_segment_close(struct bm_segment *segment);

/* Close and unmap a segment. It may be BM_SEGMENT_NONE. */
void bm_segment_free(struct bm_segment *segment);

/* Get a nonzero id of the directory of segments, made from its device and inode. Under one kernel
 * it differs between directories, and does not depend on the path that leads to them. */
bindmap_status_t bm_segment_directory_id(uint64_t *id);

#endif
