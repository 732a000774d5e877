/* Finding the MPI, and the PMPI tools that stand between it and the program. */
#ifndef BM_PRELOAD_SHIM_SYMBOLS_H
#define BM_PRELOAD_SHIM_SYMBOLS_H

#include "preload/shim/shim.h"

/* A function that every real MPI has, and the stubs that serial programs link do not. */
#define BM_MARK_OF_MPI "PMPI_Comm_create_keyval"

/* The program's BM_MARK_OF_MPI, or NULL. Call it once, before bm_symbols_look_up. */
void *bm_symbols_find_mpi(void);

/* As look_up in struct bm_shim. */
struct bm_definition bm_symbols_look_up(const char *name, bool is_thorough);

/* Whether the program's calls of an intercepted name go to something other than this library. */
bool bm_symbols_is_taken(const char *name);

/* The file that holds an address. */
const char *bm_symbols_file(const void *address);

#endif
