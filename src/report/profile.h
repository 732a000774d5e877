/* What a profile adds to a report: each rank's time and traffic, and the job's MPI calls. */
#ifndef BM_REPORT_PROFILE_H
#define BM_REPORT_PROFILE_H

#include <stdint.h>
#include <stdio.h>

#include "bindmap.h"

/* The most peers that a rank lists. */
#define BM_PROFILE_PEERS 256

struct bm_profile_peer {
    int to; /* a rank of the world */
    uint64_t bytes, messages;
};

struct bm_profile_rank {
    double seconds;     /* from MPI_Init to MPI_Finalize */
    double mpi_seconds; /* in its calls, added up over its threads */
    int peer_count;
    struct bm_profile_peer *peers; /* by rank */
    struct {
        uint64_t peers, bytes, messages;
    } others; /* the sum of the lighter ones */
};

/* Summed over the ranks. */
struct bm_profile_call {
    char name[48];
    uint64_t count, bytes;
    double seconds;
};

struct bm_profile {
    int rank_count;
    struct bm_profile_rank *ranks;
    int call_count;
    struct bm_profile_call *calls; /* the longest first */
};

/* A profile of zeros. */
bindmap_status_t bm_profile_new(int rank_count, int call_count, struct bm_profile **profile);

/* It frees each rank's peers with free(). NULL is fine. */
void bm_profile_free(struct bm_profile *profile);

/* Put the heaviest of all into rank->peers, which has room for BM_PROFILE_PEERS, and the rest into
 * rank->others. It reorders all. */
void bm_profile_set_peers(struct bm_profile_rank *rank, struct bm_profile_peer *all, size_t count);

/* Write more fields of a JSON object that has some already: a rank's, and the report's. */
void bm_profile_write_rank(FILE *out, const struct bm_profile_rank *rank);
void bm_profile_write_calls(FILE *out, const struct bm_profile *profile);

#endif
