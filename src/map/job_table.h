/* A job table holds the entries of the address tables, as one creation found them: the upid, node
 * and row of each process. It is one block without pointers that exists once a node, is read in
 * place, and is its own wire form. It never changes; maps derived from one another share it. */
#ifndef BM_MAP_JOB_TABLE_H
#define BM_MAP_JOB_TABLE_H

#include <stdatomic.h>

#include "map/bind_map.h"
#include "map/layout.h"
#include "util/hash.h"

/* Raise this with any change to a struct that goes into a segment or a message. */
#define BM_WIRE_VERSION 1
#define BM_WIRE_MAGIC 0x70616d62U /* also shows the byte order */
#define BM_MAX_JOB_TABLE_BYTES (1 << 30)
#define BM_NAME_SIZE 256

/* Nodes of different jobs are one if both parts are equal; where either has no segment, if the
 * kernel and the name are. */
struct bm_node_id {
    uint64_t kernel;
    uint64_t shm; /* the directory of its segments; 0 without a segment */
};

struct bm_job_table_node {
    struct bm_node_id id;
    uint32_t bind_map; /* a position among the bind maps */
    uint32_t name;     /* an offset from the start of the names */
};

struct bm_bind_map_offsets {
    uint32_t bind_map; /* both from the header */
    uint32_t machine;
};

/* The sections follow in this order, each at a multiple of 8. */
struct bm_job_table_header {
    uint32_t magic;
    uint32_t version;
    uint32_t size;
    uint32_t flags;  /* those of all bind maps together */
    struct bm_id id; /* a hash of the rest: equal job tables have equal ids */
    int32_t job_count;
    int32_t bind_map_count;
    uint32_t jobs;      /* struct bm_id [job_count] */
    uint32_t upids;     /* a packed rank map: position to job and rank in it */
    uint32_t layout;    /* struct bm_layout */
    uint32_t nodes;     /* struct bm_job_table_node [layout->node_count] */
    uint32_t bind_maps; /* struct bm_bind_map_offsets [bind_map_count], then what they name */
    uint32_t names;     /* strings, up to size */
};

/* One node, as the builder takes it. */
struct bm_node_info {
    struct bm_node_id id;
    const char *name;
    const bindmap_machine_t *machine;
    const struct bm_bind_map *bind_map;
    struct bm_rankmap ranks; /* local rank to position */
    struct bm_rankmap upids; /* local rank to one of jobs and the rank in it */
    const struct bm_id *jobs;
    int job_count;
};

/* Build a job table from nodes in order of their lowest rank. The caller frees it with free(). */
bindmap_status_t bm_job_table_build(const struct bm_node_info *infos, int count,
                                    struct bm_job_table_header **header);

/* Fail with BINDMAP_ERR_PROTOCOL unless a peer's message starts as ours do. */
bindmap_status_t bm_wire_check(uint32_t magic, uint32_t version);

/* Check all of a job table from an untrusted source. Fails with BINDMAP_ERR_PROTOCOL. */
bindmap_status_t bm_job_table_check(const void *bytes, size_t size);

/* A block of memory and the way to give it back. */
struct bm_block {
    void *bytes;
    size_t size;
    void (*release)(void *bytes, size_t size);
};

/* A block that came from malloc. */
struct bm_block bm_block_on_heap(void *bytes, size_t size);
void bm_block_release(struct bm_block *block);

/* One process's handle on a job table. */
struct bm_job_table {
    atomic_long references;
    struct bm_block block;
    const struct bm_job_table_header *header;
    const struct bm_layout *layout;
    const struct bm_job_table_node *nodes;
    const struct bm_bind_map_offsets *bind_maps;
    struct bm_rankmap upids;
    struct bm_device_label *labels; /* of this process's node, or NULL; freed with the job table */
    char *segment_error;            /* or NULL; likewise */
    struct bm_address_table *tables[]; /* the address table of each job */
};

/* Open the sound job table at offset in block. The job table takes the block, also on failure. */
bindmap_status_t bm_job_table_open(struct bm_block block, size_t offset,
                                   struct bm_job_table **table);
struct bm_job_table *bm_job_table_hold(struct bm_job_table *table);
void bm_job_table_release(struct bm_job_table *table);

/* Copy the device labels of this process's node from a result of bm_discover. */
bindmap_status_t bm_job_table_keep_labels(struct bm_job_table *table,
                                          const bindmap_machine_t *discovery);

/* Copy the reason why the job table is not in a segment, unless it is empty. */
bindmap_status_t bm_job_table_keep_segment_error(struct bm_job_table *table, const char *reason);

static inline const void *bm_job_table_at(const struct bm_job_table_header *header, uint32_t offset)
{
    return (const char *) header + offset;
}

static inline const struct bm_bind_map *bm_job_table_bind_map(const struct bm_job_table *table,
                                                              int node)
{
    return bm_job_table_at(table->header, table->bind_maps[table->nodes[node].bind_map].bind_map);
}

static inline const bindmap_machine_t *bm_job_table_machine(const struct bm_job_table *table,
                                                            int node)
{
    return bm_job_table_at(table->header, table->bind_maps[table->nodes[node].bind_map].machine);
}

static inline const char *bm_job_table_name(const struct bm_job_table *table, int node)
{
    return bm_job_table_at(table->header, table->header->names + table->nodes[node].name);
}

#endif
