/* Write a report as JSON, in the format of docs/report.md. The text is streamed, so its memory use
 * does not grow with the number of ranks. The output is all ASCII. */
#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "report/json.h"
#include "report/report.h"
#include "util/error.h"
#include "util/file.h"

struct writer {
    FILE *out;
    const struct bm_placement *job;
    char *list; /* scratch space of BM_LIST_SIZE bytes, for formatting CPU lists */
    int machine_count;
    const bindmap_machine_t **machines; /* each distinct machine once */
    int *machine_of;                    /* by node: a position in machines */
};

static void put_index(FILE *out, int index)
{
    if (index == BINDMAP_ABSENT)
        fputs("null", out);
    else
        fprintf(out, "%d", index);
}

/* ---- Machines ---- */

/* Fill in writer->machines and writer->machine_of. Each entry of job->alike is a set of nodes with
 * the same machine and placement, so only its first node is looked at. */
static void list_machines(struct writer *writer)
{
    const struct bm_placement *job = writer->job;
    for (const struct bm_alike_nodes *alike = job->alike; alike < job->alike + job->alike_count;
         alike++) {
        const bindmap_machine_t *machine = bindmap_machine(job->map, alike->nodes[0]);
        int id = 0;
        while (id < writer->machine_count &&
               (writer->machines[id]->size != machine->size ||
                memcmp(writer->machines[id], machine, machine->size) != 0))
            id++;
        if (id == writer->machine_count)
            writer->machines[writer->machine_count++] = machine;
        for (int i = 0; i < alike->node_count; i++)
            writer->machine_of[alike->nodes[i]] = id;
    }
}

static int memory_of(const struct bm_cpu *cpu, bool is_fast)
{
    return is_fast ? cpu->fast_numa_os : cpu->numa_os;
}

/* Write "memories", the NUMA node of each CPU, or with is_fast "fast_memories", each CPU's local
 * NUMA node with the most bandwidth. The first is left out if no CPU has a NUMA node, and the
 * second if it equals the first. The caller has left the previous JSON array open: this closes it,
 * and leaves the new array open instead. */
static void put_memories(FILE *out, const bindmap_machine_t *machine, bool is_fast)
{
    bool is_needed = false;
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++)
        is_needed |= memory_of(cpu, is_fast) != (is_fast ? cpu->numa_os : -1);
    if (is_needed)
        fprintf(out, "],\n   \"%s\": [", is_fast ? "fast_memories" : "memories");
    for (int i = 0; is_needed && i < machine->cpu_count; i++)
        fprintf(out, "%s%d", i ? "," : "", memory_of(&machine->cpu[i], is_fast));
}

static void put_cpus(const struct writer *writer, const bindmap_machine_t *machine)
{
    FILE *out = writer->out;
    uint64_t allowed[BM_MAX_CPUS / 64] = {0};
    fputs(",\n   \"cpus\": [", out);
    for (int i = 0; i < machine->cpu_count; i++) {
        int os = machine->cpu[i].os;
        fprintf(out, "%s%d", i ? "," : "", os);
        allowed[os / 64] |= (uint64_t) (machine->cpu[i].allowed != 0) << os % 64;
    }
    bm_json_string(out, "],\n   \"allowed\": ",
                   bm_list_mask(writer->list, BM_LIST_SIZE, allowed, machine->mask_words));
    fputs(",\n   \"cpu_kinds\": [", out);
    for (int i = 0; i < machine->cpu_count; i++)
        fprintf(out, "%s%d", i ? "," : "", machine->cpu[i].kind);
    put_memories(out, machine, false);
    put_memories(out, machine, true);
    fputs("],\n   \"kinds\": [", out);
    for (int i = 0; i < machine->kind_count; i++) {
        fprintf(out, "%s{\"efficiency\": %d", bm_json_comma(i), machine->kind[i].efficiency);
        bm_json_string(out, ", \"core_type\": ", bm_core_type_name(machine->kind[i].core_type));
        fputc('}', out);
    }
    fputc(']', out);
}

static void put_levels(FILE *out, const bindmap_machine_t *machine)
{
    fputs(",\n   \"levels\": [", out);
    for (int i = 0; i < machine->level_count; i++) {
        fprintf(out, "%s  {\"type\": \"%s\", \"index\": [", bm_json_line_break(i),
                bindmap_level_name(machine->order[i]));
        for (int cpu = 0; cpu < machine->cpu_count; cpu++) {
            fputs(cpu ? "," : "", out);
            put_index(out, machine->cpu[cpu].index[machine->order[i]]);
        }
        fputs("]}", out);
    }
    fputc(']', out);
}

/* Write the GPUs and NICs. A GPU that is divided into partitions or tiles has an entry for each in
 * the machine, but is written once, with their number as "parts". */
static void put_devices(FILE *out, const bindmap_machine_t *machine)
{
    fputs(",\n   \"devices\": [", out);
    for (int i = 0; i < machine->device_count; i++) {
        const struct bm_device *device = &bm_machine_devices(machine)[i];
        if (device->part > 0)
            continue;
        fprintf(out, "%s  {\"type\": \"%s\"", bm_json_line_break(i),
                device->type == BM_DEVICE_GPU ? "gpu" : "nic");
        bm_json_string(out, ", \"pci\": ", device->pci);
        bm_json_string(out, ", \"name\": ", device->name);
        if (device->part_count)
            fprintf(out, ", \"parts\": %d", device->part_count);
        fprintf(out, ", \"vendor\": %u, \"spare\": %s, \"first_cpu\": %d, \"cpu_count\": %d}",
                device->vendor, bm_json_boolean(device->is_spare), device->first_cpu,
                device->cpu_count);
    }
    fputc(']', out);
}

static void put_machines(struct writer *writer)
{
    list_machines(writer);
    fputs(",\n \"machines\": [", writer->out);
    for (int id = 0; id < writer->machine_count; id++) {
        fputs(bm_json_line_break(id), writer->out);
        bm_json_string(writer->out, "{\"model\": ", writer->machines[id]->model);
        put_cpus(writer, writer->machines[id]);
        put_levels(writer->out, writer->machines[id]);
        put_devices(writer->out, writer->machines[id]);
        fputc('}', writer->out);
    }
    fputc(']', writer->out);
}

/* ---- Nodes, ranks and findings ---- */

static void put_nodes(const struct writer *writer)
{
    const struct bm_placement *job = writer->job;
    fputs(",\n \"nodes\": [", writer->out);
    for (int node = 0; node < bindmap_node_count(job->map); node++) {
        fprintf(writer->out, "%s{\"id\": %d", bm_json_line_break(node), node);
        bm_json_string(writer->out, ", \"hostname\": ", bindmap_node_name(job->map, node));
        if (!job->stated_rows)
            fprintf(writer->out, ", \"machine\": %d", writer->machine_of[node]);
        const struct bm_rank_resources *resources =
            &job->ranks[bindmap_node_leader(job->map, node)];
        if (resources->granted)
            fprintf(writer->out, ", \"granted_cpus\": %d", resources->granted);
        bm_json_optional(writer->out, ", \"usable_cpus\": ", resources->texts[BM_TEXT_WITHIN]);
        if (resources->usable_gpus)
            fprintf(writer->out, ", \"usable_gpus\": %d", resources->usable_gpus);
        fputc('}', writer->out);
    }
    fputc(']', writer->out);
}

/* Write a rank's index at each level. The common levels are always written, and the others only if
 * the machine or the row has them. */
static void put_row(FILE *out, const struct bm_row *row, const bindmap_machine_t *machine)
{
    static const unsigned always = 1U << BINDMAP_PACKAGE | 1U << BINDMAP_NUMA | 1U << BINDMAP_L3 |
                                   1U << BINDMAP_L2 | 1U << BINDMAP_CORE | 1U << BINDMAP_PU;
    fputs(", \"levels\": {", out);
    for (int level = BINDMAP_PACKAGE; level < BM_LEVELS; level++) {
        if (!(always >> level & 1) && !machine->count[level] && row->index[level] == BINDMAP_ABSENT)
            continue;
        fprintf(out, "%s\"%s\": ", bm_json_comma(level - BINDMAP_PACKAGE),
                bindmap_level_name((bindmap_level_t) level));
        put_index(out, row->index[level]);
    }
    fputc('}', out);
}

/* Write a rank's GPUs, NIC, OpenMP settings and memory policy. */
static void put_resources(FILE *out, const struct bm_rank_resources *resources,
                          const struct bm_device *devices)
{
    fputs(", \"gpus\": [", out);
    for (int i = 0; i < resources->gpu_count; i++) {
        const struct bm_gpu_use *gpu = &resources->gpus[i];
        fputs(bm_json_comma(i), out);
        bm_json_string(out, "{\"pci\": ", devices[gpu->device].pci);
        if (devices[gpu->device].part_count)
            fprintf(out, ", \"part\": %d", devices[gpu->device].part);
        if (gpu->number >= 0)
            fprintf(out, ", \"number\": %d", gpu->number);
        if (gpu->uuid[0])
            bm_json_string(out, ", \"uuid\": ", gpu->uuid);
        fputc('}', out);
    }
    if (resources->texts[BM_TEXT_MIG]) {
        fputs(bm_json_comma(resources->gpu_count), out);
        bm_json_string(out,
                       "{\"pci\": \"\", \"number\": 0, \"uuid\": ", resources->texts[BM_TEXT_MIG]);
        fputc('}', out);
    }
    fputc(']', out);
    if (resources->nic >= 0) {
        bm_json_string(out, ", \"nic\": {\"pci\": ", devices[resources->nic].pci);
        bm_json_string(out, ", \"name\": ", devices[resources->nic].name);
        fputc('}', out);
    }
    if (resources->threads)
        fprintf(out, ", \"threads\": %d", resources->threads);
    bm_json_optional(out, ", \"thread_variables\": ", resources->texts[BM_TEXT_THREAD_VARIABLES]);
    if (resources->quota.cpus)
        fprintf(out, ", \"quota_cpus\": %d, \"quota_group\": %d", resources->quota.cpus,
                resources->quota.cgroup);
    bm_json_optional(out, ", \"claimed_cpus\": ", resources->texts[BM_TEXT_CLAIMED]);
    fputs(resources->texts[BM_TEXT_LENDS] ? ", \"lends\": true" : "", out);
    bm_json_optional(out, ", \"omp_places\": ", resources->texts[BM_TEXT_PLACES]);
    bm_json_optional(out, ", \"omp_proc_bind\": ", resources->texts[BM_TEXT_PROC_BIND]);
    bm_json_optional(out, ", \"memory\": ", resources->texts[BM_TEXT_MEMORY]);
}

static void put_rank(const struct writer *writer, int rank, const struct bm_profile *profile)
{
    const struct bm_placement *job = writer->job;
    FILE *out = writer->out;
    int node = bindmap_node(job->map, rank);
    const bindmap_machine_t *machine = bindmap_machine(job->map, node);
    int words;
    const uint64_t *mask = bm_map_mask(job->map, rank, &words);
    fprintf(out, "%s{\"rank\": %d, \"node\": %d, \"local_rank\": %d, \"cpus\": \"%s\"",
            bm_json_line_break(rank), rank, node, bindmap_local_rank(job->map, rank),
            bm_list_mask(writer->list, BM_LIST_SIZE, mask, words));
    mask = bm_map_launcher_mask(job->map, rank, &words);
    if (*bm_list_mask(writer->list, BM_LIST_SIZE, mask, words))
        fprintf(out, ", \"launcher_cpus\": \"%s\"", writer->list);
    put_row(out, bm_placement_row(job, rank), machine);
    if (!job->stated_rows)
        fprintf(out, ", \"cpu_kind\": %d", bm_placement_row(job, rank)->kind);
    put_resources(out, &job->ranks[rank], bm_machine_devices(machine));
    if (profile)
        bm_profile_write_rank(out, &profile->ranks[rank]);
    fputc('}', out);
}

static void put_findings(FILE *out, const struct bm_findings *findings)
{
    fputs(",\n \"findings\": [", out);
    for (int id = 0, written = 0; id < BM_FINDING_IDS; id++) {
        const struct bm_finding *finding = bm_finding(findings, id);
        if (!finding)
            continue;
        fprintf(out, "%s{\"id\": \"%s\", \"severity\": \"%s\", \"ranks\": [",
                bm_json_line_break(written++), bm_finding_name(id), bm_finding_severity(finding));
        for (int i = 0; i < finding->rank_count; i++)
            fprintf(out, "%s%d", bm_json_comma(i), finding->ranks[i]);
        bm_json_string(out, "],\n   \"message\": ", finding->message);
        bm_json_string(out, ",\n   \"fix\": ", finding->fix);
        fputc('}', out);
    }
    fputc(']', out);
}

/* Write the whole report. job->stated_rows is set only if the report was read from a file that does
 * not describe its machines, and then none are written. */
static void put_report(struct writer *writer, const struct bm_report *report)
{
    const struct bm_placement *job = writer->job;
    fprintf(writer->out, "{\"format\": %d, \"launcher\": \"%s\", \"pretend\": %s, \"plan\": %s",
            BM_REPORT_FORMAT, bm_syntax_name(job->launcher), bm_json_boolean(report->is_pretend),
            bm_json_boolean(report->is_plan));
    if (report->profile)
        bm_profile_write_run(writer->out, report->profile);
    if (!job->stated_rows)
        put_machines(writer);
    put_nodes(writer);
    fputs(",\n \"ranks\": [", writer->out);
    for (int rank = 0; rank < bm_map_size(job->map); rank++)
        put_rank(writer, rank, report->profile);
    fputc(']', writer->out);
    if (report->profile) {
        bm_profile_write_calls(writer->out, report->profile);
        bm_profile_write_groups(writer->out, report->profile);
    }
    put_findings(writer->out, &job->findings);
    fputs("}\n", writer->out);
}

bindmap_status_t bm_report_write(FILE *out, const struct bm_report *report)
{
    const struct bm_placement *job = &report->placement;
    struct writer writer = {
        .out = out,
        .job = job,
        .list = malloc(BM_LIST_SIZE),
        .machines = calloc((size_t) job->alike_count, sizeof *writer.machines),
        .machine_of = calloc((size_t) bindmap_node_count(job->map), sizeof(int)),
    };
    bool has_memory = writer.list && writer.machines && writer.machine_of;
    if (has_memory)
        put_report(&writer, report);
    free(writer.list);
    free(writer.machines);
    free(writer.machine_of);
    return has_memory ? BINDMAP_OK : bm_fail_memory();
}

bindmap_status_t bm_report_save(const char *path, const struct bm_report *report)
{
    struct bm_file file;
    bindmap_status_t status = bm_file_open(path, &file);
    return status == BINDMAP_OK ? bm_file_close(&file, bm_report_write(file.out, report)) : status;
}
