#include "audit/verdict.h"

#include <string.h>

#include "audit/text.h"

bool bm_blame(struct bm_verdict *verdict, int local)
{
    verdict->blames[local] = true;
    return !verdict->message[0];
}

bool bm_blame_pool(struct bm_verdict *verdict, const struct bm_survey *survey,
                   const struct bm_pool *pool)
{
    for (int local = pool->first_rank, left = pool->rank_count; left; local++)
        if (bm_survey_pool(survey, local) == pool) {
            verdict->blames[local] = true;
            left--;
        }
    return !verdict->message[0];
}

void bm_blame_all(struct bm_verdict *verdict, const struct bm_survey *survey)
{
    for (int local = 0; local < survey->rank_count; local++)
        verdict->blames[local] = true;
}

struct bm_words bm_cpu_words(const struct bm_survey *survey, const uint64_t *mask)
{
    char list[40];
    struct bm_words words;
    bm_list_mask(list, sizeof list, mask, survey->machine->mask_words);
    snprintf(words.text, sizeof words.text, "CPU%s %s", strpbrk(list, ",-") ? "s" : "", list);
    return words;
}

struct bm_words bm_pool_words(const struct bm_survey *survey, const struct bm_pool *pool)
{
    char text[32];
    struct bm_list list = bm_list_start(text, sizeof text);
    for (int local = 0; local < survey->rank_count; local++)
        if (bm_survey_pool(survey, local) == pool)
            bm_list_add(&list, survey->ranks[local]);
    struct bm_words words;
    snprintf(words.text, sizeof words.text, "rank%s %s", bm_plural(pool->rank_count),
             bm_list_end(&list));
    return words;
}
