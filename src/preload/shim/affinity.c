/* Notes which threads the program pins, and lets OpenBLAS start more threads than it has CPUs. */
#include "preload/shim/affinity.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lend/pins.h"
#include "preload/variables.h"
#include "util/settings.h"

/* The pins are kept here until MPI has started, and on the node's board from then on. */
static struct bm_pins early_pins;
static struct bm_pins *_Atomic pins = &early_pins;
static _Atomic pid_t rank_process;

/* How often a call that pins a thread sleeps for 100 µs, at most, to let lenders finish. */
#define MOST_NAPS 1000

/* A child that the rank has forked still sees the board, but its threads are not the rank's. */
static struct bm_pins *own_pins(void)
{
    return getpid() == rank_process ? pins : &early_pins;
}

/* A full list reuses the entry of a thread that has ended. */
static void add_pin(struct bm_pins *list, pid_t thread)
{
    int position = list->count < BM_MAX_PINS ? list->count++ : BM_MAX_PINS;
    if (position < BM_MAX_PINS) {
        list->threads[position] = thread;
        return;
    }
    for (int i = 0; i < BM_MAX_PINS; i++) {
        pid_t old = list->threads[i];
        if (old && syscall(SYS_tgkill, getpid(), old, 0) != 0 &&
            atomic_compare_exchange_strong(&list->threads[i], &old, thread))
            return;
    }
    list->covers_all = true;
}

/* A lender raises movers and then reads the pins, and this does the reverse. So a lender either
 * sees the pin, or has finished before the program sets its mask. The wait has a limit, since the
 * lender may have been stopped. */
static void note_pin(pid_t thread)
{
    struct bm_pins *list = own_pins();
    if (bm_pins_have(list, thread))
        return;
    int saved_errno = errno;
    add_pin(list, thread);
    for (int naps = 0; list->movers && naps < MOST_NAPS; naps++)
        usleep(100);
    errno = saved_errno;
}

void bm_affinity_share_pins(struct bm_pins *shared)
{
    rank_process = getpid();
    pins = shared;
    for (int i = 0; i < early_pins.count && i < BM_MAX_PINS; i++)
        add_pin(shared, early_pins.threads[i]);
    if (early_pins.covers_all)
        shared->covers_all = true;
    if (early_pins.covers_new)
        shared->covers_new = true;
}

static int set_affinity(pid_t thread, size_t size, const cpu_set_t *mask)
{
    note_pin(thread ? thread : (pid_t) syscall(SYS_gettid));
    return sched_setaffinity(thread, size, mask);
}

/* Linux makes the id of a thread's CPU clock from the thread's id. */
static int set_thread_affinity(pthread_t thread, size_t size, const cpu_set_t *mask)
{
    clockid_t clock;
    if (pthread_getcpuclockid(thread, &clock) == 0)
        note_pin(~(clock >> 3));
    return pthread_setaffinity_np(thread, size, mask);
}

/* It is not known which new threads will get these attributes. */
static int set_attribute_affinity(pthread_attr_t *attributes, size_t size, const cpu_set_t *mask)
{
    own_pins()->covers_new = true;
    return pthread_attr_setaffinity_np(attributes, size, mask);
}

/* OpenBLAS starts no more threads than its mask has CPUs, whatever the variables say. If it cannot
 * read its mask, it goes by the variables, up to the CPUs of the machine. */
static int hide_affinity(pid_t thread, size_t size, cpu_set_t *mask)
{
    (void) thread, (void) size, (void) mask;
    errno = ENOSYS;
    return -1;
}

/* The name under which a library was loaded does not tell: conda's libblas.so.3 is a link to
 * OpenBLAS, and any library can be in a folder with that word in its name. */
static bool is_openblas(const struct bm_object *object)
{
    char *path = realpath(object->path, NULL);
    bool is = path && strstr(strrchr(path, '/'), "openblas");
    free(path);
    return is;
}

static void watch_import(const struct bm_import *import, void *context)
{
    static const struct {
        const char *name;
        void *function;
    } hooks[] = {
        {"sched_setaffinity", (void *) set_affinity},
        {"pthread_setaffinity_np", (void *) set_thread_affinity},
        {"pthread_attr_setaffinity_np", (void *) set_attribute_affinity},
    };
    const struct bm_object *object = context;
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (!strcmp(import->name, hooks[i].name))
            bm_object_redirect(object, import->slot, hooks[i].function);
    if (!strcmp(import->name, "sched_getaffinity") && is_openblas(object))
        bm_object_redirect(object, import->slot, (void *) hide_affinity);
}

void bm_affinity_watch(const struct bm_object *object)
{
    if (bm_setting(BM_VARIABLE_LEND) && !bm_object_holds(object, &early_pins))
        bm_object_each_import(object, watch_import, (void *) object);
}
