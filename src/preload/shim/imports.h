/* Correcting what the dynamic linker has bound each object's MPI calls to. */
#ifndef BM_PRELOAD_SHIM_IMPORTS_H
#define BM_PRELOAD_SHIM_IMPORTS_H

/* Bind every object that is loaded, and so find an MPI that only a module links. An object is bound
 * by itself when it starts, unless it lacks the compiler's start code. */
void bm_imports_correct_all(void);

#endif
