/* bindmap_push_binding and bindmap_pop_binding: a stack of temporary bindings, each of which
 * applies to all threads of the process. */
#include "place/thread/binding.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "place/device/query.h"
#include "util/error.h"

#define SET_SIZE CPU_ALLOC_SIZE(BM_MAX_CPUS)

/* The mask that one thread had before a push. */
struct saved_affinity {
    struct saved_affinity *next;
    pid_t thread;
    cpu_set_t set[]; /* SET_SIZE bytes */
};

struct pushed_binding {
    struct pushed_binding *below;
    hwloc_bitmap_t cpus;
    /* A list that ends with the pushing thread's mask; NULL on a pretend machine. */
    struct saved_affinity *saved;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pushed_binding *top;

void bm_binding_pushed(uint64_t *mask, int words)
{
    pthread_mutex_lock(&lock);
    if (top)
        bm_mask_from_bitmap(mask, words, top->cpus);
    pthread_mutex_unlock(&lock);
}

/* Call visit for every thread of the process. visit returns 0, or -1 with errno set. A thread that
 * has just exited does not count as a failure. */
static bindmap_status_t for_each_thread(int (*visit)(pid_t thread, void *context), void *context)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return bm_fail(BINDMAP_ERR_SYSTEM, "/proc/self/task: %s", strerror(errno));
    bindmap_status_t status = BINDMAP_OK;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t) strtol(entry->d_name, NULL, 10);
        if (thread > 0 && visit(thread, context) != 0 && errno != ESRCH)
            status = bm_fail(errno == ENOMEM ? BINDMAP_ERR_MEMORY : BINDMAP_ERR_SYSTEM,
                             "cannot bind thread %d: %s", thread, strerror(errno));
    }
    closedir(threads);
    return status;
}

static int save_thread(pid_t thread, void *context)
{
    struct pushed_binding *push = context;
    struct saved_affinity *saved = malloc(sizeof *saved + SET_SIZE);
    if (!saved || sched_getaffinity(thread, SET_SIZE, saved->set) != 0) {
        free(saved);
        return -1;
    }
    saved->thread = thread;
    saved->next = push->saved;
    push->saved = saved;
    return 0;
}

/* context is the list of saved masks. A thread that started after the push is not in the list, and
 * gets the last mask, which is that of the pushing thread. */
static int restore_thread(pid_t thread, void *context)
{
    const struct saved_affinity *saved = context;
    while (saved->thread != thread && saved->next)
        saved = saved->next;
    return sched_setaffinity(thread, SET_SIZE, saved->set);
}

struct sized_set {
    cpu_set_t *set;
    size_t size;
};

static int bind_thread(pid_t thread, void *context)
{
    const struct sized_set *cpus = context;
    return sched_setaffinity(thread, cpus->size, cpus->set);
}

static void push_free(struct pushed_binding *push)
{
    for (struct saved_affinity *next; push->saved; push->saved = next) {
        next = push->saved->next;
        free(push->saved);
    }
    hwloc_bitmap_free(push->cpus);
    free(push);
}

/* Save the mask of every thread, and bind all to push->cpus. A failure restores the masks. */
static bindmap_status_t save_and_bind_threads(struct pushed_binding *push)
{
    struct sized_set cpus;
    if (!(cpus.set = bm_cpuset_from_bitmap(push->cpus, &cpus.size)))
        return bm_fail_memory();
    bindmap_status_t status =
        save_thread(0, push) == 0 ? for_each_thread(save_thread, push) : bm_fail_memory();
    if (status == BINDMAP_OK && (status = for_each_thread(bind_thread, &cpus)) != BINDMAP_OK)
        for_each_thread(restore_thread, push->saved);
    CPU_FREE(cpus.set);
    return status;
}

/* Set cpus to those CPUs of object index at level that are in the mask of some rank of node. */
static bindmap_status_t find_cpus(const bindmap_t *map, int node, bindmap_level_t level, int index,
                                  hwloc_bitmap_t cpus)
{
    const bindmap_machine_t *machine = bindmap_machine(map, node);
    int ranks = bindmap_node_size(map, node), words;
    bool exists = false;
    for (const struct bm_cpu *cpu = machine->cpu; cpu < machine->cpu + machine->cpu_count; cpu++) {
        if (cpu->index[level] != index)
            continue;
        exists = true;
        for (int local = 0; local < ranks; local++) {
            const uint64_t *mask = bm_map_mask(map, bm_map_node_rank(map, node, local), &words);
            if (bm_mask_has(mask, words, cpu->os) && hwloc_bitmap_set(cpus, (unsigned) cpu->os))
                return bm_fail_memory();
        }
    }
    if (!exists)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the node has no %s %d", bindmap_level_name(level),
                       index);
    if (hwloc_bitmap_iszero(cpus))
        return bm_fail(BINDMAP_ERR_NO_FIT, "no rank of the node has a CPU in %s %d",
                       bindmap_level_name(level), index);
    return BINDMAP_OK;
}

bindmap_status_t bindmap_push_binding(const bindmap_t *map, bindmap_level_t level, int index)
{
    int node;
    bindmap_status_t status = bm_own_node(map, &node);
    if (status != BINDMAP_OK)
        return status;
    if (!bm_level_is_valid(level) || index < 0)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "level %d, index %d is no object", level, index);
    struct pushed_binding *push = calloc(1, sizeof *push);
    if (!push)
        return bm_fail_memory();
    push->cpus = hwloc_bitmap_alloc();
    status = push->cpus ? find_cpus(map, node, level, index, push->cpus) : bm_fail_memory();

    pthread_mutex_lock(&lock);
    if (status == BINDMAP_OK && !(bm_map_flags(map) & BM_BIND_MAP_PRETEND))
        status = save_and_bind_threads(push);
    if (status == BINDMAP_OK) {
        push->below = top;
        top = push;
    } else {
        push_free(push);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

bindmap_status_t bindmap_pop_binding(void)
{
    bindmap_status_t status = BINDMAP_OK;
    pthread_mutex_lock(&lock);
    struct pushed_binding *push = top;
    if (!push)
        status = bm_fail(BINDMAP_ERR_ARGUMENT, "no binding has been pushed");
    else if (push->saved)
        status = for_each_thread(restore_thread, push->saved);
    if (status == BINDMAP_OK) {
        top = push->below;
        push_free(push);
    }
    pthread_mutex_unlock(&lock);
    return status;
}
