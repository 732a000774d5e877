/* Builds a job table from the descriptions of its nodes. */
#include <limits.h>
#include <stdlib.h>

#include "map/job_table.h"
#include "util/bytes.h"
#include "util/error.h"

struct builder {
    const struct bm_node_info *infos;
    int count;
    struct bm_layout *layout;
    struct bm_rankmap upids;
    /* jobs starts as the job lists of all nodes, concatenated, and is then compacted to the
     * job_count distinct jobs. job_start says where each node's list began, and job_number gives
     * the new index of each original entry. */
    struct bm_id *jobs;
    int *job_start;
    int *job_number;
    int job_count;
    /* For each node, the first node with an identical machine, and the first with an identical
     * machine and bind map. Only those first nodes store a copy. */
    int *first_same_machine;
    int *first_same_bind_map;
};

/* Set node_of[rank] for every rank. Fails unless each rank appears once, each node's ranks ascend,
 * and the nodes are in order of their lowest rank. */
static bindmap_status_t fill_node_of(const struct builder *b, int *node_of, int size)
{
    for (int rank = 0; rank < size; rank++)
        node_of[rank] = -1;
    int leader = -1;
    for (int node = 0; node < b->count; node++) {
        const struct bm_rankmap *ranks = &b->infos[node].ranks;
        for (int local = 0, before = leader; local < ranks->pattern.size; local++) {
            int rank = bm_rankmap_index(ranks, local);
            if (rank <= before || rank >= size || node_of[rank] >= 0)
                return bm_fail(BINDMAP_ERR_INPUT,
                               "rank %d on node %d is out of order, there twice, or not one of the "
                               "ranks 0-%d",
                               rank, node, size - 1);
            node_of[rank] = node;
            before = rank;
        }
        leader = bm_rankmap_index(ranks, 0);
    }
    return BINDMAP_OK;
}

static bool fits_infos(const struct bm_layout *layout, const void *context)
{
    for (int node = 0; node < layout->node_count; node++) {
        const struct bm_rankmap *ranks = &((const struct bm_node_info *) context)[node].ranks;
        if (ranks->pattern.size != bm_layout_node_size(layout, node))
            return false;
        for (int local = 0; local < ranks->pattern.size; local++)
            if (bm_rankmap_index(ranks, local) != bm_layout_rank(layout, node, local))
                return false;
    }
    return true;
}

/* Try to describe the layout by a formula, so that a regular job never needs an array of all its
 * ranks. If one fits, returns true and sets b->layout, which is NULL if memory ran out. */
static bool find_formula(struct builder *b, int size)
{
    const struct bm_rankmap *first = &b->infos[0].ranks;
    int block = 1;
    while (block < first->pattern.size && bm_rankmap_index(first, block) == block)
        block++;
    struct bm_layout formula;
    if (!bm_layout_find_formula(size, b->count, block, fits_infos, b->infos, &formula))
        return false;
    b->layout = malloc(sizeof formula);
    if (b->layout)
        *b->layout = formula;
    return true;
}

static bindmap_status_t build_layout(struct builder *b)
{
    int64_t size = 0;
    for (int node = 0; node < b->count; node++)
        size += b->infos[node].ranks.pattern.size;
    if (size < 1 || size > INT_MAX)
        return bm_fail(BINDMAP_ERR_INPUT, "a map must have 1 to %d ranks", INT_MAX);
    if (find_formula(b, (int) size))
        return b->layout ? BINDMAP_OK : bm_fail_memory();
    int *node_of = malloc((size_t) size * sizeof *node_of);
    if (!node_of)
        return bm_fail_memory();
    bindmap_status_t status = fill_node_of(b, node_of, (int) size);
    if (!status)
        status = bm_layout_build(node_of, (int) size, b->count, &b->layout);
    free(node_of);
    return status;
}

static int64_t upid_address(const void *context, int position)
{
    const struct builder *b = context;
    struct bm_location location = bm_layout_locate(b->layout, position);
    int64_t address = bm_rankmap_get(&b->infos[location.node].upids, location.local);
    int job = b->job_number[b->job_start[location.node] + bm_table_of(address)];
    return bm_address(job, bm_index_of(address));
}

/* Whether all processes are of one job and each one's position is its rank in that job, as for
 * MPI_COMM_WORLD. */
static bool is_one_job_in_order(const struct builder *b)
{
    for (int node = 0; node < b->count && b->job_count == 1; node++) {
        const struct bm_node_info *info = &b->infos[node];
        for (int local = 0; local < info->ranks.pattern.size; local++)
            if (bm_rankmap_get(&info->upids, local) != bm_rankmap_get(&info->ranks, local))
                return false;
    }
    return b->job_count == 1;
}

/* List the distinct jobs, and build the rank map from each position to its job and its rank
 * there. */
static bindmap_status_t build_upids(struct builder *b)
{
    b->job_start = calloc((size_t) b->count + 1, sizeof *b->job_start);
    if (!b->job_start)
        return bm_fail_memory();
    for (int node = 0; node < b->count; node++)
        b->job_start[node + 1] = b->job_start[node] + b->infos[node].job_count;
    int listed = b->job_start[b->count];
    b->jobs = calloc((size_t) listed + 1, sizeof *b->jobs);
    if (!b->jobs)
        return bm_fail_memory();
    for (int node = 0; node < b->count; node++)
        memcpy(b->jobs + b->job_start[node], b->infos[node].jobs,
               (size_t) b->infos[node].job_count * sizeof *b->jobs);

    b->job_number = bm_id_first_occurrences(b->jobs, listed);
    if (!b->job_number)
        return bm_fail_memory();
    for (int i = 0; i < listed; i++) {
        int first = b->job_number[i];
        b->job_number[i] = first == i ? b->job_count++ : b->job_number[first];
        b->jobs[b->job_number[i]] = b->jobs[i];
    }
    b->upids = bm_rankmap_direct(b->layout->size);
    if (is_one_job_in_order(b))
        return BINDMAP_OK;
    return bm_rankmap_build(b->layout->size, upid_address, b, &b->upids);
}

static bindmap_status_t find_duplicates(struct builder *b)
{
    struct bm_id *machines = calloc(2 * (size_t) b->count, sizeof *machines);
    if (!machines)
        return bm_fail_memory();
    struct bm_id *bind_maps = machines + b->count;
    for (int i = 0; i < b->count; i++) {
        const struct bm_node_info *info = &b->infos[i];
        bool same_machine = i > 0 && info->machine == info[-1].machine;
        bool same_bind_map = same_machine && info->bind_map == info[-1].bind_map;
        machines[i] = same_machine ? machines[i - 1]
                                   : bm_hash(BM_ID_NONE, info->machine, info->machine->size);
        bind_maps[i] = same_bind_map ? bind_maps[i - 1]
                                     : bm_hash(machines[i], info->bind_map, info->bind_map->size);
    }
    b->first_same_machine = bm_id_first_occurrences(machines, b->count);
    b->first_same_bind_map = bm_id_first_occurrences(bind_maps, b->count);
    free(machines);
    return b->first_same_machine && b->first_same_bind_map ? BINDMAP_OK : bm_fail_memory();
}

/* Fill in the header's counts, flags, section offsets and total size. */
static bindmap_status_t plan_sections(const struct builder *b, struct bm_job_table_header *h)
{
    size_t block_bytes = 0;
    size_t name_bytes = 0;
    for (int i = 0; i < b->count; i++) {
        const struct bm_node_info *info = &b->infos[i];
        if (b->first_same_machine[i] == i)
            block_bytes += info->machine->size;
        if (b->first_same_bind_map[i] == i) {
            block_bytes += sizeof(struct bm_bind_map_offsets) + info->bind_map->size;
            h->bind_map_count++;
        }
        name_bytes += strlen(info->name) + 1;
        h->flags |= info->bind_map->flags;
    }
    h->job_count = b->job_count;

    uint32_t *starts[] = {&h->jobs,      &h->upids, &h->layout, &h->nodes,
                          &h->bind_maps, &h->names, &h->size};
    size_t before[] = {sizeof *h,
                       (size_t) b->job_count * sizeof *b->jobs,
                       bm_rankmap_packed_size(&b->upids),
                       bm_layout_size(b->layout),
                       (size_t) b->count * sizeof(struct bm_job_table_node),
                       block_bytes,
                       bm_align(name_bytes)};
    size_t offset = 0;
    for (size_t i = 0; i < sizeof before / sizeof *before; i++) {
        offset += before[i];
        *starts[i] = (uint32_t) offset;
    }
    if (offset > BM_MAX_JOB_TABLE_BYTES)
        return bm_fail(BINDMAP_ERR_MEMORY, "the node map would pass its limit of %d MiB",
                       BM_MAX_JOB_TABLE_BYTES >> 20);
    return BINDMAP_OK;
}

/* Copy size bytes to offset *cursor of the job table, and advance *cursor. Returns the offset at
 * which they were stored. */
static uint32_t append(struct bm_job_table_header *h, uint32_t *cursor, const void *bytes,
                       size_t size)
{
    uint32_t offset = *cursor;
    memcpy((char *) h + offset, bytes, size);
    *cursor += (uint32_t) size;
    return offset;
}

static void write_nodes(const struct builder *b, struct bm_job_table_header *h)
{
    struct bm_job_table_node *nodes = (void *) bm_job_table_at(h, h->nodes);
    struct bm_bind_map_offsets *bind_maps = (void *) bm_job_table_at(h, h->bind_maps);
    uint32_t block_cursor =
        h->bind_maps + (uint32_t) ((size_t) h->bind_map_count * sizeof *bind_maps);
    uint32_t name_cursor = h->names;
    uint32_t bind_map_count = 0;
    for (int i = 0; i < b->count; i++) {
        const struct bm_node_info *info = &b->infos[i];
        nodes[i].id = info->id;
        nodes[i].name = append(h, &name_cursor, info->name, strlen(info->name) + 1) - h->names;
        if (b->first_same_bind_map[i] != i) {
            nodes[i].bind_map = nodes[b->first_same_bind_map[i]].bind_map;
            continue;
        }
        nodes[i].bind_map = bind_map_count++;
        struct bm_bind_map_offsets *entry = &bind_maps[nodes[i].bind_map];
        entry->bind_map = append(h, &block_cursor, info->bind_map, info->bind_map->size);
        entry->machine = b->first_same_machine[i] == i
                             ? append(h, &block_cursor, info->machine, info->machine->size)
                             : bind_maps[nodes[b->first_same_machine[i]].bind_map].machine;
    }
}

static bindmap_status_t write_job_table(const struct builder *b,
                                        struct bm_job_table_header **header)
{
    struct bm_job_table_header plan = {.magic = BM_WIRE_MAGIC, .version = BM_WIRE_VERSION};
    bindmap_status_t status = plan_sections(b, &plan);
    if (status)
        return status;
    char *bytes = calloc(1, plan.size);
    if (!bytes)
        return bm_fail_memory();
    struct bm_job_table_header *h = memcpy(bytes, &plan, sizeof plan);
    memcpy(bytes + h->jobs, b->jobs, h->upids - h->jobs);
    bm_rankmap_pack(&b->upids, bytes + h->upids);
    memcpy(bytes + h->layout, b->layout, h->nodes - h->layout);
    write_nodes(b, h);
    h->id = bm_hash(BM_ID_NONE, h, h->size);
    *header = h;
    return BINDMAP_OK;
}

bindmap_status_t bm_job_table_build(const struct bm_node_info *infos, int count,
                                    struct bm_job_table_header **header)
{
    struct builder b = {.infos = infos, .count = count};
    bindmap_status_t status = build_layout(&b);
    if (!status)
        status = build_upids(&b);
    if (!status)
        status = find_duplicates(&b);
    if (!status)
        status = write_job_table(&b, header);
    free(b.first_same_bind_map);
    free(b.first_same_machine);
    free(b.job_number);
    free(b.jobs);
    free(b.job_start);
    bm_rankmap_free(&b.upids);
    free(b.layout);
    return status;
}
