/* Holds the table of the variables that set a number of threads, and reads and sets them. */
#include "place/thread/counts.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "place/variables.h"
#include "topo/cpulist.h"
#include "util/settings.h"

const char *const bm_thread_variables[] = {
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", /* OpenBLAS's older name */
    "MKL_NUM_THREADS", "BLIS_NUM_THREADS",     "NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS", NULL,
};

static int count_in(const char *variable)
{
    int count = bm_setting_int(variable, 0);
    return count < BM_MAX_THREADS ? count : BM_MAX_THREADS;
}

struct bm_thread_counts bm_thread_counts_read(bool only_users)
{
    struct bm_thread_counts counts = {0};
    for (int i = 0; bm_thread_variables[i]; i++) {
        const char *name = bm_thread_variables[i];
        /* A library's count that bindmap has set only repeats OMP_NUM_THREADS. */
        int count = (i == 0 && !only_users) || bm_variable_is_users(name) ? count_in(name) : 0;
        /* To make one library serial says nothing about the rank's other threads. */
        if (count > counts.most && (i == 0 || count > 1))
            counts = (struct bm_thread_counts){i == 0 ? count : counts.openmp, count, i};
    }
    return counts;
}

char *bm_thread_variables_list(char text[BM_THREAD_VARIABLES_SIZE])
{
    int length = 0;
    for (const char *const *name = bm_thread_variables + 1; *name; name++)
        if (count_in(*name) > 1 && bm_variable_is_users(*name))
            length += snprintf(text + length, BM_THREAD_VARIABLES_SIZE - (size_t) length, "%s%s",
                               length ? " " : "", *name);
    return length ? text : NULL;
}

/* Numba ignores OMP_NUM_THREADS, and starts a thread for each CPU of the mask. NumExpr follows that
 * variable up to 64, and above that prints an error and uses one thread. */
static bool write_exceptions(int count, const char *text)
{
    cpu_set_t mask[BM_MAX_CPUS / CPU_SETSIZE];
    bool has_more_cpus =
        sched_getaffinity(0, sizeof mask, mask) == 0 && CPU_COUNT_S(sizeof mask, mask) > count;
    return (!has_more_cpus || bm_variable_default("NUMBA_NUM_THREADS", text)) &&
           (count <= 64 || bm_variable_default("NUMEXPR_MAX_THREADS", text));
}

/* The other libraries follow OMP_NUM_THREADS if their own variable is unset. Such a variable
 * stays unset, so that a program can still limit its workers by OMP_NUM_THREADS alone. One that the
 * user has set is only ever lowered, since a serial library inside threads is usually meant. */
bool bm_thread_counts_write(int count, bool overrules_user)
{
    char text[16];
    snprintf(text, sizeof text, "%d", count);
    if (!write_exceptions(count, text))
        return false;
    for (int i = 0; bm_thread_variables[i]; i++) {
        const char *name = bm_thread_variables[i];
        int old = count_in(name);
        bool must_set = bm_variable_is_users(name)
                            ? overrules_user && (i == 0 ? old != count : old > count)
                            : i == 0 || old > 0;
        if (must_set && !bm_variable_set(name, text))
            return false;
    }
    return true;
}

bool bm_thread_counts_write_for_lending(int cores)
{
    /* A thread that spins would keep another thread of the rank off their common core. */
    static const char *const settings[][2] = {
        {"OMP_WAIT_POLICY", "passive"},
        {"OPENBLAS_THREAD_TIMEOUT", "4"}, /* it spins for 2^4 cycles, which is the least */
        {"MKL_DYNAMIC", "false"},         /* MKL would use no more threads than it has cores */
    };
    char text[16];
    snprintf(text, sizeof text, "%d", cores);
    bool is_set =
        setenv(BM_VARIABLE_LEND, text, 1) == 0 && bm_thread_counts_write(2 * cores, false);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        is_set = is_set && bm_variable_default(settings[i][0], settings[i][1]);
    return is_set;
}

const char *bm_thread_pinning_variable(void)
{
    const char *policy = bm_setting("OMP_PROC_BIND"), *intel = bm_setting("KMP_AFFINITY");
    if (intel && !strcasestr(intel, "none") && !strcasestr(intel, "disabled"))
        return "KMP_AFFINITY";
    if (policy)
        return strcasecmp(policy, "false") != 0 ? "OMP_PROC_BIND" : NULL;
    return bm_setting("OMP_PLACES")          ? "OMP_PLACES"
           : bm_setting("GOMP_CPU_AFFINITY") ? "GOMP_CPU_AFFINITY"
                                             : NULL;
}
