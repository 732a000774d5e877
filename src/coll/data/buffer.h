/* A caller's buffer, and its conversion to and from the contiguous bytes that algorithms move. */
#ifndef BM_COLL_DATA_BUFFER_H
#define BM_COLL_DATA_BUFFER_H

#include "coll/data/types.h"
#include "coll/network/link.h"

struct bm_buffer {
    char *address;
    MPI_Datatype type;
    size_t element;  /* the size of the type */
    MPI_Aint extent; /* and its extent */
    size_t block;    /* the bytes of one block: this rank's own, if they differ */
    size_t bytes;    /* of all blocks; 0 if this rank has no such buffer */
    size_t longest;  /* of its blocks, if they differ */
    bool dense;      /* its bytes lie at address as if packed */
};

/* Check a type that is not predefined, and set the buffer's element, extent and dense. Returns an
 * MPI error code, for which the handler of comm has been called. */
int bm_buffer_inspect(struct bm_buffer *buffer, MPI_Comm comm);

/* The host does the copying, so the buffer can be in GPU memory. Each is under 2 GiB. An error
 * fails the link. Fewer bytes than the buffer's can be unpacked. */
void bm_buffer_pack(const struct bm_buffer *buffer, char *packed, struct bm_link *link);
void bm_buffer_unpack(const struct bm_buffer *buffer, const char *packed, size_t bytes,
                      struct bm_link *link);

#endif
