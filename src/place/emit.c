/* Write the masks of a plan as options for a launcher, or as an Open MPI rankfile. */
#include "place/emit.h"

#include <string.h>

/* Write a run of numbers as "3" or "3-7". */
static void put_run(FILE *out, const char *before, int first, int last)
{
    fprintf(out, "%s%d", before, first);
    if (last > first)
        fprintf(out, "-%d", last);
}

/* Every CPU is listed, because before MPICH 4 Hydra reads a range as just its first CPU. */
void bm_emit_hydra(FILE *out, const struct bm_masks *masks)
{
    fprintf(out, "-ppn %d -bind-to user", masks->count);
    for (int rank = 0; rank < masks->count; rank++) {
        const char *before = rank ? "," : ":";
        for (int cpu = -1; (cpu = hwloc_bitmap_next(masks->mask[rank], cpu)) >= 0; before = "+")
            fprintf(out, "%s%d", before, cpu);
    }
}

/* Write option and then the masks, as in "0x3,0xc". */
static void put_hexadecimal(FILE *out, const char *option, const struct bm_masks *masks)
{
    for (int rank = 0; rank < masks->count; rank++) {
        unsigned word = (unsigned) hwloc_bitmap_nr_ulongs(masks->mask[rank]) - 1;
        fprintf(out, "%s0x%lx", rank ? "," : option,
                hwloc_bitmap_to_ith_ulong(masks->mask[rank], word));
        while (word-- > 0)
            fprintf(out, "%0*lx", (int) sizeof(long) * 2,
                    hwloc_bitmap_to_ith_ulong(masks->mask[rank], word));
    }
}

/* The list is one word with its variable's name, so that a shell cannot take its brackets for a
 * pattern that matches a file. */
void bm_emit_intelmpi(FILE *out, const struct bm_masks *masks)
{
    fprintf(out, "-ppn %d", masks->count);
    put_hexadecimal(out, " -genv I_MPI_PIN_DOMAIN=[", masks);
    fputc(']', out);
}

bool bm_emit_slurm(FILE *out, const struct bm_masks *masks, enum bm_memory_policy policy,
                   const struct bm_masks *nodes)
{
    for (int rank = 0; policy == BM_MEMORY_BANDWIDTH && rank < masks->count; rank++)
        if (hwloc_bitmap_weight(nodes->mask[rank]) > 1)
            return false;
    if (policy == BM_MEMORY_INTERLEAVE)
        return false;
    fprintf(out, "--ntasks-per-node=%d", masks->count);
    put_hexadecimal(out, " --cpu-bind=mask_cpu:", masks);
    if (policy > BM_MEMORY_LOCAL)
        put_hexadecimal(out,
                        policy == BM_MEMORY_BIND ? " --mem-bind=mask_mem:"
                                                 : " --mem-bind=prefer,mask_mem:",
                        nodes);
    return true;
}

/* Whether Open MPI's "ppr" mapping would produce masks: every object of level has per_object ranks,
 * and each rank takes the next width cores of its object. Open MPI also maps ranks to objects that
 * bindmap does not count, so the objects' indices must have no gaps. */
static bool has_pattern(const bindmap_machine_t *machine, const struct bm_masks *masks,
                        bindmap_level_t level, int per_object, int width)
{
    int object = -1, first_core = 0, cpus = 0;
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++) {
        if (!cpu->allowed || cpu->index[BINDMAP_CORE] < 0 || cpu->index[level] < 0)
            return false;
        if (cpu->index[level] != object) {
            if (cpu->index[level] != ++object)
                return false;
            first_core = cpu->index[BINDMAP_CORE];
        }
        int rank_in_object = (cpu->index[BINDMAP_CORE] - first_core) / width;
        if (rank_in_object >= per_object)
            continue;
        if (!hwloc_bitmap_isset(masks->mask[object * per_object + rank_in_object],
                                (unsigned) cpu->os))
            return false;
        cpus++;
    }
    for (int rank = 0; rank < masks->count; rank++)
        cpus -= hwloc_bitmap_weight(masks->mask[rank]);
    return cpus == 0;
}

bool bm_emit_openmpi(FILE *out, const bindmap_machine_t *machine, const struct bm_masks *masks)
{
    static const struct {
        bindmap_level_t level;
        const char *name;
    } objects[] = {{BINDMAP_NODE, "node"}, {BINDMAP_NUMA, "numa"}, {BINDMAP_L3, "l3cache"}};
    int width = bm_machine_count_cores(machine, masks->mask[0]);
    for (int rank = 1; rank < masks->count; rank++)
        if (bm_machine_count_cores(machine, masks->mask[rank]) != width)
            return false;
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++) {
        int count = bindmap_machine_count(machine, objects[i].level);
        if (width > 0 && count > 0 && masks->count % count == 0 &&
            has_pattern(machine, masks, objects[i].level, masks->count / count, width)) {
            fprintf(out, "--map-by ppr:%d:%s:PE=%d --rank-by slot --bind-to core",
                    masks->count / count, objects[i].name, width);
            return true;
        }
    }
    return false;
}

/* Write mask as the slot list of a rankfile. Slots are not OS numbers: Open MPI counts the CPUs
 * that its cgroup allows, in logical order. */
static void put_slots(FILE *out, const bindmap_machine_t *machine, hwloc_const_bitmap_t mask)
{
    const char *before = "";
    int slot = 0, first = -1;
    for (int i = 0; i <= machine->cpu_count; i++) {
        if (i < machine->cpu_count && !machine->cpu[i].allowed)
            continue;
        bool is_in =
            i < machine->cpu_count && hwloc_bitmap_isset(mask, (unsigned) machine->cpu[i].os);
        if (is_in && first < 0)
            first = slot;
        if (!is_in && first >= 0) {
            put_run(out, before, first, slot - 1);
            before = ",";
            first = -1;
        }
        slot++;
    }
}

void bm_emit_rankfile(FILE *out, const bindmap_machine_t *machine, const struct bm_masks *masks,
                      const char *hosts)
{
    const char *separators = ", \t\r\n";
    long rank = 0;
    for (size_t length; *(hosts += strspn(hosts, separators)); hosts += length) {
        length = strcspn(hosts, separators);
        for (int local = 0; local < masks->count; local++) {
            fprintf(out, "rank %ld=%.*s slot=", rank++, (int) length, hosts);
            put_slots(out, machine, masks->mask[local]);
            fputc('\n', out);
        }
    }
}
