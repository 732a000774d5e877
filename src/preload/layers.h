/* What can stand between a program's call and the MPI, from the outside in: a Fortran wrapper, the
 * profile's recorder, our C wrapper, and a tool. route.c links those that a call needs. */
#ifndef BM_PRELOAD_LAYERS_H
#define BM_PRELOAD_LAYERS_H

#include "preload/calls.h"

#pragma GCC visibility push(hidden)

/* When a C wrapper is used. */
enum bm_role {
    BM_ROLE_NONE,      /* there is no wrapper */
    BM_ROLE_STARTS,    /* always; it calls the next layer */
    BM_ROLE_EXTENDS,   /* if every rank's calls reach us; it calls the next layer */
    BM_ROLE_REPLACES,  /* if no rank has a tool that wraps the call */
    BM_ROLE_YIELDS,    /* likewise, on a crowded node */
    BM_ROLE_ALL_YIELD, /* likewise, in a job that has a crowded node */
};

/* The functions of a layer are for a call's plain form, then for its large-count one. */
extern const struct bm_wrapper {
    enum bm_role role;
    void *functions[2];
} bm_wrappers[BM_MPI_CALLS];

extern void *const bm_recorders[BM_MPI_CALLS][2];
extern void *const bm_fortran_wrappers[BM_MPI_CALLS];

/* What each of the three calls. */
extern struct bm_links {
    void *_Atomic under_fortran, *_Atomic under_recorder, *_Atomic under_wrapper;
} bm_links[BM_MPI_CALLS][2];

#define BM_UNDER(LAYER, FUNCTION, CALL, IS_LARGE)                                                  \
    ((__typeof__(FUNCTION) *) bm_links[CALL][IS_LARGE].under_##LAYER)

/* For a wrapper that is written by hand. */
#define BM_NEXT(NAME) BM_UNDER(wrapper, MPI_##NAME, BM_MPI_##NAME, false)

#pragma GCC visibility pop

#endif
