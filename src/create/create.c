/* Creates a map: groups the ranks into nodes, collects each node's masks at its leader, and builds
 * and shares the job table.
 *
 * No rank ever waits on shared memory. Ranks synchronise only in the collective operations of the
 * exchange, where they also agree on their statuses. A rank that has failed still takes part in the
 * next agreement, so no rank is left waiting. */
#include "create/create.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "create/collect.h"
#include "create/local_machine.h"
#include "create/node_segment.h"
#include "shm/segment.h"
#include "topo/hwloc_compat.h"
#include "util/error.h"

enum {
    MAX_ROUNDS = 8
};

/* One rank's state during the creation of a map. */
struct creation {
    struct bm_exchange *x;
    const struct bm_process *process;
    struct bm_binding binding;
    int words; /* the 64-bit words in the widest mask of any rank */
    struct bm_node_id id;
    int missed_segments;               /* how often this rank could not find its leader's segment */
    char segment_error[BM_ERROR_SIZE]; /* why shared memory cannot be used, or empty */
    struct bm_segment mapping;
    struct bm_node_segment *segment; /* points into mapping, or to the heap without one */
    struct bm_id source;             /* the cache key of the discovery in segment */
};

/* What a leader broadcasts to its node, so that the other ranks can attach to its segment. */
struct segment_offer {
    struct bm_node_id id;
    struct bm_id segment;
    struct bm_id source;
    struct bm_node_segment plan; /* the segment's header; its size is 0 if the leader has failed */
};

static void drop_segment(struct creation *c)
{
    if (!c->mapping.base)
        free(c->segment);
    bm_segment_free(&c->mapping);
    c->segment = NULL;
}

static bindmap_status_t allocate_segment(struct creation *c, const struct bm_node_segment *plan)
{
    c->segment = calloc(1, plan->size);
    if (!c->segment)
        return bm_fail_memory();
    *c->segment = *plan;
    return BINDMAP_OK;
}

/* At a leader: discover the machine, create the node segment with that discovery in it, and fill in
 * offer. */
static bindmap_status_t create_node_segment(struct creation *c, struct segment_offer *offer)
{
    struct bm_local_machine machine;
    bindmap_status_t status = bm_local_machine_get(c->process, &machine);
    if (status)
        return status;
    struct bm_node_segment plan;
    status = bm_node_segment_plan(machine.discovery, c->x->local_size, c->words, &plan);
    if (!status && *c->segment_error) {
        status = allocate_segment(c, &plan);
    } else if (!status) {
        status = bm_segment_create(plan.size, plan.size, &c->mapping);
        c->segment = c->mapping.base;
    }
    if (!status) {
        *c->segment = plan;
        memcpy(bm_node_segment_at(c->segment, plan.discovery), machine.discovery,
               bm_discovery_size(machine.discovery));
        *offer = (struct segment_offer){c->id, c->mapping.name, machine.source, plan};
    }
    free(machine.discovery);
    return status;
}

/* At the other ranks: attach to the leader's segment, or allocate a private one if there is no
 * shared memory. A rank that cannot see the segment returns BINDMAP_OK with c->segment NULL. */
static bindmap_status_t attach_node_segment(struct creation *c, const struct segment_offer *offer)
{
    if (*c->segment_error)
        return allocate_segment(c, &offer->plan);
    if (memcmp(&offer->id, &c->id, sizeof c->id) != 0)
        return BINDMAP_OK; /* another node hashed to the same colour */
    bindmap_status_t status = bm_segment_attach(offer->segment, offer->plan.size, &c->mapping);
    c->segment = c->mapping.base;
    if (!status || errno != ENOENT)
        return status;
    /* The first miss may only mean that something has cleaned the directory. After a second miss,
     * the leader is taken to be on another machine with the same ids, as clones of a virtual
     * machine are. The ranks that missed this segment then all derive the same new id, which
     * separates them from the leader in the next round. */
    if (++c->missed_segments > 1)
        c->id.shm = bm_hash(offer->segment, &c->id, sizeof c->id).word[0] | 1;
    return BINDMAP_OK;
}

/* Group the ranks into nodes by colour, and have each write its masks into its leader's segment. If
 * any rank could not see that segment, *any_unattached is set on all ranks. */
static bindmap_status_t form_nodes(struct creation *c, int colour, int32_t *any_unattached)
{
    struct bm_exchange *x = c->x;
    bindmap_status_t transport_status = x->ops->group(x, colour);
    if (transport_status)
        return transport_status;
    struct segment_offer offer = {0};
    bindmap_status_t status = x->local_rank == 0 ? create_node_segment(c, &offer) : BINDMAP_OK;
    transport_status = x->ops->node_bcast(x, &offer, sizeof offer);
    if (transport_status)
        return transport_status;

    c->source = offer.source;
    if (x->local_rank > 0 && offer.plan.size)
        status = attach_node_segment(c, &offer);
    if (c->segment)
        status = bm_node_segment_write(c->segment, x->local_rank, x->rank, c->process, &c->binding);
    *any_unattached = !c->segment;
    status = bm_exchange_agree_max(x, status, any_unattached, 1);
    bm_segment_close(&c->mapping);
    if (status || *any_unattached)
        drop_segment(c);
    return status;
}

/* The caller's colour for splitting into nodes: a hash of its node id. The hash changes with round,
 * so that nodes whose colours collide once are separated the next time. */
static int colour_of(const struct creation *c, int round)
{
    return (int) (bm_hash((struct bm_id){{(uint64_t) round}}, &c->id, sizeof c->id).word[0] >> 33);
}

/* Form the nodes, and repeat until every rank has attached to its leader's segment, which proves
 * that they share a node. */
static bindmap_status_t form_nodes_by_segments(struct creation *c, bool is_one_colour)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        int32_t any_unattached;
        int colour = round == 0 && is_one_colour ? BM_GROUP_TOGETHER : colour_of(c, round);
        bindmap_status_t status = form_nodes(c, colour, &any_unattached);
        if (status || !any_unattached)
            return status;
    }
    return bm_fail(BINDMAP_ERR_SYSTEM, "ranks with one boot id cannot see each other's segments");
}

/* The fallback without shared memory: take the nodes from the MPI or the launcher, and send the
 * contents of the node segment in messages. */
static bindmap_status_t form_nodes_by_messages(struct creation *c)
{
    struct bm_exchange *x = c->x;
    int32_t any_unattached;
    snprintf(c->segment_error, sizeof c->segment_error, "%s", bindmap_last_error());
    c->id.shm = 0;
    bindmap_status_t status = form_nodes(c, BM_GROUP_BY_HOST, &any_unattached);
    const struct bm_node_segment *segment = c->segment;
    if (!segment)
        return status;
    status = x->ops->node_bcast(x, bm_node_segment_at(segment, segment->discovery),
                                (int) (segment->entries - segment->discovery));
    if (!status)
        status = x->ops->node_gather(x, bm_node_segment_at(segment, segment->entries),
                                     (int) segment->entry_size);
    return status;
}

/* Group the ranks into nodes. On success, each leader has a node segment with the entries of all
 * its ranks. */
static bindmap_status_t find_nodes(struct creation *c, bindmap_status_t status)
{
    if (!status)
        status = bm_hwloc_check();
    if (!status)
        status = bm_binding_read(c->process, &c->binding);
    bindmap_status_t shm = status ? status : bm_kernel_id(&c->id.kernel);
    if (!shm)
        shm = bm_segment_directory_id(&c->id.shm);

    /* The maximum of a value and the maximum of its complement give its highest and lowest over all
     * ranks. This allreduce must have the same size in every release, so that ranks with different
     * releases detect that here. */
    enum {
        WORDS,
        NO_SHM,
        COLOUR_HIGH,
        COLOUR_LOW,
        VERSION_HIGH,
        VERSION_LOW,
        VALUE_COUNT
    };
    int32_t values[VALUE_COUNT] = {
        [WORDS] = status ? 0 : bm_binding_words(&c->binding),
        [NO_SHM] = shm != BINDMAP_OK,
        [COLOUR_HIGH] = colour_of(c, 0),
        [COLOUR_LOW] = ~colour_of(c, 0),
        [VERSION_HIGH] = BM_WIRE_VERSION,
        [VERSION_LOW] = ~BM_WIRE_VERSION,
    };
    status = bm_exchange_agree_max(c->x, status, values, VALUE_COUNT);
    if (!status && values[VERSION_HIGH] != ~values[VERSION_LOW])
        status = bm_fail(BINDMAP_ERR_PROTOCOL, "the ranks run different releases of bindmap");
    if (status)
        return status;

    c->words = values[WORDS];
    status = values[NO_SHM] ? bm_exchange_agree(c->x, shm)
                            : form_nodes_by_segments(c, values[COLOUR_HIGH] == ~values[COLOUR_LOW]);
    return status == BINDMAP_ERR_SYSTEM ? form_nodes_by_messages(c) : status;
}

/* Build the job table at the leaders, and give it to every rank in block. */
static bindmap_status_t make_job_table(struct creation *c, struct bm_block *block)
{
    bool is_leader = c->x->local_rank == 0;
    char name[BM_NAME_SIZE] = "";
    struct bm_node_info info = {0};
    bindmap_status_t status = BINDMAP_OK;
    if (is_leader) {
        status = bm_node_segment_read(c->segment, &info);
        gethostname(name, sizeof name - 1);
        info.id = c->id;
        info.name = name;
    }
    status = bm_collect(c->x, status, is_leader ? &info : NULL, block);
    bm_node_info_free(&info);
    return bm_exchange_share(c->x, status, !*c->segment_error, block, c->segment_error,
                             sizeof c->segment_error);
}

static bindmap_status_t open_map(const struct creation *c, struct bm_block block, bindmap_t **map)
{
    const bindmap_machine_t *discovery = bm_node_segment_at(c->segment, c->segment->discovery);
    bm_local_machine_remember(c->source, discovery);
    struct bm_job_table *job_table;
    bindmap_status_t status = bm_job_table_open(block, 0, &job_table);
    if (status)
        return status;
    status = bm_job_table_keep_labels(job_table, discovery);
    if (!status)
        status = bm_job_table_keep_segment_error(job_table, c->segment_error);
    if (!status)
        status = bm_map_new(job_table, NULL, c->x->rank, map);
    bm_job_table_release(job_table);
    return status;
}

bindmap_status_t bm_create(struct bm_exchange *x, bindmap_status_t status,
                           const struct bm_process *process, bindmap_t **map)
{
    struct creation c = {.x = x, .process = process, .mapping = BM_SEGMENT_NONE};
    struct bm_block block = {0};
    bindmap_t *made = NULL;
    status = find_nodes(&c, status);
    if (!status)
        status = make_job_table(&c, &block);
    if (!status)
        status = bm_exchange_agree(x, open_map(&c, block, &made));
    drop_segment(&c);
    bm_binding_free(&c.binding);
    if (status)
        bindmap_free(&made);
    else
        *map = made;
    return status;
}
