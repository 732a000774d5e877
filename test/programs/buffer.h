/* A send or receive buffer: blocks of elements in some datatype, with guard bytes round them. */
#ifndef TEST_PROGRAMS_BUFFER_H
#define TEST_PROGRAMS_BUFFER_H

#include "programs/plan.h"

enum {
    MOST_BLOCKS = 64
};

struct buffer {
    char *address;  /* as MPI is given it; can be NULL if there are no elements */
    char *memory;   /* NULL where the rank has no such buffer */
    char *expected; /* what memory must hold after the call */
    size_t bytes;
    int blocks;
    const struct element *element;
    struct block {
        const char *style;
        int elements;
        MPI_Aint first, step; /* of its elements, in memory */
    } block[MOST_BLOCKS];
    MPI_Datatype types[MOST_BLOCKS];
    struct {
        int counts[MOST_BLOCKS], displacements[MOST_BLOCKS];
    } small;
    struct {
        MPI_Count counts[MOST_BLOCKS];
        MPI_Aint displacements[MOST_BLOCKS];
    } large;
};

/* Lay out blocks with the given numbers of elements, in a style that follows from seed. */
void buffer_create(struct buffer *buffer, const struct plan *plan, int blocks, const int *counts,
                   uint64_t seed);
void buffer_free(struct buffer *buffer);

/* Put values before the call, or expect them after it, from a block's start. */
void buffer_put(const struct buffer *buffer, int block, const char *values, int count);
void buffer_expect(const struct buffer *buffer, int block, const char *values, int count);

/* After the call: whatever a block holds now is right. */
void buffer_accept(const struct buffer *buffer, int block);

/* Prints the first wrong byte, if there is one. */
bool buffer_is_right(const struct buffer *buffer, const char *name);

#endif
