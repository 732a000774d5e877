/* Turning the preload on for the programs that a process starts. */
#ifndef BM_PRELOAD_ENABLE_H
#define BM_PRELOAD_ENABLE_H

#include "bindmap.h"

/* Set this process's environment so that the programs it starts load libbindmap-preload. This
 * function needs no library but libc. */
bindmap_status_t bm_preload_enable(void);

#endif
