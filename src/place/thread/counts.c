/* Holds the table of the variables that set a number of threads, and reads and sets them. */
#include "place/thread/counts.h"

#include <stdio.h>

#include "place/variables.h"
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
        int count = !only_users || bm_variable_is_users(name) ? count_in(name) : 0;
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
        if (count_in(*name) > 1)
            length += snprintf(text + length, BM_THREAD_VARIABLES_SIZE - (size_t) length, "%s%s",
                               length ? " " : "", *name);
    return length ? text : NULL;
}

/* A library whose variable is unset follows OMP_NUM_THREADS, or the rank's mask. Such a variable
 * stays unset, so that a program can still limit its workers by OMP_NUM_THREADS alone. One that the
 * user has set is only ever lowered, since a serial library inside threads is usually meant. */
bool bm_thread_counts_write(int count, bool overrules_user)
{
    char text[16];
    snprintf(text, sizeof text, "%d", count);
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
