/* One rank's part in a planned call: its buffers, the call, and the check of its result. */
#ifndef TEST_PROGRAMS_SAMPLE_H
#define TEST_PROGRAMS_SAMPLE_H

#include "programs/buffer.h"

enum form {
    BLOCKING,
    LARGE_COUNT, /* as BLOCKING where the MPI has no such form */
    NONBLOCKING,
    PROFILING /* PMPI_, and so the host's */
};

struct sample {
    struct plan plan;
    MPI_Comm comm;
    int rank;
    bool in_place;
    struct buffer in, out;
    MPI_Request request;
};

struct sample *sample_create(const struct plan *plan, MPI_Comm comm);
void sample_free(struct sample *sample);

/* Returns MPI's code. */
int sample_call(struct sample *sample, enum form form);

/* Whether more is sent to this rank than it has room for. */
bool sample_is_truncated(const struct sample *sample);

/* The call gave its result, or with a code other than MPI_SUCCESS wrote nowhere else. Says what is
 * wrong if not. */
bool sample_is_right(const struct sample *sample, int code);

/* Make a call that may fail, but not go wrong, and return its code. */
int sample_try(const struct plan *plan, MPI_Comm comm, enum form form);

/* Make a call that must succeed. */
void sample_run(const struct plan *plan, MPI_Comm comm, enum form form);

/* After a call that failed on some rank: later calls on comm are right, or fail on all ranks.
 * Returns the code of the first. Collective over comm, which has all ranks of the job. */
int sample_run_later_calls(MPI_Comm comm);

#endif
