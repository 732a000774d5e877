/* Checks what bindmap tells one group of an intercommunicator about the other. */
#ifndef TEST_SUPPORT_REMOTE_H
#define TEST_SUPPORT_REMOTE_H

#include "support/job.h"

/* Check inter's remote map, localities and pairing against the places that the ranks report through
 * MPI. Collective over intercomm. comm holds its local group, and local is the map of comm. */
static inline void check_inter(const bindmap_inter_t *inter, MPI_Comm intercomm,
                               const bindmap_t *local, MPI_Comm comm, struct place own)
{
    struct place ours[MOST_RANKS];
    struct place theirs[MOST_RANKS];
    bindmap_upid_t upid;
    bindmap_upid_t upids[MOST_RANKS];
    int size;
    MPI_Comm_remote_size(intercomm, &size);
    CHECK_OK(bindmap_upid(local, rank_in(comm), &upid));
    MPI_Allgather(&own, 2, MPI_INT, ours, 2, MPI_INT, comm);
    MPI_Allgather(&own, 2, MPI_INT, theirs, 2, MPI_INT, intercomm);
    MPI_Allgather(&upid, sizeof upid, MPI_BYTE, upids, sizeof upid, MPI_BYTE, intercomm);

    const bindmap_t *remote = bindmap_inter_remote(inter);
    check_places(remote, theirs, size);
    CHECK(bindmap_rank(remote) == BINDMAP_ABSENT);
    for (int other = 0; other < size; other++) {
        CHECK(bindmap_upid_rank(remote, &upids[other]) == other);
        CHECK(bindmap_upid_rank(local, &upids[other]) == BINDMAP_ABSENT);
        for (int rank = 0; rank < size_of(comm); rank++) {
            bindmap_level_t expected = expected_locality(ours[rank], theirs[other]);
            CHECK(bindmap_inter_locality(inter, rank, other) == expected);
            CHECK((bindmap_inter_node(inter, other) == bindmap_node(local, rank)) ==
                  (expected != BINDMAP_REMOTE));
            CHECK(expected_locality(ours[rank], theirs[bindmap_inter_nearest(inter, rank)]) >=
                  expected);
        }
    }

    int partners[MOST_RANKS];
    int claimed[MOST_RANKS];
    int expected[MOST_RANKS];
    CHECK_OK(bindmap_inter_pair(inter, partners, expected));
    MPI_Allgather(&partners[rank_in(comm)], 1, MPI_INT, claimed, 1, MPI_INT, intercomm);
    CHECK(memcmp(claimed, expected, (size_t) size * sizeof *claimed) == 0);
}

#endif
