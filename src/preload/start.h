/* The start and the end of MPI in a preloaded program. layers.h declares the wrappers. */
#ifndef BM_PRELOAD_START_H
#define BM_PRELOAD_START_H

/* Say so, once, if MPI was started in a way that we did not see. */
void bm_start_check(void);

#endif
