/* Builds, composes, packs and validates rank maps. */
#include "map/rankmap.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "util/bytes.h"
#include "util/error.h"

/* The reference-counted storage of a LUT or MLUT. */
struct bm_lut {
    atomic_long references;
    int64_t entries[];
};

/* The size in bytes of count entries of a lookup table; 0 for the forms that are formulas. */
static size_t entry_bytes(int form, int count)
{
    if (form == BINDMAP_FORM_MLUT)
        return (size_t) count * sizeof(int64_t);
    return form == BINDMAP_FORM_LUT ? (size_t) count * sizeof(int32_t) : 0;
}

/* The index that a formula gives rank. It is computed in 64 bits, so that an unchecked pattern
 * cannot overflow. */
static int64_t pattern_index(const struct bm_pattern *p, int rank)
{
    if (p->form != BINDMAP_FORM_BLOCK_STRIDE)
        return p->first + (int64_t) rank * p->step;
    return p->first + (int64_t) (rank / p->block) * p->stride +
           (int64_t) (rank % p->block) * p->step;
}

/* Find the most compact form for the addresses. This starts with the simplest form, and moves to a
 * more general one whenever a rank does not fit. */
static struct bm_pattern detect(int size, bm_address_fn *address, const void *context)
{
    int64_t origin = address(context, 0);
    struct bm_pattern p = {.size = size, .step = 1};
    p.table = bm_table_of(origin);
    p.first = bm_index_of(origin);
    p.form = p.first ? BINDMAP_FORM_OFFSET : BINDMAP_FORM_DIRECT;
    for (int rank = 1; rank < size; rank++) {
        int64_t next = address(context, rank);
        int index = bm_index_of(next);
        if (bm_table_of(next) != p.table)
            return (struct bm_pattern){.form = BINDMAP_FORM_MLUT, .size = size};
        if (p.form == BINDMAP_FORM_LUT || pattern_index(&p, rank) == index)
            continue;
        if (rank == 1) {
            p.form = BINDMAP_FORM_STRIDE;
            p.step = index - p.first;
        } else if (p.form != BINDMAP_FORM_BLOCK_STRIDE) {
            p.form = BINDMAP_FORM_BLOCK_STRIDE;
            p.block = rank;
            p.stride = index - p.first;
        } else {
            p = (struct bm_pattern){.form = BINDMAP_FORM_LUT, .size = size, .table = p.table};
        }
    }
    return p;
}

/* Make *map from pattern, and allocate and fill in its lookup table if its form has one. */
static bindmap_status_t fill(struct bm_pattern pattern, bm_address_fn *address, const void *context,
                             struct bm_rankmap *map)
{
    if (pattern.form < BINDMAP_FORM_LUT) {
        *map = (struct bm_rankmap){.pattern = pattern};
        return BINDMAP_OK;
    }
    struct bm_lut *lut = malloc(sizeof *lut + entry_bytes(pattern.form, pattern.size));
    if (!lut)
        return bm_fail_memory();
    atomic_init(&lut->references, 1);
    void *entries = lut->entries;
    for (int rank = 0; rank < pattern.size; rank++) {
        if (pattern.form == BINDMAP_FORM_MLUT)
            ((int64_t *) entries)[rank] = address(context, rank);
        else
            ((int32_t *) entries)[rank] = bm_index_of(address(context, rank));
    }
    *map = (struct bm_rankmap){pattern, entries, lut};
    return BINDMAP_OK;
}

struct bm_rankmap bm_rankmap_direct(int size)
{
    return (struct bm_rankmap){.pattern = {.form = BINDMAP_FORM_DIRECT, .size = size, .step = 1}};
}

bindmap_status_t bm_rankmap_build(int size, bm_address_fn *address, const void *context,
                                  struct bm_rankmap *map)
{
    return fill(detect(size, address, context), address, context, map);
}

static int64_t array_address(const void *context, int rank)
{
    return ((const int *) context)[rank];
}

bindmap_status_t bm_rankmap_from_array(int size, const int *indices, struct bm_rankmap *map)
{
    return bm_rankmap_build(size, array_address, indices, map);
}

static int64_t composed_address(const void *context, int rank)
{
    const struct bm_rankmap *const *maps = context;
    return bm_rankmap_get(maps[0], bm_rankmap_index(maps[1], rank));
}

bindmap_status_t bm_rankmap_compose(const struct bm_rankmap *outer, const struct bm_rankmap *inner,
                                    struct bm_rankmap *map)
{
    if (outer->pattern.form == BINDMAP_FORM_DIRECT) {
        *map = bm_rankmap_share(inner);
        map->pattern.table = outer->pattern.table;
        return BINDMAP_OK;
    }
    if (inner->pattern.form == BINDMAP_FORM_DIRECT && inner->pattern.size == outer->pattern.size) {
        *map = bm_rankmap_share(outer);
        return BINDMAP_OK;
    }

    const struct bm_rankmap *maps[] = {outer, inner};
    struct bm_pattern pattern = detect(inner->pattern.size, composed_address, maps);
    if (pattern.form < BINDMAP_FORM_LUT || pattern.form != outer->pattern.form ||
        inner->pattern.form > BINDMAP_FORM_OFFSET)
        return fill(pattern, composed_address, maps, map);
    *map = bm_rankmap_share(outer);
    map->pattern = pattern;
    map->entries = (const char *) outer->entries + entry_bytes(pattern.form, inner->pattern.first);
    return BINDMAP_OK;
}

struct bm_rankmap bm_rankmap_share(const struct bm_rankmap *map)
{
    /* The caller's own reference keeps the LUT alive, so no ordering is needed. */
    if (map->lut)
        atomic_fetch_add_explicit(&map->lut->references, 1, memory_order_relaxed);
    return *map;
}

static int64_t own_address(const void *context, int rank)
{
    return bm_rankmap_get(context, rank);
}

bindmap_status_t bm_rankmap_keep(const struct bm_rankmap *view, struct bm_rankmap *map)
{
    if (!view->lut)
        return fill(view->pattern, own_address, view, map);
    *map = bm_rankmap_share(view);
    return BINDMAP_OK;
}

void bm_rankmap_free(struct bm_rankmap *map)
{
    /* The release orders this thread's reads before the free. The acquire does the same for the
     * reads of the threads that dropped their references earlier. */
    if (map->lut && atomic_fetch_sub_explicit(&map->lut->references, 1, memory_order_acq_rel) == 1)
        free(map->lut);
    *map = (struct bm_rankmap){0};
}

/* Search the count ranks from start, whose indices are evenly spaced, for the one that has index.
 * Returns -1 if none has. */
static int find_in_run(const struct bm_pattern *p, int start, int count, int index)
{
    int64_t distance = index - pattern_index(p, start);
    int64_t steps = p->step ? distance / p->step : 0;
    return steps >= 0 && steps < count && steps * p->step == distance ? start + (int) steps : -1;
}

int bm_rankmap_find(const struct bm_rankmap *map, int64_t address)
{
    const struct bm_pattern *p = &map->pattern;
    if (p->form >= BINDMAP_FORM_LUT) {
        for (int rank = 0; rank < p->size; rank++)
            if (bm_rankmap_get(map, rank) == address)
                return rank;
        return -1;
    }
    int rank = -1;
    int block = p->form == BINDMAP_FORM_BLOCK_STRIDE ? p->block : p->size;
    for (int left = p->size; left > 0 && rank < 0; left -= block)
        rank = find_in_run(p, p->size - left, left < block ? left : block, bm_index_of(address));
    return bm_table_of(address) == p->table ? rank : -1;
}

size_t bm_rankmap_bytes(const struct bm_rankmap *map)
{
    return sizeof *map + entry_bytes(map->pattern.form, map->pattern.size);
}

size_t bm_rankmap_packed_size(const struct bm_rankmap *map)
{
    return sizeof map->pattern + bm_align(entry_bytes(map->pattern.form, map->pattern.size));
}

void bm_rankmap_pack(const struct bm_rankmap *map, void *out)
{
    struct bm_pattern *pattern = memset(out, 0, bm_rankmap_packed_size(map));
    *pattern = map->pattern;
    if (map->entries)
        memcpy(pattern + 1, map->entries, entry_bytes(pattern->form, pattern->size));
}

struct bm_rankmap bm_rankmap_borrow(const void *packed)
{
    const struct bm_pattern *p = packed;
    return (struct bm_rankmap){*p, p->form >= BINDMAP_FORM_LUT ? p + 1 : NULL, NULL};
}

static bool entries_are_valid(const struct bm_rankmap *map, int table_count, int index_limit)
{
    for (int rank = 0; rank < map->pattern.size; rank++) {
        int64_t address = bm_rankmap_get(map, rank);
        if (address < 0 || bm_table_of(address) >= table_count ||
            (address & UINT32_MAX) >= index_limit)
            return false;
    }
    return true;
}

/* Whether a formula is well formed and all its indices are from 0 to below index_limit. It is
 * enough to check the ends of the first block and the last blocks, where the extremes are. */
static bool pattern_is_valid(const struct bm_pattern *p, int index_limit)
{
    int block = p->form == BINDMAP_FORM_BLOCK_STRIDE ? p->block : p->size;
    if (block < 1 || block > p->size || (p->form <= BINDMAP_FORM_OFFSET && p->step != 1) ||
        (p->form == BINDMAP_FORM_DIRECT && p->first != 0))
        return false;
    int last_block = (p->size - 1) / block * block;
    int ends[] = {0, block - 1, last_block ? last_block - 1 : 0, last_block, p->size - 1};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        if (pattern_index(p, ends[i]) < 0 || pattern_index(p, ends[i]) >= index_limit)
            return false;
    return true;
}

bool bm_rankmap_borrow_checked(const void *packed, size_t size, int table_count, int index_limit,
                               struct bm_rankmap *map)
{
    const struct bm_pattern *p = packed;
    if (size < sizeof *p || p->form < 0 || p->form > BINDMAP_FORM_MLUT || p->size < 1 ||
        p->table < 0 || p->table >= table_count ||
        (p->form == BINDMAP_FORM_MLUT && table_count < 2))
        return false;
    struct bm_rankmap view = bm_rankmap_borrow(packed);
    if (size < bm_rankmap_packed_size(&view) ||
        !(view.entries ? entries_are_valid(&view, table_count, index_limit)
                       : pattern_is_valid(p, index_limit)))
        return false;
    *map = view;
    return true;
}
