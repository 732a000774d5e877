/* A caller's buffer, and its conversion to and from the contiguous bytes that algorithms move. */
#ifndef BM_COLL_CALL_BUFFER_H
#define BM_COLL_CALL_BUFFER_H

#include "coll/data/types.h"
#include "coll/network/transport.h"

struct bm_buffer {
    char *address;
    MPI_Datatype type; /* 0 if every block is empty */
    size_t element;    /* the size of the type */
    MPI_Aint extent;   /* and its extent */
    MPI_Aint start;    /* of a dense buffer's bytes, from address */
    size_t block;      /* the bytes of one block: this rank's own, if they differ */
    size_t bytes;      /* of all blocks; 0 if this rank has no such buffer */
    size_t longest;    /* of its blocks, if they differ */
    bool dense;        /* its bytes lie in memory as if packed */
    bool is_plain;     /* and that is the CPU's memory; call.c finds this out */
};

static inline char *bm_buffer_data(const struct bm_buffer *buffer)
{
    return (char *) ((uintptr_t) buffer->address + (uintptr_t) buffer->start);
}

/* Check type, and give it to the buffer. What is found out about a derived type is kept in its
 * attribute with that key, if the key is valid. Returns an MPI error code, for which the handler of
 * comm has been called. */
int bm_buffer_inspect(struct bm_buffer *buffer, MPI_Datatype type, MPI_Comm comm, int key);

/* The MPI does the copying, so the buffer can be in GPU memory. An error fails the transport. Fewer
 * bytes than the buffer's can be unpacked. */
void bm_buffer_pack(const struct bm_buffer *buffer, char *packed, struct bm_transport *transport);
void bm_buffer_unpack(const struct bm_buffer *buffer, const char *packed, size_t bytes,
                      struct bm_transport *transport);

#endif
