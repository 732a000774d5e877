/* The ranks of a node meet, the first discovers the machine for all, each says which CPUs and GPUs
 * it can reach, and each works out the same plan and applies its own part. */
#include "place/node.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "place/apply.h"
#include "launch/meeting.h"
#include "create/describe.h"
#include "topo/discover.h"
#include "util/error.h"
#include "util/settings.h"

/* What a rank tells the others, followed by its masks. */
struct card {
    struct bm_gpu_view view;
    int32_t threads;
    int32_t core_type;
    int32_t ranks_per_gpu;
    bool are_threads_binding; /* they are --threads's, not OMP_NUM_THREADS's */
    uint64_t masks[];
};

enum which {
    MASK_NOW,      /* as the launcher left it */
    MASK_LAUNCHER, /* the launcher's own; empty if unknown */
    MASK_REACH,    /* what its cgroup and --within allow */
    MASK_COUNT
};

struct node {
    const struct cli_placing *placing;
    struct bm_launcher launcher;
    struct cli_meeting meeting;
    bool is_agreed; /* all ranks of the node have the latest status */
    uint32_t flags;
    bindmap_machine_t *machine;
    char *cards;
    struct bm_masks work; /* bitmaps to compute in, by enum work */
    struct bm_masks plan;
};

enum work {
    WORK_JOB,
    WORK_POOL,
    WORK_CPUS,
    WORK_COUNT
};

static size_t card_size(const struct node *node)
{
    return sizeof(struct card) + MASK_COUNT * (size_t) node->machine->mask_words * sizeof(uint64_t);
}

static struct card *card_of(const struct node *node, int rank)
{
    return (struct card *) (node->cards + (size_t) rank * card_size(node));
}

static uint64_t *mask_of(const struct node *node, int rank, enum which which)
{
    return card_of(node, rank)->masks + (int) which * node->machine->mask_words;
}

static bool have_same(const struct node *node, int rank, int other, enum which which)
{
    return memcmp(mask_of(node, rank, which), mask_of(node, other, which),
                  (size_t) node->machine->mask_words * sizeof(uint64_t)) == 0;
}

static int weight_of(const struct node *node, int rank, enum which which)
{
    int weight = 0;
    for (int i = 0; i < node->machine->mask_words; i++)
        weight += __builtin_popcountll(mask_of(node, rank, which)[i]);
    return weight;
}

static bindmap_status_t agree(struct node *node, bindmap_status_t status)
{
    bindmap_status_t agreed = cli_meeting_agree(&node->meeting, status, &node->is_agreed);
    return agreed == BINDMAP_OK ? status : agreed;
}

/* ---- Before the plan ---- */

static bindmap_status_t share_machine(struct node *node)
{
    const char *description = bm_setting("BINDMAP_TOPOLOGY");
    struct {
        size_t size;
        size_t flags;
    } head = {.flags = (description ? BM_BIND_MAP_PRETEND_MACHINE : 0U) |
                       (bm_setting("BINDMAP_CPUS") ? BM_BIND_MAP_PRETEND_CPUS : 0U)};
    bindmap_status_t status = BINDMAP_OK;
    if (node->meeting.rank == 0 &&
        (status = bm_discover(description, &node->machine)) == BINDMAP_OK)
        head.size = bm_discovery_size(node->machine);
    if ((status = agree(node, status)) != BINDMAP_OK)
        return status;
    node->is_agreed = false;
    if ((status = cli_meeting_bcast(&node->meeting, &head, sizeof head)) != BINDMAP_OK)
        return status;
    node->flags = (uint32_t) head.flags;
    if (!node->machine && !(node->machine = malloc(head.size)))
        return bm_fail_memory();
    return cli_meeting_bcast(&node->meeting, node->machine, head.size);
}

/* The kernel cuts a request for every CPU down to those of the cgroup. */
static bindmap_status_t read_masks(const struct node *node, hwloc_bitmap_t reach)
{
    int rank = node->meeting.rank, words = node->machine->mask_words;
    bindmap_status_t status = bm_thread_mask_get(reach);
    if (status != BINDMAP_OK)
        return status;
    bm_mask_from_bitmap(mask_of(node, rank, MASK_NOW), words, reach);

    cpu_set_t set[BM_MAX_CPUS / CPU_SETSIZE];
    pid_t launcher = cli_launcher_process(&node->launcher);
    if (launcher > 0 && sched_getaffinity(launcher, sizeof set, set) == 0) {
        if (bm_cpuset_to_bitmap(set, sizeof set, reach) != 0)
            return bm_fail_memory();
        bm_mask_from_bitmap(mask_of(node, rank, MASK_LAUNCHER), words, reach);
    }
    if (bm_machine_object_cpus(node->machine, BINDMAP_NODE, 0, reach) != 0)
        return bm_fail_memory();
    status = bm_thread_mask_set(reach);
    return status == BINDMAP_OK ? bm_thread_mask_get(reach) : status;
}

static bindmap_status_t fill_card(struct node *node)
{
    const struct cli_wishes *wishes = &node->placing->wishes;
    bindmap_status_t status = bm_masks_alloc(WORK_COUNT, &node->work);
    if (status != BINDMAP_OK)
        return status;
    if (!(node->cards = calloc((size_t) node->meeting.size, card_size(node))))
        return bm_fail_memory();
    hwloc_bitmap_t reach = node->work.mask[WORK_CPUS];
    struct bm_plan_request request;
    status = node->flags ? cli_allowed_cpus(node->machine, reach) : read_masks(node, reach);
    if (status == BINDMAP_OK)
        status = cli_wishes_read(wishes, node->machine, &request, reach);
    if (status != BINDMAP_OK)
        return status;
    struct card *card = card_of(node, node->meeting.rank);
    bm_gpu_view_read(node->machine, bm_discovery_labels(node->machine), &card->view);
    card->threads = request.threads < BM_MAX_THREADS ? request.threads : BM_MAX_THREADS;
    card->core_type = (int32_t) request.core_type;
    card->ranks_per_gpu = wishes->ranks_per_gpu;
    card->are_threads_binding = wishes->threads > 0;
    bm_mask_from_bitmap(mask_of(node, node->meeting.rank, MASK_REACH), node->machine->mask_words,
                        reach);
    return BINDMAP_OK;
}

/* ---- The CPUs of the job ---- */

/* Whether the first rank's mask is exactly one object, as Open MPI's own bindings are. */
static bool is_one_object(const struct node *node)
{
    const bindmap_machine_t *machine = node->machine;
    const uint64_t *mask = mask_of(node, 0, MASK_NOW);
    const struct bm_cpu *first = machine->cpu, *end = first + machine->cpu_count;
    while (first < end && !bm_mask_has(mask, machine->mask_words, first->os))
        first++;
    for (int level = BINDMAP_PACKAGE; first < end && level <= BINDMAP_PU; level++) {
        const struct bm_cpu *cpu = machine->cpu;
        while (cpu < end && bm_mask_has(mask, machine->mask_words, cpu->os) ==
                                (cpu->index[level] == first->index[level]))
            cpu++;
        if (cpu == end)
            return true;
    }
    return false;
}

/* One roomy mask on every rank, inside the launcher's, is a part of the node that the job was
 * given, as by taskset. */
static bool is_common_pool(const struct node *node)
{
    for (int rank = 1; rank < node->meeting.size; rank++)
        if (!have_same(node, 0, rank, MASK_NOW))
            return false;
    for (int i = 0; weight_of(node, 0, MASK_LAUNCHER) > 0 && i < node->machine->mask_words; i++)
        if (mask_of(node, 0, MASK_NOW)[i] & ~mask_of(node, 0, MASK_LAUNCHER)[i])
            return false;
    return node->meeting.size > 1 && weight_of(node, 0, MASK_NOW) >= node->meeting.size &&
           !(node->launcher.kind == BM_LAUNCHER_OPENMPI && is_one_object(node));
}

/* mpiexec's own mask is the job's, whatever it did to the ranks. Slurm's daemon runs anywhere, so
 * there the job has what its ranks were given, or all that it can reach if Slurm says so. */
static enum which find_pool(const struct node *node)
{
    if (node->flags)
        return MASK_REACH;
    if (is_common_pool(node))
        return MASK_NOW;
    if (node->launcher.kind != BM_LAUNCHER_SLURM)
        return weight_of(node, 0, MASK_LAUNCHER) > 0 ? MASK_LAUNCHER : MASK_NOW;
    int allowed = 0;
    for (int i = 0; i < node->machine->cpu_count; i++)
        allowed += node->machine->cpu[i].allowed;
    bool is_all = bm_setting_int("SLURM_CPUS_ON_NODE", 0) >= allowed;
    for (int rank = 0; rank < node->meeting.size; rank++)
        is_all &= weight_of(node, rank, MASK_REACH) <= allowed;
    return is_all ? MASK_REACH : MASK_NOW;
}

static bool add_mask(const struct node *node, int rank, enum which which, hwloc_bitmap_t sum)
{
    hwloc_bitmap_t cpus = node->work.mask[WORK_CPUS];
    return bm_mask_to_bitmap(mask_of(node, rank, which), node->machine->mask_words, cpus) == 0 &&
           hwloc_bitmap_or(sum, sum, cpus) == 0;
}

static bool reaches(const struct node *node, int rank, hwloc_const_bitmap_t cpus)
{
    int cpu = hwloc_bitmap_first(cpus);
    while (cpu >= 0 &&
           !bm_mask_has(mask_of(node, rank, MASK_REACH), node->machine->mask_words, cpu))
        cpu = hwloc_bitmap_next(cpus, cpu);
    return cpu >= 0;
}

/* A rank whose cgroup lies outside the launcher's mask brings its own CPUs. */
static bindmap_status_t fill_pool(const struct node *node)
{
    hwloc_bitmap_t pool = node->work.mask[WORK_POOL], jobs = node->work.mask[WORK_JOB];
    enum which source = find_pool(node);
    bool is_fine = true;
    for (int rank = 0; rank < node->meeting.size; rank++)
        is_fine &= add_mask(node, rank, source, jobs) && add_mask(node, rank, source, pool);
    for (int rank = 0; rank < node->meeting.size; rank++)
        is_fine &= reaches(node, rank, jobs) || add_mask(node, rank, MASK_NOW, pool);
    return is_fine ? BINDMAP_OK : bm_fail_memory();
}

/* ---- The plan ---- */

static bool are_alike(const struct node *node, int rank, int other)
{
    return have_same(node, rank, other, MASK_REACH) &&
           card_of(node, rank)->core_type == card_of(node, other)->core_type;
}

/* The rank without CPUs that has the least choice, or -1. */
static int next_unplanned(const struct node *node)
{
    int best = -1;
    for (int rank = 0; rank < node->meeting.size; rank++)
        if (hwloc_bitmap_iszero(node->plan.mask[rank]) &&
            (best < 0 || weight_of(node, rank, MASK_REACH) < weight_of(node, best, MASK_REACH)))
            best = rank;
    return best;
}

/* OMP_NUM_THREADS is the user's to set too high; the ranks then share out all the cores. */
static bindmap_status_t plan_leniently(const struct node *node, int first,
                                       struct bm_plan_request *request, struct bm_masks *masks)
{
    bindmap_status_t status = bm_plan(node->machine, request, masks);
    if (status != BINDMAP_ERR_NO_FIT || !request->threads ||
        card_of(node, first)->are_threads_binding)
        return status;
    char why[BM_ERROR_SIZE];
    snprintf(why, sizeof why, "%s", bindmap_last_error());
    request->threads = 0;
    status = bm_plan(node->machine, request, masks);
    if (status == BINDMAP_OK && cli_is_speaker())
        fprintf(stderr, "bindmap: warning: OMP_NUM_THREADS: %s\n", why);
    return status;
}

/* Plan for the ranks that are like first, and take their CPUs from the pool. */
static bindmap_status_t plan_group(const struct node *node, int first)
{
    hwloc_bitmap_t pool = node->work.mask[WORK_POOL], cpus = node->work.mask[WORK_CPUS];
    struct bm_plan_request request = {
        .core_type = (bindmap_core_type_t) card_of(node, first)->core_type, .within = cpus};
    for (int rank = first; rank < node->meeting.size; rank++) {
        if (!are_alike(node, first, rank))
            continue;
        request.ranks++;
        if (card_of(node, rank)->threads > request.threads)
            request.threads = card_of(node, rank)->threads;
    }
    if (bm_mask_to_bitmap(mask_of(node, first, MASK_REACH), node->machine->mask_words, cpus) != 0 ||
        hwloc_bitmap_and(cpus, cpus, pool) != 0)
        return bm_fail_memory();
    struct bm_masks masks;
    bindmap_status_t status = plan_leniently(node, first, &request, &masks);
    if (status != BINDMAP_OK)
        return status;
    for (int rank = first, i = 0; rank < node->meeting.size; rank++)
        if (are_alike(node, first, rank) &&
            (hwloc_bitmap_andnot(pool, pool, masks.mask[i]) != 0 ||
             hwloc_bitmap_copy(node->plan.mask[rank], masks.mask[i++]) != 0))
            status = bm_fail_memory();
    bm_masks_free(&masks);
    return status;
}

/* Ranks in cgroups of their own are planned apart, the narrowest first. */
static bindmap_status_t make_plan(struct node *node)
{
    bindmap_status_t status = bm_masks_alloc(node->meeting.size, &node->plan);
    if (status == BINDMAP_OK)
        status = fill_pool(node);
    for (int first; status == BINDMAP_OK && (first = next_unplanned(node)) >= 0;)
        status = plan_group(node, first);
    return status;
}

static bindmap_status_t apply_plan(const struct node *node)
{
    int rank = node->meeting.rank;
    struct bm_gpu_view *views = calloc((unsigned) node->meeting.size, sizeof *views);
    if (!views)
        return bm_fail_memory();
    for (int other = 0; other < node->meeting.size; other++)
        views[other] = card_of(node, other)->view;
    struct bm_gpu_request request = {.ranks_per_gpu = card_of(node, 0)->ranks_per_gpu,
                                     .views = views};
    bindmap_t *map = NULL;
    bindmap_status_t status =
        bm_map_describe_one("", node->machine, &node->plan, node->flags, &map);
    if (status == BINDMAP_OK)
        status = cli_apply_cpus(&node->plan, rank, node->flags != 0);
    if (status == BINDMAP_OK)
        status = cli_apply_threads(map, rank, card_of(node, rank)->threads);
    if (status == BINDMAP_OK)
        status = cli_apply_gpus(map, rank, &request, node->placing->hides_gpus);
    bindmap_free(&map);
    free(views);
    return status;
}

/* No program starts unless every rank of the node is in place. */
static bindmap_status_t place(struct node *node)
{
    bindmap_status_t status = cli_meeting_open(&node->launcher, &node->meeting);
    if (status != BINDMAP_OK || (status = share_machine(node)) != BINDMAP_OK ||
        (status = agree(node, fill_card(node))) != BINDMAP_OK)
        return status;
    node->is_agreed = false;
    if ((status = cli_meeting_allgather(&node->meeting, node->cards, card_size(node))) !=
        BINDMAP_OK)
        return status;
    status = make_plan(node);
    return agree(node, status == BINDMAP_OK ? apply_plan(node) : status);
}

int cli_place(const struct cli_placing *placing)
{
    const struct cli_wishes *wishes = &placing->wishes;
    if (!placing->is_wanted) {
        bool is_idle = wishes->threads || wishes->ranks_per_gpu || wishes->cpu_kind ||
                       wishes->within || placing->hides_gpus;
        return is_idle ? cli_fail(CLI_USAGE, "run: options for CPUs, threads and GPUs need --place")
                       : CLI_OK;
    }
    struct node node = {.placing = placing, .launcher = bm_launcher_detect()};
    int code = cli_exit_code(place(&node));
    if (code != CLI_OK && (node.meeting.rank == 0 || !node.is_agreed))
        cli_fail_here(code, "--place: %s", bindmap_last_error());
    /* The hub has its say before the others end the job. */
    if (code != CLI_OK && node.is_agreed)
        agree(&node, BINDMAP_OK);
    cli_meeting_close(&node.meeting);
    bm_masks_free(&node.plan);
    bm_masks_free(&node.work);
    free(node.cards);
    free(node.machine);
    return code;
}
