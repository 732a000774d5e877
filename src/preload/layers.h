/* The layers that can stand between a program's call and the MPI. From the outside in, they are the
 * profile's recorder, our wrapper, and a PMPI tool. call_chain.c chains those that a call needs. */
#ifndef BM_PRELOAD_LAYERS_H
#define BM_PRELOAD_LAYERS_H

#include "comm/mpi4.h"
#include "preload/calls.h"

/* Declare every intercepted function, since mpi.h may be older than the MPI that runs. Where mpi.h
 * has a function too, the compiler checks its row of calls.def. The PMPI_ function is weak; see
 * comm/mpi4.h. */
/* clang-format off */
#define BM_PROTOTYPES(FUNCTION, PARAMETERS) \
    int FUNCTION PARAMETERS; BM_OPTIONAL int P##FUNCTION PARAMETERS;
#define BM_PROTOTYPES_VARIADIC(...)
#define BM_PROTOTYPES_PLAIN(NAME, ...) BM_PROTOTYPES(MPI_##NAME, BM_PARAMETERS(__VA_ARGS__))
#define BM_PROTOTYPES_LARGE(NAME, ...) \
    BM_PROTOTYPES_PLAIN(NAME, __VA_ARGS__) BM_PROTOTYPES(MPI_##NAME##_c, BM_LARGE_PARAMETERS(__VA_ARGS__))
#define CALL(NAME, FORMS, ACTION, PAYLOAD, WAITS, ...) BM_PROTOTYPES_##FORMS(NAME, __VA_ARGS__)
#include "preload/calls.def"
/* clang-format on */

#pragma GCC visibility push(hidden)

/* What kind of wrapper a call has, which decides when the wrapper is used. */
enum bm_role {
    BM_ROLE_NONE,     /* there is no wrapper */
    BM_ROLE_STARTS,   /* always used; it calls the next layer */
    BM_ROLE_EXTENDS,  /* used if every rank's calls reach us; it calls the next layer */
    BM_ROLE_REPLACES, /* used if no rank has a tool that wraps the call */
};

/* In these tables, index 0 of a pair is the call's plain form, and index 1 its large-count form. */
extern const struct bm_wrapper {
    enum bm_role role;
    void *functions[2];
    void *past_tool; /* in the roles that call the next layer: a variant that calls PMPI_X */
} bm_wrappers[BM_MPI_CALLS];

extern void *const bm_recorders[BM_MPI_CALLS][2];

extern struct bm_call_chains {
    void *_Atomic for_program; /* where a call of MPI_X goes */
    void *_Atomic for_pmpi;    /* where a redirected call of PMPI_X goes */
    /* The function that the recorder calls, and the one that the wrapper calls. */
    void *_Atomic under_recorder, *_Atomic under_wrapper;
} bm_call_chains[BM_MPI_CALLS][2];

/* The function that LAYER, which is recorder or wrapper, must call next, with the type of
 * FUNCTION. */
#define BM_UNDER(LAYER, FUNCTION, CALL, IS_LARGE)                                                  \
    ((__typeof__(FUNCTION) *) bm_call_chains[CALL][IS_LARGE].under_##LAYER)

/* The wrappers that are not generated. Each is given the function of the next layer. */
int bm_init(__typeof__(MPI_Init) *next, int *argc, char ***argv);
int bm_init_thread(__typeof__(MPI_Init_thread) *next, int *argc, char ***argv, int required,
                   int *provided);
int bm_cart_create(__typeof__(MPI_Cart_create) *next, MPI_Comm comm, int axes, const int *lengths,
                   const int *periods, int reorder, MPI_Comm *grid);
int bm_session_init(__typeof__(MPI_Session_init) *next, MPI_Info info, MPI_Errhandler handler,
                    MPI_Session *session);
int bm_session_finalize(__typeof__(MPI_Session_finalize) *next, MPI_Session *session);
int bm_comm_from_group(__typeof__(MPI_Comm_create_from_group) *next, MPI_Group group,
                       const char *tag, MPI_Info info, MPI_Errhandler handler, MPI_Comm *comm);

#pragma GCC visibility pop

#endif
