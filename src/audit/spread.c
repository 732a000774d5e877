/* Checks for ranks that use the machine badly. */
#include <stdlib.h>

#include "audit/text.h"
#include "audit/verdict.h"

/* Shares of cores are counted in these parts, which 1 to 8 ranks divide evenly. */
#define CORE_PARTS 840

/* A NUMA node or a package. */
struct domain {
    int index;
    int cores; /* used or spare */
    int used_cores;
    long load;
    bool has_gpu;
};

struct domains {
    int count;
    struct domain *list;
};

static struct domain *find_domain(const struct domains *domains, int index)
{
    for (int i = domains->count - 1; i >= 0; i--)
        if (domains->list[i].index == index)
            return &domains->list[i];
    return NULL;
}

static bool is_near(const struct bm_device *device, const struct bm_core *core)
{
    return core->first_cpu >= device->first_cpu &&
           core->first_cpu < device->first_cpu + device->cpu_count;
}

static bool is_working_gpu(const struct bm_device *device)
{
    return device->type == BM_DEVICE_GPU && !device->is_spare;
}

/* The objects of level with a core that is used or spare. The caller frees the list. */
static struct domains list_domains(const struct bm_survey *survey, bindmap_level_t level,
                                   struct bm_verdict *verdict)
{
    struct domains domains = {.list = calloc((size_t) survey->core_count, sizeof(struct domain))};
    verdict->is_out_of_memory |= !domains.list;
    const struct bm_device *devices = bm_machine_devices(survey->machine);
    for (int i = 0; domains.list && i < survey->core_count; i++) {
        const struct bm_core *core = &survey->cores[i];
        int index = bm_core_index(survey, core, level);
        if (index < 0 || !(core->is_used || core->is_spare))
            continue;
        struct domain *domain = find_domain(&domains, index);
        if (!domain)
            domain = &domains.list[domains.count++];
        domain->index = index;
        domain->cores++;
        domain->used_cores += core->is_used;
        for (int device = 0; device < survey->machine->device_count; device++)
            domain->has_gpu |= is_working_gpu(&devices[device]) && is_near(&devices[device], core);
    }
    return domains;
}

static int cell(const struct bm_survey *survey, int local, bindmap_level_t level)
{
    return bm_map_row(survey->job->map, survey->ranks[local])->index[level];
}

/* The parts of cores that fall to each rank of a bound pool. A pool has no use for a remainder. */
static long share_of(const struct bm_survey *survey, const struct bm_pool *pool)
{
    long parts = 0;
    for (int i = 0; i < survey->core_count; i++)
        if (bm_pool_cpus_on(survey, pool, &survey->cores[i]))
            parts += CORE_PARTS / survey->cores[i].pool_count;
    parts /= pool->rank_count;
    return pool->rank_count > 1 && parts > CORE_PARTS ? parts - parts % CORE_PARTS : parts;
}

/* Put a rank into the emptiest domain, if it fits there. */
static bool pack(const struct domains *domains, long share)
{
    struct domain *best = domains->list;
    for (struct domain *domain = best; domain < domains->list + domains->count; domain++)
        if (domain->cores * CORE_PARTS - domain->load > best->cores * CORE_PARTS - best->load)
            best = domain;
    best->load += share;
    return best->load <= best->cores * CORE_PARTS;
}

/* Whether the ranks that span could each keep their share of cores inside one NUMA node, with the
 * others left where they are or all dealt out afresh. */
static bool could_fit(const struct bm_survey *survey, const struct domains *domains, bool moves_all)
{
    long largest = 0;
    for (int i = 0; i < domains->count; i++) {
        domains->list[i].load = 0;
        if (domains->list[i].cores * CORE_PARTS > largest)
            largest = domains->list[i].cores * CORE_PARTS;
    }
    for (int pass = 0; pass < 2; pass++)
        for (const struct bm_pool *pool = survey->pools; pool < survey->pools + survey->pool_count;
             pool++) {
            struct domain *home =
                find_domain(domains, cell(survey, pool->first_rank, BINDMAP_NUMA));
            /* Ranks that stay come first; if all move, those that span do, as they are the widest.
             */
            if (pool->is_unbound || ((home != NULL) != moves_all) == pass)
                continue;
            long share = share_of(survey, pool);
            /* With a rank for each NUMA node, no rank need be wider than one, but for its threads.
             */
            if (share > largest && survey->rank_count >= domains->count &&
                (long) bm_survey_threads(survey, pool->first_rank) * CORE_PARTS <= largest)
                share = largest;
            for (int i = 0; i < pool->rank_count; i++)
                if (home && !moves_all)
                    home->load += share;
                else if (!pack(domains, share))
                    return false;
        }
    return true;
}

void bm_check_numa(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    struct domains domains = list_domains(survey, BINDMAP_NUMA, verdict);
    if (domains.count > 1 &&
        (could_fit(survey, &domains, false) || could_fit(survey, &domains, true)))
        for (int local = 0; local < survey->rank_count; local++) {
            const struct bm_pool *pool = bm_survey_pool(survey, local);
            if (!pool->is_unbound && cell(survey, local, BINDMAP_NUMA) == BINDMAP_SPANS &&
                bm_blame(verdict, local))
                bm_say(verdict->message,
                       "Rank %d (%s) spans NUMA nodes, although every rank could have just one.",
                       survey->ranks[local], bm_cpu_words(survey, pool->mask).text);
        }
    free(domains.list);
}

/* Whether heavy has twice the load on each core, enough for its memory to be contended, and would
 * still have no less after handing a rank of this weight to light. */
static bool is_lopsided(const struct domain *heavy, const struct domain *light, int weight)
{
    return heavy->load * light->cores >= 2 * light->load * heavy->cores &&
           (heavy->load > 2 || 2 * heavy->used_cores >= heavy->cores) &&
           (heavy->load - weight) * light->cores >= (light->load + weight) * heavy->cores;
}

/* Give each domain the threads of its ranks. False if a rank is in no one domain. */
static bool load_domains(const struct bm_survey *survey, bindmap_level_t level,
                         const struct domains *domains)
{
    for (int local = 0; local < survey->rank_count; local++) {
        struct domain *domain = find_domain(domains, cell(survey, local, level));
        if (!domain)
            return false;
        domain->load += bm_survey_threads(survey, local);
    }
    return true;
}

static void weigh_domains(const struct bm_survey *survey, bindmap_level_t level,
                          const struct domains *domains, struct bm_verdict *verdict)
{
    const struct domain *light = NULL;
    const struct domain *light_with_gpu = NULL;
    for (const struct domain *at = domains->list; at < domains->list + domains->count; at++) {
        if (!light || at->load * light->cores < light->load * at->cores)
            light = at;
        if (at->has_gpu && (!light_with_gpu ||
                            at->load * light_with_gpu->cores < light_with_gpu->load * at->cores))
            light_with_gpu = at;
    }
    const char *noun = level == BINDMAP_NUMA ? "NUMA node" : "package";
    for (int local = 0; local < survey->rank_count; local++) {
        /* Ranks that gather round the GPUs are there on purpose. */
        const struct domain *heavy = find_domain(domains, cell(survey, local, level));
        const struct domain *other = heavy->has_gpu ? light_with_gpu : light;
        int threads = bm_survey_threads(survey, local);
        if (other && is_lopsided(heavy, other, threads) && bm_blame(verdict, local))
            bm_say(verdict->message, "%ld %s crowd %s %d, while %s %d has %ld.", heavy->load,
                   threads > 1 ? "threads" : "ranks", noun, heavy->index, noun, other->index,
                   other->load);
    }
}

/* Ranks that do equal work wait for the narrowest. Stated threads say that widths are meant. */
static void weigh_ranks(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    const struct bm_pool *wide = survey->pools;
    for (const struct bm_pool *pool = wide; pool < survey->pools + survey->pool_count; pool++) {
        if (pool->is_unbound || pool->rank_count > 1 ||
            bm_survey_uses(survey, pool->first_rank)->threads)
            return;
        if (pool->core_count > wide->core_count)
            wide = pool;
    }
    for (const struct bm_pool *pool = survey->pools; pool < survey->pools + survey->pool_count;
         pool++)
        if (wide->core_count >= 3 * pool->core_count && bm_blame_pool(verdict, survey, pool))
            bm_say(verdict->message, "Rank %d has %d core%s, while rank %d has %d.",
                   survey->ranks[pool->first_rank], pool->core_count, bm_plural(pool->core_count),
                   survey->ranks[wide->first_rank], wide->core_count);
}

void bm_check_balance(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    static const bindmap_level_t levels[] = {BINDMAP_NUMA, BINDMAP_PACKAGE};
    for (size_t i = 0; i < sizeof levels / sizeof *levels && !verdict->message[0]; i++) {
        struct domains domains = list_domains(survey, levels[i], verdict);
        if (domains.count > 1 && load_domains(survey, levels[i], &domains))
            weigh_domains(survey, levels[i], &domains, verdict);
        free(domains.list);
    }
    if (!verdict->message[0])
        weigh_ranks(survey, verdict);
}

static int count_gpus(const bindmap_machine_t *machine)
{
    int count = 0;
    for (int i = 0; i < machine->device_count; i++)
        count += is_working_gpu(&bm_machine_devices(machine)[i]);
    return count;
}

/* A serial run, and a job with a rank for each GPU, have no use for more cores. */
void bm_check_idle_cores(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    int cores = survey->spare_cores + survey->used_cores;
    long threads = 0;
    for (int i = 0; i < survey->pool_count; i++)
        threads += survey->pools[i].threads;
    /* Where the threads would fill the cores if only they were spread, another finding says so. */
    if (2 * survey->used_cores > cores || 2 * threads > cores ||
        bm_map_size(survey->job->map) == 1 || survey->rank_count <= count_gpus(survey->machine))
        return;
    for (int local = 0; local < survey->rank_count; local++)
        bm_blame(verdict, local);
    bm_say(verdict->message,
           "%d of the %d cores that the job may use on the node belong%s to no rank.",
           survey->spare_cores, cores, survey->spare_cores == 1 ? "s" : "");

    char aim[96];
    snprintf(aim, sizeof aim, "Start up to %d ranks on each node, or share its cores out", cores);
    bm_fix_by_plan(survey, aim, "", verdict->fix);
}

static bool has_type(const struct bm_survey *survey, const struct bm_pool *pool,
                     bindmap_core_type_t type)
{
    for (const struct bm_core *core = survey->cores; core < survey->cores + survey->core_count;
         core++)
        if (bm_core_type(survey, core) == type && bm_pool_cpus_on(survey, pool, core))
            return true;
    return false;
}

void bm_check_cpu_kinds(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    const struct bm_pool *end = survey->pools + survey->pool_count;
    const struct bm_pool *fast = survey->pools;
    while (fast < end && (fast->is_unbound || !has_type(survey, fast, BINDMAP_CORE_PERFORMANCE)))
        fast++;
    for (const struct bm_pool *pool = survey->pools; fast < end && pool < end; pool++) {
        if (pool->is_unbound || !has_type(survey, pool, BINDMAP_CORE_EFFICIENCY) ||
            !bm_blame_pool(verdict, survey, pool))
            continue;
        bm_say(verdict->message,
               "Work on the performance cores will wait for the efficiency cores of %s.",
               bm_pool_words(survey, pool).text);
        bm_fix_by_plan(survey, "Keep to the performance cores", " --cpu-kind performance",
                       verdict->fix);
    }
}

/* The rank's first GPU if none of its GPUs is near it, else -1. */
static int far_gpu(const struct bm_survey *survey, int local)
{
    const struct bm_rank_uses *uses = bm_survey_uses(survey, local);
    for (int i = 0; i < uses->gpu_count; i++)
        if (bm_device_is_near(survey->machine, uses->gpus[i].device,
                              bm_survey_pool(survey, local)->mask))
            return -1;
    return uses->gpu_count ? uses->gpus[0].device : -1;
}

/* For each device: how many ranks have it, and whether a rank could move to its side. */
struct gpu_use {
    int sharers;
    bool has_room;
};

/* There is room on a spare core, and where a rank sits that is far from its own GPU too. */
static void survey_gpus(const struct bm_survey *survey, struct gpu_use *gpus)
{
    const bindmap_machine_t *machine = survey->machine;
    for (int gpu = 0; gpu < machine->device_count; gpu++)
        for (const struct bm_core *core = survey->cores; core < survey->cores + survey->core_count;
             core++)
            gpus[gpu].has_room |=
                core->is_spare && is_near(&bm_machine_devices(machine)[gpu], core);
    for (int local = 0; local < survey->rank_count; local++) {
        const struct bm_rank_uses *uses = bm_survey_uses(survey, local);
        for (int i = 0; i < uses->gpu_count; i++)
            gpus[uses->gpus[i].device].sharers++;
        if (far_gpu(survey, local) >= 0)
            for (int gpu = 0; gpu < machine->device_count; gpu++)
                gpus[gpu].has_room |=
                    bm_device_is_near(machine, gpu, bm_survey_pool(survey, local)->mask);
    }
}

/* Whether a GPU near the rank has fewer ranks than its own. */
static bool has_better_gpu(const struct bm_survey *survey, const struct gpu_use *gpus, int local,
                           int own)
{
    const bindmap_machine_t *machine = survey->machine;
    for (int gpu = 0; gpu < machine->device_count; gpu++)
        if (is_working_gpu(&bm_machine_devices(machine)[gpu]) &&
            gpus[gpu].sharers < gpus[own].sharers &&
            bm_device_is_near(machine, gpu, bm_survey_pool(survey, local)->mask))
            return true;
    return false;
}

void bm_check_gpus(const struct bm_survey *survey, struct bm_verdict *verdict)
{
    struct gpu_use gpus[BM_MAX_DEVICES] = {0};
    survey_gpus(survey, gpus);
    for (int local = 0; local < survey->rank_count; local++) {
        int gpu = far_gpu(survey, local);
        if (gpu < 0 || !(gpus[gpu].has_room || has_better_gpu(survey, gpus, local, gpu)) ||
            !bm_blame(verdict, local))
            continue;
        const struct bm_device *device = &bm_machine_devices(survey->machine)[gpu];
        bm_say(verdict->message, "Rank %d runs on %s, but its GPU (%s) is beside CPU %d.",
               survey->ranks[local], bm_cpu_words(survey, bm_survey_pool(survey, local)->mask).text,
               device->pci, survey->machine->cpu[device->first_cpu].os);
        bm_say(verdict->fix,
               "Leave the choice of cores and GPUs to bindmap: %sbindmap run --place -- PROGRAM",
               survey->job->launcher == BM_SYNTAX_SLURM  ? "srun "
               : survey->job->launcher == BM_SYNTAX_NONE ? ""
                                                         : "mpiexec ");
    }
}
