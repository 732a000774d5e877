/* Test that a group's runs hold exactly its ranks, in whatever order those are given. */
#include <stdlib.h>

#include "support/random.h"
#include "support/unit.h"
#include "watch/groups.h"

enum {
    JOB = 40
};

static void random_groups_come_back(void **state)
{
    (void) state;
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        int ranks[JOB], reversed[JOB], count = 0, rarity = 1 + random_below(&seed, 4);
        for (int rank = 0; rank < JOB; rank++)
            if (rank < 2 || random_below(&seed, rarity) == 0)
                ranks[count++] = rank;
        for (int i = 0; i < count; i++)
            reversed[i] = ranks[count - 1 - i];
        struct bm_group first, second;
        assert_true(bm_group_make(ranks, count, &first));
        assert_true(bm_group_make(reversed, count, &second));
        assert_true(rarity > 1 || first.run_count == 1);
        for (int rank = -1, next = 0; rank <= JOB; rank++) {
            bool is_member = next < count && ranks[next] == rank;
            assert_int_equal(bm_group_has(&first, rank), is_member);
            next += is_member;
        }

        /* As in a finished job, only one of the ranks lists the members. */
        struct bm_groups groups = {0};
        struct bm_profile *profile;
        first.bytes = second.bytes = first.messages = second.messages = 5;
        first.run_count = 0;
        assert_int_equal(bm_groups_add(&groups, &first), BINDMAP_OK);
        assert_int_equal(bm_groups_add(&groups, &second), BINDMAP_OK);
        assert_int_equal(bm_profile_new(JOB, &profile), BINDMAP_OK);
        assert_int_equal(bm_groups_to_profile(&groups, profile), BINDMAP_OK);
        assert_int_equal(profile->group_count, 1);
        assert_int_equal(profile->groups->bytes, 10);
        assert_int_equal(profile->groups->rank_count, count);
        assert_memory_equal(profile->groups->ranks, ranks, (size_t) count * sizeof *ranks);
        bm_profile_free(profile);
        bm_groups_clear(&groups);
        free(first.runs);
        free(second.runs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_groups_come_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
