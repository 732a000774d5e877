/* A job for kills.sh to kill: job_churn [MODE FOLDER]. With no arguments it makes one map and ends.
 *
 *   wait    keeps its map; each rank writes its process id to FOLDER/RANK
 *   churn   the same, and makes new segments without end
 *   stall   stops the rank that is creating a segment, whose process id goes to FOLDER/creator
 */
#include <string.h>

#include "support/job.h"

static const char *mode = "", *folder;

/* Write this process's id to FOLDER/name. */
static void announce(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    CHECK(file && fprintf(file, "%d\n", (int) getpid()) > 0 && fclose(file) == 0);
}

int __real_posix_fallocate(int fd, off_t offset, off_t size);

/* The linker's --wrap sends the library's call here. At this point the segment's file has not been
 * unlinked yet. */
int __wrap_posix_fallocate(int fd, off_t offset, off_t size)
{
    if (strcmp(mode, "stall") != 0)
        return __real_posix_fallocate(fd, offset, size);
    announce("creator");
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        mode = argv[1];
        folder = argv[2];
    }
    MPI_Init(NULL, NULL);
    bindmap_t *map;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    CHECK(!bindmap_segment_error(map));
    if (folder) {
        char rank[16];
        snprintf(rank, sizeof rank, "%d", bindmap_rank(map));
        CHECK_OK(bindmap_barrier(map));
        announce(rank);
        for (;;) {
            if (strcmp(mode, "churn") == 0)
                CHECK_OK(bindmap_refresh(map));
            for (int i = 0; i < 20; i++)
                CHECK_OK(bindmap_barrier(map));
        }
    }
    bindmap_free(&map);
    MPI_Finalize();
    return 0;
}
