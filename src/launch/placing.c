/* The ranks of a node meet, the first discovers the machine for all, they exchange cards, and each
 * works out the same plan and applies its own part. */
#include "launch/placing.h"

#include <stdlib.h>

#include "launch/meeting.h"
#include "topo/discover.h"
#include "util/settings.h"

struct placing {
    struct bm_meeting meeting;
    bool is_agreed; /* all ranks of the node have the latest status */
    struct bm_node_plan node;
};

static bindmap_status_t agree(struct placing *placing, bindmap_status_t status)
{
    bindmap_status_t agreed = bm_meeting_agree(&placing->meeting, status, &placing->is_agreed);
    return agreed == BINDMAP_OK ? status : agreed;
}

static bindmap_status_t share_machine(struct placing *placing)
{
    const char *description = bm_setting("BINDMAP_TOPOLOGY");
    struct {
        size_t size;
        size_t flags;
    } head = {.flags = (description ? BM_BIND_MAP_PRETEND_MACHINE : 0U) |
                       (bm_setting("BINDMAP_CPUS") ? BM_BIND_MAP_PRETEND_CPUS : 0U)};
    bindmap_status_t status = BINDMAP_OK;
    if (placing->meeting.rank == 0 &&
        (status = bm_discover(description, &placing->node.machine)) == BINDMAP_OK)
        head.size = bm_discovery_size(placing->node.machine);
    if ((status = agree(placing, status)) != BINDMAP_OK)
        return status;
    placing->is_agreed = false;
    if ((status = bm_meeting_bcast(&placing->meeting, &head, sizeof head)) != BINDMAP_OK)
        return status;
    placing->node.flags = (uint32_t) head.flags;
    if (!placing->node.machine && !(placing->node.machine = malloc(head.size)))
        return bm_fail_memory();
    return bm_meeting_bcast(&placing->meeting, placing->node.machine, head.size);
}

/* No program starts unless every rank of the node is in place. */
static bindmap_status_t place(struct placing *placing, const struct bm_launcher *launcher,
                              const struct bm_wishes *wishes)
{
    struct bm_node_plan *node = &placing->node;
    int rank = launcher->local_rank;
    bindmap_status_t status = bm_meeting_open(launcher, &placing->meeting);
    if (status != BINDMAP_OK || (status = share_machine(placing)) != BINDMAP_OK)
        return status;
    status = agree(placing, bm_card_write(node, rank, wishes, bm_launcher_process(launcher)));
    if (status != BINDMAP_OK)
        return status;
    placing->is_agreed = false;
    status = bm_meeting_allgather(&placing->meeting, node->cards, bm_card_size(node));
    if (status != BINDMAP_OK)
        return status;
    if ((status = bm_node_plan_make(node, "")) == BINDMAP_OK)
        status = bm_node_plan_apply(node, rank, wishes->hides_gpus);
    return agree(placing, status);
}

bindmap_status_t bm_place_self(const struct bm_wishes *wishes, bm_teller *tell)
{
    struct bm_launcher launcher = bm_launcher_detect();
    struct placing placing = {.node = {.rank_count = launcher.local_size,
                                       .granted_cpus = launcher.granted_cpus,
                                       .granted_gpus = launcher.granted_gpus,
                                       .binds_to_objects = launcher.type->binds_to_objects,
                                       .has_free_daemon = launcher.type->has_free_daemon,
                                       .is_lenient = true}};
    bindmap_status_t status = place(&placing, &launcher, wishes);
    if (status == BINDMAP_OK && placing.node.warning[0] && launcher.rank <= 0)
        tell("warning", placing.node.warning);
    if (status != BINDMAP_OK && (launcher.local_rank == 0 || !placing.is_agreed))
        tell("--place", bindmap_last_error());
    /* The hub has its say before the others end the job. */
    if (status != BINDMAP_OK && placing.is_agreed)
        agree(&placing, BINDMAP_OK);
    bm_meeting_close(&placing.meeting);
    bm_node_plan_free(&placing.node);
    return status;
}
