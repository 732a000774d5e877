/* Assign GPUs and a NIC to every rank of a node.
 *
 * 1. Ranks that have the same distance to every GPU form a cohort.
 * 2. match.c decides how many shares of each GPU each cohort gets. A share is one rank's use of one
 *    GPU.
 * 3. The shares of each cohort are dealt to its ranks.
 * 4. Each rank in turn takes the best NIC for its GPUs and CPUs.
 * 5. The ranks that have the same device are counted and numbered. */
#include "place/device/assign.h"

#include <stdlib.h>
#include <string.h>

#include "place/device/match.h"
#include "util/error.h"

/* The distance from a mask to a device is the mean over the mask's CPUs. It is multiplied by this
 * factor, so that an integer can hold the fraction. */
#define DISTANCE_SCALE 16

/* One node's assignment, as it is worked out. */
struct node_assignment {
    const bindmap_t *map;
    const bindmap_machine_t *machine;
    int id;
    int rank_count;
    int *cohort_of; /* by local rank */
    uint16_t *cpus; /* scratch space for list_cpus */
    struct bm_rank_devices *ranks;
    struct bm_device_share *shares; /* the unused part of the storage for all ranks' GPUs */
};

/* Write the logical positions of the CPUs in mask to cpus, and return their number. */
static int list_cpus(const bindmap_machine_t *machine, const uint64_t *mask, uint16_t *cpus)
{
    int count = 0;
    for (int i = 0; i < machine->cpu_count; i++)
        if (bm_mask_has(mask, machine->mask_words, machine->cpu[i].os))
            cpus[count++] = (uint16_t) i;
    return count;
}

/* Return the mean distance from cpus to device, times DISTANCE_SCALE and rounded up. A CPU that is
 * local to the device has distance 0. Any other has 1, plus 1 for each package, die, group or NUMA
 * boundary in between. */
static int distance_to(const bindmap_machine_t *machine, int device, const uint16_t *cpus,
                       int count)
{
    const struct bm_device *target = &bm_machine_devices(machine)[device];
    const struct bm_cpu *local_cpu = &machine->cpu[target->first_cpu];
    int sum = 0;
    for (const uint16_t *cpu = cpus; cpu < cpus + count; cpu++) {
        if (bm_device_is_local_to(target, *cpu))
            continue;
        sum++;
        for (int level = BINDMAP_PACKAGE; level <= BINDMAP_NUMA; level++)
            sum += machine->cpu[*cpu].index[level] != local_cpu->index[level];
    }
    return count ? (sum * DISTANCE_SCALE + count - 1) / count : 0;
}

bool bm_device_is_near(const bindmap_machine_t *machine, int device, const uint64_t *mask)
{
    const struct bm_device *target = &bm_machine_devices(machine)[device];
    for (int i = target->first_cpu; bm_device_is_local_to(target, i); i++)
        if (bm_mask_has(mask, machine->mask_words, machine->cpu[i].os))
            return true;
    return false;
}

static const uint64_t *mask_of(const struct node_assignment *node, int local)
{
    int words;
    return bm_map_mask(node->map, bm_map_node_rank(node->map, node->id, local), &words);
}

/* Group the ranks into cohorts by their distances to the GPUs that they see, and return the number
 * of cohorts. This fills in node->cohort_of, and distance and size as in struct bm_match. */
static int form_cohorts(const struct node_assignment *node, const struct bm_gpu_request *request,
                        int *distance, int *size)
{
    int width = node->machine->device_count, count = 0;
    for (int local = 0; local < node->rank_count; local++) {
        const struct bm_gpu_view *view = request->views;
        if (view && !request->is_view_common)
            view += local;
        int *row = distance + count * width;
        int cpus = width ? list_cpus(node->machine, mask_of(node, local), node->cpus) : 0;
        for (int g = 0; g < width; g++) {
            bool is_seen =
                bm_device_is_usable(&bm_machine_devices(node->machine)[g], BM_DEVICE_GPU) &&
                (!view || bm_gpu_view_find(view, g) >= 0);
            row[g] = is_seen ? distance_to(node->machine, g, node->cpus, cpus) : BM_UNREACHABLE;
        }
        /* The rank's row is stored after those of the known cohorts, so the search ends there at
         * the latest, and the row then starts a new cohort. */
        int cohort = 0;
        while (memcmp(distance + cohort * width, row, (size_t) width * sizeof *row) != 0)
            cohort++;
        count += cohort == count;
        size[cohort]++;
        node->cohort_of[local] = cohort;
    }
    return count;
}

/* Return the nearest GPU of which the cohort still has a share, or -1. */
static int nearest_left(const int *distance, const int *shares, int width)
{
    int best = -1;
    for (int g = 0; g < width; g++)
        if (shares[g] > 0 && (best < 0 || distance[g] < distance[best]))
            best = g;
    return best;
}

/* Return how many of count shares go to recipient when they are dealt round-robin. */
static int dealt_to(int recipient, int recipients, int count)
{
    return count / recipients + (recipient < count % recipients);
}

/* Deal a cohort's shares to its ranks, nearest GPUs first. Every recipient gets a fair part of the
 * shares at each distance, and neighbouring ranks get the same or neighbouring GPUs. If only some
 * ranks of the cohort get a GPU, they are picked at even steps. members is scratch space. */
static void deal_shares(struct node_assignment *node, const struct bm_match *match, int cohort,
                        int *members)
{
    int width = match->gpu_count, recipients = match->recipients[cohort], size = 0, total = 0;
    const int *distance = match->distance + cohort * width;
    int *shares = match->shares + cohort * width;
    for (int local = 0; local < node->rank_count; local++)
        if (node->cohort_of[local] == cohort)
            members[size++] = local;
    for (int g = 0; g < width; g++)
        total += shares[g];
    for (int t = 0; t < recipients; t++) {
        members[t] = members[(int64_t) t * size / recipients];
        node->ranks[members[t]].gpus = node->shares;
        node->shares += dealt_to(t, recipients, total);
    }
    for (int done = 0, end = 0; done < total; done = end) {
        int nearest = nearest_left(distance, shares, width);
        for (int g = nearest; g < width; g++)
            end += distance[g] == distance[nearest] ? shares[g] : 0;
        for (int t = 0; t < recipients; t++) {
            struct bm_rank_devices *rank = &node->ranks[members[t]];
            while (rank->gpu_count < dealt_to(t, recipients, end)) {
                int g = nearest_left(distance, shares, width);
                rank->gpus[rank->gpu_count++].device = g;
                shares[g]--;
            }
        }
    }
}

/* With ranks_per_gpu set, each of ranks must have got a GPU. If not, fail and say why. */
static bindmap_status_t check_fit(const struct bm_match *match, int ranks_per_gpu, int ranks)
{
    int served = 0, seen = 0;
    for (int c = 0; c < match->cohort_count; c++)
        served += match->recipients[c];
    if (ranks_per_gpu == 0 || served == ranks)
        return BINDMAP_OK;
    for (int g = 0; g < match->gpu_count; g++) {
        int c = 0;
        while (c < match->cohort_count &&
               match->distance[c * match->gpu_count + g] == BM_UNREACHABLE)
            c++;
        seen += c < match->cohort_count;
    }
    int needed = (ranks - 1) / ranks_per_gpu + 1;
    if (needed > seen)
        return bm_fail(
            BINDMAP_ERR_NO_FIT,
            "%d ranks at %d to a GPU need %d GPUs, but the node has %d that they can use", ranks,
            ranks_per_gpu, needed, seen);
    return bm_fail(BINDMAP_ERR_NO_FIT,
                   "only %d of %d ranks can have a GPU at %d to a GPU: the node has %d, but the "
                   "other ranks do not see the free ones",
                   served, ranks, ranks_per_gpu, seen);
}

static bindmap_status_t assign_gpus(struct node_assignment *node,
                                    const struct bm_gpu_request *request)
{
    size_t ranks = (size_t) node->rank_count, cells = ranks * (size_t) node->machine->device_count;
    int *numbers = calloc(4 * ranks + 2 * cells, sizeof *numbers);
    if (!numbers)
        return bm_fail_memory();
    int *size = numbers, *recipients = size + ranks, *members = recipients + ranks;
    int *distance = members + 2 * ranks, *shares = distance + cells;
    node->cohort_of = members + ranks;
    struct bm_match match = {.cohort_count = form_cohorts(node, request, distance, size),
                             .gpu_count = node->machine->device_count,
                             .distance = distance,
                             .size = size,
                             .recipients = recipients,
                             .shares = shares};
    int wanted = request->max_ranks > 0 && request->max_ranks < node->rank_count
                     ? request->max_ranks
                     : node->rank_count;
    bindmap_status_t status = bm_match_solve(&match, request->ranks_per_gpu, wanted);
    if (status == BINDMAP_OK)
        status = check_fit(&match, request->ranks_per_gpu, wanted);
    for (int cohort = 0; status == BINDMAP_OK && cohort < match.cohort_count; cohort++)
        if (recipients[cohort] > 0)
            deal_shares(node, &match, cohort, members);
    free(numbers);
    return status;
}

/* Return the most PCI bridges that nic has in common with any one of a rank's GPUs. */
static int most_common_bridges(const struct bm_device *devices, const struct bm_rank_devices *rank,
                               int nic)
{
    int most = 0;
    for (int i = 0; i < rank->gpu_count; i++) {
        int common = bm_device_common_bridges(&devices[rank->gpus[i].device], &devices[nic]);
        most = common > most ? common : most;
    }
    return most;
}

/* Return the best NIC for a rank, or -1. The criteria, most important first, are: the most PCI
 * bridges in common with one of its GPUs, the least distance to its CPUs, and the fewest ranks so
 * far, which load counts by device. */
static int choose_nic(const struct node_assignment *node, int local, const int *load)
{
    const struct bm_device *devices = bm_machine_devices(node->machine);
    int best = -1, cpus = -1;
    int64_t least = INT64_MAX;
    for (int i = 0; i < node->machine->device_count; i++) {
        if (!bm_device_is_usable(&devices[i], BM_DEVICE_NIC))
            continue;
        if (cpus < 0)
            cpus = list_cpus(node->machine, mask_of(node, local), node->cpus);
        int64_t cost =
            (int64_t) (BM_MAX_BRIDGES - most_common_bridges(devices, &node->ranks[local], i))
                << 48 |
            (int64_t) distance_to(node->machine, i, node->cpus, cpus) << 32 | load[i];
        if (cost < least) {
            best = i;
            least = cost;
        }
    }
    return best;
}

/* Ranks that span NUMA nodes have the most choice, so they choose last and even out the load. */
static void assign_nics(const struct node_assignment *node)
{
    int load[BM_MAX_DEVICES] = {0};
    for (int spans = 0; spans <= 1; spans++) {
        for (int local = 0; local < node->rank_count; local++) {
            int rank = bm_map_node_rank(node->map, node->id, local);
            if ((bm_map_row(node->map, rank)->index[BINDMAP_NUMA] == BINDMAP_SPANS) != spans)
                continue;
            int nic = node->ranks[local].nic.device = choose_nic(node, local, load);
            if (nic >= 0)
                load[nic]++;
        }
    }
}

/* Set sharer (first pass) and sharers (second pass) in every share. Index -1 stands for the NIC. */
static void count_sharers(const struct node_assignment *node)
{
    int load[BM_MAX_DEVICES] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (int local = 0; local < node->rank_count; local++) {
            struct bm_rank_devices *rank = &node->ranks[local];
            for (int i = rank->nic.device < 0 ? 0 : -1; i < rank->gpu_count; i++) {
                struct bm_device_share *share = i < 0 ? &rank->nic : &rank->gpus[i];
                if (pass == 0)
                    share->sharer = load[share->device]++;
                else
                    share->sharers = load[share->device];
            }
        }
    }
}

bindmap_status_t bm_devices_assign(const bindmap_t *map, int id,
                                   const struct bm_gpu_request *request,
                                   struct bm_rank_devices **ranks)
{
    struct node_assignment node = {.map = map,
                                   .machine = bindmap_machine(map, id),
                                   .id = id,
                                   .rank_count = bindmap_node_size(map, id)};
    size_t count = (size_t) node.rank_count;
    size_t shares = count + (size_t) node.machine->device_count;
    node.ranks = calloc(1, count * sizeof *node.ranks + shares * sizeof *node.shares +
                               (size_t) node.machine->cpu_count * sizeof *node.cpus);
    if (!node.ranks)
        return bm_fail_memory();
    node.shares = (struct bm_device_share *) (node.ranks + count);
    node.cpus = (uint16_t *) (node.shares + shares);
    bindmap_status_t status = assign_gpus(&node, request ? request : &(struct bm_gpu_request){0});
    if (status != BINDMAP_OK) {
        free(node.ranks);
        return status;
    }
    assign_nics(&node);
    count_sharers(&node);
    *ranks = node.ranks;
    return BINDMAP_OK;
}
