/* Telling GPU memory from the CPU's, through a driver that the program has loaded. None is ever
 * loaded or started here. Thread-safe. */
#ifndef BM_COLL_GPU_H
#define BM_COLL_GPU_H

#include <stdbool.h>

/* Whether the process has a GPU driver by now. */
bool bm_gpu_driver_is_loaded(void);

/* Whether address may be in GPU memory. */
bool bm_gpu_holds(const void *address);

#endif
