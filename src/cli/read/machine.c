/* Rebuilds a machine from its JSON description in a saved report. */
#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "cli/read/document.h"
#include "util/error.h"

/* Return the field name, which must be a list with an element for each CPU. Otherwise fail and
 * return NULL. */
static json_t *get_column(const json_t *object, const char *name, int cpu_count,
                          bindmap_status_t *status)
{
    json_t *list = json_object_get(object, name);
    if (json_array_size(list) == (size_t) cpu_count)
        return list;
    if (*status == BINDMAP_OK)
        *status =
            bm_fail(BINDMAP_ERR_INPUT, "\"%s\" must be a list with an entry for each CPU", name);
    return NULL;
}

/* Return the OS number of the NUMA node that the list name has for cpu, or fallback if it has
 * none. */
static int read_numa_number(const json_t *object, const char *name, size_t cpu, int fallback,
                            bindmap_status_t *status)
{
    const json_t *number = json_array_get(json_object_get(object, name), cpu);
    return number ? cli_as_int(number, name, -1, INT32_MAX, status) : fallback;
}

static void read_cpus(const json_t *object, bindmap_machine_t *machine, bindmap_status_t *status)
{
    const json_t *numbers = json_object_get(object, "cpus");
    const json_t *kinds = get_column(object, "cpu_kinds", machine->cpu_count, status);
    const char *text = cli_get_text(object, "allowed", status);
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (*status == BINDMAP_OK && (*text || !allowed))
        *status = allowed ? bm_cpulist_parse(text, allowed) : bm_fail_memory();

    for (size_t i = 0; i < (size_t) machine->cpu_count && *status == BINDMAP_OK; i++) {
        struct bm_cpu *cpu = &machine->cpu[i];
        for (int level = 0; level < BM_LEVELS; level++)
            cpu->index[level] = level == BINDMAP_NODE ? 0 : BINDMAP_ABSENT;
        cpu->os = cli_as_int(json_array_get(numbers, i), "cpus", 0, BM_MAX_CPUS - 1, status);
        cpu->kind = (uint8_t) cli_as_int(json_array_get(kinds, i), "cpu_kinds", 0, BM_MAX_KINDS - 1,
                                         status);
        cpu->allowed = hwloc_bitmap_isset(allowed, (unsigned) cpu->os) != 0;
        cpu->numa_os = read_numa_number(object, "memories", i, -1, status);
        cpu->fast_numa_os = read_numa_number(object, "fast_memories", i, cpu->numa_os, status);
        cpu->numa_parent = BINDMAP_NODE;
    }
    hwloc_bitmap_free(allowed);
}

static void read_kinds(const json_t *object, bindmap_machine_t *machine, bindmap_status_t *status)
{
    const json_t *list = cli_get_list(object, "kinds", BM_MAX_KINDS, status);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        struct bm_kind *kind = &machine->kind[machine->kind_count++];
        kind->efficiency = cli_get_int_or(entry, "efficiency", INT32_MAX, -1, status);
        const char *name = cli_get_text_or(entry, "core_type", status);
        for (int type = BINDMAP_CORE_PERFORMANCE; type <= BINDMAP_CORE_EFFICIENCY; type++)
            if (!strcmp(name, bm_core_type_name(type)))
                kind->core_type = type;
    }
}

/* Read the machine's levels, and each CPU's index at them. A level that only a later version of
 * bindmap knows is skipped. */
static void read_levels(const json_t *object, bindmap_machine_t *machine, bindmap_status_t *status)
{
    const json_t *list = cli_get_list(object, "levels", BM_LEVELS, status);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        bindmap_level_t level = bm_level_parse(cli_get_text(entry, "type", status));
        const json_t *column = get_column(entry, "index", machine->cpu_count, status);
        if (level <= BINDMAP_NODE || !column)
            continue;
        machine->order[machine->level_count++] = (uint8_t) level;
        for (size_t cpu = 0; cpu < (size_t) machine->cpu_count; cpu++)
            if (!json_is_null(json_array_get(column, cpu)))
                machine->cpu[cpu].index[level] =
                    cli_as_int(json_array_get(column, cpu), "index", 0, BM_MAX_CPUS - 1, status);
    }
}

static void read_device(const json_t *entry, struct bm_device *device, bindmap_status_t *status)
{
    device->type =
        strcmp(cli_get_text(entry, "type", status), "gpu") ? BM_DEVICE_NIC : BM_DEVICE_GPU;
    device->vendor = (uint32_t) cli_get_int_or(entry, "vendor", UINT16_MAX, 0, status);
    device->first_cpu = cli_get_int(entry, "first_cpu", 0, BM_MAX_CPUS - 1, status);
    device->cpu_count = cli_get_int(entry, "cpu_count", 1, BM_MAX_CPUS, status);
    device->order = -1;
    device->is_spare = json_is_true(json_object_get(entry, "spare"));
    snprintf(device->pci, sizeof device->pci, "%s", cli_get_text(entry, "pci", status));
    snprintf(device->name, sizeof device->name, "%s", cli_get_text_or(entry, "name", status));
}

static int count_parts(const json_t *entry, bindmap_status_t *status)
{
    int parts = cli_get_int_or(entry, "parts", BM_MAX_GPU_PARTS, 1, status);
    return parts > 1 ? parts : 1;
}

/* A GPU that is split into parts has one entry in the JSON, but a struct bm_device for each
 * part. */
static void read_devices(const json_t *list, struct bm_device *device, bindmap_status_t *status)
{
    for (size_t i = 0; i < json_array_size(list) && *status == BINDMAP_OK; i++) {
        int parts = count_parts(json_array_get(list, i), status);
        for (int part = 0; part < parts; part++, device++) {
            read_device(json_array_get(list, i), device, status);
            device->part = (uint8_t) part;
            device->part_count = (uint8_t) (parts > 1 ? parts : 0);
        }
    }
}

bindmap_status_t cli_machine_read(const json_t *object, bindmap_machine_t **machine)
{
    bindmap_status_t status = BINDMAP_OK;
    size_t cpu_count = json_array_size(cli_get_list(object, "cpus", BM_MAX_CPUS, &status));
    const json_t *devices = cli_get_list(object, "devices", BM_MAX_DEVICES, &status);
    int device_count = 0;
    for (size_t i = 0; i < json_array_size(devices); i++)
        device_count += count_parts(json_array_get(devices, i), &status);
    bindmap_machine_t *made = bm_machine_alloc((int) cpu_count, device_count);
    if (!made)
        return bm_fail_memory();

    snprintf(made->model, sizeof made->model, "%s", cli_get_text_or(object, "model", &status));
    read_cpus(object, made, &status);
    read_kinds(object, made, &status);
    read_levels(object, made, &status);
    read_devices(devices, (struct bm_device *) bm_machine_devices(made), &status);
    if (status == BINDMAP_OK)
        status = bm_machine_finish(made);
    if (status == BINDMAP_OK)
        *machine = made;
    else
        free(made);
    return status;
}

int cli_find_device(const struct bm_device *devices, int count, const struct bm_device *device)
{
    for (int i = 0; i < count; i++)
        if (devices[i].type == device->type && devices[i].part == device->part &&
            !strcasecmp(devices[i].pci, device->pci) &&
            (device->type == BM_DEVICE_GPU || !strcmp(devices[i].name, device->name)))
            return i;
    return -1;
}
