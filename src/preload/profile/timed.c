/* Runs a function in a thread, and stops waiting for it after a while. */
#include "preload/profile/timed.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/error.h"

struct timed_call {
    bindmap_status_t (*work)(void);
    bindmap_status_t status;
    char error[BM_ERROR_SIZE]; /* each thread has its own bindmap_last_error */
};

static void *run_work(void *context)
{
    struct timed_call *call = context;
    call->status = call->work();
    snprintf(call->error, sizeof call->error, "%s", bindmap_last_error());
    return NULL;
}

/* A thread starts with its creator's signal mask. Returns an errno. */
static int start_without_signals(pthread_t *thread, struct timed_call *call)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int error = pthread_create(thread, NULL, run_work, call);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

/* The wait is made of single seconds, so that a job that a scheduler suspends loses only one. */
static bool ends_in_time(pthread_t thread, int seconds)
{
    for (int waited = 0; waited < seconds; waited++) {
        struct timespec limit;
        clock_gettime(CLOCK_REALTIME, &limit);
        limit.tv_sec++;
        if (pthread_timedjoin_np(thread, NULL, &limit) == 0)
            return true;
    }
    return false;
}

bindmap_status_t bm_timed_call(bindmap_status_t (*work)(void), int seconds)
{
    struct timed_call *call = malloc(sizeof *call);
    if (!call)
        return bm_fail_memory();
    call->work = work;
    pthread_t thread;
    int error = start_without_signals(&thread, call);
    if (!error && !ends_in_time(thread, seconds)) {
        pthread_detach(thread);
        return bm_fail(BINDMAP_ERR_SYSTEM, "the file could not be written within %d s", seconds);
    }
    bindmap_status_t status =
        error          ? bm_fail(BINDMAP_ERR_SYSTEM, "cannot start a thread: %s", strerror(error))
        : call->status ? bm_fail(call->status, "%s", call->error)
                       : BINDMAP_OK;
    free(call);
    return status;
}
