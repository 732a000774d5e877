/* A job table records the upid, node and row of every process that took part in one creation of a
 * map. A process's rank in that creation is called its position in the table.
 *
 * The table is one block without pointers. Normally each node has one copy in shared memory, which
 * its ranks read in place, and the same bytes are sent to other groups. It never changes, and maps
 * that are derived from one another share it. */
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

/* Identifies a node between jobs. Two nodes are the same if both fields are equal. If either job
 * has no shared segments, the kernel field and the host name are compared instead. */
struct bm_node_id {
    uint64_t kernel;
    uint64_t shm; /* identifies the directory of its segments; 0 without segments */
};

struct bm_job_table_node {
    struct bm_node_id id;
    uint32_t bind_map; /* an index into the table's struct bm_bind_map_offsets */
    uint32_t name;     /* an offset from the start of the names */
};

struct bm_bind_map_offsets {
    uint32_t bind_map; /* both are offsets from the start of the job table */
    uint32_t machine;
};

/* The fields from jobs onwards are the offsets of the sections, which follow the header in this
 * order. Each offset is a multiple of 8. */
struct bm_job_table_header {
    uint32_t magic;
    uint32_t version;
    uint32_t size;
    uint32_t flags;  /* the BM_BIND_MAP_ flags of all bind maps, ORed together */
    struct bm_id id; /* a hash of the rest: equal job tables have equal ids */
    int32_t job_count;
    int32_t bind_map_count;
    uint32_t jobs;      /* struct bm_id [job_count] */
    uint32_t upids;     /* a packed rank map from position to a job and the rank in that job */
    uint32_t layout;    /* struct bm_layout */
    uint32_t nodes;     /* struct bm_job_table_node [layout->node_count] */
    uint32_t bind_maps; /* struct bm_bind_map_offsets [bind_map_count], then their targets */
    uint32_t names;     /* the names of the nodes, up to the end of the table */
};

/* The input of bm_job_table_build for one node. */
struct bm_node_info {
    struct bm_node_id id;
    const char *name;
    const bindmap_machine_t *machine;
    const struct bm_bind_map *bind_map;
    struct bm_rankmap ranks; /* from local rank to position in the job table */
    struct bm_rankmap upids; /* from local rank to an index into jobs and the rank in that job */
    const struct bm_id *jobs;
    int job_count;
};

/* Build a job table from count nodes, which must be in order of their lowest rank. The caller frees
 * *header with free(). */
bindmap_status_t bm_job_table_build(const struct bm_node_info *infos, int count,
                                    struct bm_job_table_header **header);

/* Fail with BINDMAP_ERR_PROTOCOL unless a peer's magic number and wire version are the same as
 * ours. */
bindmap_status_t bm_wire_check(uint32_t magic, uint32_t version);

/* Validate every part of a job table from an untrusted source. Fails with BINDMAP_ERR_PROTOCOL. */
bindmap_status_t bm_job_table_check(const void *bytes, size_t size);

/* A block of memory, with the function that frees or unmaps it. */
struct bm_block {
    void *bytes;
    size_t size;
    void (*release)(void *bytes, size_t size);
};

/* Wrap memory from malloc in a block. */
struct bm_block bm_block_on_heap(void *bytes, size_t size);
void bm_block_release(struct bm_block *block);

/* One process's reference-counted handle on a job table. */
struct bm_job_table {
    atomic_long references;
    struct bm_block block;
    const struct bm_job_table_header *header;
    const struct bm_layout *layout;
    const struct bm_job_table_node *nodes;
    const struct bm_bind_map_offsets *bind_maps;
    struct bm_rankmap upids;
    struct bm_device_label *labels;    /* for the devices of this process's node, or NULL; owned */
    char *segment_error;               /* why the table is not in shared memory, or NULL; owned */
    struct bm_address_table *tables[]; /* the address table of each job */
};

/* Create a handle on the job table at offset in block, which must be valid. The handle takes
 * ownership of the block; on failure the block is released. */
bindmap_status_t bm_job_table_open(struct bm_block block, size_t offset,
                                   struct bm_job_table **table);
struct bm_job_table *bm_job_table_hold(struct bm_job_table *table);
void bm_job_table_release(struct bm_job_table *table);

/* Copy the device labels of this process's node from a result of bm_discover. */
bindmap_status_t bm_job_table_keep_labels(struct bm_job_table *table,
                                          const bindmap_machine_t *discovery);

/* Keep a copy of the reason why the job table is not in shared memory, unless it is empty. */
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
