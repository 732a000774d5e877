/* The kinds of element that the tests send: a datatype, an operation on it, and a generator of
 * values whose reduction is exact, so that it does not depend on how the operands are grouped. */
#ifndef TEST_PROGRAMS_ELEMENTS_H
#define TEST_PROGRAMS_ELEMENTS_H

#include <stdint.h>

#include "support/program.h"

struct element {
    const char *name;
    MPI_Datatype type;
    MPI_Op op;
    size_t size, extent;
    /* Write count values that follow from key. The buffer needs 8 spare bytes at its end. */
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

/* Call the first after MPI_Init, and the second before MPI_Finalize. */
void elements_create(void);
void elements_free(void);

#endif
