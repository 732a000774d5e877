/* An MPI program that checks that a map made through PMIx before MPI_Init has the same processes as
 * a map made after it. Each rank prints "matches" if its mask equals the launcher's mask for it,
 * and otherwise "differs". */
#include "map/map.h"
#include "support/job.h"

int main(void)
{
    bindmap_t *early;
    bindmap_t *late;
    CHECK_OK(bindmap_create_pmix(0, &early));
    MPI_Init(NULL, NULL);
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &late));
    CHECK(bindmap_rank(early) == rank_in(MPI_COMM_WORLD));
    for (int rank = 0; rank < size_of(MPI_COMM_WORLD); rank++) {
        CHECK(bindmap_lupid(early, rank) == bindmap_lupid(late, rank));
        CHECK(bindmap_locality(early, 0, rank) == bindmap_locality(late, 0, rank));
    }
    int words;
    const uint64_t *launcher_mask = bm_map_launcher_mask(late, bindmap_rank(late), &words);
    const uint64_t *mask = bm_map_mask(late, bindmap_rank(late), &words);
    puts(memcmp(launcher_mask, mask, (size_t) words * sizeof *mask) == 0 ? "matches" : "differs");
    bindmap_free(&late);
    bindmap_free(&early);
    MPI_Finalize();
    return 0;
}
