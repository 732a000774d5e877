/* The public queries about upids, lupids and the form of a map's rank map. */
#include "map/address_table.h"
#include "map/map.h"
#include "util/error.h"

int64_t bindmap_lupid(const bindmap_t *map, int rank)
{
    if (!bm_map_has_rank(map, rank))
        return BINDMAP_INVALID;
    int64_t address = bm_rankmap_get(&map->lupids, rank);
    return bm_address(map->job_table->tables[bm_table_of(address)]->number, bm_index_of(address));
}

bindmap_status_t bindmap_upid(const bindmap_t *map, int rank, bindmap_upid_t *upid)
{
    if (!bm_map_has_rank(map, rank) || !upid)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_upid: no rank %d, or a null argument", rank);
    int64_t address = bm_rankmap_get(&map->lupids, rank);
    struct bm_id job = map->job_table->tables[bm_table_of(address)]->job;
    *upid = (bindmap_upid_t){.job = {job.word[0], job.word[1]}, .rank = bm_index_of(address)};
    return BINDMAP_OK;
}

int bindmap_upid_rank(const bindmap_t *map, const bindmap_upid_t *upid)
{
    if (!map || !upid || upid->rank < 0 || upid->rank > INT32_MAX)
        return BINDMAP_INVALID;
    struct bm_id job = {{upid->job[0], upid->job[1]}};
    for (int table = 0; table < map->job_table->header->job_count; table++) {
        if (!bm_id_equal(map->job_table->tables[table]->job, job))
            continue;
        int rank = bm_rankmap_find(&map->lupids, bm_address(table, (int) upid->rank));
        return rank < 0 ? BINDMAP_ABSENT : rank;
    }
    return BINDMAP_ABSENT;
}

bindmap_status_t bindmap_form(const bindmap_t *map, bindmap_form_t *form, size_t *bytes)
{
    if (!map)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "bindmap_form: the map is null");
    if (form)
        *form = (bindmap_form_t) map->lupids.pattern.form;
    if (bytes)
        *bytes = bm_rankmap_bytes(&map->lupids);
    return BINDMAP_OK;
}
