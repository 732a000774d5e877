/* Choosing the layers of each call, which depends on the job and on the PMPI tools in it. */
#ifndef BM_PRELOAD_CALL_CHAIN_H
#define BM_PRELOAD_CALL_CHAIN_H

#include "preload/layers.h"
#include "preload/shim/shim.h"

enum bm_call_form {
    BM_FORM_C,
    BM_FORM_LARGE,
    BM_FORMS
};

/* NULL for a form that the call does not have. */
extern const char *const bm_call_names[BM_MPI_CALLS][BM_FORMS];

/* Bits for each call, which ranks combine with "or": they must all take the same calls. */
enum {
    BM_TOOL_WRAPS = 1,
    BM_TOOL_HIDES = 2 /* and the call may never reach our recorder or wrapper */
};

struct bm_layer_needs {
    unsigned char tools[BM_MPI_CALLS];
    bool profiles, reorders;
};

/* Find this process's tools, and link the layers as far as it can tell alone. Only the first call
 * does anything. */
void bm_call_chains_open(const struct bm_shim *shim);

/* The needs that the layers are linked for. */
const struct bm_layer_needs *bm_call_chains_needs(void);

/* Link them anew, for what all ranks have agreed. */
void bm_call_chains_agree(const struct bm_layer_needs *needs);

/* Whether a tool wraps any call that all ranks must take alike. */
bool bm_call_chains_have_tool(void);

/* Print one line with the calls that are left to tools, if there are any. */
void bm_call_chains_print_tools(void);

#endif
