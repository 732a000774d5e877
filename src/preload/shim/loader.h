/* Loading the real work into a process that turns out to use our MPI, or else stepping aside. */
#ifndef BM_PRELOAD_SHIM_LOADER_H
#define BM_PRELOAD_SHIM_LOADER_H

/* The function that stands behind an intercepted name. Where bindmap cannot serve this process, it
 * is the one that the name would have reached anyway. forget makes the caller ask again for every
 * name. */
void *bm_loader_find(const char *name, void (*reset_targets)(void));

/* Call this with the result of a function that bm_loader_find gave, and return what it returns. It
 * tells the user, once, if bindmap has stepped aside. */
int bm_loader_after_first_call(int code);

#endif
