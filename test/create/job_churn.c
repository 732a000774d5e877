/* Makes maps, and with them segments, until it is killed. Each rank writes its process id to
 * FOLDER/RANK once it has begun. With no folder it makes one map and ends. */
#include "support/job.h"

int main(int argc, char **argv)
{
    MPI_Init(NULL, NULL);
    bindmap_t *map;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    CHECK(!bindmap_segment_error(map));
    if (argc > 1) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%d", argv[1], bindmap_rank(map));
        FILE *file = fopen(path, "w");
        CHECK(file && fprintf(file, "%d\n", (int) getpid()) > 0 && fclose(file) == 0);
    }
    while (argc > 1) {
        CHECK_OK(bindmap_refresh(map));
        for (int i = 0; i < 20; i++)
            CHECK_OK(bindmap_barrier(map));
    }
    bindmap_free(&map);
    MPI_Finalize();
    return 0;
}
