/* The checks, each of which looks for one finding on one node. When in doubt, a check is silent. */
#ifndef BM_AUDIT_VERDICT_H
#define BM_AUDIT_VERDICT_H

#include <stdio.h>

#include "audit/survey.h"

/* What a check fills in; it starts out zeroed. */
struct bm_verdict {
    bool *blames; /* by local rank */
    char message[BM_SENTENCE_SIZE];
    char fix[BM_SENTENCE_SIZE];
    bool is_out_of_memory;
};

/* Blame a rank. True if it is the first, whose case the check then puts into words. */
bool bm_blame(struct bm_verdict *verdict, int local);
bool bm_blame_pool(struct bm_verdict *verdict, const struct bm_survey *survey,
                   const struct bm_pool *pool);

#define bm_say(sentence, ...) snprintf(sentence, BM_SENTENCE_SIZE, __VA_ARGS__)

void bm_blame_all(struct bm_verdict *verdict, const struct bm_survey *survey);

/* A short list for a sentence. */
struct bm_words {
    char text[64];
};

/* "CPU 3", "CPUs 0-3", "rank 0" or "ranks 0-1". */
struct bm_words bm_cpu_words(const struct bm_survey *survey, const uint64_t *mask);
struct bm_words bm_pool_words(const struct bm_survey *survey, const struct bm_pool *pool);

/* sharing.c */
void bm_check_overlap(const struct bm_survey *survey, struct bm_verdict *verdict);
void bm_check_threads(const struct bm_survey *survey, struct bm_verdict *verdict);
void bm_check_claims(const struct bm_survey *survey, struct bm_verdict *verdict);
void bm_check_unbound(const struct bm_survey *survey, struct bm_verdict *verdict);
void bm_check_shared_cores(const struct bm_survey *survey, struct bm_verdict *verdict);

/* spread.c */
void bm_check_balance(const struct bm_survey *survey, struct bm_verdict *verdict);
void bm_check_idle_cores(const struct bm_survey *survey, struct bm_verdict *verdict);
void bm_check_cpu_kinds(const struct bm_survey *survey, struct bm_verdict *verdict);

/* numa.c */
void bm_check_numa(const struct bm_survey *survey, struct bm_verdict *verdict);
void bm_check_memory(const struct bm_survey *survey, struct bm_verdict *verdict);

/* gpus.c */
void bm_check_far_gpus(const struct bm_survey *survey, struct bm_verdict *verdict);
void bm_check_idle_gpus(const struct bm_survey *survey, struct bm_verdict *verdict);

/* counts.c */
void bm_check_rank_count(const struct bm_survey *survey, struct bm_verdict *verdict);

/* stacking.c */
void bm_check_stacking(const struct bm_survey *survey, struct bm_verdict *verdict);

/* fix.c: as many cores as each NUMA node has for each of its ranks. */
int bm_cores_for_each(const struct bm_survey *survey);

/* fix.c: advice in the words of the report's launcher. */
void bm_fix_binding(const struct bm_survey *survey, const char *aim, char *fix);
void bm_fix_by_place(const struct bm_survey *survey, const char *aim, const char *options,
                     char *fix);
void bm_fix_by_plan(const struct bm_survey *survey, const char *aim, const char *options,
                    char *fix);

#endif
