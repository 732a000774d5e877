/* A libFuzzer target for the decoder of packed maps (src/map/wire.c). Any map that the decoder
 * accepts must be safe to query. The seeds are valid messages, which the target writes at start-up
 * into the folder that the variable CORPUS names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "create/describe.h"
#include "create/inter_map.h"
#include "map/wire.h"
#include "topo/discover.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    MAX_RANKS = 64
};

static bindmap_t *local;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void write_seeds(const bindmap_t *map)
{
    static int count;
    for (int with_job_table = 0; with_job_table < 2; with_job_table++) {
        uint64_t message[512];
        char path[4096];
        require(bm_wire_size(map, with_job_table) <= sizeof message);
        bm_wire_pack(map, with_job_table, message);
        snprintf(path, sizeof path, "%s/seed%d", getenv("CORPUS"), count++);
        FILE *file = fopen(path, "w");
        require(file && fwrite(message, bm_wire_size(map, with_job_table), 1, file) &&
                !fclose(file));
    }
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void) argc, (void) argv;
    static const int layouts[][5] = {{0, 1, 2, 3, 4}, {0, 2, 4, 1, 3}, {0, 3, 4, 1, 2}};
    bindmap_machine_t *machine;
    struct bm_masks masks;
    require(!bm_discover("pack:2 pu:1", &machine) && !bm_masks_parse("0:1:0-1", &masks));
    for (int i = 0; i < 3; i++) {
        struct bm_described_node nodes[] = {{"a", machine, 0, 3, layouts[i], masks.mask, NULL},
                                            {"b", machine, 0, 2, layouts[i] + 3, masks.mask, NULL}};
        struct bm_rankmap picks;
        bindmap_t *part;
        bindmap_free(&local);
        require(!bm_map_describe(nodes, 2, &local) &&
                !bm_rankmap_from_array(5, layouts[i], &picks) &&
                !bm_map_select(local, &picks, 0, &part));
        write_seeds(part);
        bindmap_free(&part);
        bm_rankmap_free(&picks);
    }
    bm_masks_free(&masks);
    free(machine);
    return 0;
}

static void query(const struct bm_inter_map *inter_map)
{
    const bindmap_t *map = inter_map->remote;
    int list[MAX_RANKS];
    for (int rank = 0; rank < bindmap_size(map); rank++) {
        int node = bindmap_node(map, rank);
        bindmap_upid_t upid;
        require(bm_map_node_rank(map, node, bindmap_local_rank(map, rank)) == rank);
        require(strlen(bindmap_node_name(map, node)) < 4096);
        require(bindmap_level_name(bindmap_locality(map, rank, 0)));
        require(bindmap_level_name(bm_inter_map_locality(inter_map, 0, rank)));
        require(bindmap_cpus(map, rank, list, MAX_RANKS) >= 0);
        require(bindmap_machine_is_uniform(bindmap_machine(map, node)) >= 0);
        require(!bindmap_upid(map, rank, &upid) && bindmap_upid_rank(map, &upid) >= 0);
        require(bindmap_lupid(map, rank) >= 0);
    }
    require(bm_inter_map_nearest(inter_map, 0) < bindmap_size(map));
    require(!bm_inter_map_pair(inter_map, list, NULL) && list[0] < bindmap_size(map));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bm_block block = bm_block_on_heap(malloc(size + !size), size);
    require(block.bytes);
    memcpy(block.bytes, data, size);
    if (bm_wire_check_message(block.bytes, size, local->job_table)) {
        bm_block_release(&block);
        return 0;
    }
    struct bm_inter_map inter_map = {0};
    require(!bm_wire_open(block, local->job_table, &inter_map.remote) &&
            !bm_map_copy(local, &inter_map.local) && !bm_inter_map_match(&inter_map));
    query(&inter_map);
    bm_inter_map_free(&inter_map);
    return 0;
}
