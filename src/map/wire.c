/* Packs, validates and opens the message that describes a group of processes. */
#include "map/wire.h"

#include <string.h>

#include "util/error.h"

size_t bm_wire_size(const bindmap_t *map, bool with_job_table)
{
    return sizeof(struct bm_wire_header) + (with_job_table ? map->job_table->header->size : 0) +
           bm_rankmap_packed_size(&map->members);
}

static void *members_of(const struct bm_wire_header *header)
{
    return (char *) (header + 1) + header->job_table_size;
}

void bm_wire_pack(const bindmap_t *map, bool with_job_table, void *out)
{
    struct bm_wire_header *header = out;
    *header = (struct bm_wire_header){BM_WIRE_MAGIC, BM_WIRE_VERSION,
                                      (uint32_t) bm_wire_size(map, with_job_table),
                                      with_job_table ? map->job_table->header->size : 0};
    memcpy(header + 1, map->job_table->header, header->job_table_size);
    bm_rankmap_pack(&map->members, members_of(header));
}

bindmap_status_t bm_wire_check_message(const void *bytes, size_t size,
                                       const struct bm_job_table *known)
{
    const struct bm_wire_header *header = bytes;
    bindmap_status_t status =
        size < sizeof *header ? BINDMAP_OK : bm_wire_check(header->magic, header->version);
    if (status)
        return status;
    if (size < sizeof *header || size != header->size || header->job_table_size % 8 ||
        header->job_table_size > size - sizeof *header)
        return bm_fail(BINDMAP_ERR_PROTOCOL, "the peer's message is cut short, at %zu bytes", size);

    const struct bm_layout *layout = known->layout;
    if (header->job_table_size) {
        const struct bm_job_table_header *job_table = (const void *) (header + 1);
        status = bm_job_table_check(job_table, header->job_table_size);
        if (status)
            return status;
        layout = bm_job_table_at(job_table, job_table->layout);
    }
    struct bm_rankmap members;
    if (!bm_rankmap_borrow_checked(members_of(header),
                                   size - sizeof *header - header->job_table_size, 1, layout->size,
                                   &members) ||
        members.pattern.size > layout->size)
        return bm_fail(BINDMAP_ERR_PROTOCOL, "the peer's rank map is damaged");
    return BINDMAP_OK;
}

bindmap_status_t bm_wire_open(struct bm_block block, struct bm_job_table *known, bindmap_t **map)
{
    const struct bm_wire_header *header = block.bytes;
    struct bm_rankmap members = bm_rankmap_borrow(members_of(header));
    if (!header->job_table_size) {
        bindmap_status_t status = bm_map_new(known, &members, BINDMAP_ABSENT, map);
        bm_block_release(&block);
        return status;
    }
    struct bm_job_table *job_table;
    bindmap_status_t status = bm_job_table_open(block, sizeof *header, &job_table);
    if (status)
        return status;
    status = bm_map_new(job_table, &members, BINDMAP_ABSENT, map);
    bm_job_table_release(job_table);
    return status;
}
