/* Tests shared arrays. For each level it prints the lowest rank that each rank shares a copy with,
 * which it finds by writing to the memory. */
#include "support/job.h"

static int rank, size;

static bindmap_array_t *create(const bindmap_t *map, bindmap_level_t level, size_t bytes)
{
    bindmap_array_t *array = NULL;
    CHECK_OK(bindmap_array_create(map, level, bytes, 0, &array));
    CHECK((uintptr_t) bindmap_array_data(array) % 4096 == 0);
    return array;
}

static void print_sharers(const bindmap_t *map, bindmap_level_t level)
{
    bindmap_array_t *array = create(map, level, MOST_RANKS);
    char *marks = bindmap_array_data(array);
    marks[rank] = 1;
    CHECK_OK(bindmap_array_sync(array));
    int before = 0, all = 0;
    for (int other = 0; other < size; other++) {
        before += other < rank && marks[other];
        all += marks[other];
    }
    CHECK(bindmap_array_sharer(array) == before && bindmap_array_sharers(array) == all);

    char first = (char) ('0' + ((char *) memchr(marks, 1, MOST_RANKS) - marks));
    char firsts[MOST_RANKS + 1] = "";
    MPI_Gather(&first, 1, MPI_CHAR, firsts, 1, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%s %s\n", bindmap_level_name(level), firsts);
    bindmap_array_free(&array);
}

/* Check a broadcast into a new array. A wildcard receive that the program has posted must not match
 * bindmap's messages. */
static void check_bcast(const bindmap_t *map, bindmap_level_t level, size_t bytes, int root)
{
    bindmap_array_t *array = create(map, level, bytes);
    unsigned char *data = bindmap_array_data(array);
    for (size_t i = 0; i < bytes; i += 509)
        CHECK(data[i] == 0);
    CHECK_OK(bindmap_array_sync(array));
    for (size_t i = 0; i < bytes && rank == root; i++)
        data[i] = (unsigned char) (1 + i % 251);

    int got;
    MPI_Request any;
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &any);
    CHECK_OK(bindmap_array_bcast(array, root));
    for (size_t i = 0; i < bytes; i++)
        CHECK(data[i] == 1 + i % 251);
    MPI_Send(&root, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&any, MPI_STATUS_IGNORE);
    CHECK(got == root);
    bindmap_array_free(&array);
}

/* The copies take different numbers of rounds, so this hangs if a sync waits for the ranks of
 * another copy. */
static void check_sync(const bindmap_t *map)
{
    bindmap_array_t *array = create(map, BINDMAP_NUMA, MOST_RANKS * sizeof(int));
    int *rounds = bindmap_array_data(array);
    int sharers = bindmap_array_sharers(array);
    for (int round = 1; round < 20 + sharers; round++) {
        rounds[bindmap_array_sharer(array)] = round;
        CHECK_OK(bindmap_array_sync(array));
        for (int other = 0; other < sharers; other++)
            CHECK(rounds[other] == round);
        CHECK_OK(bindmap_array_sync(array));
    }
    bindmap_array_free(&array);
}

/* A sync must let the MPI make progress: rank 1 reaches it only after rank 0, which is already
 * inside, has received a message. */
static void check_progress(const bindmap_t *map)
{
    static char message[1 << 20];
    bindmap_array_t *array = create(map, BINDMAP_NODE, 1);
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        MPI_Irecv(message, sizeof message, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        usleep(20000);
        MPI_Ssend(message, sizeof message, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    }
    CHECK_OK(bindmap_array_sync(array));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    bindmap_array_free(&array);
}

static void refused(bindmap_status_t status, bindmap_status_t expected, const char *words)
{
    check_failure(MPI_COMM_WORLD, status, expected);
    CHECK(strstr(bindmap_last_error(), words));
}

static void check_refusals(const bindmap_t *map)
{
    const bindmap_status_t bad = BINDMAP_ERR_ARGUMENT;
    const bindmap_level_t node = BINDMAP_NODE;
    bool odd = rank == 1;
    bindmap_array_t *array = NULL;
    refused(bindmap_array_create(map, node, 8, odd, &array), bad, "flags");
    refused(bindmap_array_create(map, node, 8, 0, odd ? NULL : &array), bad, "null");
    refused(bindmap_array_create(map, odd ? BINDMAP_REMOTE : node, 8, 0, &array), bad, "level");
    refused(bindmap_array_create(map, odd ? BINDMAP_L3 : node, 8, 0, &array), bad, "levels");
    refused(bindmap_array_create(map, node, 8U + odd, 0, &array), bad, "sizes");
    refused(bindmap_array_create(map, node, (size_t) odd << 32, 0, &array), bad, "sizes");
    refused(bindmap_array_create(map, node, SIZE_MAX, 0, &array), BINDMAP_ERR_MEMORY, "limit");
    refused(bindmap_array_create(map, node, (size_t) 1 << 45, 0, &array), BINDMAP_ERR_MEMORY,
            "35184372088832 bytes");
    CHECK(!array && bindmap_array_create(NULL, node, 8, 0, &array) == bad);
    CHECK(bindmap_array_sync(NULL) == bad && bindmap_array_bcast(NULL, 0) == bad);
    CHECK(!bindmap_array_data(NULL) && bindmap_array_sharer(NULL) == BINDMAP_INVALID);

    array = create(map, node, 8);
    refused(bindmap_array_bcast(array, odd ? size : 0), bad, "root");
    refused(bindmap_array_bcast(array, odd), bad, "different roots");
    bindmap_array_free(&array);
}

/* Return an array whose map and communicator have been freed. Its memory must stay usable. */
static bindmap_array_t *make_orphan(const bindmap_t *world)
{
    MPI_Comm comm;
    bindmap_t *map;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    CHECK_OK(bindmap_derive(world, comm, &map));
    bindmap_array_t *array = create(map, BINDMAP_L3, sizeof(int));
    bindmap_free(&map);
    if (rank == size - 1)
        *(int *) bindmap_array_data(array) = 42;
    CHECK_OK(bindmap_array_bcast(array, 0));
    MPI_Comm_free(&comm);
    CHECK(bindmap_array_sync(array) == BINDMAP_ERR_ARGUMENT);
    return array;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    bindmap_t *map;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    int segments = mapped_segments();

    const bindmap_level_t levels[] = {BINDMAP_NODE, BINDMAP_PACKAGE, BINDMAP_NUMA, BINDMAP_L4,
                                      BINDMAP_L3};
    const size_t sizes[] = {4097, 0, 1, 256 << 10, (3 << 20) + 5};
    for (int i = 0; i < 5; i++) {
        print_sharers(map, levels[i]);
        check_bcast(map, levels[i], sizes[i], (size - 1 + i) % size);
    }
    check_sync(map);
    check_progress(map);
    check_refusals(map);
    CHECK(mapped_segments() == segments);

    bindmap_array_t *orphan = make_orphan(map);
    bindmap_free(&map);
    MPI_Finalize();
    CHECK(*(int *) bindmap_array_data(orphan) == 42);
    bindmap_array_free(&orphan);
    CHECK(!orphan);
    return 0;
}
