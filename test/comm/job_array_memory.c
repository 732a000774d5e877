/* Make one shared array, fill it from the last rank, and report on it or on the error.
 *
 *   job_array_memory LEVEL MIB [WHAT]
 *
 * pss      print the proportional memory of all ranks, in percent of the array
 * links    print the most bytes that any node received and sent, in percent of the array
 * numa     print, for each rank, the percent of the pages that lie in NUMA node 0
 * kill     rank 0 is killed while it makes pages
 * old      madvise fails, as on a kernel that has no MADV_POPULATE_WRITE
 * rival    another program fills the directory while the pages are made
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include "shm/segment.h"
#include "support/job.h"
#include "topo/machine.h"

static const char *what = "";
static int rank;

static bool is(const char *name)
{
    return strcmp(what, name) == 0;
}

/* The linker's --wrap sends the library's madvise here, which it calls to make the array's
 * pages. */
int __real_madvise(void *start, size_t size, int advice);
int __wrap_madvise(void *start, size_t size, int advice)
{
    if (is("kill") && rank == 0)
        raise(SIGKILL);
    if (is("rival") && rank == 0) {
        struct statvfs space;
        int fd = open(bm_segment_directory(), O_TMPFILE | O_RDWR, 0600);
        CHECK(fd >= 0);
        while (fstatvfs(fd, &space) == 0 && space.f_bavail > 0)
            (void) !write(fd, &space, sizeof space);
    }
    errno = EINVAL;
    return is("old") ? -1 : __real_madvise(start, size, advice);
}

/* Find key in a file, and return the number that follows it after skipping column others. */
static double read_column(const char *path, const char *key, int column)
{
    FILE *file = fopen(path, "r");
    CHECK(file);
    char line[512], *at = NULL;
    while (!at && fgets(line, sizeof line, file))
        at = strstr(line, key);
    fclose(file);
    CHECK(at);
    at += strlen(key);
    for (int i = 0; i < column; i++)
        strtod(at, &at);
    return strtod(at, NULL);
}

/* Read this rank's proportional memory into bytes[0], or the bytes that this host has received and
 * sent into bytes[0] and bytes[1]. */
static void measure(double *bytes)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (is("pss"))
        bytes[0] = 1024 * read_column("/proc/self/smaps_rollup", "Pss:", 0);
    for (int i = 0; i < 2 && is("links"); i++)
        bytes[i] = read_column("/proc/self/net/dev", "eth0:", 8 * i);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void print_numa(char *data, size_t size)
{
    int on_first = 0, percents[MOST_RANKS];
    for (size_t at = 0; at < size; at += 4096) {
        int node;
        void *page = data + at;
        CHECK(syscall(SYS_move_pages, 0, 1UL, &page, NULL, &node, 0) == 0 && node >= 0);
        on_first += node == 0;
    }
    int percent = on_first * 100 / (int) (size / 4096);
    MPI_Gather(&percent, 1, MPI_INT, percents, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int other = 0; rank == 0 && other < size_of(MPI_COMM_WORLD); other++)
        printf("%d ", percents[other]);
}

static void fill_and_read(const bindmap_array_t *array, size_t size)
{
    uint64_t *words = bindmap_array_data(array);
    int root = size_of(MPI_COMM_WORLD) - 1;
    for (size_t i = 511; i < size / 8 && rank == root; i += 512)
        words[i] = i;
    CHECK_OK(bindmap_array_bcast(array, root));
    for (size_t i = 511; i < size / 8; i += 512)
        CHECK(words[i] == i && words[i - 1] == 0);
}

int main(int argc, char **argv)
{
    MPI_Init(NULL, NULL);
    CHECK(argc >= 3);
    rank = rank_in(MPI_COMM_WORLD);
    size_t size = strtoul(argv[2], NULL, 10) << 20;
    bindmap_t *map;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    what = argc > 3 ? argv[3] : "";

    double before[2] = {0}, growth[2] = {0};
    measure(before);
    bindmap_array_t *array = NULL;
    bindmap_status_t status = bindmap_array_create(map, bm_level_parse(argv[1]), size, 0, &array);
    if (status) {
        check_failure(MPI_COMM_WORLD, status, status);
        if (rank == 0)
            printf("%s: %s", bindmap_strerror(status), bindmap_last_error());
    } else {
        fill_and_read(array, size);
        measure(growth);
        for (int i = 0; i < 2; i++)
            growth[i] = 100 * (growth[i] - before[i]) / (double) size;
        MPI_Allreduce(MPI_IN_PLACE, growth, 2, MPI_DOUBLE, is("pss") ? MPI_SUM : MPI_MAX,
                      MPI_COMM_WORLD);
        if (is("numa"))
            print_numa(bindmap_array_data(array), size);
        for (int i = 0; rank == 0 && i < is("pss") + 2 * is("links"); i++)
            printf("%.0f ", growth[i]);
    }
    if (rank == 0)
        puts(status ? "" : "done");
    what = "";
    bindmap_array_free(&array);
    bindmap_free(&map);
    return MPI_Finalize();
}
