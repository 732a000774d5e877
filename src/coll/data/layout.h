/* Whether the elements of a derived datatype lie in memory as MPI_Pack would lay them out. */
#ifndef BM_COLL_DATA_LAYOUT_H
#define BM_COLL_DATA_LAYOUT_H

#include <mpi.h>
#include <stdbool.h>

/* Whether the bytes of one element follow one another, in order, from its true lower bound. Size
 * and extent alone do not tell: a type can list adjacent fields in another order. */
bool bm_type_is_one_run(MPI_Datatype type);

#endif
