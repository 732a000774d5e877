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
        MPI_Aint first, step; /* in bytes: where its elements start, and their distance */
    } block[MOST_BLOCKS];
    MPI_Datatype types[MOST_BLOCKS];
    /* The counts and displacements for the ordinary calls, and then for the large-count calls. */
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

/* buffer_put writes values at the start of a block, before the call. buffer_expect records the
 * values that must be there after it. */
void buffer_put(const struct buffer *buffer, int block, const char *values, int count);
void buffer_expect(const struct buffer *buffer, int block, const char *values, int count);

/* After the call, accept whatever the block now holds as right. */
void buffer_accept(const struct buffer *buffer, int block);

/* Whether the buffer holds what is expected. If not, print the first wrong byte. */
bool buffer_is_right(const struct buffer *buffer, const char *name);

#endif
