/* Threads and bindings of the calling rank. Part of <bindmap.h>, whose rules hold here.
 *
 * A bad argument gives BINDMAP_ERR_ARGUMENT, and a binding that the kernel refuses
 * BINDMAP_ERR_SYSTEM. On a pretend machine every call works, but nothing is really bound.
 */
#ifndef BINDMAP_THREADS_H
#define BINDMAP_THREADS_H

#include "../bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A mask for each thread of a rank. It never changes, and it can outlive its map. */
typedef struct bindmap_places bindmap_places_t;

#define BINDMAP_PLACES_COMPACT 0U /* threads take the first objects */
#define BINDMAP_PLACES_SPREAD 1U  /* threads lie as far apart as they can */
#define BINDMAP_ANY_KIND (-1)

/* Place threads inside the caller's mask: the latest one pushed, or else the map's.
 *
 * A place is the part of the mask in one object of level: BINDMAP_PU, BINDMAP_CORE or a wider one.
 * Where the threads are more than the objects, neighbours share one; threads 0 asks for one on
 * each. kind is a CPU kind (see bindmap_machine_kind) or BINDMAP_ANY_KIND; a mask without it gives
 * BINDMAP_ERR_NO_FIT. The limit is 65,536 threads. The caller frees *places. */
bindmap_status_t bindmap_places_create(const bindmap_t *map, int threads, bindmap_level_t level,
                                       int kind, unsigned flags, bindmap_places_t **places);

/* Free *places and set it to NULL; null places are fine. */
void bindmap_places_free(bindmap_places_t **places);

/* The number of threads, or BINDMAP_INVALID. */
int bindmap_places_count(const bindmap_places_t *places);

/* Write the place of thread to a set of size bytes, as bindmap_mask does. */
bindmap_status_t bindmap_places_mask(const bindmap_places_t *places, int thread, size_t size,
                                     cpu_set_t *set);

/* The places as a value of OMP_PLACES, such as "{0,8},{1,9}". It belongs to places. */
const char *bindmap_places_omp(const bindmap_places_t *places);

/* Bind the calling thread to the place of thread. */
bindmap_status_t bindmap_places_bind(const bindmap_places_t *places, int thread);

/* Choose up to per_object ranks of the node to stay active in each object of level.
 *
 * *index is the object that the caller is chosen for, or BINDMAP_ABSENT if it is to rest. Ranks
 * inside an object come first, and ranks that span it fill the places left. Every rank works out
 * the same choice, with no message. Allocates. */
bindmap_status_t bindmap_choose_active(const bindmap_t *map, bindmap_level_t level, int per_object,
                                       int *index);

/* Save the mask of every thread of this process, and bind them all to object index of level, as
 * far as the CPUs of the node's ranks lie in it (BINDMAP_ERR_NO_FIT if none does). So a job with
 * part of a node stays in its part. Pushes nest. The map keeps the old mask until it is refreshed.
 * No thread should be starting another meanwhile. */
bindmap_status_t bindmap_push_binding(const bindmap_t *map, bindmap_level_t level, int index);

/* Undo the latest push; threads started since get the mask that the pushing thread had. */
bindmap_status_t bindmap_pop_binding(void);

#ifdef __cplusplus
}
#endif

#endif
