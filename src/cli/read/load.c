/* Checks the parts of a saved report against one another, and rebuilds its map and report. */
#include "cli/read/load.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/read/document.h"
#include "cli/read/input.h"
#include "cli/read/join.h"
#include "create/describe.h"
#include "util/error.h"

static int compare_nodes(const void *a, const void *b)
{
    return ((const struct cli_saved_node *) a)->id - ((const struct cli_saved_node *) b)->id;
}

static int compare_ranks(const void *a, const void *b)
{
    return ((const struct cli_saved_rank *) a)->rank - ((const struct cli_saved_rank *) b)->rank;
}

/* In a sorted list, a number differs from its position only if one is repeated or missing. */
static bindmap_status_t check_number(const char *noun, int number, int position)
{
    if (number == position)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_INPUT, "%s %d is %s", noun, number < position ? number : position,
                   number < position ? "there twice" : "missing");
}

/* Sort the nodes and the ranks, and check their numbering. Afterwards node i is nodes[i], and rank
 * i is ranks[i]. */
static bindmap_status_t put_in_order(struct cli_document *document)
{
    if (!document->has_format || document->node_count < 1 || document->rank_count < 1)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "it has no \"%s\"; a report comes from 'bindmap show --json'",
                       !document->has_format  ? "format"
                       : document->rank_count ? "nodes"
                                              : "ranks");
    qsort(document->nodes, (size_t) document->node_count, sizeof *document->nodes, compare_nodes);
    qsort(document->ranks, (size_t) document->rank_count, sizeof *document->ranks, compare_ranks);

    bindmap_status_t status = BINDMAP_OK;
    for (int i = 0; i < document->node_count && status == BINDMAP_OK; i++)
        status = check_number("node", document->nodes[i].id, i);
    int nodes_seen = 0;
    for (int i = 0; i < document->rank_count && status == BINDMAP_OK; i++) {
        int node = document->ranks[i].node;
        status = check_number("rank", document->ranks[i].rank, i);
        if (status == BINDMAP_OK && (node >= document->node_count || node > nodes_seen))
            status = bm_fail(BINDMAP_ERR_INPUT, "rank %d is on node %d, %s", i, node,
                             node >= document->node_count
                                 ? "which is missing"
                                 : "but nodes must be numbered in order of their lowest rank");
        nodes_seen += node == nodes_seen;
    }
    if (status == BINDMAP_OK && nodes_seen < document->node_count)
        return bm_fail(BINDMAP_ERR_INPUT, "node %d has no rank", nodes_seen);
    return status;
}

static bool has_machines(const struct cli_document *document)
{
    for (int i = 0; i < document->node_count; i++)
        if (document->nodes[i].machine < 0)
            return false;
    return document->machine_count > 0;
}

/* Make a stand-in machine for a document that describes none. It has only the CPUs and devices that
 * the ranks name. */
static bindmap_status_t make_minimal_machine(const struct cli_document *document,
                                             bindmap_machine_t **machine)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    bool has_memory = cpus != NULL;
    for (int i = 0; i < document->mask_count && has_memory; i++)
        has_memory = hwloc_bitmap_or(cpus, cpus, document->masks[i]) == 0;
    bindmap_machine_t *minimal = *machine =
        has_memory ? bm_machine_alloc(hwloc_bitmap_weight(cpus), document->device_count) : NULL;
    for (int i = 0, os = -1; minimal && i < minimal->cpu_count; i++) {
        os = hwloc_bitmap_next(cpus, os);
        minimal->cpu[i] = (struct bm_cpu){
            .os = os, .numa_os = -1, .fast_numa_os = -1, .numa_parent = BINDMAP_NODE};
        for (int level = 0; level < BM_LEVELS; level++)
            minimal->cpu[i].index[level] = level == BINDMAP_NODE ? 0 : BINDMAP_ABSENT;
        minimal->cpu[i].index[BINDMAP_PU] = i;
    }
    hwloc_bitmap_free(cpus);
    if (!minimal)
        return bm_fail_memory();
    memcpy((void *) bm_machine_devices(minimal), document->devices,
           (size_t) document->device_count * sizeof *document->devices);
    minimal->order[minimal->level_count++] = BINDMAP_PU;
    minimal->kind[minimal->kind_count++].efficiency = -1;
    return bm_machine_finish(minimal);
}

/* The input of bm_map_describe. The last three arrays are sorted by node, and each of nodes points
 * to its own part of them. */
struct ranks_by_node {
    struct bm_described_node *nodes;
    int *ranks;
    hwloc_bitmap_t *masks;
    hwloc_bitmap_t *launcher_masks;
};

/* Fill the arrays by a counting sort: count each node's ranks, give each node its part of the
 * arrays, and then append the ranks. */
static void group_by_node(const struct cli_document *document,
                          const struct ranks_by_node *ranks_by_node)
{
    for (int i = 0; i < document->rank_count; i++)
        ranks_by_node->nodes[document->ranks[i].node].rank_count++;
    for (int id = 0, first = 0; id < document->node_count; id++) {
        struct bm_described_node *node = &ranks_by_node->nodes[id];
        node->ranks = ranks_by_node->ranks + first;
        node->masks = ranks_by_node->masks + first;
        node->launcher_masks = ranks_by_node->launcher_masks + first;
        first += node->rank_count;
        node->rank_count = 0;
    }
    for (int i = 0; i < document->rank_count; i++) {
        struct bm_described_node *node = &ranks_by_node->nodes[document->ranks[i].node];
        ptrdiff_t at = node->ranks - ranks_by_node->ranks + node->rank_count++;
        ranks_by_node->ranks[at] = i;
        ranks_by_node->masks[at] = document->ranks[i].mask;
        ranks_by_node->launcher_masks[at] = document->ranks[i].launcher_mask;
    }
}

/* If node has the same masks as the node before it, point it to that node's arrays. bm_map_describe
 * then reuses that node's bind map instead of building another. */
static void share_arrays(struct bm_described_node *node, const struct bm_described_node *before)
{
    size_t size = (size_t) node->rank_count * sizeof *node->masks;
    if (node->rank_count == before->rank_count && !memcmp(node->masks, before->masks, size) &&
        !memcmp(node->launcher_masks, before->launcher_masks, size)) {
        node->masks = before->masks;
        node->launcher_masks = before->launcher_masks;
    }
}

static bindmap_status_t describe_nodes(const struct cli_document *document,
                                       const bindmap_machine_t *minimal,
                                       struct bm_described_node *nodes)
{
    long words = 0;
    for (int id = 0; id < document->node_count; id++) {
        const struct cli_saved_node *saved = &document->nodes[id];
        if (!minimal && saved->machine >= document->machine_count)
            return bm_fail(BINDMAP_ERR_INPUT, "node %d has machine %d, which is missing", id,
                           saved->machine);
        nodes[id].name = saved->name;
        nodes[id].machine = minimal ? minimal : document->machines[saved->machine];
        nodes[id].flags = document->is_pretend ? BM_BIND_MAP_PRETEND : 0;
        if (id > 0)
            share_arrays(&nodes[id], &nodes[id - 1]);
        words += (long) nodes[id].rank_count * nodes[id].machine->mask_words;
    }
    if (words > CLI_MAX_MASK_WORDS)
        return bm_fail(BINDMAP_ERR_INPUT, "the masks of its ranks are past the limit of %d MiB",
                       CLI_MAX_MASK_WORDS >> 17);
    return BINDMAP_OK;
}

static bindmap_status_t make_map(const struct cli_document *document, bindmap_t **map)
{
    size_t ranks = (unsigned) document->rank_count;
    struct ranks_by_node ranks_by_node = {
        calloc((unsigned) document->node_count, sizeof *ranks_by_node.nodes),
        calloc(ranks, sizeof *ranks_by_node.ranks),
        calloc(ranks, sizeof *ranks_by_node.masks),
        calloc(ranks, sizeof *ranks_by_node.launcher_masks),
    };
    bindmap_machine_t *minimal = NULL;
    bindmap_status_t status = BINDMAP_OK;
    if (!ranks_by_node.nodes || !ranks_by_node.ranks || !ranks_by_node.masks ||
        !ranks_by_node.launcher_masks)
        status = bm_fail_memory();
    else if (!has_machines(document))
        status = make_minimal_machine(document, &minimal);
    if (status == BINDMAP_OK) {
        group_by_node(document, &ranks_by_node);
        status = describe_nodes(document, minimal, ranks_by_node.nodes);
    }
    if (status == BINDMAP_OK)
        status = bm_map_describe(ranks_by_node.nodes, document->node_count, map);
    free(minimal);
    free(ranks_by_node.nodes);
    free(ranks_by_node.ranks);
    free(ranks_by_node.masks);
    free(ranks_by_node.launcher_masks);
    return status;
}

/* Turn *device from an index in the document's devices into an index in those of the rank's
 * machine. */
static bindmap_status_t find_on_machine(const struct cli_document *document, const bindmap_t *map,
                                        int rank, int *device)
{
    const struct bm_device *named = &document->devices[*device];
    const bindmap_machine_t *machine = bindmap_machine(map, bindmap_node(map, rank));
    *device = cli_find_device(bm_machine_devices(machine), machine->device_count, named);
    if (*device < 0)
        return bm_fail(BINDMAP_ERR_INPUT, "rank %d has the %s %s, which its machine lacks", rank,
                       named->type == BM_DEVICE_GPU ? "GPU" : "NIC", named->pci);
    return BINDMAP_OK;
}

static bindmap_status_t set_rank(struct cli_document *document, struct bm_report *report, int rank)
{
    const struct cli_saved_node *node = &document->nodes[document->ranks[rank].node];
    struct bm_rank_resources copy = document->ranks[rank].resources, *resources = &copy;
    resources->granted = node->granted;
    resources->usable_gpus = node->usable_gpus;
    if (bindmap_local_rank(report->placement.map, rank) == 0)
        resources->texts[BM_TEXT_WITHIN] = node->usable_cpus;
    bindmap_status_t status = resources->nic < 0 ? BINDMAP_OK
                                                 : find_on_machine(document, report->placement.map,
                                                                   rank, &resources->nic);
    for (int i = 0; i < resources->gpu_count && status == BINDMAP_OK; i++)
        status = find_on_machine(document, report->placement.map, rank, &resources->gpus[i].device);
    return status == BINDMAP_OK ? bm_report_set(report, rank, resources) : status;
}

/* Keep the rows and the findings that the document states. Without a description of the machines,
 * they cannot be computed again. */
static bindmap_status_t keep_stated_results(struct cli_document *document, struct bm_report *report)
{
    report->placement.stated_rows =
        calloc((size_t) document->rank_count, sizeof *report->placement.stated_rows);
    if (!report->placement.stated_rows)
        return bm_fail_memory();
    for (int i = 0; i < document->rank_count; i++)
        memcpy(report->placement.stated_rows[i].index, document->ranks[i].index,
               sizeof document->ranks[i].index);

    report->placement.findings = document->findings;
    document->findings = (struct bm_findings){0};
    for (int id = 0; id < BM_FINDING_IDS; id++) {
        const struct bm_finding *finding = &report->placement.findings.of[id];
        for (int i = 0; i < finding->rank_count; i++)
            if (finding->ranks[i] >= document->rank_count)
                return bm_fail(BINDMAP_ERR_INPUT,
                               "the finding \"%s\" names rank %d, which is missing",
                               bm_finding_name(id), finding->ranks[i]);
    }
    return BINDMAP_OK;
}

/* Move the profile, and each rank's figures, from the document to report. */
static bindmap_status_t make_profile(struct cli_document *document, struct bm_report *report)
{
    const bindmap_t *map = report->placement.map;
    struct bm_profile *profile = report->profile = document->profile;
    document->profile = NULL;
    if (!(profile->ranks = calloc((size_t) document->rank_count, sizeof *profile->ranks)))
        return bm_fail_memory();
    profile->rank_count = document->rank_count;
    for (int rank = 0; rank < profile->rank_count; rank++) {
        profile->ranks[rank] = document->ranks[rank].profile;
        profile->ranks[rank].host = bindmap_node_name(map, bindmap_node(map, rank));
        document->ranks[rank].profile = (struct bm_profile_rank){0};
    }
    return cli_profile_finish(profile, document->node_count);
}

static bindmap_status_t make_report(struct cli_document *document, const bindmap_t *map,
                                    struct bm_report **report)
{
    bindmap_status_t status = bm_report_new(map, bm_syntax_name(document->launcher), report);
    if (status != BINDMAP_OK)
        return status;
    (*report)->is_plan = document->is_plan;
    for (int rank = 0; rank < document->rank_count && status == BINDMAP_OK; rank++)
        status = set_rank(document, *report, rank);
    if (status == BINDMAP_OK && document->is_profile)
        status = make_profile(document, *report);
    return status == BINDMAP_OK && !has_machines(document) ? keep_stated_results(document, *report)
                                                           : status;
}

bindmap_status_t cli_load(FILE *in, bindmap_t **map, struct bm_report **report)
{
    struct cli_document document = {0};
    bindmap_t *made_map = NULL;
    struct bm_report *made = NULL;
    bindmap_status_t status = cli_document_read(in, &document);
    if (status == BINDMAP_OK)
        status = put_in_order(&document);
    if (status == BINDMAP_OK)
        status = make_map(&document, &made_map);
    if (status == BINDMAP_OK)
        status = make_report(&document, made_map, &made);
    cli_document_release(&document);
    if (status != BINDMAP_OK) {
        bm_report_free(made);
        bindmap_free(&made_map);
        return status;
    }
    *map = made_map;
    *report = made;
    return BINDMAP_OK;
}

struct results {
    bindmap_t **map;
    struct bm_report **report;
    struct stat file; /* the one that was read */
};

static bindmap_status_t load(FILE *in, void *context)
{
    struct results *results = context;
    fstat(fileno(in), &results->file);
    return cli_load(in, results->map, results->report);
}

static bool has_been_replaced(const char *path, const struct stat *read)
{
    struct stat now;
    return stat(path, &now) == 0 && now.st_ino != read->st_ino;
}

bindmap_status_t cli_load_file(const char *path, bindmap_t **map, struct bm_report **report)
{
    for (;;) {
        struct results results = {.map = map, .report = report};
        bindmap_status_t status = cli_read_file(path, load, &results);
        if (status != BINDMAP_OK || !(*report)->profile || !(*report)->profile->run.parts_id)
            return status;
        char *target = strcmp(path, "-") != 0 ? realpath(path, NULL) : NULL;
        struct cli_join join = {.path = target, .node_count = bindmap_node_count(*map)};
        status = target ? cli_join_parts(&join, (*report)->profile)
                        : bm_fail(BINDMAP_ERR_INPUT,
                                  "the figures of an unfinished job are in a folder beside its "
                                  "profile, so give the profile's path in place of a pipe");
        free(target);
        /* A job that finishes replaces its profile, and then removes the parts. */
        if (status == BINDMAP_OK && !has_been_replaced(path, &results.file))
            return BINDMAP_OK;
        bm_report_free(*report);
        *report = NULL;
        bindmap_free(map);
        if (status != BINDMAP_OK)
            return status;
    }
}
