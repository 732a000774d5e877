/* Creates maps from a job table or from other maps, and frees them. */
#include "map/map.h"

#include <stdlib.h>

#include "util/error.h"

/* A layout with a reference count, so that copies of a map can share it. */
struct bm_shared_layout {
    atomic_long references;
    struct bm_layout *layout;
};

static bool picks_all(const struct bm_rankmap *picks, int size)
{
    return picks->pattern.form == BINDMAP_FORM_DIRECT && picks->pattern.size == size;
}

/* A map of the whole job table, in order, uses the table's layout. Any other map builds its own. */
static bindmap_status_t make_layout(bindmap_t *map)
{
    map->layout = map->job_table->layout;
    if (picks_all(&map->members, map->layout->size))
        return BINDMAP_OK;
    map->own = calloc(1, sizeof *map->own);
    if (!map->own)
        return bm_fail_memory();
    atomic_init(&map->own->references, 1);
    bindmap_status_t status = bm_layout_select(map->layout, &map->members, &map->own->layout);
    map->layout = map->own->layout;
    return status;
}

bindmap_status_t bm_map_new(struct bm_job_table *job_table, const struct bm_rankmap *members,
                            int rank, bindmap_t **map)
{
    bindmap_t *made = calloc(1, sizeof *made);
    if (!made)
        return bm_fail_memory();
    made->job_table = bm_job_table_hold(job_table);
    made->rank = rank;
    struct bm_rankmap all = bm_rankmap_direct(job_table->layout->size);
    bindmap_status_t status = bm_rankmap_keep(members ? members : &all, &made->members);
    if (!status)
        status = bm_rankmap_compose(&job_table->upids, &made->members, &made->lupids);
    if (!status)
        status = make_layout(made);
    if (status)
        bindmap_free(&made);
    else
        *map = made;
    return status;
}

bindmap_status_t bm_map_copy(const bindmap_t *map, bindmap_t **copy)
{
    bindmap_t *made = malloc(sizeof *made);
    if (!made)
        return bm_fail_memory();
    *made = (bindmap_t){
        .members = bm_rankmap_share(&map->members),
        .lupids = bm_rankmap_share(&map->lupids),
        .job_table = bm_job_table_hold(map->job_table),
        .layout = map->layout,
        .own = map->own,
        .rank = map->rank,
    };
    if (made->own)
        atomic_fetch_add_explicit(&made->own->references, 1, memory_order_relaxed);
    *copy = made;
    return BINDMAP_OK;
}

bindmap_status_t bm_map_select(const bindmap_t *parent, const struct bm_rankmap *picks, int rank,
                               bindmap_t **map)
{
    if (picks_all(picks, bm_map_size(parent)) && rank == parent->rank)
        return bm_map_copy(parent, map);
    struct bm_rankmap members;
    bindmap_status_t status = bm_rankmap_compose(&parent->members, picks, &members);
    if (status)
        return status;
    status = bm_map_new(parent->job_table, &members, rank, map);
    bm_rankmap_free(&members);
    return status;
}

void bindmap_free(bindmap_t **map)
{
    if (!map || !*map)
        return;
    bindmap_t *gone = *map;
    *map = NULL;
    if (gone->attachment)
        gone->attachment->release(gone->attachment);
    if (gone->own &&
        atomic_fetch_sub_explicit(&gone->own->references, 1, memory_order_acq_rel) == 1) {
        free(gone->own->layout);
        free(gone->own);
    }
    bm_rankmap_free(&gone->lupids);
    bm_rankmap_free(&gone->members);
    bm_job_table_release(gone->job_table);
    free(gone);
}
