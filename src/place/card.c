#include "place/card.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "place/places.h"
#include "place/variables.h"
#include "topo/discover.h"
#include "util/error.h"

bool bm_cards_agree(const struct bm_cards *cards, int rank, int other, enum bm_card_mask which)
{
    return memcmp(bm_card_mask(cards, rank, which), bm_card_mask(cards, other, which),
                  (size_t) cards->machine->mask_words * sizeof(uint64_t)) == 0;
}

int bm_card_weight(const struct bm_cards *cards, int rank, enum bm_card_mask which)
{
    int weight = 0;
    for (int i = 0; i < cards->machine->mask_words; i++)
        weight += __builtin_popcountll(bm_card_mask(cards, rank, which)[i]);
    return weight;
}

static bindmap_status_t read_allowed(const bindmap_machine_t *machine, hwloc_bitmap_t cpus)
{
    for (int i = 0; i < machine->cpu_count; i++)
        if (machine->cpu[i].allowed && hwloc_bitmap_set(cpus, (unsigned) machine->cpu[i].os) != 0)
            return bm_fail_memory();
    return BINDMAP_OK;
}

static bindmap_status_t keep_within(const char *list, const bindmap_machine_t *machine,
                                    hwloc_bitmap_t cpus)
{
    hwloc_bitmap_t within = hwloc_bitmap_alloc();
    bindmap_status_t status = within ? bm_cpulist_parse(list, within) : bm_fail_memory();
    for (int cpu = -1; status == BINDMAP_OK && (cpu = hwloc_bitmap_next(within, cpu)) >= 0;)
        if (!bm_machine_find_cpu(machine, cpu))
            status = bm_fail(BINDMAP_ERR_INPUT, "the machine has no CPU %d", cpu);
    if (status == BINDMAP_OK && hwloc_bitmap_and(cpus, cpus, within) != 0)
        status = bm_fail_memory();
    if (status == BINDMAP_OK && hwloc_bitmap_iszero(cpus))
        status = bm_fail(BINDMAP_ERR_INPUT, "the job may use none of CPUs %s", list);
    hwloc_bitmap_free(within);
    return status == BINDMAP_OK ? status : bm_fail(status, "--within: %s", bindmap_last_error());
}

/* The kernel cuts a request for every CPU down to those of the cgroup. */
static bindmap_status_t read_masks(const struct bm_cards *cards, int rank, pid_t launcher,
                                   hwloc_bitmap_t reach)
{
    int words = cards->machine->mask_words;
    bindmap_status_t status = launcher < 0 ? bm_rank_mask_get(reach) : bm_thread_mask_get(reach);
    bm_mask_from_bitmap(bm_card_mask(cards, rank, BM_MASK_NOW), words, reach);
    if (status != BINDMAP_OK || launcher < 0)
        return status;

    cpu_set_t set[BM_MAX_CPUS / CPU_SETSIZE];
    if (launcher > 0 && sched_getaffinity(launcher, sizeof set, set) == 0) {
        if (bm_cpuset_to_bitmap(set, sizeof set, reach) != 0)
            return bm_fail_memory();
        bm_mask_from_bitmap(bm_card_mask(cards, rank, BM_MASK_LAUNCHER), words, reach);
    }
    if (bm_machine_object_cpus(cards->machine, BINDMAP_NODE, 0, reach) != 0)
        return bm_fail_memory();
    status = bm_thread_mask_set(reach);
    return status == BINDMAP_OK ? bm_thread_mask_get(reach) : status;
}

/* text is "N" or "N/LEVEL". The cores are the machine's first, so those that a scheduler has taken
 * from the job already count. */
static bindmap_status_t reserve(const char *text, const bindmap_machine_t *machine,
                                hwloc_bitmap_t cpus)
{
    char *end, name[16] = "node", rest;
    long count = strtol(text, &end, 10);
    bool is_sound = end > text && count >= 0 &&
                    (sscanf(end, " %c", &rest) < 1 || sscanf(end, " / %15s %c", name, &rest) == 1);
    bindmap_level_t level = is_sound ? bm_level_parse(name) : BINDMAP_NO_LEVEL;
    if (level == BINDMAP_NO_LEVEL || level >= BINDMAP_CORE)
        return bm_fail(
            BINDMAP_ERR_INPUT,
            "--reserve: '%s' is not a number of cores, alone or before /package, /numa or /l3",
            text);
    if (machine->count[level] == 0)
        return bm_fail(BINDMAP_ERR_INPUT, "--reserve: the machine has no %s", name);
    for (int i = 0, cores = 0; i < machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &machine->cpu[i];
        cores = bm_machine_starts(machine, i, level) ? 0 : cores;
        cores += cpu->index[BINDMAP_CORE] < 0 || bm_machine_starts(machine, i, BINDMAP_CORE);
        if (cores <= count && cpu->index[level] >= 0 &&
            hwloc_bitmap_clr(cpus, (unsigned) cpu->os) != 0)
            return bm_fail_memory();
    }
    if (hwloc_bitmap_iszero(cpus))
        return bm_fail(BINDMAP_ERR_NO_FIT, "--reserve: %s leaves the job no core", text);
    return BINDMAP_OK;
}

/* The position of text among words, from 1; 0 if there is no text, and -1 if it is none of them. */
static int find_word(const char *text, const char *const *words)
{
    char word[16], rest;
    bool is_word = text && sscanf(text, "%15s %c", word, &rest) == 1;
    for (int i = 0; is_word && words[i]; i++)
        if (strcasecmp(word, words[i]) == 0)
            return i + 1;
    return text ? -1 : 0;
}

static bindmap_status_t read_words(const struct bm_wishes *wishes, struct bm_card *card)
{
    static const char *const kinds[] = {"performance", "efficiency", NULL};
    static const char *const modes[] = {"off", "on", NULL};
    static const char *const policies[] = {"local", "bind", "interleave", "bandwidth", NULL};
    int kind = find_word(wishes->cpu_kind, kinds), smt = find_word(wishes->smt, modes);
    int memory = find_word(wishes->memory, policies);
    if (kind < 0)
        return bm_fail(BINDMAP_ERR_INPUT, "--cpu-kind: '%s' is neither performance nor efficiency",
                       wishes->cpu_kind);
    if (smt < 0)
        return bm_fail(BINDMAP_ERR_INPUT, "--smt: '%s' is neither off nor on", wishes->smt);
    if (memory < 0)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "--memory: '%s' is not local, bind, interleave or bandwidth",
                       wishes->memory);
    card->core_type = (bindmap_core_type_t) kind;
    card->smt = (enum bm_smt) smt;
    card->memory = (enum bm_memory) memory;
    return BINDMAP_OK;
}

/* torchrun's one thread is a precaution, and no request for one core. */
static int read_threads(const struct bm_cards *cards)
{
    int threads = bm_variable_is_users("OMP_NUM_THREADS") ? bm_default_threads() : 0;
    return cards->runs_pytorch && threads == 1 ? 0 : threads;
}

bindmap_status_t bm_card_write(struct bm_cards *cards, int rank, const struct bm_wishes *wishes,
                               pid_t launcher)
{
    const bindmap_machine_t *machine = cards->machine;
    cards->bytes = calloc((size_t) cards->count, bm_card_size(cards));
    hwloc_bitmap_t reach = cards->bytes ? hwloc_bitmap_alloc() : NULL;
    if (!reach)
        return bm_fail_memory();
    struct bm_card *card = bm_card(cards, rank);
    card->threads = wishes->threads ? wishes->threads : read_threads(cards);
    card->are_threads_binding = wishes->threads > 0;
    card->ranks_per_gpu = wishes->ranks_per_gpu;
    card->has_seat = wishes->has_seat;
    card->seat_node = wishes->seat_node;
    card->seat = wishes->seat;
    card->hides_gpus = wishes->hides_gpus;
    card->has_users_gpu_list = bm_gpu_list_is_users(machine, cards->granted_gpus);
    bm_gpu_view_read(machine, bm_discovery_labels(machine), &card->view);
    bindmap_status_t status = read_words(wishes, card);
    if (status == BINDMAP_OK)
        status =
            cards->flags ? read_allowed(machine, reach) : read_masks(cards, rank, launcher, reach);
    if (status == BINDMAP_OK && wishes->within)
        status = keep_within(wishes->within, machine, reach);
    if (status == BINDMAP_OK && wishes->reserve)
        status = reserve(wishes->reserve, machine, reach);
    bm_mask_from_bitmap(bm_card_mask(cards, rank, BM_MASK_REACH), machine->mask_words, reach);
    hwloc_bitmap_free(reach);
    return status;
}

bindmap_status_t bm_cards_write_alike(struct bm_cards *cards, const struct bm_wishes *wishes)
{
    bindmap_status_t status = bm_card_write(cards, 0, wishes, -1);
    for (int rank = 1; status == BINDMAP_OK && rank < cards->count; rank++)
        memcpy(bm_card(cards, rank), bm_card(cards, 0), bm_card_size(cards));
    return status;
}
