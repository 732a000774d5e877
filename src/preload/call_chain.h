/* Choosing the layers of each call (see layers.h), which depend on the job's options and on the
 * PMPI tools in it. */
#ifndef BM_PRELOAD_CALL_CHAIN_H
#define BM_PRELOAD_CALL_CHAIN_H

#include "preload/layers.h"
#include "preload/shim/shim.h"

enum bm_call_form {
    BM_FORM_C,     /* MPI_X */
    BM_FORM_LARGE, /* MPI_X_c, with large counts */
    BM_FORMS
};

/* The name of each form of each call, or NULL for a form that the call does not have. */
extern const char *const bm_call_names[BM_MPI_CALLS][BM_FORMS];

/* What tools do to a call. The ranks combine these bits with "or", since all of them must handle a
 * call in the same way. */
enum {
    BM_TOOL_WRAPS = 1, /* a tool defines the function */
    BM_TOOL_HIDES = 2  /* the call may also never reach our recorder or wrapper */
};

/* All that the choice of layers depends on. */
struct bm_layer_needs {
    unsigned char tools[BM_MPI_CALLS];
    bool records;  /* --profile or --hang-timeout */
    bool reorders; /* --reorder */
};

/* Find this process's tools, and build the chains from what this process knows alone. Only the
 * first call does anything. */
void bm_call_chains_open(const struct bm_shim *shim);

const struct bm_shim *bm_call_chains_shim(void);

/* Returns the needs for which the chains were last built. */
const struct bm_layer_needs *bm_call_chains_needs(void);

/* Build the chains again, for the needs that all ranks have agreed on. */
void bm_call_chains_agree(const struct bm_layer_needs *needs);

/* Put the recorders into the chains, or take them out. They start out. */
void bm_call_chains_record(bool records);

/* Whether a tool wraps any call that all ranks must take alike. */
bool bm_call_chains_have_tool(void);

/* Print one line with the calls that are left to tools, if there are any. */
void bm_call_chains_print_tools(void);

#endif
