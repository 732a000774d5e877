/* A send or receive buffer: blocks of elements in some datatype, with guard bytes round them. */
#ifndef TEST_PROGRAMS_SIDE_H
#define TEST_PROGRAMS_SIDE_H

#include "programs/plan.h"

enum {
    MOST_BLOCKS = 64
};

struct side {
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
        int counts[MOST_BLOCKS], places[MOST_BLOCKS];
    } small;
    struct {
        MPI_Count counts[MOST_BLOCKS];
        MPI_Aint places[MOST_BLOCKS];
    } large;
};

/* Lay out blocks with the given numbers of elements, in a style that follows from seed. */
void side_create(struct side *side, const struct plan *plan, int blocks, const int *counts,
                 uint64_t seed);
void side_free(struct side *side);

/* Put values before the call, or expect them after it, from a block's start. */
void side_put(const struct side *side, int block, const char *values, int count);
void side_expect(const struct side *side, int block, const char *values, int count);

/* After the call: whatever a block holds now is right. */
void side_accept(const struct side *side, int block);

/* Prints the first wrong byte, if there is one. */
bool side_is_right(const struct side *side, const char *name);

#endif
