#ifndef BM_PRELOAD_SHIM_REBIND_H
#define BM_PRELOAD_SHIM_REBIND_H

/* Make the program and its libraries, as loaded so far, call function where they import name.
 * Call it before there are threads. */
void bm_rebind(const char *name, void *function);

#endif
