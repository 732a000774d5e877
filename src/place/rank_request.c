/* Build a rank's request from the placement options, its environment and its CPU masks. */
#include "place/rank_request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "topo/discover.h"
#include "util/error.h"

bool bm_requests_have_same_mask(const struct bm_node_requests *requests, int rank, int other,
                                enum bm_request_mask which)
{
    return memcmp(bm_request_mask(requests, rank, which), bm_request_mask(requests, other, which),
                  (size_t) requests->machine->mask_words * sizeof(uint64_t)) == 0;
}

int bm_request_cpu_count(const struct bm_node_requests *requests, int rank,
                         enum bm_request_mask which)
{
    int weight = 0;
    for (int i = 0; i < requests->machine->mask_words; i++)
        weight += __builtin_popcountll(bm_request_mask(requests, rank, which)[i]);
    return weight;
}

int bm_request_quota_share(const struct bm_node_requests *requests, int rank)
{
    struct bm_quota quota = bm_rank_request(requests, rank)->quota;
    if (quota.cpus == 0)
        return BM_MAX_THREADS;
    int64_t left = quota.cpus;
    int sharers = 1;
    for (int other = 0; other < requests->count; other++) {
        const struct bm_rank_request *rank_request = bm_rank_request(requests, other);
        if (other != rank && bm_quota_is_same(rank_request->quota, quota)) {
            left -= rank_request->threads;
            sharers += rank_request->threads == 0;
        }
    }
    return left > sharers ? (int) (left / sharers) : 1;
}

static bindmap_status_t read_allowed(const bindmap_machine_t *machine, hwloc_bitmap_t cpus)
{
    for (int i = 0; i < machine->cpu_count; i++)
        if (machine->cpu[i].allowed && hwloc_bitmap_set(cpus, (unsigned) machine->cpu[i].os) != 0)
            return bm_fail_memory();
    return BINDMAP_OK;
}

/* Apply --within: remove from cpus those that are not in list. */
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

/* Record the rank's current mask and that of the launcher's process, and set cpus to the CPUs that
 * the rank is allowed. To find those, bind to every CPU and read the mask back: the kernel cuts it
 * down to the cgroup. launcher is as for bm_rank_request_write. */
static bindmap_status_t read_masks(const struct bm_node_requests *requests, int rank,
                                   pid_t launcher, hwloc_bitmap_t cpus)
{
    int words = requests->machine->mask_words;
    bindmap_status_t status = launcher < 0 ? bm_rank_mask_get(cpus) : bm_thread_mask_get(cpus);
    bm_mask_from_bitmap(bm_request_mask(requests, rank, BM_MASK_CURRENT), words, cpus);
    if (status != BINDMAP_OK || launcher < 0)
        return status;

    cpu_set_t set[BM_MAX_CPUS / CPU_SETSIZE];
    if (launcher > 0 && sched_getaffinity(launcher, sizeof set, set) == 0) {
        if (bm_cpuset_to_bitmap(set, sizeof set, cpus) != 0)
            return bm_fail_memory();
        bm_mask_from_bitmap(bm_request_mask(requests, rank, BM_MASK_LAUNCHER), words, cpus);
    }
    if (bm_machine_object_cpus(requests->machine, BINDMAP_NODE, 0, cpus) != 0)
        return bm_fail_memory();
    status = bm_thread_mask_set(cpus);
    return status == BINDMAP_OK ? bm_thread_mask_get(cpus) : status;
}

/* Apply --reserve: remove from cpus the first N cores of the node, or of each object at LEVEL. text
 * is "N" or "N/LEVEL". The count starts at the machine's first core, not the job's, so cores that a
 * scheduler already keeps back count towards N. */
static bindmap_status_t reserve(const char *text, const bindmap_machine_t *machine,
                                hwloc_bitmap_t cpus)
{
    char *end, name[16] = "node", rest;
    long count = strtol(text, &end, 10);
    bool is_valid = end > text && count >= 0 &&
                    (sscanf(end, " %c", &rest) < 1 || sscanf(end, " / %15s %c", name, &rest) == 1);
    bindmap_level_t level = is_valid ? bm_level_parse(name) : BINDMAP_NO_LEVEL;
    if (level == BINDMAP_NO_LEVEL || level >= BINDMAP_CORE)
        return bm_fail(
            BINDMAP_ERR_INPUT,
            "--reserve: '%s' is not a number of cores, alone or before /package, /numa or /l3",
            text);
    if (machine->count[level] == 0)
        return bm_fail(BINDMAP_ERR_INPUT, "--reserve: the machine has no %s", name);
    for (int i = 0, cores = 0; i < machine->cpu_count; i++) {
        const struct bm_cpu *cpu = &machine->cpu[i];
        cores = bm_machine_starts_object(machine, i, level) ? 0 : cores;
        cores += cpu->index[BINDMAP_CORE] < 0 || bm_machine_starts_object(machine, i, BINDMAP_CORE);
        if (cores <= count && cpu->index[level] >= 0 &&
            hwloc_bitmap_clr(cpus, (unsigned) cpu->os) != 0)
            return bm_fail_memory();
    }
    if (hwloc_bitmap_iszero(cpus))
        return bm_fail(BINDMAP_ERR_NO_FIT, "--reserve: %s leaves the job no core", text);
    return BINDMAP_OK;
}

/* Return the position of text among words, counted from 1. Returns 0 if text is NULL, and -1 if it
 * is none of the words. */
static int find_keyword(const char *text, const char *const *words)
{
    char word[16], rest;
    bool is_word = text && sscanf(text, "%15s %c", word, &rest) == 1;
    for (int i = 0; is_word && words[i]; i++)
        if (strcasecmp(word, words[i]) == 0)
            return i + 1;
    return text ? -1 : 0;
}

/* Parse --cpu-kind, --smt and --memory. Each list of words is in the order of its enum. */
static bindmap_status_t parse_keyword_options(const struct bm_place_options *options,
                                              struct bm_rank_request *rank_request)
{
    static const char *const kinds[] = {"performance", "efficiency", NULL};
    static const char *const modes[] = {"off", "on", NULL};
    static const char *const policies[] = {"local", "bind", "interleave", "bandwidth", NULL};
    int kind = find_keyword(options->cpu_kind, kinds), smt = find_keyword(options->smt, modes);
    int memory = find_keyword(options->memory, policies);
    if (kind < 0)
        return bm_fail(BINDMAP_ERR_INPUT, "--cpu-kind: '%s' is neither performance nor efficiency",
                       options->cpu_kind);
    if (smt < 0)
        return bm_fail(BINDMAP_ERR_INPUT, "--smt: '%s' is neither off nor on", options->smt);
    if (memory < 0)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "--memory: '%s' is not local, bind, interleave or bandwidth",
                       options->memory);
    rank_request->core_type = (bindmap_core_type_t) kind;
    rank_request->smt = (enum bm_smt) smt;
    rank_request->memory = (enum bm_memory_policy) memory;
    return BINDMAP_OK;
}

/* Return the number of threads that the user's variables ask CPUs for, or 0. Without
 * OMP_NUM_THREADS they leave open how many the rank has in all. torchrun sets that variable to 1 as
 * a precaution, which does not mean that a rank wants only one core. */
static int threads_wanted(const struct bm_node_requests *requests, struct bm_thread_counts counts)
{
    return counts.openmp > (requests->runs_pytorch ? 1 : 0) ? counts.most : 0;
}

bindmap_status_t bm_rank_request_write(struct bm_node_requests *requests, int rank,
                                       const struct bm_place_options *options, pid_t launcher)
{
    const bindmap_machine_t *machine = requests->machine;
    requests->bytes = calloc((size_t) requests->count, bm_rank_request_size(requests));
    hwloc_bitmap_t cpus = requests->bytes ? hwloc_bitmap_alloc() : NULL;
    if (!cpus)
        return bm_fail_memory();
    struct bm_rank_request *rank_request = bm_rank_request(requests, rank);
    if (!options->lends) /* a rank that lends has more threads than cores on purpose */
        rank_request->counts = bm_thread_counts_read(true);
    rank_request->threads =
        options->threads ? options->threads : threads_wanted(requests, rank_request->counts);
    if (!requests->flags)
        rank_request->quota = bm_quota_read("");
    rank_request->has_threads_option = options->threads > 0;
    rank_request->ranks_per_gpu = options->ranks_per_gpu;
    rank_request->has_order = options->has_order;
    rank_request->ordered_node = options->ordered_node;
    rank_request->ordered_rank = options->ordered_rank;
    rank_request->hides_gpus = options->hides_gpus;
    rank_request->has_users_gpu_list = bm_gpu_list_is_users(machine, requests->granted_gpus);
    bm_gpu_view_read(machine, bm_discovery_labels(machine), &rank_request->view);
    bindmap_status_t status = parse_keyword_options(options, rank_request);
    if (status == BINDMAP_OK)
        status = requests->flags ? read_allowed(machine, cpus)
                                 : read_masks(requests, rank, launcher, cpus);
    if (status == BINDMAP_OK && options->within)
        status = keep_within(options->within, machine, cpus);
    if (status == BINDMAP_OK && options->reserve)
        status = reserve(options->reserve, machine, cpus);
    bm_mask_from_bitmap(bm_request_mask(requests, rank, BM_MASK_ALLOWED), machine->mask_words,
                        cpus);
    hwloc_bitmap_free(cpus);
    return status;
}

bindmap_status_t bm_node_requests_write_alike(struct bm_node_requests *requests,
                                              const struct bm_place_options *options)
{
    bindmap_status_t status = bm_rank_request_write(requests, 0, options, -1);
    for (int rank = 1; status == BINDMAP_OK && rank < requests->count; rank++)
        memcpy(bm_rank_request(requests, rank), bm_rank_request(requests, 0),
               bm_rank_request_size(requests));
    return status;
}
