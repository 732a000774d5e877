/* Test that a profile lists the peers that a rank sent most to, and one sum for the other peers. */
#include <stdlib.h>
#include <string.h>

#include "report/profile.h"
#include "support/unit.h"

static void the_lightest_peers_are_summed(void **state)
{
    (void) state;
    struct bm_profile_peer all[300];
    for (int to = 0; to < 300; to++)
        all[to] = (struct bm_profile_peer){to, (uint64_t) (to * 7 % 300), 2};
    struct bm_profile_rank rank = {.seconds = 604800.25, .mpi_seconds = 0.0625};
    assert_int_equal(bm_profile_set_peers(&rank, all, 300), BINDMAP_OK);
    const struct bm_profile_peer *kept = rank.peers;
    assert_int_equal(rank.peer_count, 256);
    for (int i = 0; i < rank.peer_count; i++)
        assert_true(kept[i].bytes >= 44 && (i == 0 || kept[i].to > kept[i - 1].to));

    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bm_profile_write_rank(out, &rank);
    fclose(out);
    assert_non_null(strstr(text, "\"seconds\": 604800.250000000, \"mpi_seconds\": 0.062500000"));
    assert_non_null(
        strstr(text, "\"sent_to_others\": {\"peers\": 44, \"bytes\": 946, \"messages\": 88}"));
    free(text);
    bm_profile_rank_release(&rank);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_lightest_peers_are_summed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
