/* Validates job tables, and manages a process's handles on them. */
#include "map/job_table.h"

#include <stdlib.h>
#include <string.h>

#include "map/address_table.h"
#include "util/error.h"

static void release_heap(void *bytes, size_t size)
{
    (void) size;
    free(bytes);
}

struct bm_block bm_block_on_heap(void *bytes, size_t size)
{
    return (struct bm_block){bytes, size, release_heap};
}

void bm_block_release(struct bm_block *block)
{
    if (block->bytes)
        block->release(block->bytes, block->size);
    *block = (struct bm_block){0};
}

/* Whether the sections are aligned, in order, and of the sizes that the header's counts require. */
static bool sections_are_valid(const struct bm_job_table_header *h)
{
    uint32_t starts[] = {sizeof *h, h->jobs, h->upids, h->layout, h->nodes, h->bind_maps, h->names};
    for (size_t i = 1; i < sizeof starts / sizeof *starts; i++)
        if (starts[i] % 8 || starts[i] < starts[i - 1])
            return false;
    return h->names < h->size && h->size % 8 == 0 && ((const char *) h)[h->size - 1] == '\0' &&
           h->job_count >= 1 &&
           (size_t) h->job_count * sizeof(struct bm_id) == h->upids - h->jobs &&
           h->bind_map_count >= 1 &&
           (size_t) h->bind_map_count * sizeof(struct bm_bind_map_offsets) <=
               h->names - h->bind_maps;
}

static bool is_block_start(const struct bm_job_table_header *h, uint32_t offset)
{
    return offset % 8 == 0 && offset >= h->bind_maps && offset < h->names;
}

static bool bind_maps_are_valid(const struct bm_job_table_header *h)
{
    const struct bm_bind_map_offsets *bind_maps = bm_job_table_at(h, h->bind_maps);
    for (int i = 0; i < h->bind_map_count; i++) {
        struct bm_bind_map_offsets at = bind_maps[i];
        if (!is_block_start(h, at.machine) || !is_block_start(h, at.bind_map))
            return false;
        const bindmap_machine_t *machine = bm_job_table_at(h, at.machine);
        bool is_checked = i > 0 && bind_maps[i - 1].machine == at.machine;
        if ((!is_checked && !bm_machine_is_valid(machine, h->names - at.machine)) ||
            !bm_bind_map_is_valid(bm_job_table_at(h, at.bind_map), h->names - at.bind_map, machine))
            return false;
    }
    return true;
}

static bool nodes_are_valid(const struct bm_job_table_header *h, const struct bm_layout *layout)
{
    const struct bm_job_table_node *nodes = bm_job_table_at(h, h->nodes);
    const struct bm_bind_map_offsets *bind_maps = bm_job_table_at(h, h->bind_maps);
    if ((size_t) layout->node_count * sizeof *nodes != h->bind_maps - h->nodes)
        return false;
    for (int node = 0; node < layout->node_count; node++) {
        if (nodes[node].bind_map >= (uint32_t) h->bind_map_count ||
            nodes[node].name >= h->size - h->names)
            return false;
        const struct bm_bind_map *bind_map =
            bm_job_table_at(h, bind_maps[nodes[node].bind_map].bind_map);
        if (bind_map->rank_count != bm_layout_node_size(layout, node))
            return false;
    }
    return true;
}

static bool view_upids(const struct bm_job_table_header *h, struct bm_rankmap *upids)
{
    return bm_rankmap_borrow_checked(bm_job_table_at(h, h->upids), h->layout - h->upids,
                                     h->job_count, INT32_MAX, upids);
}

bindmap_status_t bm_wire_check(uint32_t magic, uint32_t version)
{
    if (magic != BM_WIRE_MAGIC)
        return bm_fail(BINDMAP_ERR_PROTOCOL,
                       "the peer's message is not bindmap's, or has another byte order");
    if (version != BM_WIRE_VERSION)
        return bm_fail(BINDMAP_ERR_PROTOCOL,
                       "wire versions %u and %u meet; run the same release of bindmap everywhere",
                       version < BM_WIRE_VERSION ? version : BM_WIRE_VERSION,
                       version < BM_WIRE_VERSION ? BM_WIRE_VERSION : version);
    return BINDMAP_OK;
}

bindmap_status_t bm_job_table_check(const void *bytes, size_t size)
{
    const struct bm_job_table_header *h = bytes;
    if (size < sizeof *h || size < h->size)
        return bm_fail(BINDMAP_ERR_PROTOCOL, "the node map is cut short, at %zu bytes", size);
    bindmap_status_t status = bm_wire_check(h->magic, h->version);
    if (status)
        return status;

    struct bm_rankmap upids;
    if (sections_are_valid(h) && view_upids(h, &upids)) {
        const struct bm_layout *layout = bm_job_table_at(h, h->layout);
        if (bm_layout_is_valid(layout, h->nodes - h->layout) &&
            layout->size == upids.pattern.size && bind_maps_are_valid(h) &&
            nodes_are_valid(h, layout))
            return BINDMAP_OK;
    }
    return bm_fail(BINDMAP_ERR_PROTOCOL, "the node map is damaged");
}

bindmap_status_t bm_job_table_open(struct bm_block block, size_t offset,
                                   struct bm_job_table **table)
{
    const struct bm_job_table_header *h = (const void *) ((const char *) block.bytes + offset);
    struct bm_job_table *made =
        calloc(1, sizeof *made + (size_t) h->job_count * sizeof(struct bm_address_table *));
    if (!made) {
        bm_block_release(&block);
        return bm_fail_memory();
    }
    atomic_init(&made->references, 1);
    made->block = block;
    made->header = h;
    made->layout = bm_job_table_at(h, h->layout);
    made->nodes = bm_job_table_at(h, h->nodes);
    made->bind_maps = bm_job_table_at(h, h->bind_maps);
    made->upids = bm_rankmap_borrow(bm_job_table_at(h, h->upids));

    const struct bm_id *jobs = bm_job_table_at(h, h->jobs);
    for (int job = 0; job < h->job_count; job++) {
        made->tables[job] = bm_address_table_get(jobs[job]);
        if (!made->tables[job]) {
            bm_job_table_release(made);
            return bm_fail_memory();
        }
    }
    *table = made;
    return BINDMAP_OK;
}

struct bm_job_table *bm_job_table_hold(struct bm_job_table *table)
{
    atomic_fetch_add_explicit(&table->references, 1, memory_order_relaxed);
    return table;
}

void bm_job_table_release(struct bm_job_table *table)
{
    if (!table || atomic_fetch_sub_explicit(&table->references, 1, memory_order_acq_rel) > 1)
        return;
    for (int job = 0; job < table->header->job_count; job++)
        bm_address_table_put(table->tables[job]);
    free(table->segment_error);
    free(table->labels);
    bm_block_release(&table->block);
    free(table);
}

bindmap_status_t bm_job_table_keep_labels(struct bm_job_table *table,
                                          const bindmap_machine_t *discovery)
{
    size_t size = bm_discovery_size(discovery) - discovery->size;
    table->labels = malloc(size + 1);
    if (!table->labels)
        return bm_fail_memory();
    memcpy(table->labels, bm_discovery_labels(discovery), size);
    return BINDMAP_OK;
}

bindmap_status_t bm_job_table_keep_segment_error(struct bm_job_table *table, const char *reason)
{
    if (!*reason)
        return BINDMAP_OK;
    table->segment_error = strdup(reason);
    return table->segment_error ? BINDMAP_OK : bm_fail_memory();
}
