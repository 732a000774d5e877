/* Gives the processes that a rank of `run --place` starts the rank's whole mask.
 *
 * An OpenMP runtime pins the main thread to the first place as soon as it is loaded, and a child
 * inherits that place as its mask. A fork handler undoes this in the child. system, popen and
 * posix_spawn run no fork handlers, so a pinned program also leaves a variable in its environment,
 * on which this file acts when it is loaded into the new program. */
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "place/variables.h"
#include "preload/variables.h"
#include "util/settings.h"

#define MAX_CPUS 65536

/* The value is PINNED or RELEASED, and then the id of the process that has the OpenMP runtime. */
#define VARIABLE BM_VARIABLE_PREFIX "OPENMP"
#define PINNED 'p'
#define RELEASED 'r'

/* NOLINTNEXTLINE(readability-identifier-naming) */
extern int Py_IsInitialized(void) __attribute__((weak));

static cpu_set_t whole_mask[MAX_CPUS / CPU_SETSIZE];
/* This is part of the environment, so that the child of a fork can change it without a lock. */
static char setting[sizeof VARIABLE + 16] = VARIABLE "=";
static bool is_worker;
static _Atomic bool is_pinned;

static void parse_mask(const char *list)
{
    for (char *end; *list; list = end + (*end != '\0')) {
        unsigned long cpu = strtoul(list, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : cpu;
        for (; cpu <= last && cpu < MAX_CPUS; cpu++)
            CPU_SET_S(cpu, sizeof whole_mask, whole_mask);
    }
}

static int is_openmp_runtime(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void) size;
    (void) unused;
    const char *name = basename(object->dlpi_name);
    return !strncmp(name, "libgomp", 7) || !strncmp(name, "libomp", 6) ||
           !strncmp(name, "libiomp", 7);
}

static bool has_runtime_that_pins(void)
{
    const char *policy = bm_setting("OMP_PROC_BIND");
    bool pins = policy ? strcasecmp(policy, "false") != 0 : bm_setting("OMP_PLACES") != NULL;
    return pins && dl_iterate_phdr(is_openmp_runtime, NULL);
}

/* A worker's own children keep the mask that it has chosen for itself. Nor may a worker ask the
 * loader, whose lock another thread may have held at the fork. */
static void before_fork(void)
{
    is_pinned = !is_worker && has_runtime_that_pins();
}

static void after_fork_in_child(void)
{
    if (is_pinned)
        sched_setaffinity(0, sizeof whole_mask, whole_mask);
    is_worker = true;
    setting[sizeof VARIABLE] = RELEASED;
}

/* bash has an unsetenv of its own, which does nothing before its main function has started. */
static void remove_variable(const char *name)
{
    char **kept = environ;
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, name, strlen(name)) != 0 || (*entry)[strlen(name)] != '=')
            *kept++ = *entry;
    *kept = NULL;
}

/* Remove the places that bindmap has set. Otherwise every worker that loads an OpenMP runtime would
 * pin itself to the same first place. */
static void withdraw_places(void)
{
    if (!bm_variable_is_users("OMP_PLACES"))
        remove_variable("OMP_PLACES");
    if (!bm_variable_is_users("OMP_PROC_BIND"))
        remove_variable("OMP_PROC_BIND");
}

__attribute__((constructor)) static void release_workers(void)
{
    const char *mask = bm_setting("BINDMAP_PLACED"), *inherited = bm_setting(VARIABLE);
    if (!mask || bm_setting_bool(BM_VARIABLE_DISABLE, false))
        return;
    parse_mask(mask);
    /* A program that has only replaced itself by another is still the rank. */
    is_worker = inherited && strtol(inherited + 1, NULL, 10) != getpid();
    bool has_runtime = has_runtime_that_pins();
    if (inherited && *inherited == PINNED && (is_worker || !has_runtime))
        sched_setaffinity(0, sizeof whole_mask, whole_mask);
    remove_variable(VARIABLE);
    /* `run --place` sets no places for Python, but it cannot see one that a shell script starts. */
    if (is_worker || (!has_runtime && Py_IsInitialized)) {
        withdraw_places();
    } else if (has_runtime) {
        snprintf(setting, sizeof setting, VARIABLE "=%c%d", PINNED, getpid());
        putenv(setting);
    }
    pthread_atfork(before_fork, NULL, after_fork_in_child);
}
