/* A caller's buffer, and its conversion to and from the contiguous bytes that algorithms move. */
#ifndef BM_COLL_CALL_BUFFER_H
#define BM_COLL_CALL_BUFFER_H

#include "coll/data/types.h"
#include "coll/network/transport.h"

struct bm_buffer {
    char *address;
    MPI_Datatype type; /* 0 if every block is empty */
    size_t element;    /* the size of the type */
    MPI_Aint extent;   /* the extent of the type */
    MPI_Aint start;    /* the offset from address at which the data of a dense buffer starts */
    size_t block;      /* the size of one block; of this rank's own, if the blocks differ */
    size_t bytes;      /* the size of all blocks together; 0 if this rank has no such buffer */
    size_t longest;    /* the size of the longest block, if the blocks differ */
    bool dense;        /* the data has no gaps, and lies in memory just as it would be packed */
    bool is_plain;     /* dense and not in GPU memory, so usable as it is; set by call.c */
};

static inline char *bm_buffer_data(const struct bm_buffer *buffer)
{
    return (char *) ((uintptr_t) buffer->address + (uintptr_t) buffer->start);
}

/* Copy the buffer to or from contiguous bytes. The MPI copies a buffer that is not plain, so such a
 * buffer can be in GPU memory. An error marks the transport as failed. bm_buffer_unpack can be
 * given fewer bytes than the buffer holds. */
void bm_buffer_pack(const struct bm_buffer *buffer, char *packed, struct bm_transport *transport);
void bm_buffer_unpack(const struct bm_buffer *buffer, const char *packed, size_t bytes,
                      struct bm_transport *transport);

#endif
