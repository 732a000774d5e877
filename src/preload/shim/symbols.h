/* Finding the MPI, and the PMPI tools that stand between it and the program. */
#ifndef BM_PRELOAD_SHIM_SYMBOLS_H
#define BM_PRELOAD_SHIM_SYMBOLS_H

#include "preload/calls.h"
#include "preload/shim/shim.h"

/* An intercepted function. */
struct bm_symbol {
    const char *pmpi_name; /* "PMPI_X"; the name "MPI_X" starts a character later */
    void *entry;           /* our MPI_X */
    void *pmpi_entry;      /* the entry to which imports of PMPI_X are redirected */
    void *next, *pmpi;     /* as in struct bm_definition; NULL until the MPI is found */
    void *module_tool;     /* a tool's function that only some module can reach */
    bool has_fortran;      /* as in struct bm_definition */
};

extern struct bm_symbol bm_symbols[BM_MPI_FUNCTIONS];

/* The symbol of a name such as "MPI_Send", or NULL if it is not intercepted. */
struct bm_symbol *bm_symbols_find(const char *name);

/* Hide all our MPI_ functions, so that a program which looks for an MPI does not take us for one.
 * bm_symbols_mpi shows those of an MPI when it finds one. */
void bm_symbols_hide(void);

/* A handle of this process's MPI library, or NULL if it has none so far. That is the first one
 * that is found, either in the global scope or through a module's handle, which can be NULL. */
void *bm_symbols_mpi(void *module);

/* The definition that a name would be bound to without this library: the one in the global scope,
 * else the one that a module's handle reaches. NULL if there is none. */
void *bm_symbols_without_us(const char *name, void *module);

/* Returns the definition of name that comes before ours in the search order, or NULL. */
void *bm_symbols_ahead(const char *name);

/* As look_up in struct bm_shim. */
struct bm_definition bm_symbols_look_up(const char *name);

/* Returns the path of the program or library that contains address, or "?". */
const char *bm_symbols_file(const void *address);

#endif
