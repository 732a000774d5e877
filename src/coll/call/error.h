/* Reporting what went wrong in a served call. */
#ifndef BM_COLL_CALL_ERROR_H
#define BM_COLL_CALL_ERROR_H

#include "coll/network/link.h"

/* Report the error of the call that has just ended, if it had one, through the error handler of
 * comm, and give the MPI error code. */
int bm_raise_error(struct bm_link *link, MPI_Comm comm);

#endif
