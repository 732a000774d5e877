/* Shared-memory segments: files in BINDMAP_SHM_DIR that have a name only until all have attached.
 *
 * One rank creates a segment and tells the others its name and size; they attach; once all agree
 * on the outcome, each calls bm_segment_close. Failures are BINDMAP_ERR_SYSTEM, with errno set.
 */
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
    bool is_creator;   /* until it has taken the name away */
};

#define BM_SEGMENT_NONE ((struct bm_segment){.fd = -1})

const char *bm_segment_directory(void);

/* The free bytes there. The first call in a process, as by bm_segment_create, removes what
 * killed jobs of the same user left behind. */
bindmap_status_t bm_segment_space(uint64_t *bytes);

/* Create a segment, or open another rank's, with nothing mapped or reserved. */
bindmap_status_t bm_segment_create_file(size_t size, struct bm_segment *segment);
bindmap_status_t bm_segment_open(struct bm_id name, struct bm_segment *segment);

/* Map whole pages of an open segment, for the caller to unmap. NULL, and an error line, if not. */
void *bm_segment_map(const struct bm_segment *segment, size_t offset, size_t size);

/* Create and map a segment of any size, with nothing reserved. */
bindmap_status_t bm_segment_create_sparse(size_t size, struct bm_segment *segment);

/* Create and map a segment, if size is at most half of the free space, and reserve its first
 * reserved bytes. Touching bytes that nobody has reserved can raise SIGBUS. */
bindmap_status_t bm_segment_create(size_t size, size_t reserved, struct bm_segment *segment);

/* Map another rank's segment. errno is ENOENT if this process cannot see it. */
bindmap_status_t bm_segment_attach(struct bm_id name, size_t size, struct bm_segment *segment);

/* Reserve a range of an open segment, with pages near the caller. */
bindmap_status_t bm_segment_reserve(const struct bm_segment *segment, size_t offset, size_t size);

/* The same for a large range of whole pages that are mapped at address, with BINDMAP_ERR_MEMORY if
 * there is no room. */
bindmap_status_t bm_segment_populate(const struct bm_segment *segment, void *address, size_t offset,
                                     size_t size);

/* Spare the caller the page faults of a segment that is wholly reserved. */
void bm_segment_prefault(const struct bm_segment *segment);

/* In the creator, give up the name. */
void bm_segment_unlink(struct bm_segment *segment);

/* Give up the descriptor and, in the creator, the name. The mapping stays. */
void bm_segment_close(struct bm_segment *segment);

/* Close and unmap; fine on BM_SEGMENT_NONE. */
void bm_segment_free(struct bm_segment *segment);

/* A value that differs between directories of one kernel, whatever path leads to them. */
bindmap_status_t bm_segment_directory_id(uint64_t *id);

#endif
