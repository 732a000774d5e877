/* The public bindmap_places_ functions, which check their arguments and build on places.h. */
#include <stdlib.h>
#include <string.h>

#include "place/device/query.h"
#include "place/thread/binding.h"
#include "place/thread/places.h"
#include "util/error.h"

struct bindmap_places {
    struct bm_masks masks;
    char *omp;
    bool is_pretend;
};

static bindmap_status_t check_request(const bindmap_machine_t *machine,
                                      const struct bm_places_request *request)
{
    if (request->threads < 0 || request->threads > BM_MAX_THREADS)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "%d threads: ask for 0 to %d", request->threads,
                       BM_MAX_THREADS);
    if (!bm_level_is_valid(request->level))
        return bm_fail(BINDMAP_ERR_ARGUMENT, "%d is not a level", request->level);
    if (request->kind < BINDMAP_ANY_KIND || request->kind >= machine->kind_count)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "CPU kind %d: the node has kinds 0 to %d",
                       request->kind, machine->kind_count - 1);
    return BINDMAP_OK;
}

bindmap_status_t bindmap_places_create(const bindmap_t *map, int threads, bindmap_level_t level,
                                       int kind, unsigned flags, bindmap_places_t **places)
{
    struct bm_places_request request = {threads, level, flags & BINDMAP_PLACES_SPREAD, kind};
    int node, words;
    if (!places || (flags & ~BINDMAP_PLACES_SPREAD))
        return bm_fail(BINDMAP_ERR_ARGUMENT, "places is null, or a flag is unknown");
    bindmap_status_t status = bm_own_node(map, &node);
    if (status == BINDMAP_OK)
        status = check_request(bindmap_machine(map, node), &request);
    if (status != BINDMAP_OK)
        return status;

    uint64_t mask[BM_MAX_CPUS / 64];
    const uint64_t *mapped = bm_map_mask(map, map->rank, &words);
    memcpy(mask, mapped, (size_t) words * sizeof *mask);
    bm_binding_pushed(mask, words);

    bindmap_places_t *made = calloc(1, sizeof *made);
    if (!made)
        return bm_fail_memory();
    made->is_pretend = bm_map_flags(map) & BM_BIND_MAP_PRETEND;
    status = bm_places_make(bindmap_machine(map, node), mask, &request, &made->masks);
    if (status != BINDMAP_OK) {
        free(made);
        return status;
    }
    if (!(made->omp = bm_places_format(&made->masks))) {
        bindmap_places_free(&made);
        return bm_fail_memory();
    }
    *places = made;
    return BINDMAP_OK;
}

void bindmap_places_free(bindmap_places_t **places)
{
    if (!places || !*places)
        return;
    bm_masks_free(&(*places)->masks);
    free((*places)->omp);
    free(*places);
    *places = NULL;
}

int bindmap_places_count(const bindmap_places_t *places)
{
    return places ? places->masks.count : BINDMAP_INVALID;
}

const char *bindmap_places_omp(const bindmap_places_t *places)
{
    return places ? places->omp : NULL;
}

static bindmap_status_t check_thread(const bindmap_places_t *places, int thread)
{
    if (!places || thread < 0 || thread >= places->masks.count)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "thread %d is not one of the %d that have a place",
                       thread, places ? places->masks.count : 0);
    return BINDMAP_OK;
}

bindmap_status_t bindmap_places_mask(const bindmap_places_t *places, int thread, size_t size,
                                     cpu_set_t *set)
{
    bindmap_status_t status = check_thread(places, thread);
    if (status != BINDMAP_OK)
        return status;
    hwloc_const_bitmap_t place = places->masks.mask[thread];
    int last = hwloc_bitmap_last(place);
    if (!set || size < CPU_ALLOC_SIZE((size_t) last + 1))
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the set is null or too small for CPU %d", last);
    CPU_ZERO_S(size, set);
    for (int cpu = -1; (cpu = hwloc_bitmap_next(place, cpu)) >= 0;)
        CPU_SET_S((size_t) cpu, size, set);
    return BINDMAP_OK;
}

bindmap_status_t bindmap_places_bind(const bindmap_places_t *places, int thread)
{
    bindmap_status_t status = check_thread(places, thread);
    if (status != BINDMAP_OK || places->is_pretend)
        return status;
    return bm_thread_mask_set(places->masks.mask[thread]);
}
