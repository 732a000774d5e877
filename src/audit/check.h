/* The checks, each of which looks for one finding on one node. When in doubt, a check is silent. */
#ifndef BM_AUDIT_CHECK_H
#define BM_AUDIT_CHECK_H

#include <stdio.h>

#include "audit/node_usage.h"

/* What a check fills in; it starts out zeroed. */
struct bm_check_result {
    bool *is_flagged; /* by local rank */
    char message[BM_SENTENCE_SIZE];
    char fix[BM_SENTENCE_SIZE];
    bool is_out_of_memory;
};

/* Blame a rank. True if it is the first, whose case the check then puts into words. */
bool bm_flag_rank(struct bm_check_result *result, int local);
bool bm_flag_group(struct bm_check_result *result, const struct bm_node_usage *usage,
                   const struct bm_mask_group *group);

#define bm_write_sentence(sentence, ...) snprintf(sentence, BM_SENTENCE_SIZE, __VA_ARGS__)

void bm_flag_all(struct bm_check_result *result, const struct bm_node_usage *usage);

/* A short list for a sentence. */
struct bm_short_text {
    char text[64];
};

/* "CPU 3", "CPUs 0-3", "rank 0" or "ranks 0-1". */
struct bm_short_text bm_cpus_text(const struct bm_node_usage *usage, const uint64_t *mask);
struct bm_short_text bm_group_ranks_text(const struct bm_node_usage *usage,
                                         const struct bm_mask_group *group);

/* sharing.c */
void bm_check_overlap(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_threads(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_launcher_masks(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_unbound(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_shared_cores(const struct bm_node_usage *usage, struct bm_check_result *result);

/* spread.c */
void bm_check_balance(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_idle_cores(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_cpu_kinds(const struct bm_node_usage *usage, struct bm_check_result *result);

/* numa.c */
void bm_check_numa(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_memory(const struct bm_node_usage *usage, struct bm_check_result *result);

/* gpus.c */
void bm_check_far_gpus(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_idle_gpus(const struct bm_node_usage *usage, struct bm_check_result *result);

/* counts.c */
void bm_check_rank_count(const struct bm_node_usage *usage, struct bm_check_result *result);

/* stacking.c */
void bm_check_stacking(const struct bm_node_usage *usage, struct bm_check_result *result);

/* fix.c: as many cores as each NUMA node has for each of its ranks. */
int bm_cores_per_rank(const struct bm_node_usage *usage);

/* fix.c: advice in the words of the report's launcher. */
void bm_fix_binding(const struct bm_node_usage *usage, const char *goal, char *fix);
void bm_fix_by_place(const struct bm_node_usage *usage, const char *goal, const char *options,
                     char *fix);
void bm_fix_by_plan(const struct bm_node_usage *usage, const char *goal, const char *options,
                    char *fix);

#endif
