/* Correcting what the dynamic linker has bound each object's MPI calls to. */
#ifndef BM_PRELOAD_SHIM_IMPORTS_H
#define BM_PRELOAD_SHIM_IMPORTS_H

/* Correct the imports of every loaded object, which also finds an MPI that only a module links. An
 * object is normally corrected as it is loaded, but not if it lacks the compiler's start code. */
void bm_imports_correct_all(void);

#endif
