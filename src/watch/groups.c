/* Folds a group's ranks into runs, and keeps a table of groups. */
#include "watch/groups.h"

#include "util/array.h"
#include "util/error.h"
#include "util/hash.h"

uint64_t bm_short_id(uint64_t seed, const void *data, size_t size)
{
    return bm_hash((struct bm_id){{seed, 0}}, data, size).word[0] >> 2 | 1;
}

static int compare_ranks(const void *a, const void *b)
{
    return *(const int *) a - *(const int *) b;
}

bool bm_group_make(const int *ranks, int count, struct bm_group *group)
{
    *group = (struct bm_group){.runs = calloc((size_t) count / 2 + 1, sizeof *group->runs)};
    int *sorted = calloc((size_t) count + 1, sizeof *sorted);
    bool has_memory = sorted && group->runs;
    if (has_memory)
        qsort(memcpy(sorted, ranks, (size_t) count * sizeof *ranks), (size_t) count, sizeof *ranks,
              compare_ranks);
    for (int i = 0; has_memory && i < count;) {
        struct bm_run run = {sorted[i], 0, i + 1 < count ? sorted[i + 1] - sorted[i] : 1};
        for (; i < count && sorted[i] == run.first + run.count * run.stride; i++)
            run.count++;
        group->runs[group->run_count++] = run;
    }
    free(sorted);
    if (has_memory)
        group->id = bm_short_id(0, group->runs, (size_t) group->run_count * sizeof *group->runs);
    return has_memory;
}

int bm_group_size(const struct bm_group *group)
{
    int size = 0;
    for (int i = 0; i < group->run_count; i++)
        size += group->runs[i].count;
    return size;
}

bool bm_group_has(const struct bm_group *group, int rank)
{
    const struct bm_run *run = group->runs + group->run_count;
    while (run > group->runs && run[-1].first > rank)
        run--;
    if (run-- == group->runs)
        return false;
    int offset = rank - run->first;
    return offset % run->stride == 0 && offset / run->stride < run->count;
}

bindmap_status_t bm_groups_add(struct bm_groups *groups, const struct bm_group *group)
{
    struct bm_group *known = BM_ARRAY_MAKE_ROOM(groups->all, groups->count)
                                 ? bm_dictionary_get(&groups->by_id, group->id, sizeof *known)
                                 : NULL;
    if (!known)
        return bm_fail_memory();
    if (!known->id)
        groups->all[groups->count++] = known;
    known->id = group->id;
    known->bytes += group->bytes;
    known->messages += group->messages;
    if (known->run_count || !group->run_count)
        return BINDMAP_OK;
    size_t size = (size_t) group->run_count * sizeof *group->runs;
    if (!(known->runs = malloc(size)))
        return bm_fail_memory();
    memcpy(known->runs, group->runs, size);
    known->run_count = group->run_count;
    return BINDMAP_OK;
}

const struct bm_group *bm_groups_find(const struct bm_groups *groups, uint64_t id)
{
    return bm_dictionary_find(&groups->by_id, id);
}

bindmap_status_t bm_groups_to_profile(const struct bm_groups *groups, struct bm_profile *profile)
{
    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < groups->count && status == BINDMAP_OK; i++) {
        const struct bm_group *group = groups->all[i];
        int size = bm_group_size(group);
        if (!group->messages || size < 2)
            continue;
        struct bm_profile_group made = {0, calloc((size_t) size, sizeof(int)), group->bytes,
                                        group->messages};
        if (!made.ranks)
            return bm_fail_memory();
        for (const struct bm_run *run = group->runs; run < group->runs + group->run_count; run++)
            for (int step = 0; step < run->count; step++)
                made.ranks[made.rank_count++] = run->first + step * run->stride;
        status = bm_profile_add_group(profile, made);
    }
    return status;
}

void bm_groups_clear(struct bm_groups *groups)
{
    for (int i = 0; i < groups->count; i++)
        free(groups->all[i]->runs);
    free(groups->all);
    bm_dictionary_clear(&groups->by_id);
    *groups = (struct bm_groups){0};
}
