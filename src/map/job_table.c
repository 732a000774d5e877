/* Checking and opening a census. */
#include "map/job_table.h"

#include <stdlib.h>
#include <string.h>

#include "map/address_table.h"
#include "topo/discover.h"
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

/* Whether the sections are aligned and in order, and those of fixed size have it. */
static bool sections_are_sound(const struct bm_census_header *h)
{
    uint32_t starts[] = {sizeof *h, h->jobs, h->upids, h->layout, h->nodes, h->shapes, h->names};
    for (size_t i = 1; i < sizeof starts / sizeof *starts; i++)
        if (starts[i] % 8 || starts[i] < starts[i - 1])
            return false;
    return h->names < h->size && h->size % 8 == 0 && ((const char *) h)[h->size - 1] == '\0' &&
           h->job_count >= 1 &&
           (size_t) h->job_count * sizeof(struct bm_id) == h->upids - h->jobs &&
           h->shape_count >= 1 &&
           (size_t) h->shape_count * sizeof(struct bm_census_shape) <= h->names - h->shapes;
}

static bool is_block_start(const struct bm_census_header *h, uint32_t offset)
{
    return offset % 8 == 0 && offset >= h->shapes && offset < h->names;
}

static bool shapes_are_sound(const struct bm_census_header *h)
{
    const struct bm_census_shape *shapes = bm_census_at(h, h->shapes);
    for (int i = 0; i < h->shape_count; i++) {
        struct bm_census_shape at = shapes[i];
        if (!is_block_start(h, at.machine) || !is_block_start(h, at.shape))
            return false;
        const bindmap_machine_t *machine = bm_census_at(h, at.machine);
        bool is_checked = i > 0 && shapes[i - 1].machine == at.machine;
        if ((!is_checked && !bm_machine_is_sound(machine, h->names - at.machine)) ||
            !bm_shape_is_sound(bm_census_at(h, at.shape), h->names - at.shape, machine))
            return false;
    }
    return true;
}

static bool nodes_are_sound(const struct bm_census_header *h, const struct bm_layout *layout)
{
    const struct bm_census_node *nodes = bm_census_at(h, h->nodes);
    const struct bm_census_shape *shapes = bm_census_at(h, h->shapes);
    if ((size_t) layout->node_count * sizeof *nodes != h->shapes - h->nodes)
        return false;
    for (int node = 0; node < layout->node_count; node++) {
        if (nodes[node].shape >= (uint32_t) h->shape_count ||
            nodes[node].name >= h->size - h->names)
            return false;
        const struct bm_shape *shape = bm_census_at(h, shapes[nodes[node].shape].shape);
        if (shape->rank_count != bm_layout_node_size(layout, node))
            return false;
    }
    return true;
}

static bool view_upids(const struct bm_census_header *h, struct bm_rankmap *upids)
{
    return bm_rankmap_view(bm_census_at(h, h->upids), h->layout - h->upids, h->job_count, INT32_MAX,
                           upids);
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

bindmap_status_t bm_census_check(const void *bytes, size_t size)
{
    const struct bm_census_header *h = bytes;
    if (size < sizeof *h || size < h->size)
        return bm_fail(BINDMAP_ERR_PROTOCOL, "the node map is cut short, at %zu bytes", size);
    bindmap_status_t status = bm_wire_check(h->magic, h->version);
    if (status)
        return status;

    struct bm_rankmap upids;
    if (sections_are_sound(h) && view_upids(h, &upids)) {
        const struct bm_layout *layout = bm_census_at(h, h->layout);
        if (bm_layout_is_sound(layout, h->nodes - h->layout) &&
            layout->size == upids.pattern.size && shapes_are_sound(h) && nodes_are_sound(h, layout))
            return BINDMAP_OK;
    }
    return bm_fail(BINDMAP_ERR_PROTOCOL, "the node map is damaged");
}

bindmap_status_t bm_census_open(struct bm_block block, size_t offset, struct bm_census **census)
{
    const struct bm_census_header *h = (const void *) ((const char *) block.bytes + offset);
    struct bm_census *made =
        calloc(1, sizeof *made + (size_t) h->job_count * sizeof(struct bm_table *));
    if (!made) {
        bm_block_release(&block);
        return bm_fail_memory();
    }
    atomic_init(&made->references, 1);
    made->block = block;
    made->header = h;
    made->layout = bm_census_at(h, h->layout);
    made->nodes = bm_census_at(h, h->nodes);
    made->shapes = bm_census_at(h, h->shapes);
    made->upids = bm_rankmap_borrow(bm_census_at(h, h->upids));

    const struct bm_id *jobs = bm_census_at(h, h->jobs);
    for (int job = 0; job < h->job_count; job++) {
        made->tables[job] = bm_table_get(jobs[job]);
        if (!made->tables[job]) {
            bm_census_release(made);
            return bm_fail_memory();
        }
    }
    *census = made;
    return BINDMAP_OK;
}

struct bm_census *bm_census_hold(struct bm_census *census)
{
    atomic_fetch_add_explicit(&census->references, 1, memory_order_relaxed);
    return census;
}

void bm_census_release(struct bm_census *census)
{
    if (!census || atomic_fetch_sub_explicit(&census->references, 1, memory_order_acq_rel) > 1)
        return;
    for (int job = 0; job < census->header->job_count; job++)
        bm_table_put(census->tables[job]);
    free(census->segment_error);
    free(census->labels);
    bm_block_release(&census->block);
    free(census);
}

bindmap_status_t bm_census_keep_labels(struct bm_census *census, const bindmap_machine_t *discovery)
{
    size_t size = bm_discovery_size(discovery) - discovery->size;
    census->labels = malloc(size + 1);
    if (!census->labels)
        return bm_fail_memory();
    memcpy(census->labels, bm_discovery_labels(discovery), size);
    return BINDMAP_OK;
}

bindmap_status_t bm_census_keep_cause(struct bm_census *census, const char *cause)
{
    if (!*cause)
        return BINDMAP_OK;
    census->segment_error = strdup(cause);
    return census->segment_error ? BINDMAP_OK : bm_fail_memory();
}
