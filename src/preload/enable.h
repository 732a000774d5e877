#ifndef BM_PRELOAD_ENABLE_H
#define BM_PRELOAD_ENABLE_H

#include "bindmap.h"

/* Set this process's variables so that the programs it starts get libbindmap-preload. It needs libc
 * alone. */
bindmap_status_t bm_preload_enable(void);

#endif
