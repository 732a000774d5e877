/* A sample is one rank's part in a planned call: its buffers, the call, and the check of its
 * result. */
#ifndef TEST_PROGRAMS_SAMPLE_H
#define TEST_PROGRAMS_SAMPLE_H

#include "programs/buffer.h"

enum form {
    BLOCKING,
    LARGE_COUNT, /* as BLOCKING where the MPI has no such form */
    NONBLOCKING,
    PROFILING /* PMPI_X, which goes straight to the MPI */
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

/* Make the call, and return its error code. */
int sample_call(struct sample *sample, enum form form);

/* Whether more is sent to this rank than it has room for. */
bool sample_is_truncated(const struct sample *sample);

/* Whether the buffers are right after a call that returned code. After an error, the receive blocks
 * may hold anything, but all other bytes must be unchanged. Prints what is wrong, if anything. */
bool sample_is_right(const struct sample *sample, int code);

/* Make a call that may return an error, check its buffers, and return its code. */
int sample_try(const struct plan *plan, MPI_Comm comm, enum form form);

/* Make a call that must succeed. */
void sample_run(const struct plan *plan, MPI_Comm comm, enum form form);

/* Make a few calls on comm after one that may have failed on some rank. They must all be right, or
 * all fail on every rank. Returns the code of the first. Collective over comm, which must hold all
 * ranks of the job. */
int sample_run_later_calls(MPI_Comm comm);

#endif
