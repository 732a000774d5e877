/* Placing the threads of the calling rank, and changing its binding for a while. This header is
 * part of <bindmap.h>, and the rules at the top of that file hold here.
 *
 * A function fails with BINDMAP_ERR_ARGUMENT for a bad argument, and with BINDMAP_ERR_SYSTEM if the
 * kernel refuses a binding. On a pretend machine (see BINDMAP_TOPOLOGY) every call works, but
 * nothing is really bound. */
#ifndef BINDMAP_THREADS_H
#define BINDMAP_THREADS_H

#include "../bindmap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A list of places: one CPU mask for each thread of a rank. The list never changes, and it can
 * outlive its map. */
typedef struct bindmap_places bindmap_places_t;

#define BINDMAP_PLACES_COMPACT 0U /* the threads take the first objects */
#define BINDMAP_PLACES_SPREAD 1U  /* the threads are as far apart as possible */
#define BINDMAP_ANY_KIND (-1)

/* Compute a place for each of the caller's threads; threads is their number. The places lie inside
 * the mask that was last set with bindmap_push_binding or, if none is in force, inside the caller's
 * mask in the map. No thread is bound by this call.
 *
 * A place is the part of that mask that lies in one object of level, which is BINDMAP_PU,
 * BINDMAP_CORE or a wider level. If there are more threads than objects, neighbouring threads share
 * a place. If threads is 0, there is one thread for each object. At most 65,536 threads are
 * allowed. kind restricts the places to one CPU kind (see bindmap_machine_kind), or is
 * BINDMAP_ANY_KIND. flags is BINDMAP_PLACES_COMPACT or BINDMAP_PLACES_SPREAD.
 *
 * The caller frees *places with bindmap_places_free. Fails with BINDMAP_ERR_NO_FIT if the mask has
 * no CPU of that kind. */
bindmap_status_t bindmap_places_create(const bindmap_t *map, int threads, bindmap_level_t level,
                                       int kind, unsigned flags, bindmap_places_t **places);

/* Free *places and set it to NULL. Does nothing if places or *places is NULL. */
void bindmap_places_free(bindmap_places_t **places);

/* Return the number of threads, or BINDMAP_INVALID if places is NULL. */
int bindmap_places_count(const bindmap_places_t *places);

/* Write the place of thread number thread to set, which has size bytes, as bindmap_mask does. */
bindmap_status_t bindmap_places_mask(const bindmap_places_t *places, int thread, size_t size,
                                     cpu_set_t *set);

/* Return the places as a value for OMP_PLACES, such as "{0,8},{1,9}". The string belongs to
 * places. */
const char *bindmap_places_omp(const bindmap_places_t *places);

/* Bind the calling thread to the place of thread number thread. */
bindmap_status_t bindmap_places_bind(const bindmap_places_t *places, int thread);

/* Choose the ranks of the caller's node that stay active in a threaded phase, at most per_object
 * for each object of level.
 *
 * Sets *index to the logical index of the object that the caller is chosen for, or to
 * BINDMAP_ABSENT if the caller is to stay idle. Ranks that lie inside an object are chosen first.
 * If they are too few, ranks that span the object are added. Every rank computes the same choice
 * without communication. This call allocates memory. */
bindmap_status_t bindmap_choose_active(const bindmap_t *map, bindmap_level_t level, int per_object,
                                       int *index);

/* Save the mask of every thread of this process, and bind all the threads to one hardware object,
 * which is given by level and its logical index.
 *
 * Only those CPUs of the object are used that are in the mask of some rank of the node, so a job
 * that has part of a node stays in that part. Fails with BINDMAP_ERR_NO_FIT if the object has no
 * such CPU. Calls can be nested. The map shows the old mask until it is refreshed. No thread should
 * be creating another thread during the call. */
bindmap_status_t bindmap_push_binding(const bindmap_t *map, bindmap_level_t level, int index);

/* Restore the masks that the latest bindmap_push_binding saved. A thread that was created since
 * then gets the saved mask of the thread that made that call. */
bindmap_status_t bindmap_pop_binding(void);

#ifdef __cplusplus
}
#endif

#endif
