/* The start and the end of MPI in a preloaded program. layers.h declares the wrappers. */
#ifndef BM_PRELOAD_START_H
#define BM_PRELOAD_START_H

/* If MPI is running but was not started through our wrappers, tell the user, once. */
void bm_start_check(void);

#endif
