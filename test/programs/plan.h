/* A plan describes a collective call as all of its ranks know it: who sends how many elements to
 * whom. */
#ifndef TEST_PROGRAMS_PLAN_H
#define TEST_PROGRAMS_PLAN_H

#include "programs/elements.h"

enum collective {
    BARRIER,
    BCAST,
    REDUCE,
    ALLREDUCE,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    REDUCE_SCATTER_BLOCK,
    GATHERV,
    SCATTERV,
    ALLGATHERV,
    ALLTOALLV,
    ALLTOALLW,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    COLLECTIVES
};

enum {
    FROM_ROOT = 1,
    TO_ROOT = 2,
    SENDS_EACH = 4,    /* a block for each rank */
    RECEIVES_EACH = 8, /* a block from each rank */
    REDUCES = 16,
    VARIES = 32 /* blocks have counts of their own */
};

extern const struct traits {
    const char *name;
    unsigned flags;
} traits[COLLECTIVES];

/* How the counts of a collective with the flag VARIES are spread over its blocks. */
enum spread {
    EVEN,
    UNEVEN,
    SPARSE,
    ONE_LONG,
    SPREADS
};

struct plan {
    enum collective collective;
    const struct element *element;
    int ranks, root, count; /* count is that of the longest block */
    enum spread spread;
    bool in_place;
    bool is_plain; /* predefined types, and blocks in order */
    uint64_t seed;
    /* A rank that disagrees: it sends, or has room for, this count in every block. */
    struct {
        int rank, count;
        bool sends, receives;
    } odd;
};

static inline bool plan_has(const struct plan *plan, unsigned flags)
{
    return traits[plan->collective].flags & flags;
}

/* A plain call with root 0 that moves or adds words. */
struct plan plan_simple(enum collective collective, int ranks, int count);

/* A call in which no buffer holds much more than most_bytes. */
struct plan plan_random(enum collective collective, int ranks, size_t most_bytes, uint64_t *seed);

/* Change a plan so that it avoids the calls that the MPIs get wrong even without bindmap. */
void plan_avoid_mpi_bugs(struct plan *plan);

/* The number of elements that rank from sends to rank to, and the number that the latter has room
 * for. */
int plan_sent(const struct plan *plan, int from, int to);
int plan_room(const struct plan *plan, int from, int to);

/* The first count elements that one rank sends another. The caller frees them. */
char *plan_values(const struct plan *plan, int from, int to, int count);

void plan_print(const struct plan *plan, FILE *file);

#endif
