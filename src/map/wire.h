/* The message that tells one group of processes where another group is. It holds a job table, and
 * the rank map that selects the group from that table. The job table is left out if the receiver
 * already has it. */
#ifndef BM_MAP_WIRE_H
#define BM_MAP_WIRE_H

#include "map/map.h"

struct bm_wire_header {
    uint32_t magic;
    uint32_t version;
    uint32_t size;           /* of the whole message */
    uint32_t job_table_size; /* 0 if left out; the job table follows, then the packed rank map */
};

size_t bm_wire_size(const bindmap_t *map, bool with_job_table);

/* Write the message for map to out. Its size, bm_wire_size, must be at most
 * BM_MAX_JOB_TABLE_BYTES. */
void bm_wire_pack(const bindmap_t *map, bool with_job_table, void *out);

/* Validate every part of a message from an untrusted source. known is the receiver's own job table,
 * which is used if the message has none. Fails with BINDMAP_ERR_PROTOCOL. */
bindmap_status_t bm_wire_check_message(const void *bytes, size_t size,
                                       const struct bm_job_table *known);

/* Create the map of the group in a validated message, which gives its processes lupids. A job table
 * in the message is used in place. This takes ownership of block, also on failure. */
bindmap_status_t bm_wire_open(struct bm_block block, struct bm_job_table *known, bindmap_t **map);

#endif
