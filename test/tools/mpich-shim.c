/* A library that is preloaded into test jobs to work around two problems of MPICH 4.0 over UCX. It
 * changes timings, so benchmarks must not use it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <sched.h>
#include <stddef.h>

/* MPICH never yields, so with more ranks than CPUs each message waits for a time slice. */
unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*real)(void *);
    if (!real) /* not RTLD_NEXT, which misses an MPI that was loaded as a plug-in */
        real = (unsigned (*)(void *)) dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD),
                                            "ucp_worker_progress");
    unsigned events = real(worker);
    if (!events)
        sched_yield();
    return events;
}

/* Over TCP, MPI_Finalize waits here for peers that have stopped making progress
 * (pmodels/mpich pull request 6596). Destroying the worker closes the endpoints anyway. */
void *ucp_disconnect_nb(void *endpoint)
{
    (void) endpoint;
    return NULL;
}
