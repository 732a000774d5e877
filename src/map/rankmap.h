/* A rank map is a compact array that translates ranks to addresses. An address is the number of a
 * table times 2^32, plus an index in that table. For process ids the table is a job; for a plain
 * list of ranks it is always 0.
 *
 * A rank map is stored in the smallest of the six forms of bindmap_form_t. Four are formulas. A LUT
 * is a lookup table of indices in one table, and an MLUT is a lookup table of addresses in
 * several. */
#ifndef BM_MAP_RANKMAP_H
#define BM_MAP_RANKMAP_H

#include <stdbool.h>

#include "bindmap.h"

/* In the block-stride form, rank r has the index first + (r / block) * stride + (r % block) * step.
 * In the simpler formulas it has first + r * step. This struct is also the wire format, in which
 * the entries of a LUT or MLUT follow it. */
struct bm_pattern {
    int32_t form; /* bindmap_form_t */
    int32_t size;
    int32_t table; /* the table of all ranks; unused in an MLUT */
    int32_t first;
    int32_t step;
    int32_t block; /* block and stride are used only by the block-stride form */
    int32_t stride;
    int32_t unused;
};

struct bm_rankmap {
    struct bm_pattern pattern;
    const void *entries; /* int32_t indices in a LUT, int64_t addresses in an MLUT */
    struct bm_lut *lut;  /* owns entries; NULL if there are none, or they are borrowed */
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

/* The index of rank. The map must not be an MLUT. */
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

/* The identity: a map from each rank r to index r of table 0. */
struct bm_rankmap bm_rankmap_direct(int size);

/* Build a rank map in which each rank r below size has the address address(context, r). Nothing is
 * allocated if a formula fits. */
bindmap_status_t bm_rankmap_build(int size, bm_address_fn *address, const void *context,
                                  struct bm_rankmap *map);

/* Build a rank map from an array of indices in table 0. */
bindmap_status_t bm_rankmap_from_array(int size, const int *indices, struct bm_rankmap *map);

/* Build the map from each rank r to outer(inner(r)). If the result is a contiguous part of outer's
 * lookup table, that table is shared and not copied. */
bindmap_status_t bm_rankmap_compose(const struct bm_rankmap *outer, const struct bm_rankmap *inner,
                                    struct bm_rankmap *map);

/* Return a copy that shares the lookup table. Any thread can make and free such copies. */
struct bm_rankmap bm_rankmap_share(const struct bm_rankmap *map);
void bm_rankmap_free(struct bm_rankmap *map);

/* The rank that has address, or -1. */
int bm_rankmap_find(const struct bm_rankmap *map, int64_t address);

/* The bytes in memory, entries included. */
size_t bm_rankmap_bytes(const struct bm_rankmap *map);

/* The size of the map's wire format, which is a multiple of 8, and the function that writes it. */
size_t bm_rankmap_packed_size(const struct bm_rankmap *map);
void bm_rankmap_pack(const struct bm_rankmap *map, void *out);

/* Read a packed rank map that is known to be valid. The result points into packed, and does not own
 * its entries. */
struct bm_rankmap bm_rankmap_borrow(const void *packed);

/* Read a packed rank map from an untrusted source, as bm_rankmap_borrow does. Returns false unless
 * the size bytes hold a whole rank map whose tables are below table_count and whose indices are
 * from 0 to below index_limit. */
bool bm_rankmap_borrow_checked(const void *packed, size_t size, int table_count, int index_limit,
                               struct bm_rankmap *map);

/* Make a copy that can outlive view. An owned lookup table is shared, and borrowed entries are
 * copied. */
bindmap_status_t bm_rankmap_keep(const struct bm_rankmap *view, struct bm_rankmap *map);

#endif
