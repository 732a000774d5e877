/* Gathers the descriptions of all nodes at every node leader, and builds the job table from them.
 *
 * The leaders do two allgathers. The first carries a summary of each node, with hashes of its
 * machine and its bind map. The second carries the rest of each node, but only the first node with
 * a given hash sends that machine or bind map. A node that is like an earlier one therefore costs
 * about 200 bytes, whatever its size. */
#include "create/collect.h"

#include <stdlib.h>

#include "util/bytes.h"
#include "util/error.h"

/* The parts that a node sends in the second allgather, in this order. */
enum {
    PART_JOBS,
    PART_RANKS,
    PART_UPIDS,
    PART_NAME,
    PART_MACHINE,
    PART_BIND_MAP,
    PART_COUNT
};

struct summary {
    struct bm_node_id id;
    struct bm_id machine;
    struct bm_id bind_map;
    uint32_t part_size[PART_COUNT]; /* each a multiple of 8 */
};

struct collector {
    int count;
    struct summary *summaries;
    struct bm_node_info *infos;
    int *sizes; /* the bytes that each node sends in the current allgather */
    int *offsets;
    int *first_same_machine;
    int *first_same_bind_map;
    char *parts;
};

static struct summary summarise(const struct bm_node_info *info)
{
    struct bm_id machine = bm_hash(BM_ID_NONE, info->machine, info->machine->size);
    return (struct summary){
        .id = info->id,
        .machine = machine,
        .bind_map = bm_hash(machine, info->bind_map, info->bind_map->size),
        .part_size[PART_JOBS] = (uint32_t) ((size_t) info->job_count * sizeof *info->jobs),
        .part_size[PART_RANKS] = (uint32_t) bm_rankmap_packed_size(&info->ranks),
        .part_size[PART_UPIDS] = (uint32_t) bm_rankmap_packed_size(&info->upids),
        .part_size[PART_NAME] = (uint32_t) bm_align(strlen(info->name) + 1),
        .part_size[PART_MACHINE] = info->machine->size,
        .part_size[PART_BIND_MAP] = info->bind_map->size,
    };
}

static bindmap_status_t prepare_summaries(struct collector *c, int node,
                                          const struct bm_node_info *info)
{
    size_t count = (size_t) c->count;
    if (count * sizeof *c->summaries > BM_MAX_JOB_TABLE_BYTES)
        return bm_fail(BINDMAP_ERR_MEMORY, "%d nodes are past the limit", c->count);
    c->summaries = calloc(count, sizeof *c->summaries);
    c->infos = calloc(count, sizeof *c->infos);
    c->sizes = calloc(2 * count, sizeof *c->sizes);
    if (!c->summaries || !c->infos || !c->sizes)
        return bm_fail_memory();
    c->offsets = c->sizes + count;
    for (int i = 0; i < c->count; i++) {
        c->sizes[i] = sizeof *c->summaries;
        c->offsets[i] = i * c->sizes[i];
    }
    c->summaries[node] = summarise(info);
    return BINDMAP_OK;
}

/* Set the size of each machine and bind map to 0 if an earlier node sends an identical one. */
static bindmap_status_t drop_duplicates(struct collector *c)
{
    struct bm_id *ids = calloc((size_t) c->count, sizeof *ids);
    if (!ids)
        return bm_fail_memory();
    for (int i = 0; i < c->count; i++)
        ids[i] = c->summaries[i].machine;
    c->first_same_machine = bm_id_first_occurrences(ids, c->count);
    for (int i = 0; i < c->count; i++)
        ids[i] = c->summaries[i].bind_map;
    c->first_same_bind_map = bm_id_first_occurrences(ids, c->count);
    free(ids);
    if (!c->first_same_machine || !c->first_same_bind_map)
        return bm_fail_memory();
    for (int i = 0; i < c->count; i++) {
        if (c->first_same_machine[i] != i)
            c->summaries[i].part_size[PART_MACHINE] = 0;
        if (c->first_same_bind_map[i] != i)
            c->summaries[i].part_size[PART_BIND_MAP] = 0;
    }
    return BINDMAP_OK;
}

static void *part_of(const struct collector *c, int node, int part)
{
    char *at = c->parts + c->offsets[node];
    for (int before = 0; before < part; before++)
        at += c->summaries[node].part_size[before];
    return at;
}

static bindmap_status_t prepare_parts(struct collector *c, int node,
                                      const struct bm_node_info *info)
{
    bindmap_status_t status = drop_duplicates(c);
    if (status)
        return status;
    size_t total = 0;
    for (int i = 0; i < c->count; i++) {
        c->offsets[i] = (int) total;
        for (int part = 0; part < PART_COUNT; part++)
            total += c->summaries[i].part_size[part];
        if (total > BM_MAX_JOB_TABLE_BYTES)
            return bm_fail(BINDMAP_ERR_MEMORY, "the node map would pass its limit of %d MiB",
                           BM_MAX_JOB_TABLE_BYTES >> 20);
        c->sizes[i] = (int) total - c->offsets[i];
    }
    c->parts = calloc(1, total + 1);
    if (!c->parts)
        return bm_fail_memory();

    const uint32_t *size = c->summaries[node].part_size;
    memcpy(part_of(c, node, PART_JOBS), info->jobs, size[PART_JOBS]);
    bm_rankmap_pack(&info->ranks, part_of(c, node, PART_RANKS));
    bm_rankmap_pack(&info->upids, part_of(c, node, PART_UPIDS));
    memcpy(part_of(c, node, PART_NAME), info->name, strlen(info->name) + 1);
    memcpy(part_of(c, node, PART_MACHINE), info->machine, size[PART_MACHINE]);
    memcpy(part_of(c, node, PART_BIND_MAP), info->bind_map, size[PART_BIND_MAP]);
    return BINDMAP_OK;
}

static void read_infos(const struct collector *c)
{
    for (int i = 0; i < c->count; i++)
        c->infos[i] = (struct bm_node_info){
            .id = c->summaries[i].id,
            .name = part_of(c, i, PART_NAME),
            .machine = part_of(c, c->first_same_machine[i], PART_MACHINE),
            .bind_map = part_of(c, c->first_same_bind_map[i], PART_BIND_MAP),
            .ranks = bm_rankmap_borrow(part_of(c, i, PART_RANKS)),
            .upids = bm_rankmap_borrow(part_of(c, i, PART_UPIDS)),
            .jobs = part_of(c, i, PART_JOBS),
            .job_count = (int) (c->summaries[i].part_size[PART_JOBS] / sizeof(struct bm_id)),
        };
}

/* Collective over all ranks. Do both allgathers, which fill in c->infos at the leaders. info is
 * NULL on the other ranks. */
static bindmap_status_t gather_infos(struct bm_exchange *x, bindmap_status_t status,
                                     const struct bm_node_info *info, struct collector *c)
{
    if (!status && info)
        status = prepare_summaries(c, x->node, info);
    status = bm_exchange_agree(x, status);
    if (!status)
        status = x->ops->leaders_gather(x, c->summaries, c->sizes, c->offsets);
    if (!status)
        status = bm_exchange_agree(x, info ? prepare_parts(c, x->node, info) : BINDMAP_OK);
    if (!status)
        status = x->ops->leaders_gather(x, c->parts, c->sizes, c->offsets);
    if (!status && info)
        read_infos(c);
    return status;
}

bindmap_status_t bm_collect(struct bm_exchange *x, bindmap_status_t status,
                            const struct bm_node_info *info, struct bm_block *block)
{
    struct collector c = {.count = x->node_count};
    bool is_one_node = x->local_size == x->size;
    if (!is_one_node)
        status = gather_infos(x, status, info, &c);
    struct bm_job_table_header *header = NULL;
    if (!status && info)
        status = bm_job_table_build(is_one_node ? info : c.infos, c.count, &header);
    if (header)
        *block = bm_block_on_heap(header, header->size);
    free(c.parts);
    free(c.first_same_bind_map);
    free(c.first_same_machine);
    free(c.sizes);
    free(c.infos);
    free(c.summaries);
    return status;
}
