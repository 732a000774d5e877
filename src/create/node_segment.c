/* Writes each rank's entry into the node segment, and builds the node's bind map from the
 * entries. */
#include "create/node_segment.h"

#include <stdlib.h>
#include <unistd.h>

#include "create/describe.h"
#include "topo/quota.h"
#include "util/bytes.h"
#include "util/error.h"
#include "util/settings.h"

/* The masks in an entry: the rank's real mask, the mask that the map reports (from BINDMAP_CPUS if
 * that is set, and else the real one), and the launcher's mask. */
enum {
    MASK_REAL,
    MASK_REPORTED,
    MASK_LAUNCHER,
    MASK_COUNT
};

/* What one rank writes into the node segment. */
struct entry {
    struct bm_id job;
    int32_t job_rank;
    int32_t rank;
    uint32_t flags; /* BM_BIND_MAP_ flags */
    struct bm_quota quota;
    uint64_t masks[];
};

static struct entry *entry_of(const struct bm_node_segment *segment, int local)
{
    return bm_node_segment_at(segment, segment->entries + (size_t) local * segment->entry_size);
}

static uint64_t *mask_of(const struct bm_node_segment *segment, int local, int which)
{
    return entry_of(segment, local)->masks + (size_t) which * (size_t) segment->words;
}

bindmap_status_t bm_binding_read(const struct bm_process *process, struct bm_binding *binding)
{
    *binding =
        (struct bm_binding){.real = hwloc_bitmap_alloc(), .launcher_mask = hwloc_bitmap_alloc()};
    if (!binding->real || !binding->launcher_mask)
        return bm_fail_memory();
    const char *pretend = bm_setting("BINDMAP_CPUS");
    bindmap_status_t status = pretend ? bm_masks_parse(pretend, &binding->pretend) : BINDMAP_OK;
    if (status)
        return bm_fail(status, "BINDMAP_CPUS: %s", bindmap_last_error());
    if (!pretend)
        process->read_launcher_mask(binding->launcher_mask);
    return bm_rank_mask_get(binding->real);
}

void bm_binding_free(struct bm_binding *binding)
{
    bm_masks_free(&binding->pretend);
    hwloc_bitmap_free(binding->launcher_mask);
    hwloc_bitmap_free(binding->real);
}

static int widen(int words, hwloc_const_bitmap_t mask)
{
    int needed = hwloc_bitmap_nr_ulongs(mask);
    return needed > words ? needed : words;
}

int bm_binding_words(const struct bm_binding *binding)
{
    int words = widen(widen(1, binding->real), binding->launcher_mask);
    for (int i = 0; i < binding->pretend.count; i++)
        words = widen(words, binding->pretend.mask[i]);
    return words;
}

bindmap_status_t bm_node_segment_plan(const bindmap_machine_t *discovery, int rank_count, int words,
                                      struct bm_node_segment *plan)
{
    size_t entry_size = sizeof(struct entry) + MASK_COUNT * (size_t) words * sizeof(uint64_t);
    size_t entries = sizeof *plan + bm_align(bm_discovery_size(discovery));
    size_t bind_map = entries + (size_t) rank_count * entry_size;
    size_t size = bind_map + bm_bind_map_size(discovery, rank_count);
    if (rank_count > BM_MAX_NODE_RANKS || size > BM_MAX_JOB_TABLE_BYTES)
        return bm_fail(BINDMAP_ERR_INPUT, "%d ranks on one node are past the limit", rank_count);
    *plan = (struct bm_node_segment){
        .version = BM_WIRE_VERSION,
        .size = (uint32_t) size,
        .discovery = sizeof *plan,
        .entries = (uint32_t) entries,
        .entry_size = (uint32_t) entry_size,
        .bind_map = (uint32_t) bind_map,
        .rank_count = rank_count,
        .words = words,
        .flags = bm_setting("BINDMAP_TOPOLOGY") ? BM_BIND_MAP_PRETEND_MACHINE : 0,
    };
    return BINDMAP_OK;
}

/* The position of this process's mask in BINDMAP_CPUS. That variable lists all of the job's ranks
 * on a node, even if only some of them create this map. The local rank in a map of the whole job is
 * the best source, and is remembered, because launchers count local ranks by host name or by entry
 * of a host list. */
static int job_local_rank(const struct bm_process *process, int local)
{
    static atomic_int in_world = -1;
    if (process->is_world)
        in_world = local;
    int known = in_world;
    return known >= 0 ? known : process->local_rank >= 0 ? process->local_rank : local;
}

bindmap_status_t bm_node_segment_write(struct bm_node_segment *segment, int local, int rank,
                                       const struct bm_process *process,
                                       const struct bm_binding *binding)
{
    struct entry *entry = entry_of(segment, local);
    *entry = (struct entry){.job = process->job, .job_rank = process->job_rank, .rank = rank};
    entry->quota = bm_quota_read("");
    /* The job's other ranks take CPU time too, though they are not in this map. */
    if (process->local_size > segment->rank_count &&
        process->local_size > sysconf(_SC_NPROCESSORS_ONLN))
        entry->flags |= BM_BIND_MAP_CROWDED;

    hwloc_const_bitmap_t reported = binding->real;
    int position = job_local_rank(process, local);
    if (binding->pretend.count > position) {
        reported = binding->pretend.mask[position];
        entry->flags |= BM_BIND_MAP_PRETEND_CPUS;
    } else if (binding->pretend.count > 0) {
        return bm_fail(BINDMAP_ERR_INPUT,
                       "BINDMAP_CPUS: rank %d is number %d on its node, but there are masks for "
                       "only %d; give one for each, with ':' between them",
                       rank, position + 1, binding->pretend.count);
    }
    bm_mask_from_bitmap(mask_of(segment, local, MASK_REAL), segment->words, binding->real);
    bm_mask_from_bitmap(mask_of(segment, local, MASK_REPORTED), segment->words, reported);
    bm_mask_from_bitmap(mask_of(segment, local, MASK_LAUNCHER), segment->words,
                        binding->launcher_mask);
    return BINDMAP_OK;
}

static int weight(const uint64_t *mask, int words)
{
    int count = 0;
    for (int i = 0; i < words; i++)
        count += __builtin_popcountll(mask[i]);
    return count;
}

/* Whether the ranks whose masks lie wholly inside cpus outnumber those CPUs. */
static bool has_too_many_ranks(const struct bm_node_segment *segment, const uint64_t *cpus)
{
    int free_cpus = weight(cpus, segment->words);
    for (int local = 0; local < segment->rank_count && free_cpus >= 0; local++) {
        const uint64_t *mask = mask_of(segment, local, MASK_REAL);
        int word = 0;
        while (word < segment->words && !(mask[word] & ~cpus[word]))
            word++;
        free_cpus -= word == segment->words;
    }
    return free_cpus < 0;
}

/* Whether the ranks that share a cgroup's CPU quota outnumber the CPUs of that quota. */
static bool exceeds_quota(const struct bm_node_segment *segment, struct bm_quota quota)
{
    int ranks = 0;
    for (int local = 0; quota.cpus && local < segment->rank_count; local++) {
        struct bm_quota other = entry_of(segment, local)->quota;
        ranks += other.cpus == quota.cpus && other.cgroup == quota.cgroup;
    }
    return ranks > quota.cpus;
}

/* Whether some ranks of the node must share CPUs, going by their real masks and CPU quotas. */
static bool is_crowded(const struct bm_node_segment *segment)
{
    uint64_t all[BM_MAX_CPUS / 64] = {0};
    for (int local = 0; local < segment->rank_count; local++) {
        const uint64_t *mask = mask_of(segment, local, MASK_REAL);
        if (has_too_many_ranks(segment, mask) ||
            exceeds_quota(segment, entry_of(segment, local)->quota))
            return true;
        for (int word = 0; word < segment->words; word++)
            all[word] |= mask[word];
    }
    return has_too_many_ranks(segment, all);
}

/* Fail if a rank's mask has a CPU that the machine lacks. The exception is a real mask on a pretend
 * machine, which needs only one CPU that the machine has. */
static bindmap_status_t check_row(const struct bm_node_segment *segment,
                                  const bindmap_machine_t *machine, const struct bm_row *row,
                                  int local)
{
    const struct entry *entry = entry_of(segment, local);
    const uint64_t *reported = mask_of(segment, local, MASK_REPORTED);
    bool is_pretend = entry->flags & BM_BIND_MAP_PRETEND_CPUS;
    bool may_lack = segment->flags & BM_BIND_MAP_PRETEND_MACHINE && !is_pretend;
    if (may_lack ? row->cpu_count > 0 : row->cpu_count == weight(reported, segment->words))
        return BINDMAP_OK;

    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    bindmap_status_t status = mask && bm_mask_to_bitmap(reported, segment->words, mask) == 0
                                  ? bm_mask_check(machine, mask, entry->rank)
                                  : bm_fail_memory();
    hwloc_bitmap_free(mask);
    const char *origin = is_pretend ? "BINDMAP_CPUS"
                         : may_lack ? "BINDMAP_TOPOLOGY needs BINDMAP_CPUS here"
                                    : "hwloc does not see all of this machine";
    return bm_fail(status, "%s: %s", origin, bindmap_last_error());
}

static bindmap_status_t build_bind_map(const struct bm_node_segment *segment,
                                       const bindmap_machine_t *machine,
                                       struct bm_bind_map *bind_map)
{
    bool has_fabric = segment->flags & BM_BIND_MAP_PRETEND_MACHINE ? bm_machine_has_nic(machine)
                                                                   : bm_devices_have_fabric();
    bm_bind_map_init(bind_map, machine, segment->rank_count,
                     segment->flags | (is_crowded(segment) ? BM_BIND_MAP_CROWDED : 0) |
                         (has_fabric ? BM_BIND_MAP_FABRIC : 0));
    for (int local = 0; local < segment->rank_count; local++) {
        bind_map->flags |= entry_of(segment, local)->flags;
        bm_bind_map_set(bind_map, machine, local, mask_of(segment, local, MASK_REPORTED),
                        mask_of(segment, local, MASK_LAUNCHER), segment->words);
        bindmap_status_t status = check_row(segment, machine, &bind_map->row[local], local);
        if (status)
            return status;
    }
    return BINDMAP_OK;
}

struct reader {
    const struct bm_node_segment *segment;
    const struct bm_node_info *info;
};

static int64_t entry_rank(const void *context, int local)
{
    return entry_of(((const struct reader *) context)->segment, local)->rank;
}

/* The position of job in info->jobs, or info->job_count if it is not there. */
static int find_job(const struct bm_node_info *info, struct bm_id job)
{
    int position = 0;
    while (position < info->job_count && !bm_id_equal(info->jobs[position], job))
        position++;
    return position;
}

static int64_t entry_upid(const void *context, int local)
{
    const struct reader *reader = context;
    const struct entry *entry = entry_of(reader->segment, local);
    return bm_address(find_job(reader->info, entry->job), entry->job_rank);
}

bindmap_status_t bm_node_segment_read(struct bm_node_segment *segment, struct bm_node_info *info)
{
    struct bm_bind_map *bind_map = bm_node_segment_at(segment, segment->bind_map);
    struct bm_id *jobs = calloc((size_t) segment->rank_count, sizeof *jobs);
    *info = (struct bm_node_info){.machine = bm_node_segment_at(segment, segment->discovery),
                                  .bind_map = bind_map,
                                  .jobs = jobs};
    if (!jobs)
        return bm_fail_memory();
    for (int local = 0; local < segment->rank_count; local++)
        if (find_job(info, entry_of(segment, local)->job) == info->job_count)
            jobs[info->job_count++] = entry_of(segment, local)->job;

    struct reader reader = {segment, info};
    bindmap_status_t status = build_bind_map(segment, info->machine, bind_map);
    if (!status)
        status = bm_rankmap_build(segment->rank_count, entry_rank, &reader, &info->ranks);
    if (!status)
        status = bm_rankmap_build(segment->rank_count, entry_upid, &reader, &info->upids);
    return status;
}

void bm_node_info_free(struct bm_node_info *info)
{
    bm_rankmap_free(&info->upids);
    bm_rankmap_free(&info->ranks);
    free((void *) info->jobs);
}
