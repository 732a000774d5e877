#include "map/wire.h"

#include <string.h>

#include "util/error.h"

size_t bm_wire_size(const bindmap_t *map, bool with_census)
{
    return sizeof(struct bm_wire_header) + (with_census ? map->census->header->size : 0) +
           bm_rankmap_packed_size(&map->members);
}

static void *members_of(const struct bm_wire_header *header)
{
    return (char *) (header + 1) + header->census_size;
}

void bm_wire_pack(const bindmap_t *map, bool with_census, void *out)
{
    struct bm_wire_header *header = out;
    *header = (struct bm_wire_header){BM_WIRE_MAGIC, BM_WIRE_VERSION,
                                      (uint32_t) bm_wire_size(map, with_census),
                                      with_census ? map->census->header->size : 0};
    memcpy(header + 1, map->census->header, header->census_size);
    bm_rankmap_pack(&map->members, members_of(header));
}

bindmap_status_t bm_wire_check_message(const void *bytes, size_t size,
                                       const struct bm_census *known)
{
    const struct bm_wire_header *header = bytes;
    bindmap_status_t status =
        size < sizeof *header ? BINDMAP_OK : bm_wire_check(header->magic, header->version);
    if (status)
        return status;
    if (size < sizeof *header || size != header->size || header->census_size % 8 ||
        header->census_size > size - sizeof *header)
        return bm_fail(BINDMAP_ERR_PROTOCOL, "the peer's message is cut short, at %zu bytes", size);

    const struct bm_layout *layout = known->layout;
    if (header->census_size) {
        const struct bm_census_header *census = (const void *) (header + 1);
        status = bm_census_check(census, header->census_size);
        if (status)
            return status;
        layout = bm_census_at(census, census->layout);
    }
    struct bm_rankmap members;
    if (!bm_rankmap_view(members_of(header), size - sizeof *header - header->census_size, 1,
                         layout->size, &members) ||
        members.pattern.size > layout->size)
        return bm_fail(BINDMAP_ERR_PROTOCOL, "the peer's rank map is damaged");
    return BINDMAP_OK;
}

bindmap_status_t bm_wire_open(struct bm_block block, struct bm_census *known, bindmap_t **map)
{
    const struct bm_wire_header *header = block.bytes;
    struct bm_rankmap members = bm_rankmap_borrow(members_of(header));
    if (!header->census_size) {
        bindmap_status_t status = bm_map_new(known, &members, BINDMAP_ABSENT, map);
        bm_block_release(&block);
        return status;
    }
    struct bm_census *census;
    bindmap_status_t status = bm_census_open(block, sizeof *header, &census);
    if (status)
        return status;
    status = bm_map_new(census, &members, BINDMAP_ABSENT, map);
    bm_census_release(census);
    return status;
}
