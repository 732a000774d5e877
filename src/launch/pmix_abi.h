/* The part of PMIx's binary interface that pmix.c uses, so that it needs neither PMIx's headers nor
 * its library to build. The interface is the same in PMIx 4, 5 and 6. test/launch/mock_pmix.c
 * compares these declarations with the installed headers. */
#ifndef BM_LAUNCH_PMIX_ABI_H
#define BM_LAUNCH_PMIX_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Each name here is PMIx's own, with BM_ or bm_ before it. */
#define BM_PMIX_RANK_WILDCARD (UINT32_MAX - 1)
#define BM_PMIX_OPTIONAL "pmix.optional"
#define BM_PMIX_LOCAL_PEERS "pmix.lpeers"
#define BM_PMIX_CPUSET "pmix.cpuset"
#define BM_PMIX_LOCAL_TOPO "pmix.ltopo"
#define BM_PMIX_HWLOC_XML_V2 "pmix.hwlocxml2"
#define BM_PMIX_HWLOC_SHMEM_FILE "pmix.hwlocfile"

enum {
    BM_PMIX_SUCCESS = 0,
    /* The types of values. */
    BM_PMIX_BOOL = 1,
    BM_PMIX_STRING = 3,
    BM_PMIX_BYTE_OBJECT = 27
};

struct bm_pmix_proc {
    char nspace[256];
    uint32_t rank;
};

struct bm_pmix_value {
    uint16_t type;
    union {
        bool flag;
        char *string; /* also the bytes of a byte object */
        void *largest_member[3];
    } data;
};

struct bm_pmix_info {
    char key[512];
    uint32_t flags;
    struct bm_pmix_value value;
};

struct bm_pmix_topology {
    char *source;
    void *topology;
};

/* Free a string, a byte object or a number that PMIx_Get has returned. PMIx's own macro for this
 * calls a function whose name depends on the version of the headers, and which the library that is
 * running may lack. */
static inline void bm_pmix_value_release(struct bm_pmix_value *value)
{
    if (value->type == BM_PMIX_STRING || value->type == BM_PMIX_BYTE_OBJECT)
        free(value->data.string);
    free(value);
}

#endif
