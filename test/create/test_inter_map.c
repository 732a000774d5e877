/* Tests the maps of an intercommunicator's two groups: the message that carries a map, and the
 * localities and pairings, which are compared with brute force. */
#include "create/inter_map.h"
#include "map/address_table.h"
#include "map/wire.h"
#include "support/unit.h"

#define MACHINE "pack:2 [numa] l3:2 core:2 pu:1"
enum {
    WORLD = 32
};

/* Pack map into a message, and unpack it as a group would that has the job table of known. */
static bindmap_t *send_map(const bindmap_t *map, bool with_job_table, const bindmap_t *known)
{
    size_t size = bm_wire_size(map, with_job_table);
    void *bytes = malloc(size);
    bm_wire_pack(map, with_job_table, bytes);
    bindmap_t *received = NULL;
    assert_ok(bm_wire_check_message(bytes, size, known->job_table));
    assert_ok(bm_wire_open(bm_block_on_heap(bytes, size), known->job_table, &received));
    return received;
}

static struct bm_inter_map couple(const bindmap_t *local, const bindmap_t *remote,
                                  bool with_job_table)
{
    struct bm_inter_map inter_map = {.remote = send_map(remote, with_job_table, local)};
    assert_ok(bm_map_copy(local, &inter_map.local));
    assert_ok(bm_inter_map_match(&inter_map));
    return inter_map;
}

/* partners maps the larger group to the smaller, and backs the reverse. The pairs must be spread
 * evenly, and each rank of the smaller group must point back to its lowest partner. */
static void check_pairs(const int *partners, int count, const int *backs, int back_count)
{
    int loads[WORLD] = {0};
    for (int rank = count - 1; rank >= 0; rank--) {
        assert_in_range(partners[rank], 0, (uintmax_t) back_count - 1);
        assert_true(backs[partners[rank]] <= rank);
        loads[partners[rank]]++;
    }
    for (int rank = 0; rank < back_count; rank++) {
        assert_same(partners[backs[rank]], rank);
        assert_true(loads[rank] == count / back_count || loads[rank] == count / back_count + 1);
    }
}

/* Check the nearest remote ranks, and that no rank is closer to another's partner than both are to
 * their own. On this machine, a level with a higher number lies inside those with lower ones. */
static void check_nearest_first(const struct bm_inter_map *c, const int *partners)
{
    for (int a = 0; a < bindmap_size(c->local); a++) {
        int nearest = 0;
        for (int remote = 0; remote < bindmap_size(c->remote); remote++)
            if (bm_inter_map_locality(c, a, remote) > bm_inter_map_locality(c, a, nearest))
                nearest = remote;
        assert_same(bm_inter_map_nearest(c, a), nearest);
        for (int b = 0; b < bindmap_size(c->local); b++) {
            bindmap_level_t stolen = bm_inter_map_locality(c, a, partners[b]);
            assert_false(stolen > bm_inter_map_locality(c, a, partners[a]) &&
                         stolen > bm_inter_map_locality(c, b, partners[b]));
        }
    }
}

static void random_groups_agree_with_their_world(void **state)
{
    (void) state;
    bindmap_t *world = map_of(MACHINE, "0:1:2:3:4:5:6-7:0-7", 4);
    int ranks[WORLD];
    for (int rank = 0; rank < WORLD; rank++)
        ranks[rank] = rank;
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        random_shuffle(&seed, ranks, WORLD);
        int large = 1 + random_below(&seed, WORLD / 2);
        int small = 1 + random_below(&seed, large);
        bindmap_t *a = part_of(world, ranks, large);
        bindmap_t *b = part_of(world, ranks + large, small);
        bindmap_t *both = part_of(world, ranks, large + small);
        struct bm_inter_map ab = couple(a, b, round % 2);
        struct bm_inter_map ba = couple(b, a, round % 2);
        assert_true(ab.is_low != ba.is_low);
        assert_same(bm_address_table_count(), 1);
        for (int remote = 0; remote < small; remote++) {
            assert_same(bm_inter_map_node(&ab, remote), bindmap_node(both, large + remote));
            for (int rank = 0; rank < large; rank++)
                assert_same(bm_inter_map_locality(&ab, rank, remote),
                            bindmap_locality(both, rank, large + remote));
        }

        int partners[2][2][WORLD] = {0};
        assert_ok(bm_inter_map_pair(&ab, partners[0][0], partners[0][1]));
        assert_ok(bm_inter_map_pair(&ba, partners[1][1], partners[1][0]));
        assert_memory_equal(partners[0], partners[1], sizeof partners[0]);
        check_pairs(partners[0][0], large, partners[0][1], small);
        check_nearest_first(&ab, partners[0][0]);
        bm_inter_map_free(&ba);
        bm_inter_map_free(&ab);
        bindmap_free(&both);
        bindmap_free(&b);
        bindmap_free(&a);
    }
    bindmap_free(&world);
    assert_same(bm_address_table_count(), 0);
}

static void cut_messages_and_other_versions_are_refused(void **state)
{
    (void) state;
    bindmap_t *world = map_of(MACHINE, "0:1:2:3", 2);
    bindmap_t *part = part_of(world, (int[]){5, 0, 1, 7, 2}, 5);
    for (int with_job_table = 0; with_job_table < 2; with_job_table++) {
        size_t size = bm_wire_size(part, with_job_table);
        struct bm_wire_header *message = malloc(size);
        bm_wire_pack(part, with_job_table, message);
        for (size_t cut = 0; cut < size; cut++) {
            message->size = (uint32_t) (cut % 2 ? size : cut);
            assert_same(bm_wire_check_message(message, cut, world->job_table),
                        BINDMAP_ERR_PROTOCOL);
        }
        message->size = (uint32_t) size;
        assert_ok(bm_wire_check_message(message, size, world->job_table));
        message->version++;
        assert_same(bm_wire_check_message(message, size, world->job_table), BINDMAP_ERR_PROTOCOL);
        assert_non_null(strstr(bindmap_last_error(), "version"));
        free(message);
    }
    bindmap_free(&part);
    bindmap_free(&world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_groups_agree_with_their_world),
        cmocka_unit_test(cut_messages_and_other_versions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
