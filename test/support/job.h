/* Checks for MPI test programs that link bindmap. They compare maps with a record of where each
 * process is, which is kept without bindmap's help. */
#ifndef TEST_SUPPORT_JOB_H
#define TEST_SUPPORT_JOB_H

#include "bindmap_mpi.h"
#include "support/program.h"

#undef CHECK_LAST_ERROR
#define CHECK_LAST_ERROR bindmap_last_error()

#define CHECK_OK(call) CHECK((call) == BINDMAP_OK)

enum {
    MOST_RANKS = 64
};

/* Where a rank is: the number of its host, and its one CPU on the machine of pretend(). */
struct place {
    int host;
    int cpu;
};

/* The number of this host: that in a hostname such as node2, or TEST_HOST if it is set. Tests set
 * it where hostnames do not match the nodes that bindmap should find. */
static inline int own_host(void)
{
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    const char *given = getenv("TEST_HOST");
    return (int) strtol(given ? given : name + strcspn(name, "0123456789"), NULL, 10);
}

/* Give this job's ranks on each host the CPUs first_cpu, first_cpu + 1 and so on of a pretend
 * machine, and return the caller's place. Collective over MPI_COMM_WORLD. */
static inline struct place pretend(int first_cpu)
{
    char cpus[64] = "";
    for (size_t i = 0; i < 8; i++)
        snprintf(cpus + 2 * i, 3, i < 7 ? "%zu:" : "%zu", ((size_t) first_cpu + i) % 8);
    setenv("BINDMAP_TOPOLOGY", "pack:2 [numa] l3:2 core:2 pu:1", 1);
    setenv("BINDMAP_CPUS", cpus, 1);
    MPI_Comm host;
    MPI_Comm_split(MPI_COMM_WORLD, own_host(), 0, &host);
    struct place place = {own_host(), (first_cpu + rank_in(host)) % 8};
    MPI_Comm_free(&host);
    return place;
}

/* The innermost level that two ranks share on the machine of pretend(). */
static inline bindmap_level_t expected_locality(struct place a, struct place b)
{
    return a.host != b.host         ? BINDMAP_REMOTE
           : a.cpu == b.cpu         ? BINDMAP_PU
           : a.cpu / 2 == b.cpu / 2 ? BINDMAP_L3
           : a.cpu / 4 == b.cpu / 4 ? BINDMAP_NUMA
                                    : BINDMAP_NODE;
}

/* Check the nodes and local ranks of map against the hosts of its size ranks. */
static inline void check_nodes(const bindmap_t *map, const struct place *places, int size)
{
    CHECK(bindmap_size(map) == size);
    int nodes = 0;
    for (int rank = 0; rank < size; rank++) {
        int peers[MOST_RANKS] = {0};
        int found[MOST_RANKS];
        int count = 0;
        for (int other = 0; other < size; other++)
            if (places[other].host == places[rank].host)
                peers[count++] = other;
        int node = bindmap_node(map, rank);
        CHECK(node == (peers[0] == rank ? nodes++ : bindmap_node(map, peers[0])));
        CHECK(bindmap_node_size(map, node) == count && bindmap_node_leader(map, node) == peers[0]);
        CHECK(bindmap_node_ranks(map, node, found, MOST_RANKS) == count);
        CHECK(memcmp(found, peers, (size_t) count * sizeof *peers) == 0);
        CHECK(peers[bindmap_local_rank(map, rank)] == rank);
    }
    CHECK(bindmap_node_count(map) == nodes);
}

/* Check the nodes, and also each rank's core and its locality to every other rank. */
static inline void check_places(const bindmap_t *map, const struct place *places, int size)
{
    check_nodes(map, places, size);
    for (int rank = 0; rank < size; rank++) {
        CHECK(bindmap_index(map, rank, BINDMAP_CORE) == places[rank].cpu);
        for (int other = 0; other < size; other++)
            CHECK(bindmap_locality(map, rank, other) ==
                  expected_locality(places[rank], places[other]));
    }
}

/* Check a map of comm made under pretend(). Collective. */
static inline void check_map(const bindmap_t *map, MPI_Comm comm, struct place own)
{
    struct place places[MOST_RANKS];
    MPI_Allgather(&own, 2, MPI_INT, places, 2, MPI_INT, comm);
    CHECK(bindmap_rank(map) == rank_in(comm));
    check_places(map, places, size_of(comm));
}

/* Check that all ranks of comm have the status expected and the same error line. Collective. */
static inline void check_failure(MPI_Comm comm, bindmap_status_t status, bindmap_status_t expected)
{
    char line[512] = "";
    snprintf(line, sizeof line, "%s", bindmap_last_error());
    CHECK(status == expected && *line);
    MPI_Bcast(line, sizeof line, MPI_CHAR, 0, comm);
    CHECK(strcmp(line, bindmap_last_error()) == 0);
}

/* The number of bindmap's segments that this process has mapped for writing. */
static inline int mapped_segments(void)
{
    return shared_mappings("rw-s").count;
}

#endif
