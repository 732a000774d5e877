/* Datatypes, each with an operation and with values that any order of reduction adds up alike. */
#ifndef TEST_PROGRAMS_ELEMENTS_H
#define TEST_PROGRAMS_ELEMENTS_H

#include <stdint.h>

#include "support/program.h"

struct element {
    const char *name;
    MPI_Datatype type;
    MPI_Op op;
    size_t size, extent;
    /* Write count values that follow from key, in room for at least 8 bytes more. */
    void (*make)(void *values, size_t count, size_t extent, uint64_t key);
    bool has_user_op;
};

enum {
    ELEMENT_WORD,    /* unsigned ints that are added */
    ELEMENT_ORDERED, /* its operation does not commute */
    ELEMENT_UNORDERED,
    ELEMENT_PADDED, /* MPI_DOUBLE_INT */
    ELEMENTS = 13
};

extern struct element elements[ELEMENTS];

/* After MPI_Init, and before MPI_Finalize. */
void elements_create(void);
void elements_free(void);

#endif
