/* A rank map turns ranks into addresses, in the smallest of six forms. An address is the number
 * of a table times 2^32, plus an index in that table. */
#ifndef BM_MAP_RANKMAP_H
#define BM_MAP_RANKMAP_H

#include <stdbool.h>

#include "bindmap.h"

/* Rank r has index first + (r / block) * stride + (r % block) * step. This is also the wire form,
 * in which the entries of a LUT or MLUT follow it. */
struct bm_pattern {
    int32_t form; /* bindmap_form_t */
    int32_t size;
    int32_t table; /* but for an MLUT */
    int32_t first;
    int32_t step;
    int32_t block; /* with stride, for the block-stride form only */
    int32_t stride;
    int32_t unused;
};

struct bm_rankmap {
    struct bm_pattern pattern;
    const void *entries; /* int32_t indices in a LUT, int64_t addresses in an MLUT */
    struct bm_lut *lut;  /* the counted owner of entries; NULL where they are borrowed */
};

static inline int64_t bm_address(int table, int index)
{
    return (int64_t) table << 32 | index;
}

static inline int bm_table_of(int64_t address)
{
    return (int) (address >> 32);
}

static inline int bm_index_of(int64_t address)
{
    return (int) (address & INT32_MAX);
}

/* The index of rank, in any form but an MLUT. */
static inline int bm_rankmap_index(const struct bm_rankmap *map, int rank)
{
    const struct bm_pattern *p = &map->pattern;
    if (p->form < BINDMAP_FORM_BLOCK_STRIDE)
        return p->first + rank * p->step;
    if (p->form == BINDMAP_FORM_BLOCK_STRIDE)
        return p->first + rank / p->block * p->stride + rank % p->block * p->step;
    return ((const int32_t *) map->entries)[rank];
}

static inline int64_t bm_rankmap_get(const struct bm_rankmap *map, int rank)
{
    if (map->pattern.form == BINDMAP_FORM_MLUT)
        return ((const int64_t *) map->entries)[rank];
    return bm_address(map->pattern.table, bm_rankmap_index(map, rank));
}

typedef int64_t bm_address_fn(const void *context, int rank);

/* Rank r to index r of table 0. */
struct bm_rankmap bm_rankmap_direct(int size);

/* Find the form of address(context, 0 ... size - 1). A regular form allocates nothing. */
bindmap_status_t bm_rankmap_build(int size, bm_address_fn *address, const void *context,
                                  struct bm_rankmap *map);

/* The same for an array of indices in table 0. */
bindmap_status_t bm_rankmap_from_array(int size, const int *indices, struct bm_rankmap *map);

/* Rank r to outer(inner(r)). A run of outer's LUT is shared, not copied. */
bindmap_status_t bm_rankmap_compose(const struct bm_rankmap *outer, const struct bm_rankmap *inner,
                                    struct bm_rankmap *map);

/* A copy that shares the LUT. Copies can be made and freed in any threads. */
struct bm_rankmap bm_rankmap_share(const struct bm_rankmap *map);
void bm_rankmap_free(struct bm_rankmap *map);

/* The rank that has address, or -1. */
int bm_rankmap_find(const struct bm_rankmap *map, int64_t address);

/* The bytes in memory, entries included. */
size_t bm_rankmap_bytes(const struct bm_rankmap *map);

/* The wire form: its size, a multiple of 8, and the bytes. */
size_t bm_rankmap_packed_size(const struct bm_rankmap *map);
void bm_rankmap_pack(const struct bm_rankmap *map, void *out);

/* Read a sound wire form in place: the result borrows its entries. */
struct bm_rankmap bm_rankmap_borrow(const void *packed);

/* The same for bytes from an untrusted source. False unless the size bytes hold a whole rank map
 * with tables below table_count and indices from 0 to below index_limit. */
bool bm_rankmap_view(const void *packed, size_t size, int table_count, int index_limit,
                     struct bm_rankmap *map);

/* Like bm_rankmap_share, but a copy of borrowed entries. */
bindmap_status_t bm_rankmap_keep(const struct bm_rankmap *view, struct bm_rankmap *map);

#endif
