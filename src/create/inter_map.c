/* Matches the nodes of an intercommunicator's two groups, and finds near ranks and partners. */
#include "create/inter_map.h"

#include <stdlib.h>
#include <string.h>

#include "util/error.h"

static bool has_segments(const bindmap_t *map)
{
    return map->job_table->nodes[0].id.shm != 0;
}

/* A key for a node of map, which is the local or the remote map. A local and a remote node have
 * equal keys if and only if they are the same node. */
static struct bm_id node_key(const struct bm_inter_map *inter, const bindmap_t *map, int node)
{
    int position = bm_map_job_table_node(map, node);
    struct bm_node_id id = map->job_table->nodes[position].id;
    if (bm_id_equal(inter->local->job_table->header->id, inter->remote->job_table->header->id))
        return (struct bm_id){{(uint64_t) position}};
    if (has_segments(inter->local) && has_segments(inter->remote))
        return (struct bm_id){{id.kernel, id.shm}};
    return bm_hash_text((struct bm_id){{id.kernel}}, bindmap_node_name(map, node));
}

static bool is_low(const struct bm_inter_map *inter)
{
    bindmap_upid_t local;
    bindmap_upid_t remote;
    (void) bindmap_upid(inter->local, 0, &local);
    (void) bindmap_upid(inter->remote, 0, &remote);
    int order = bm_id_compare((struct bm_id){{local.job[0], local.job[1]}},
                              (struct bm_id){{remote.job[0], remote.job[1]}});
    return order ? order < 0 : local.rank < remote.rank;
}

bindmap_status_t bm_inter_map_match(struct bm_inter_map *inter)
{
    int local_count = bindmap_node_count(inter->local);
    int count = local_count + bindmap_node_count(inter->remote);
    struct bm_id *keys = calloc((size_t) count, sizeof *keys);
    if (!keys)
        return bm_fail_memory();
    for (int i = 0; i < count; i++)
        keys[i] = i < local_count ? node_key(inter, inter->local, i)
                                  : node_key(inter, inter->remote, i - local_count);
    int *number = bm_id_first_occurrences(keys, count);
    free(keys);
    if (!number)
        return bm_fail_memory();

    /* Give each remote node the number of the local node with the same key, or else a new number. A
     * local node is matched at most once, and then marked with -1, so that both groups find the
     * same matching. */
    for (int i = local_count, next = local_count; i < count; i++) {
        if (number[i] < local_count && number[number[i]] >= 0)
            number[number[i]] = -1;
        else
            number[i] = next++;
    }
    bindmap_status_t status =
        bm_rankmap_from_array(count - local_count, number + local_count, &inter->nodes);
    free(number);
    inter->is_low = is_low(inter);
    return status;
}

void bm_inter_map_free(struct bm_inter_map *inter)
{
    bm_rankmap_free(&inter->nodes);
    bindmap_free(&inter->remote);
    bindmap_free(&inter->local);
}

int bm_inter_map_node(const struct bm_inter_map *inter, int remote_rank)
{
    return bm_rankmap_index(&inter->nodes, bindmap_node(inter->remote, remote_rank));
}

bindmap_level_t bm_inter_map_locality(const struct bm_inter_map *inter, int rank, int remote_rank)
{
    if (bm_inter_map_node(inter, remote_rank) != bindmap_node(inter->local, rank))
        return BINDMAP_REMOTE;
    return bm_row_locality(bm_map_row(inter->local, rank), bm_map_row(inter->remote, remote_rank));
}

int bm_inter_map_nearest(const struct bm_inter_map *inter, int rank)
{
    int node = bm_rankmap_find(&inter->nodes, bindmap_node(inter->local, rank));
    const struct bm_row *row = bm_map_row(inter->local, rank);
    int nearest = 0;
    /* Search from the innermost level outwards. The list ends with BINDMAP_NODE, where every remote
     * rank on the node matches. */
    for (const uint8_t *level = row->nest; node >= 0; level++)
        if (bindmap_object_ranks(inter->remote, node, *level, row->index[*level], &nearest, 1) >
                0 ||
            *level == BINDMAP_NODE)
            break;
    return nearest;
}

/* The state of bm_inter_map_pair. Each rank of the larger group gets one partner in the smaller
 * group. Each rank of the smaller group serves base_load ranks, and extra of them serve one more,
 * which adds up to the size of the larger group. If the groups have the same size, the one whose
 * rank 0 has the lower upid counts as the larger. */
struct pairing {
    const bindmap_t *larger;
    const bindmap_t *smaller;
    int *partner; /* for each rank of the larger group, its partner, or -1 */
    int *load;    /* for each rank of the smaller group, the ranks that it serves so far */
    int base_load;
    int extra;
};

static bool has_room(const struct pairing *p, int smaller_rank)
{
    return p->load[smaller_rank] < p->base_load + (p->extra > 0);
}

static void pair(struct pairing *p, int larger_rank, int smaller_rank)
{
    p->partner[larger_rank] = smaller_rank;
    p->extra -= p->load[smaller_rank]++ == p->base_load;
}

/* Among the smaller group's ranks on node that are in the object with the given level and index,
 * return the least loaded one that has room. Returns -1 if there is none. */
static int find_partner(const struct pairing *p, int node, int level, int index)
{
    int best = -1;
    for (int local = 0, size = bindmap_node_size(p->smaller, node); local < size; local++) {
        int smaller_rank = bm_map_node_rank(p->smaller, node, local);
        if (has_room(p, smaller_rank) && (best < 0 || p->load[smaller_rank] < p->load[best]) &&
            bm_map_row(p->smaller, smaller_rank)->index[level] == index)
            best = smaller_rank;
    }
    return best;
}

/* Pair the ranks of one node that share an object at the level that is height levels above the PU.
 * The two node arguments are the numbers of that node in the two maps. */
static void pair_on_node(struct pairing *p, int larger_node, int smaller_node, int height)
{
    const bindmap_machine_t *machine = bindmap_machine(p->larger, larger_node);
    if (height > machine->level_count)
        return;
    int depth = machine->level_count - 1 - height;
    int level = depth < 0 ? BINDMAP_NODE : machine->order[depth];
    for (int local = 0; local < bindmap_node_size(p->larger, larger_node); local++) {
        int larger_rank = bm_map_node_rank(p->larger, larger_node, local);
        int index = bm_map_row(p->larger, larger_rank)->index[level];
        int smaller_rank = p->partner[larger_rank] < 0 && index >= 0
                               ? find_partner(p, smaller_node, level, index)
                               : -1;
        if (smaller_rank >= 0)
            pair(p, larger_rank, smaller_rank);
    }
}

/* Pair the ranks that share a node, from the innermost level outwards. The nodes are visited in the
 * order of the group whose rank 0 has the lower upid, so that both groups get the same result.
 * peer_node is scratch space with one element for each of that group's nodes. */
static void pair_near(const struct bm_inter_map *inter, struct pairing *p, int *peer_node)
{
    int local_count = bindmap_node_count(inter->local);
    int count = bindmap_node_count(inter->is_low ? inter->local : inter->remote);
    for (int node = 0; node < count; node++)
        peer_node[node] = -1;
    for (int remote = 0; remote < bindmap_node_count(inter->remote); remote++) {
        int local = bm_rankmap_index(&inter->nodes, remote);
        if (local < local_count)
            peer_node[inter->is_low ? local : remote] = inter->is_low ? remote : local;
    }
    bool low_is_larger = (p->larger == inter->local) == inter->is_low;
    for (int height = 0; height < BM_LEVELS; height++)
        for (int node = 0; node < count; node++)
            if (peer_node[node] >= 0)
                pair_on_node(p, low_is_larger ? node : peer_node[node],
                             low_is_larger ? peer_node[node] : node, height);
}

/* Give each rank that has no partner yet the lowest rank that still has room. */
static void pair_rest(struct pairing *p)
{
    for (int larger_rank = 0, smaller_rank = 0; larger_rank < bm_map_size(p->larger);
         larger_rank++) {
        if (p->partner[larger_rank] >= 0)
            continue;
        while (!has_room(p, smaller_rank))
            smaller_rank++;
        pair(p, larger_rank, smaller_rank);
    }
}

bindmap_status_t bm_inter_map_pair(const struct bm_inter_map *inter, int *local_partners,
                                   int *remote_partners)
{
    int excess = bm_map_size(inter->local) - bm_map_size(inter->remote);
    bool local_is_larger = excess ? excess > 0 : inter->is_low;
    struct pairing p = {.larger = local_is_larger ? inter->local : inter->remote,
                        .smaller = local_is_larger ? inter->remote : inter->local};
    int larger_size = bm_map_size(p.larger);
    int smaller_size = bm_map_size(p.smaller);
    p.partner = calloc(2 * (size_t) larger_size + (size_t) smaller_size, sizeof *p.partner);
    if (!p.partner)
        return bm_fail_memory();
    p.load = p.partner + larger_size;
    p.base_load = larger_size / smaller_size;
    p.extra = larger_size % smaller_size;
    for (int larger_rank = 0; larger_rank < larger_size; larger_rank++)
        p.partner[larger_rank] = -1;
    pair_near(inter, &p, p.load + smaller_size);
    pair_rest(&p);

    int *larger_partners = local_is_larger ? local_partners : remote_partners;
    int *smaller_partners = local_is_larger ? remote_partners : local_partners;
    if (larger_partners)
        memcpy(larger_partners, p.partner, (size_t) larger_size * sizeof *larger_partners);
    for (int larger_rank = larger_size - 1; smaller_partners && larger_rank >= 0; larger_rank--)
        smaller_partners[p.partner[larger_rank]] = larger_rank;
    free(p.partner);
    return BINDMAP_OK;
}
