/* Tables of MPI's predefined datatypes and operations, which save a call from querying the MPI, and
 * the layouts of derived datatypes. */
#ifndef BM_COLL_TYPES_H
#define BM_COLL_TYPES_H

#include <mpi.h>
#include <stdint.h>

#include "coll/data/kernel.h"
#include "comm/record.h"

struct bm_type {
    MPI_Datatype handle;
    uint8_t size;    /* 0 in an empty entry */
    uint8_t extent;  /* above size in pairs such as MPI_DOUBLE_INT */
    uint8_t element; /* enum bm_element */
    bool is_exact;   /* the order of a reduction makes no difference */
    uint16_t ops;    /* a bit for each enum bm_op that MPI defines on it */
};

/* A hash table by handle, with open addressing. It is constant after bm_types_init. */
#define BM_TYPE_BITS 9
extern struct bm_type bm_types[1 << BM_TYPE_BITS] __attribute__((visibility("hidden")));

/* Call once, when MPI has started. */
void bm_types_init(void);

/* Returns the entry of a predefined type. For any other handle, it returns the empty entry where
 * that would go, whose size is 0. */
static inline struct bm_type *bm_type_entry(MPI_Datatype handle)
{
    size_t i = BM_HANDLE_HASH(handle, BM_TYPE_BITS);
    while (bm_types[i].handle != handle && bm_types[i].size)
        i = (i + 1) % (1 << BM_TYPE_BITS);
    return &bm_types[i];
}

/* Returns the number of a predefined reduction operation, or BM_OPS for any other. */
static inline enum bm_op bm_op_of(MPI_Op op)
{
    static const MPI_Op handles[BM_OPS] = {MPI_SUM,  MPI_MAX,  MPI_MIN,    MPI_PROD,
                                           MPI_LAND, MPI_LOR,  MPI_LXOR,   MPI_BAND,
                                           MPI_BOR,  MPI_BXOR, MPI_MAXLOC, MPI_MINLOC};
    enum bm_op known = BM_OP_SUM;
    while (known < BM_OPS && handles[known] != op)
        known++;
    return known;
}

/* What a call needs to know of a datatype. */
struct bm_type_layout {
    MPI_Count size;
    MPI_Aint extent;
    MPI_Count start; /* the true lower bound */
    /* The bytes of one element follow one another, in order, from start. Size and extent alone do
     * not tell, since a type can list adjacent fields in another order. */
    bool is_contiguous;
};

/* Work out the layout of a valid type from its constructors. Returns an MPI error code if its size
 * or its extent cannot be had. After any error, the type does not count as contiguous. */
int bm_type_find_layout(MPI_Datatype type, struct bm_type_layout *layout);

/* Returns a key for the attribute in which a derived type's layout is cached, or
 * MPI_KEYVAL_INVALID. The key is valid until the session ends. */
int bm_type_layout_key(void);

/* Check a type that the program has passed, and get its layout. The layout is cached in the type's
 * attribute with that key, if the key is valid. Returns an MPI error code, for which the error
 * handler of comm has already been called. Thread-safe. */
int bm_type_check(MPI_Datatype type, MPI_Comm comm, int key, struct bm_type_layout *layout);

#endif
