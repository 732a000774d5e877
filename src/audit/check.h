/* The checks, each of which looks for one finding on one node. A check reports its finding by
 * flagging ranks and writing a message; flags without a message are ignored. When in doubt, a check
 * reports nothing. audit.c has the table of checks. */
#ifndef BM_AUDIT_CHECK_H
#define BM_AUDIT_CHECK_H

#include <stdio.h>

#include "audit/node_usage.h"

/* What a check fills in; it starts out zeroed. */
struct bm_check_result {
    bool *is_flagged; /* by local rank */
    char message[BM_SENTENCE_SIZE];
    char fix[BM_SENTENCE_SIZE]; /* if left empty, the audit suggests a new binding */
    bool is_out_of_memory;
};

/* Flag one local rank, or all ranks of a group. These return true if result has no message yet, in
 * which case the check writes one about these ranks. */
bool bm_flag_rank(struct bm_check_result *result, int local);
bool bm_flag_group(struct bm_check_result *result, const struct bm_node_usage *usage,
                   const struct bm_mask_group *group);

/* Format the message or the fix of a result. */
#define bm_write_sentence(sentence, ...) snprintf(sentence, BM_SENTENCE_SIZE, __VA_ARGS__)

void bm_flag_all(struct bm_check_result *result, const struct bm_node_usage *usage);

/* A phrase for a message, returned by value. */
struct bm_short_text {
    char text[64];
};

/* These return phrases such as "CPU 3" or "CPUs 0-3", and "rank 0" or "ranks 0-1". */
struct bm_short_text bm_cpus_text(const struct bm_node_usage *usage, const uint64_t *mask);
struct bm_short_text bm_group_ranks_text(const struct bm_node_usage *usage,
                                         const struct bm_mask_group *group);

/* sharing.c */
void bm_check_overlap(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_launcher_masks(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_other_jobs(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_unbound(const struct bm_node_usage *usage, struct bm_check_result *result);
void bm_check_shared_cores(const struct bm_node_usage *usage, struct bm_check_result *result);

/* threads.c */
void bm_check_threads(const struct bm_node_usage *usage, struct bm_check_result *result);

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

/* fix.c: return how many cores each rank can have if the ranks are spread evenly over the NUMA
 * nodes or packages, and none spans two. The result is at least 1. */
int bm_cores_per_rank(const struct bm_node_usage *usage);

/* fix.c: write "REASON: export OMP_NUM_THREADS=COUNT" to fix, with any other variable that gives
 * the ranks several threads. */
void bm_fix_threads(const struct bm_node_usage *usage, const char *reason, int count, char *fix);

/* fix.c: these write advice for the job's launcher to fix, as "GOAL: COMMAND". bm_fix_by_place
 * suggests `bindmap run --place` with options. bm_fix_by_plan suggests `bindmap plan --emit` if the
 * launcher can take that, and otherwise --place. bm_fix_binding prefers the launcher's own binding
 * options, and advises fewer ranks or threads if the job cannot fit. */
void bm_fix_binding(const struct bm_node_usage *usage, const char *goal, char *fix);
void bm_fix_by_place(const struct bm_node_usage *usage, const char *goal, const char *options,
                     char *fix);
void bm_fix_by_plan(const struct bm_node_usage *usage, const char *goal, const char *options,
                    char *fix);

#endif
