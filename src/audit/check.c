/* Helpers with which the checks flag ranks, and name ranks and CPUs in their messages. */
#include "audit/check.h"

#include <string.h>

#include "audit/text.h"

bool bm_flag_rank(struct bm_check_result *result, int local)
{
    result->is_flagged[local] = true;
    return !result->message[0];
}

bool bm_flag_group(struct bm_check_result *result, const struct bm_node_usage *usage,
                   const struct bm_mask_group *group)
{
    for (int local = group->first_rank, left = group->rank_count; left; local++)
        if (bm_usage_group(usage, local) == group) {
            result->is_flagged[local] = true;
            left--;
        }
    return !result->message[0];
}

void bm_flag_all(struct bm_check_result *result, const struct bm_node_usage *usage)
{
    for (int local = 0; local < usage->rank_count; local++)
        result->is_flagged[local] = true;
}

struct bm_short_text bm_cpus_text(const struct bm_node_usage *usage, const uint64_t *mask)
{
    char list[40];
    struct bm_short_text phrase;
    bm_list_mask(list, sizeof list, mask, usage->machine->mask_words);
    snprintf(phrase.text, sizeof phrase.text, "CPU%s %s", strpbrk(list, ",-") ? "s" : "", list);
    return phrase;
}

struct bm_short_text bm_group_ranks_text(const struct bm_node_usage *usage,
                                         const struct bm_mask_group *group)
{
    char text[32];
    struct bm_list list = bm_list_start(text, sizeof text);
    for (int local = 0; local < usage->rank_count; local++)
        if (bm_usage_group(usage, local) == group)
            bm_list_add(&list, usage->ranks[local]);
    struct bm_short_text phrase;
    snprintf(phrase.text, sizeof phrase.text, "rank%s %s", bm_plural(group->rank_count),
             bm_list_end(&list));
    return phrase;
}
