/* Loading libbindmap-interpose into a process that turns out to use an MPI with a back end. In any
 * other process, the preload only passes the calls on. */
#ifndef BM_PRELOAD_SHIM_LOADER_H
#define BM_PRELOAD_SHIM_LOADER_H

/* Returns the function to call for an intercepted name. If bindmap cannot serve this process, that
 * is the function that the name would have reached anyway. Calling reset_targets must make the
 * caller look every name up again. */
void *bm_loader_find(const char *name, void (*reset_targets)(void));

/* Call this with the result of the first call of a function that bm_loader_find returned. If
 * bindmap does not serve this process, it tells the user why, once. Returns code. */
int bm_loader_after_first_call(int code);

#endif
