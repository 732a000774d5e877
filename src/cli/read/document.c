/* Parses the JSON of a saved report into a struct cli_document, and enforces the size limits. */
#include "cli/read/document.h"

#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/error.h"

/* Append a zeroed element to an array of count elements, and return the array. The caller
 * increments count. If *status holds a failure, earlier or new, the array is returned unchanged. */
static void *grow(void *array, int count, int limit, size_t size, bindmap_status_t *status)
{
    if (*status == BINDMAP_OK && count >= limit)
        *status = bm_fail(BINDMAP_ERR_INPUT, "there are more than the limit of %d", limit);
    if (*status == BINDMAP_OK && !bm_array_make_room(&array, count, size))
        *status = bm_fail_memory();
    return array;
}

static bindmap_status_t read_machine(struct cli_document *document, const json_t *object)
{
    bindmap_status_t status = BINDMAP_OK;
    document->machines = grow(document->machines, document->machine_count, CLI_MAX_NODES,
                              sizeof *document->machines, &status);
    if (status == BINDMAP_OK)
        status = cli_machine_read(object, &document->machines[document->machine_count]);
    if (status != BINDMAP_OK)
        return status;
    document->machine_cpus += document->machines[document->machine_count++]->cpu_count;
    if (document->machine_cpus > CLI_MAX_MACHINE_CPUS)
        return bm_fail(BINDMAP_ERR_INPUT, "together they have more than the limit of %d CPUs",
                       CLI_MAX_MACHINE_CPUS);
    return BINDMAP_OK;
}

static bindmap_status_t read_node(struct cli_document *document, const json_t *object)
{
    bindmap_status_t status = BINDMAP_OK;
    document->nodes = grow(document->nodes, document->node_count, CLI_MAX_NODES,
                           sizeof *document->nodes, &status);
    if (status != BINDMAP_OK)
        return status;
    struct cli_saved_node *node = &document->nodes[document->node_count++];
    node->id = cli_get_int(object, "id", 0, CLI_MAX_NODES - 1, &status);
    node->machine = cli_get_int_or(object, "machine", CLI_MAX_NODES - 1, -1, &status);
    node->granted = cli_get_int_or(object, "granted_cpus", INT32_MAX, 0, &status);
    node->usable_gpus = cli_get_int_or(object, "usable_gpus", BM_MAX_DEVICES, 0, &status);
    node->usable_cpus = cli_copy_text(object, "usable_cpus", &status);
    node->name = strndup(cli_get_text(object, "hostname", &status), BM_NAME_SIZE - 1);
    return node->name ? status : bm_fail_memory();
}

/* Return the mask for the CPU list text, which is parsed only the first time that it occurs. The
 * document owns the mask. Check *status before using it. */
static hwloc_bitmap_t intern_mask(struct cli_document *document, const char *text,
                                  bindmap_status_t *status)
{
    const json_t *position = json_object_get(document->mask_positions, text);
    if (position)
        return document->masks[json_integer_value(position)];

    document->masks = grow(document->masks, document->mask_count, 2 * CLI_MAX_RANKS,
                           sizeof *document->masks, status);
    if (*status != BINDMAP_OK)
        return NULL;
    hwloc_bitmap_t mask = document->masks[document->mask_count] = hwloc_bitmap_alloc();
    if (!mask || json_object_set_new(document->mask_positions, text,
                                     json_integer(document->mask_count++)) < 0)
        *status = bm_fail_memory();
    else
        *status = bm_cpulist_parse(text, mask);
    if (*status == BINDMAP_OK &&
        (document->mask_words += hwloc_bitmap_last(mask) / 64 + 1) > CLI_MAX_MASK_WORDS)
        *status = bm_fail(BINDMAP_ERR_INPUT, "their masks are past the limit of %d MiB",
                          CLI_MAX_MASK_WORDS >> 17);
    return mask;
}

/* Return the index of a GPU or NIC in document->devices, and add the device if it is new. */
static int intern_device(struct cli_document *document, const json_t *object, int type,
                         bindmap_status_t *status)
{
    struct bm_device device = {.type = type, .cpu_count = 1, .order = -1};
    snprintf(device.pci, sizeof device.pci, "%s", cli_get_text(object, "pci", status));
    device.part = (uint8_t) cli_get_int_or(object, "part", BM_MAX_GPU_PARTS - 1, 0, status);
    device.part_count = device.part ? BM_MAX_GPU_PARTS : 0;
    if (type == BM_DEVICE_NIC)
        snprintf(device.name, sizeof device.name, "%s", cli_get_text_or(object, "name", status));
    int position = cli_find_device(document->devices, document->device_count, &device);
    if (position >= 0)
        return position;
    if (document->device_count == BM_MAX_DEVICES) {
        *status = bm_fail(BINDMAP_ERR_INPUT, "they name more than the limit of %d devices",
                          BM_MAX_DEVICES);
        return 0;
    }
    document->devices[document->device_count] = device;
    return document->device_count++;
}

static bindmap_status_t read_resources(struct cli_document *document, const json_t *object,
                                       struct bm_rank_resources *resources)
{
    bindmap_status_t status = BINDMAP_OK;
    const json_t *nic = json_object_get(object, "nic");
    const json_t *gpus = cli_get_list(object, "gpus", BM_MAX_GPUS, &status);
    resources->texts[BM_TEXT_PLACES] = cli_copy_text(object, "omp_places", &status);
    resources->texts[BM_TEXT_PROC_BIND] = cli_copy_text(object, "omp_proc_bind", &status);
    resources->texts[BM_TEXT_MEMORY] = cli_copy_text(object, "memory", &status);
    resources->texts[BM_TEXT_THREAD_VARIABLES] = cli_copy_text(object, "thread_variables", &status);
    resources->texts[BM_TEXT_CLAIMED] = cli_copy_text(object, "claimed_cpus", &status);
    if (json_is_true(json_object_get(object, "lends")) &&
        !(resources->texts[BM_TEXT_LENDS] = strdup("yes")))
        return bm_fail_memory();
    resources->quota.cpus = (uint16_t) cli_get_int_or(object, "quota_cpus", UINT16_MAX, 0, &status);
    resources->quota.cgroup =
        (uint16_t) cli_get_int_or(object, "quota_group", UINT16_MAX, 0, &status);
    resources->threads = cli_get_int_or(object, "threads", BM_MAX_THREADS, 0, &status);
    resources->nic =
        json_is_object(nic) ? intern_device(document, nic, BM_DEVICE_NIC, &status) : -1;
    if (json_array_size(gpus) &&
        !(resources->gpus = calloc(json_array_size(gpus), sizeof *resources->gpus)))
        return bm_fail_memory();
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *entry = json_array_get(gpus, i);
        /* A GPU with a UUID and no PCI address is a MIG instance. */
        if (!*cli_get_text(entry, "pci", &status) && !resources->texts[BM_TEXT_MIG] &&
            (resources->texts[BM_TEXT_MIG] = cli_copy_text(entry, "uuid", &status)))
            continue;
        struct bm_gpu_use *gpu = &resources->gpus[resources->gpu_count++];
        gpu->device = intern_device(document, entry, BM_DEVICE_GPU, &status);
        gpu->number = cli_get_int_or(entry, "number", INT32_MAX, -1, &status);
        snprintf(gpu->uuid, sizeof gpu->uuid, "%s", cli_get_text_or(entry, "uuid", &status));
    }
    return status;
}

/* Read a rank's "levels" into its row: the index of its object at each level. */
static void read_row(json_t *levels, int32_t *index, bindmap_status_t *status)
{
    for (int level = 0; level < BM_LEVELS; level++)
        index[level] = level == BINDMAP_NODE ? 0 : BINDMAP_ABSENT;
    for (void *at = json_object_iter(levels); at; at = json_object_iter_next(levels, at)) {
        bindmap_level_t level = bm_level_parse(json_object_iter_key(at));
        const json_t *cell = json_object_iter_value(at);
        if (level > BINDMAP_NODE && !json_is_null(cell))
            index[level] =
                cli_as_int(cell, bindmap_level_name(level), BINDMAP_SPANS, BM_MAX_CPUS - 1, status);
    }
}

static bindmap_status_t read_rank(struct cli_document *document, const json_t *object)
{
    bindmap_status_t status = BINDMAP_OK;
    document->ranks = grow(document->ranks, document->rank_count, CLI_MAX_RANKS,
                           sizeof *document->ranks, &status);
    if (status != BINDMAP_OK)
        return status;
    struct cli_saved_rank *rank = &document->ranks[document->rank_count++];
    rank->rank = cli_get_int(object, "rank", 0, CLI_MAX_RANKS - 1, &status);
    rank->node = cli_get_int(object, "node", 0, CLI_MAX_NODES - 1, &status);
    rank->mask = intern_mask(document, cli_get_text(object, "cpus", &status), &status);
    const char *launcher_mask = cli_get_text_or(object, "launcher_cpus", &status);
    if (*launcher_mask)
        rank->launcher_mask = intern_mask(document, launcher_mask, &status);
    read_row(json_object_get(object, "levels"), rank->index, &status);
    document->is_profile |= json_object_get(object, "sent") != NULL;
    if (status == BINDMAP_OK)
        status = cli_profile_read_rank(object, &rank->profile);
    return status == BINDMAP_OK ? read_resources(document, object, &rank->resources) : status;
}

static bindmap_status_t read_call(struct cli_document *document, const json_t *object)
{
    document->is_profile = true;
    return cli_profile_read_call(object, document->profile);
}

static bindmap_status_t read_group(struct cli_document *document, const json_t *object)
{
    return cli_profile_read_group(object, document->profile);
}

/* Read one finding. Findings with the same id are merged, and ids that this version does not know
 * are skipped. */
static bindmap_status_t read_finding(struct cli_document *document, const json_t *object)
{
    const char *name = json_string_value(json_object_get(object, "id"));
    int id = 0;
    while (name && id < BM_FINDING_IDS && strcmp(name, bm_finding_name(id)) != 0)
        id++;
    if (!name || id == BM_FINDING_IDS)
        return BINDMAP_OK;

    bindmap_status_t status = BINDMAP_OK;
    struct bm_finding *finding = &document->findings.of[id];
    finding->is_error |= !strcmp(cli_get_text_or(object, "severity", &status), "error");
    if (finding->rank_count == 0) {
        snprintf(finding->message, sizeof finding->message, "%s",
                 cli_get_text_or(object, "message", &status));
        snprintf(finding->fix, sizeof finding->fix, "%s", cli_get_text_or(object, "fix", &status));
    }
    const json_t *ranks = cli_get_list(object, "ranks", CLI_MAX_RANKS, &status);
    for (size_t i = 0; i < json_array_size(ranks) && status == BINDMAP_OK; i++) {
        finding->ranks =
            grow(finding->ranks, finding->rank_count, CLI_MAX_RANKS, sizeof(int), &status);
        if (status == BINDMAP_OK)
            finding->ranks[finding->rank_count++] =
                cli_as_int(json_array_get(ranks, i), "ranks", 0, CLI_MAX_RANKS - 1, &status);
    }
    return status;
}

/* The cli_value_reader for a report. Unknown keys are ignored. */
static bindmap_status_t read_value(void *context, const char *key, json_t *value, bool is_element)
{
    static const struct {
        const char *key;
        bindmap_status_t (*read)(struct cli_document *document, const json_t *object);
    } lists[] = {
        {"ranks", read_rank},       {"nodes", read_node}, {"machines", read_machine},
        {"findings", read_finding}, {"calls", read_call}, {"groups", read_group},
    };
    struct cli_document *document = context;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        if (strcmp(key, lists[i].key) != 0)
            continue;
        if (!is_element || !json_is_object(value))
            return bm_fail(BINDMAP_ERR_INPUT, "\"%s\" must be a list of objects", key);
        return lists[i].read(document, value);
    }
    if (!strcmp(key, "format")) {
        document->has_format = true;
        return cli_check_format(value, BM_REPORT_FORMAT);
    }
    if (!strcmp(key, "run") && json_is_object(value)) {
        document->is_profile = true;
        return cli_profile_read_run(value, &document->profile->run);
    }
    if (!strcmp(key, "launcher"))
        document->launcher = bm_syntax_parse(json_string_value(value));
    if (!strcmp(key, "pretend"))
        document->is_pretend = json_is_true(value);
    if (!strcmp(key, "plan"))
        document->is_plan = json_is_true(value);
    return BINDMAP_OK;
}

bindmap_status_t cli_document_read(FILE *in, struct cli_document *document)
{
    document->mask_positions = json_object();
    document->profile = calloc(1, sizeof *document->profile);
    return document->mask_positions && document->profile
               ? cli_scan(in, "a report", "bindmap show --json", read_value, document)
               : bm_fail_memory();
}

void cli_document_release(struct cli_document *document)
{
    for (int i = 0; i < document->machine_count; i++)
        free(document->machines[i]);
    for (int i = 0; i < document->node_count; i++) {
        free(document->nodes[i].name);
        free(document->nodes[i].usable_cpus);
    }
    for (int i = 0; i < document->rank_count; i++) {
        bm_profile_rank_release(&document->ranks[i].profile);
        bm_rank_resources_free(&document->ranks[i].resources);
    }
    for (int i = 0; i < document->mask_count; i++)
        hwloc_bitmap_free(document->masks[i]);
    for (int id = 0; id < BM_FINDING_IDS; id++)
        free(document->findings.of[id].ranks);
    free(document->machines);
    free(document->nodes);
    free(document->ranks);
    free(document->masks);
    bm_profile_free(document->profile);
    json_decref(document->mask_positions);
}
