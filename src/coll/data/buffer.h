/* A caller's buffer, and its conversion to and from the contiguous bytes that algorithms move. */
#ifndef BM_COLL_BUFFER_H
#define BM_COLL_BUFFER_H

#include "coll/data/types.h"

struct bm_buffer {
    char *address;
    MPI_Datatype type;
    size_t element; /* the size of the type */
    size_t block;   /* the bytes of the count that the call gives */
    size_t bytes;   /* of all blocks; 0 if this rank has no such buffer */
    bool dense;     /* its bytes lie at address as if packed */
};

/* All return an MPI error code, and have called the handler of comm if they fail. */

int bm_raise(MPI_Comm comm, int code);

/* Check a type that is not predefined, and set the buffer's element and dense. */
int bm_buffer_inspect(struct bm_buffer *buffer, MPI_Comm comm);

/* The host does the copying, so the buffer can be in GPU memory. Each is under 2 GiB. */
int bm_buffer_pack(const struct bm_buffer *buffer, char *packed, MPI_Comm comm);
int bm_buffer_unpack(const struct bm_buffer *buffer, const char *packed, MPI_Comm comm);

#endif
