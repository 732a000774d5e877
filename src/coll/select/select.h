/* The selection table: which algorithm serves a call. Pure functions over plain data. */
#ifndef BM_COLL_SELECT_H
#define BM_COLL_SELECT_H

#include <stdbool.h>

#include "bindmap.h"
#include "coll/outcome.h"

/* Returns the algorithm's name in rules files, as a static string in lower case. */
const char *bm_algorithm_name(enum bm_algorithm algorithm);

/* What selection knows of a communicator. */
struct bm_comm_traits {
    int nodes;
    int ranks;       /* on the fullest node */
    int levels;      /* tiers of that node's tree */
    bool crowded;    /* on some node, ranks outnumber CPUs */
    bool has_fabric; /* some node of the job has InfiniBand or its like */
};

bindmap_status_t bm_comm_traits_of(const bindmap_t *map, struct bm_comm_traits *traits);

/* Whether collective can use algorithm on that many nodes. BM_ALGORITHM_MPI always fits. */
bool bm_algorithm_fits(enum bm_collective collective, enum bm_algorithm algorithm, int nodes);

/* Both ends are included. */
struct bm_range {
    uint64_t low, high;
};

/* A rule selects its algorithm for a call whose size and communicator lie in all of its ranges. */
struct bm_rule {
    enum bm_collective collective; /* not set in a built-in rule, which can serve several */
    /* The size of one rank's block: the call's count times the size of its type. */
    struct bm_range bytes;
    struct bm_range nodes, ranks, levels;
    struct bm_range crowded; /* 0 or 1 */
    enum bm_algorithm algorithm;
    int line;           /* in the rules file; 0 for a built-in rule */
    const char *reason; /* static; NULL for a rule from a file */
};

#define BM_MAX_RULES 4096

struct bm_rules {
    struct bm_rule *rule;
    int count;
};

/* Returns the first rule that matches and whose algorithm fits, never NULL. It tries rules, which
 * can be NULL, before the built-in ones. *last, unless last is NULL, gets a size up to which the
 * answer is the same; to walk all sizes, call again with *last + 1 until it is UINT64_MAX. */
const struct bm_rule *bm_select(const struct bm_rules *rules, enum bm_collective collective,
                                uint64_t bytes, const struct bm_comm_traits *traits,
                                uint64_t *last);

/* Why rule leaves a call to the MPI, or BM_SERVED if it does not. */
enum bm_outcome bm_rule_outcome(const struct bm_rule *rule);

/* Returns the built-in rules' algorithm for a call that bindmap serves in any case, even on a
 * fabric. It is BM_ALGORITHM_MPI if no rule matches. */
enum bm_algorithm bm_select_built_in(enum bm_collective collective, uint64_t bytes,
                                     const struct bm_comm_traits *traits);

#endif
