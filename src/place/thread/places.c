/* Choose a place, in OpenMP's sense of a set of CPUs, for each thread of one rank.
 *
 * The CPUs of the rank's mask are grouped by the object that holds them at the requested level. The
 * threads are distributed over those objects, and a thread's place is the mask's part of its object
 * or, at the level of hardware threads, one CPU. */
#include "place/thread/places.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/error.h"

/* The CPUs of the mask in one object. */
struct object {
    int first; /* a position among the sorted CPUs */
    int cpus;
    int threads;
};

struct cpu_entry {
    int64_t object; /* equal for the CPUs of one object */
    const struct bm_cpu *cpu;
};

/* Return a sort key for the object that holds cpu at level. If there is no such object, the CPU's
 * core stands in for it, or else the CPU itself. */
static int64_t object_of(const struct bm_cpu *cpu, bindmap_level_t level)
{
    if (cpu->index[level] < 0)
        level = cpu->index[BINDMAP_CORE] < 0 ? BINDMAP_PU : BINDMAP_CORE;
    return (int64_t) level << 32 | cpu->index[level];
}

static int compare_entries(const void *left, const void *right)
{
    const struct cpu_entry *a = left, *b = right;
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    return a->cpu < b->cpu ? -1 : 1;
}

/* Sort entries by their object at level, describe each object in objects, and return their
 * number. */
static int group_by_object(struct cpu_entry *entries, int count, bindmap_level_t level,
                           struct object *objects)
{
    int object_count = 0;
    for (int i = 0; i < count; i++)
        entries[i].object = object_of(entries[i].cpu, level);
    qsort(entries, (size_t) count, sizeof *entries, compare_entries);
    for (int i = 0; i < count; i++) {
        if (i == 0 || entries[i].object != entries[i - 1].object)
            objects[object_count++] = (struct object){.first = i};
        objects[object_count - 1].cpus++;
    }
    return object_count;
}

/* Set the number of threads of each object. Every object gets a thread before any gets two, and
 * every CPU gets one before any is shared. Threads that are fewer than the objects take the first
 * ones or, with is_spread, objects at even steps. */
static void distribute_threads(struct object *objects, int count, int cpus, int threads,
                               bool is_spread)
{
    if (threads <= count) {
        for (int t = 0; t < threads; t++)
            objects[is_spread ? (int64_t) t * count / threads : t].threads = 1;
        return;
    }
    int whole = threads / cpus, left = threads % cpus;
    for (int i = 0; i < count; i++)
        objects[i].threads = whole * objects[i].cpus;
    for (int round = 0; left > 0; round++) {
        for (int i = 0; i < count && left > 0; i++) {
            if (round < objects[i].cpus) {
                objects[i].threads++;
                left--;
            }
        }
    }
}

/* Set each thread's place to all the CPUs of its object or, with is_single, to one of them. */
static bindmap_status_t fill_places(const struct cpu_entry *entries, const struct object *objects,
                                    int count, bool is_single, const struct bm_masks *places)
{
    hwloc_bitmap_t *place = places->mask;
    int failed = 0;
    for (const struct object *object = objects; object < objects + count; object++) {
        for (int t = 0; t < object->threads; t++, place++) {
            int own = object->threads <= object->cpus
                          ? t
                          : (int) ((int64_t) t * object->cpus / object->threads);
            for (int i = 0; i < object->cpus; i++)
                if (!is_single || i == own)
                    failed |=
                        hwloc_bitmap_set(*place, (unsigned) entries[object->first + i].cpu->os);
        }
    }
    return failed ? bm_fail_memory() : BINDMAP_OK;
}

static bindmap_status_t lay_out(struct cpu_entry *entries, int cpus, struct object *objects,
                                const struct bm_places_request *request, struct bm_masks *places)
{
    /* To spread threads over hardware threads, spread them over the cores, with one CPU each. */
    bool is_single = request->level == BINDMAP_PU;
    int count = group_by_object(
        entries, cpus, is_single && request->is_spread ? BINDMAP_CORE : request->level, objects);
    int threads = request->threads ? request->threads : is_single ? cpus : count;
    distribute_threads(objects, count, cpus, threads, request->is_spread);
    bindmap_status_t status = bm_masks_alloc(threads, places);
    if (status == BINDMAP_OK &&
        (status = fill_places(entries, objects, count, is_single, places)) != BINDMAP_OK)
        bm_masks_free(places);
    return status;
}

bindmap_status_t bm_places_make(const bindmap_machine_t *machine, const uint64_t *mask,
                                const struct bm_places_request *request, struct bm_masks *places)
{
    struct cpu_entry *entries = malloc((size_t) machine->cpu_count * sizeof *entries);
    struct object *objects = malloc((size_t) machine->cpu_count * sizeof *objects);
    int cpus = 0;
    for (const struct bm_cpu *cpu = machine->cpu;
         entries && cpu < machine->cpu + machine->cpu_count; cpu++)
        if (bm_mask_has(mask, machine->mask_words, cpu->os) &&
            (request->kind < 0 || request->kind == cpu->kind))
            entries[cpus++].cpu = cpu;
    bindmap_status_t status;
    if (!entries || !objects)
        status = bm_fail_memory();
    else if (cpus == 0)
        status = bm_fail(BINDMAP_ERR_NO_FIT, "the rank has no CPU of kind %d", request->kind);
    else
        status = lay_out(entries, cpus, objects, request, places);
    free(entries);
    free(objects);
    return status;
}

bindmap_status_t bm_places_default(const bindmap_machine_t *machine, const uint64_t *mask,
                                   int threads, struct bm_masks *places)
{
    struct bm_places_request request = {.level = BINDMAP_CORE, .is_spread = true, .kind = -1};
    bindmap_status_t status = bm_places_make(machine, mask, &request, places);
    if (status != BINDMAP_OK || threads == 0 || threads == places->count)
        return status;
    request.threads = threads;
    request.level = threads > places->count ? BINDMAP_PU : BINDMAP_CORE;
    bm_masks_free(places);
    return bm_places_make(machine, mask, &request, places);
}

char *bm_places_format(const struct bm_masks *places)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (int t = 0; t < places->count; t++) {
        const char *before = t ? ",{" : "{";
        for (int cpu = -1; (cpu = hwloc_bitmap_next(places->mask[t], cpu)) >= 0; before = ",")
            fprintf(out, "%s%d", before, cpu);
        fputc('}', out);
    }
    if (ferror(out) | fclose(out)) {
        free(text);
        return NULL;
    }
    return text;
}
