/* Reads the parts of all nodes, and works out the state of the run and who waits for whom. */
#include "cli/read/join.h"

#include <errno.h>

#include "cli/read/part.h"
#include "util/array.h"
#include "util/error.h"
#include "watch/part.h"

/* A watcher that has saved no part so long after the start never will. */
#define FIRST_PART_SECONDS 10

/* A rank that ended so long before the last one did not end with the job. For a rank that ended in
 * a wait the margin is wider, so that a hang is still shown after a launcher has ended it slowly.
 */
#define EARLY_SECONDS 0.5
#define EARLY_SECONDS_IN_WAIT 5.0

/* What is kept of a part once its ranks are in the profile. */
struct node {
    bool has_live_rank;
    double saved, period;
};

struct joined {
    const struct cli_join *join;
    struct bm_profile *profile;
    struct node *nodes;
    struct bm_rank_waits *waits; /* by rank */
    int *node_of;                /* by rank, where it is not missing */
    struct bm_groups groups;
};

static bindmap_status_t add_fault(struct bm_profile_run *run, int node, const char *why,
                                  const char *cause)
{
    if (!BM_ARRAY_MAKE_ROOM(run->faults, run->fault_count))
        return bm_fail_memory();
    struct bm_part_fault *fault = &run->faults[run->fault_count++];
    fault->node = node;
    snprintf(fault->why, sizeof fault->why, "%s%s", why, cause);
    return BINDMAP_OK;
}

/* ---- One part ---- */

static void move_rank(struct joined *joined, int node, struct cli_part_rank *from)
{
    struct bm_profile_rank *rank = &joined->profile->ranks[from->rank];
    const char *host = joined->join->hosts ? joined->join->hosts[node] : rank->host;
    bm_profile_rank_release(rank);
    *rank = from->figures;
    rank->host = host;
    if (from->caller.file && !rank->waiting.at)
        rank->waiting.at = cli_source_line(&from->caller, joined->profile->run.started);
    free(joined->waits[from->rank].entered);
    free(joined->waits[from->rank].targets);
    joined->waits[from->rank] = from->waits;
    joined->node_of[from->rank] = node;
    joined->nodes[node].has_live_rank |= rank->now.state != BM_RANK_ENDED;
    *from = (struct cli_part_rank){.caller = from->caller};
}

static bindmap_status_t add_part(struct joined *joined, struct cli_part *part)
{
    bindmap_status_t status = BINDMAP_OK;
    joined->nodes[part->node] = (struct node){.saved = part->saved, .period = part->period};
    if (joined->join->hosts)
        memcpy(joined->join->hosts[part->node], part->host, sizeof part->host);
    for (int i = 0; i < part->rank_count; i++)
        move_rank(joined, part->node, &part->ranks[i]);
    for (int i = 0; i < part->calls.call_count && status == BINDMAP_OK; i++)
        status = bm_profile_add_call(joined->profile, &part->calls.calls[i]);
    for (int i = 0; i < part->groups.count && status == BINDMAP_OK; i++)
        status = bm_groups_add(&joined->groups, part->groups.all[i]);
    if (status == BINDMAP_OK && part->rank_count < part->node_size)
        status = add_fault(&joined->profile->run, part->node, "lacks some of its ranks", "");
    return status;
}

/* Returns NULL, with errno set, if the node has no part. */
static FILE *open_part(const struct cli_join *join, int node)
{
    char *path;
    errno = ENOENT;
    if (join->own_part && node == join->own_node)
        return join->own_part;
    if (!join->path || asprintf(&path, BM_PARTS_FOLDER "/" BM_PART_FILE, join->path, node) < 0)
        return NULL;
    FILE *in = fopen(path, "re");
    free(path);
    return in;
}

static bindmap_status_t read_node(struct joined *joined, int node)
{
    struct bm_profile_run *run = &joined->profile->run;
    FILE *in = open_part(joined->join, node);
    if (!in)
        return errno == ENOENT ? add_fault(run, node, "is missing", "")
                               : add_fault(run, node, "cannot be read: ", strerror(errno));
    struct cli_part part = {.job_size = joined->profile->rank_count};
    bindmap_status_t status = cli_part_read(in, &part);
    if (in != joined->join->own_part)
        fclose(in);
    if (part.parts_id && part.parts_id != run->parts_id)
        status = add_fault(run, node, "is from another run", "");
    else if (status == BINDMAP_ERR_INPUT)
        status = add_fault(run, node, "cannot be read: ", bindmap_last_error());
    else if (status == BINDMAP_OK && part.node != node)
        status = add_fault(run, node, "is that of another node", "");
    else if (status == BINDMAP_OK)
        status = add_part(joined, &part);
    cli_part_release(&part);
    return status;
}

/* ---- The state of the run ---- */

static bool is_overdue(const struct node *node, double time)
{
    return node->has_live_rank && time > node->saved + 2 * node->period + 2;
}

/* Mark the ranks that had ended, or whose part was overdue, when the newest part was saved. What
 * they waited for before that is no evidence of a deadlock. */
static void mark_left_behind(struct joined *joined, double newest)
{
    double latest = 0;
    for (int rank = 0; rank < joined->profile->rank_count; rank++)
        latest = joined->waits[rank].sampled > latest ? joined->waits[rank].sampled : latest;
    for (int i = 0; i < joined->profile->rank_count; i++) {
        struct bm_profile_rank *rank = &joined->profile->ranks[i];
        struct bm_rank_waits *waits = &joined->waits[i];
        if (rank->is_missing)
            continue;
        double margin = rank->waiting.seconds > 0 ? EARLY_SECONDS_IN_WAIT : EARLY_SECONDS;
        rank->now.has_ended_early =
            rank->now.state == BM_RANK_ENDED && waits->sampled < latest - margin;
        waits->may_go_on |=
            rank->now.has_ended_early || is_overdue(&joined->nodes[joined->node_of[i]], newest);
    }
}

/* A job runs as long as one node still renews a part with a live rank. */
static bindmap_status_t find_state(struct joined *joined)
{
    struct bm_profile_run *run = &joined->profile->run;
    const struct node *nodes = joined->nodes;
    double now = bm_clock_seconds(CLOCK_REALTIME), newest = 0;
    bool is_running = false;
    for (int i = 0; i < joined->join->node_count; i++) {
        newest = nodes[i].saved > newest ? nodes[i].saved : newest;
        is_running |= nodes[i].has_live_rank && !is_overdue(&nodes[i], now);
    }
    is_running |= newest <= 0 && now < (double) run->started + FIRST_PART_SECONDS;
    run->state = is_running ? BM_RUN_RUNNING : BM_RUN_STOPPED;
    run->saved = (int64_t) newest;
    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < joined->join->node_count && status == BINDMAP_OK; i++) {
        char seconds[64];
        snprintf(seconds, sizeof seconds, "%.0f s older than the newest", newest - nodes[i].saved);
        status = is_overdue(&nodes[i], newest) ? add_fault(run, i, "is ", seconds) : BINDMAP_OK;
    }
    mark_left_behind(joined, newest);
    return status;
}

bindmap_status_t cli_join_parts(const struct cli_join *join, struct bm_profile *profile)
{
    size_t rank_count = (size_t) profile->rank_count;
    struct joined joined = {join, profile, calloc((size_t) join->node_count, sizeof *joined.nodes),
                            calloc(rank_count, sizeof *joined.waits),
                            .node_of = calloc(rank_count, sizeof *joined.node_of)};
    bindmap_status_t status =
        joined.nodes && joined.waits && joined.node_of ? BINDMAP_OK : bm_fail_memory();
    free(profile->run.faults);
    profile->run.faults = NULL;
    profile->run.fault_count = 0;
    for (size_t i = 0; i < rank_count; i++)
        profile->ranks[i].is_missing = true;
    for (int node = 0; node < join->node_count && status == BINDMAP_OK; node++)
        status = read_node(&joined, node);
    if (status == BINDMAP_OK)
        status = find_state(&joined);
    if (status == BINDMAP_OK)
        status = bm_waits_resolve(profile, joined.waits, &joined.groups);
    if (status == BINDMAP_OK)
        status = bm_groups_to_profile(&joined.groups, profile);
    bm_profile_sort(profile);
    profile->run.parts_id = 0;
    for (size_t i = 0; joined.waits && i < rank_count; i++) {
        free(joined.waits[i].entered);
        free(joined.waits[i].targets);
    }
    bm_groups_clear(&joined.groups);
    free(joined.node_of);
    free(joined.waits);
    free(joined.nodes);
    return status;
}
