/* What a profile adds to a report: each rank's time and traffic, and the job's MPI calls. */
#ifndef BM_REPORT_PROFILE_H
#define BM_REPORT_PROFILE_H

#include <stdint.h>
#include <stdio.h>

#include "bindmap.h"

/* The most peers that a rank lists. */
#define BM_PROFILE_PEERS 256

struct bm_profile_peer {
    int to; /* a rank in MPI_COMM_WORLD */
    uint64_t bytes, messages;
};

struct bm_profile_rank {
    double seconds;     /* from MPI_Init to MPI_Finalize */
    double mpi_seconds; /* in MPI calls, added up over the rank's threads */
    int peer_count;
    struct bm_profile_peer *peers; /* sorted by rank */
    struct {
        uint64_t peers, bytes, messages;
    } others; /* totals for the lighter peers, which did not fit in the list */
};

/* The totals of one MPI function over all ranks. */
struct bm_profile_call {
    char name[48];
    uint64_t count, bytes;
    double seconds;
};

struct bm_profile {
    int rank_count;
    struct bm_profile_rank *ranks;
    int call_count;
    struct bm_profile_call *calls; /* those with the most seconds first */
};

/* Allocate a profile whose ranks and calls are all zero. */
bindmap_status_t bm_profile_new(int rank_count, int call_count, struct bm_profile **profile);

/* Free profile, including each rank's peers, which must come from malloc. profile can be NULL. */
void bm_profile_free(struct bm_profile *profile);

/* Of the count peers in all, copy those with the most bytes to rank->peers, which must have room
 * for BM_PROFILE_PEERS, and add up the rest in rank->others. This reorders all. */
void bm_profile_set_peers(struct bm_profile_rank *rank, struct bm_profile_peer *all, size_t count);

/* These append fields, each after a comma, to a JSON object that is being written: the first to a
 * rank's object, and the second to the report's. */
void bm_profile_write_rank(FILE *out, const struct bm_profile_rank *rank);
void bm_profile_write_calls(FILE *out, const struct bm_profile *profile);

#endif
