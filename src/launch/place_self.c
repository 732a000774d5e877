/* Implements bindmap run --place in each rank. The ranks of a node open a meeting, and its hub
 * discovers the machine for all of them. They then exchange their requests, and each rank computes
 * the same plan, applies its own part, and claims its CPUs. */
#include "launch/place_self.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/claims.h"
#include "launch/meeting.h"
#include "launch/process.h"
#include "place/other_jobs.h"
#include "topo/discover.h"
#include "util/settings.h"

struct placing {
    struct bm_meeting meeting;
    bool is_agreed; /* all ranks of the node know the latest status */
    struct bm_node_plan node;
    uint32_t job; /* the number under which the ranks claim their CPUs */
};

static bindmap_status_t agree(struct placing *placing, bindmap_status_t status)
{
    bindmap_status_t agreed = bm_meeting_agree(&placing->meeting, status, &placing->is_agreed);
    return agreed == BINDMAP_OK ? status : agreed;
}

/* Discover the machine at the hub, and broadcast it with the flags that say what is pretended. */
static bindmap_status_t share_machine(struct placing *placing)
{
    const char *description = bm_setting("BINDMAP_TOPOLOGY");
    struct {
        size_t size;
        size_t flags;
    } head = {.flags = (description ? BM_BIND_MAP_PRETEND_MACHINE : 0U) |
                       (bm_setting("BINDMAP_CPUS") ? BM_BIND_MAP_PRETEND_CPUS : 0U)};
    bindmap_status_t status = BINDMAP_OK;
    if (placing->meeting.is_hub &&
        (status = bm_discover(description, &placing->node.requests.machine)) == BINDMAP_OK)
        head.size = bm_discovery_size(placing->node.requests.machine);
    if ((status = agree(placing, status)) != BINDMAP_OK)
        return status;
    placing->is_agreed = false;
    if ((status = bm_meeting_bcast(&placing->meeting, &head, sizeof head)) != BINDMAP_OK)
        return status;
    placing->node.requests.flags = (uint32_t) head.flags;
    if (!placing->node.requests.machine && !(placing->node.requests.machine = malloc(head.size)))
        return bm_fail_memory();
    return bm_meeting_bcast(&placing->meeting, placing->node.requests.machine, head.size);
}

/* Read the claims of other jobs at the hub, and broadcast them with a number for this job. The hub
 * keeps its turn until all ranks have made their own claims. */
static bindmap_status_t share_claims(struct placing *placing)
{
    struct bm_node_requests *requests = &placing->node.requests;
    const bindmap_machine_t *machine = requests->machine;
    if (!(requests->claims = calloc((size_t) machine->cpu_count, sizeof *requests->claims)))
        return bm_fail_memory();
    if (placing->meeting.is_hub) {
        placing->job = (uint32_t) bm_process_hash(getpid(), placing->meeting.job).word[0];
        bm_claims_take_turn();
        for (int i = 0; i < machine->cpu_count; i++)
            requests->claims[i] = bm_claims_count(machine->cpu[i].os);
    }
    bindmap_status_t status =
        bm_meeting_bcast(&placing->meeting, &placing->job, sizeof placing->job);
    return status == BINDMAP_OK
               ? bm_meeting_bcast(&placing->meeting, requests->claims, (size_t) machine->cpu_count)
               : status;
}

static void warn_of_other_jobs(const struct bm_node_plan *node, bm_message_fn *print_message)
{
    char host[BM_NAME_SIZE] = "", line[BM_ERROR_SIZE];
    gethostname(host, sizeof host - 1);
    if (bm_other_jobs_warning(&node->requests, &node->masks, node->cpus_lost, host, line))
        print_message("warning", line);
}

/* Parse length bytes of text as a number, or as the name of a variable that holds one. Returns -1
 * if they are neither. */
static int read_number(const char *text, size_t length)
{
    char word[64] = "", rest;
    snprintf(word, sizeof word, "%.*s", (int) length, text);
    char name[sizeof word], *end;
    if (length >= sizeof word || sscanf(word, "%63s %c", name, &rest) != 1)
        return -1;
    if (!isdigit((unsigned char) *name))
        return bm_setting_int(name, -1);
    long number = strtol(name, &end, 10);
    return *end || number > BM_MAX_NODE_RANKS ? -1 : (int) number;
}

static bool has_local_numbers(const struct bm_launcher *launcher)
{
    return launcher->local_rank >= 0 && launcher->local_rank < launcher->local_size &&
           launcher->local_size <= BM_MAX_NODE_RANKS;
}

#define HOW_TO_NUMBER                                                                              \
    "give the local rank and count, as numbers or names of variables: --local-rank LOCAL_RANK/4"

/* Make sure that launcher has a local rank and a local size, taking them from given (the value of
 * --local-rank) if it is not NULL. It is an error if they are unknown, because ranks that do not
 * know of one another would each take the whole node. */
static bindmap_status_t find_local_numbers(const char *given, struct bm_launcher *launcher)
{
    const char *marker = bm_launcher_unknown_marker(launcher);
    if (given) {
        const char *slash = strchr(given, '/');
        launcher->local_rank = slash ? read_number(given, (size_t) (slash - given)) : -1;
        launcher->local_size = slash ? read_number(slash + 1, strlen(slash + 1)) : -1;
        if (!has_local_numbers(launcher))
            return bm_fail(BINDMAP_ERR_INPUT, "'%s' is no rank below a count; " HOW_TO_NUMBER,
                           given);
    } else if (marker) {
        return bm_fail(BINDMAP_ERR_INPUT,
                       "%s is set, by a launcher that bindmap does not know; " HOW_TO_NUMBER,
                       marker);
    } else if (!has_local_numbers(launcher)) {
        return bm_fail(BINDMAP_ERR_INPUT,
                       "the variables of %s do not say which ranks share this node; " HOW_TO_NUMBER,
                       launcher->type->title);
    } else if (launcher->type->runs_pytorch && launcher->rank >= 0) {
        /* LOCAL_RANK may be 0 in all workers. The ranks of a node are consecutive, so this gives
         * each a number of its own, and the meeting then puts them in order. */
        launcher->local_rank = launcher->rank % launcher->local_size;
    }
    return BINDMAP_OK;
}

/* Plan and apply the placement. The final agreement ensures that no rank starts its program unless
 * every rank of the node has been placed. */
static bindmap_status_t place(struct placing *placing, struct bm_launcher *launcher,
                              const struct bm_place_options *place_options)
{
    struct bm_node_plan *node = &placing->node;
    bindmap_status_t status = find_local_numbers(place_options->local_rank, launcher);
    bool is_in_rank_order =
        launcher->type->runs_pytorch && !place_options->local_rank && launcher->rank >= 0;
    if (status != BINDMAP_OK ||
        (status = bm_meeting_open(launcher, is_in_rank_order, &placing->meeting)) != BINDMAP_OK ||
        (status = share_machine(placing)) != BINDMAP_OK)
        return status;
    int rank = placing->meeting.rank;
    node->requests.count = placing->meeting.size;
    status = agree(placing, bm_rank_request_write(&node->requests, rank, place_options,
                                                  bm_launcher_process(launcher)));
    if (status != BINDMAP_OK)
        return status;
    placing->is_agreed = false;
    status = bm_meeting_allgather(&placing->meeting, node->requests.bytes,
                                  bm_rank_request_size(&node->requests));
    bool is_real = !node->requests.flags;
    if (status != BINDMAP_OK || (is_real && (status = share_claims(placing)) != BINDMAP_OK))
        return status;
    if ((status = bm_node_plan_make(node, "")) == BINDMAP_OK)
        status = bm_node_plan_apply(node, rank, place_options);
    if (status == BINDMAP_OK && is_real)
        bm_claims_make(placing->job, node->masks.mask[rank]);
    return agree(placing, status);
}

bindmap_status_t bm_place_self(const struct bm_place_options *place_options,
                               bm_message_fn *print_message)
{
    struct bm_launcher launcher = bm_launcher_detect();
    struct placing placing = {
        .node.requests = {.granted_cpus = launcher.granted_cpus,
                          .granted_gpus = launcher.granted_gpus,
                          .binds_to_objects = launcher.type->binds_to_objects,
                          .has_unbound_daemon = launcher.type->has_unbound_daemon,
                          .runs_pytorch = launcher.type->runs_pytorch},
        .node.is_lenient = true};
    bindmap_status_t status = place(&placing, &launcher, place_options);
    if (placing.meeting.is_hub && placing.node.requests.claims)
        bm_claims_end_turn();
    if (status == BINDMAP_OK && placing.meeting.is_hub)
        warn_of_other_jobs(&placing.node, print_message);
    if (status == BINDMAP_OK && placing.node.warning[0] && launcher.rank <= 0 &&
        placing.meeting.rank == 0)
        print_message("warning", placing.node.warning);
    if (status != BINDMAP_OK && (placing.meeting.is_hub || !placing.is_agreed))
        print_message("--place", bindmap_last_error());
    /* Wait until the hub has printed the error. A rank that exited earlier could make the launcher
     * kill it first. */
    if (status != BINDMAP_OK && placing.is_agreed)
        agree(&placing, BINDMAP_OK);
    bm_meeting_close(&placing.meeting);
    bm_node_plan_free(&placing.node);
    return status;
}
