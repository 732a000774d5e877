/* The message that tells one group of processes where another is: a job table and the rank map that
 * picks the group from it. The job table is left out for a peer that already has it. */
#ifndef BM_MAP_WIRE_H
#define BM_MAP_WIRE_H

#include "map/map.h"

struct bm_wire_header {
    uint32_t magic;
    uint32_t version;
    uint32_t size;           /* of the whole message */
    uint32_t job_table_size; /* the job table follows, and then the packed rank map */
};

size_t bm_wire_size(const bindmap_t *map, bool with_job_table);

/* Write bm_wire_size bytes, which must be at most BM_MAX_JOB_TABLE_BYTES. */
void bm_wire_pack(const bindmap_t *map, bool with_job_table, void *out);

/* Check all of a message from an untrusted source, where known is the receiver's own job table.
 * Fails with BINDMAP_ERR_PROTOCOL. */
bindmap_status_t bm_wire_check_message(const void *bytes, size_t size,
                                       const struct bm_job_table *known);

/* Map the group of a checked message, translating its upids to lupids. A job table in the message
 * is used in place. Takes the block, also on failure. */
bindmap_status_t bm_wire_open(struct bm_block block, struct bm_job_table *known, bindmap_t **map);

#endif
