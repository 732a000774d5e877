/* bindmap tells a program where the ranks of its job run. A map holds the node and the CPU mask of
 * every rank of one group of processes, and the hardware objects that each mask lies in. This
 * header declares the part of the library that needs no MPI.
 *
 * These rules hold unless a function says otherwise. A function is local (not collective) and
 * thread-safe. It writes its outputs only if it succeeds. A pointer that it returns belongs to the
 * map, and is valid until the map is freed or refreshed. Queries do not communicate, allocate
 * memory or take locks.
 *
 * A CPU is a hardware thread (hwloc's PU), and is identified by its OS number. A hardware object is
 * identified by its level and by hwloc's logical index at that level. */
#ifndef BINDMAP_H
#define BINDMAP_H

#include <sched.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A map: the location of every rank of one group of processes. */
typedef struct bindmap bindmap_t;

typedef enum {
    BINDMAP_OK = 0,
    BINDMAP_ERR_ARGUMENT = 1, /* an argument is null or out of range */
    BINDMAP_ERR_MEMORY = 2,   /* an allocation failed */
    BINDMAP_ERR_SYSTEM = 3,   /* a system call, or the discovery of the machine, failed */
    BINDMAP_ERR_INPUT = 4,    /* a topology, CPU list, variable or file is unusable */
    BINDMAP_ERR_MPI = 5,      /* the MPI library returned an error */
    BINDMAP_ERR_LAUNCHER = 6, /* there is no PMIx server, or the launcher is another MPI's */
    BINDMAP_ERR_PROTOCOL = 7, /* a peer's message is damaged or of another version */
    BINDMAP_ERR_NO_FIT = 8    /* the machine has too little of what was asked for */
} bindmap_status_t;

/* The levels of the hardware hierarchy. On most machines they nest in this order, outermost first,
 * but Groups and NUMA nodes can be elsewhere. bindmap_machine_levels returns the order of a given
 * machine. */
typedef enum {
    BINDMAP_NO_LEVEL = -1, /* returned by a query that has a bad argument */
    BINDMAP_REMOTE = 0,    /* the locality of two ranks on different nodes */
    BINDMAP_NODE = 1,
    BINDMAP_PACKAGE = 2,
    BINDMAP_DIE = 3,
    BINDMAP_GROUP0 = 4, /* hwloc's Group levels, outermost first */
    BINDMAP_GROUP1 = 5,
    BINDMAP_GROUP2 = 6,
    BINDMAP_GROUP3 = 7,
    BINDMAP_NUMA = 8,
    BINDMAP_L5 = 9,
    BINDMAP_L4 = 10,
    BINDMAP_L3 = 11,
    BINDMAP_L2 = 12,
    BINDMAP_L1 = 13,
    BINDMAP_CORE = 14,
    BINDMAP_PU = 15
} bindmap_level_t;

/* Negative values that a query returns in place of an index or a count. */
enum {
    BINDMAP_SPANS = -1,  /* the rank's CPUs lie in more than one object of the level */
    BINDMAP_ABSENT = -2, /* there is no such object, or the map has no such rank */
    BINDMAP_INVALID = -3 /* an argument is null or out of range */
};

/* ---- Errors and names ---- */

/* Return the version of the library, such as "0.2.0". The string is static. */
const char *bindmap_version(void);

/* Return a short description of status. The string is static. */
const char *bindmap_strerror(bindmap_status_t status);

/* Return a one-line message on the cause of this thread's latest failure. The message is kept until
 * the thread next calls a function that returns a status. After a collective call fails, every rank
 * has the message of the lowest rank that failed. */
const char *bindmap_last_error(void);

/* Return hwloc's name for level, such as "Package", "NUMANode" or "L3Cache". BINDMAP_NODE is "Node"
 * and BINDMAP_REMOTE is "Remote". The string is static. Returns NULL if level is not a level. */
const char *bindmap_level_name(bindmap_level_t level);

/* ---- Making and freeing ---- */

/* Create the map of the whole job through the launcher's PMIx server. This works in a program
 * without MPI, or before MPI_Init.
 *
 * Collective over the job. Only one thread of a process may call it at a time. flags must be 0. The
 * caller frees *map with bindmap_free. If the call fails on one rank, it fails on all with the same
 * status, which is BINDMAP_ERR_LAUNCHER if there is no PMIx server or bindmap was built without
 * PMIx. With PMIx 4, the connection to the server stays open until the process exits. */
bindmap_status_t bindmap_create_pmix(unsigned flags, bindmap_t **map);

/* Free *map and set it to NULL. Does nothing if map or *map is NULL. Not collective, and allowed
 * after MPI_Finalize. No other thread may be using the map. */
void bindmap_free(bindmap_t **map);

/* ---- Ranks and nodes. For a bad argument these return BINDMAP_INVALID, or NULL. ---- */

/* Return the number of ranks in the map. */
int bindmap_size(const bindmap_t *map);

/* Return the caller's rank, or BINDMAP_ABSENT in the map of an intercommunicator's remote group. */
int bindmap_rank(const bindmap_t *map);

/* Return the number of nodes. Nodes are numbered from 0, in order of their lowest rank. */
int bindmap_node_count(const bindmap_t *map);

/* Return the number of the node that rank runs on. */
int bindmap_node(const bindmap_t *map, int rank);

/* Return the local rank of rank: its position, from 0, among the map's ranks on its node. */
int bindmap_local_rank(const bindmap_t *map, int rank);

/* Return the number of ranks on node. */
int bindmap_node_size(const bindmap_t *map, int node);

/* Return the leader of node, which is its lowest rank. */
int bindmap_node_leader(const bindmap_t *map, int node);

/* Return the host name of node. Do not use it to identify a node: two can have the same name. */
const char *bindmap_node_name(const bindmap_t *map, int node);

/* Return the number of ranks on node, and write them to the array ranks in ascending order. At most
 * capacity ranks are written; with a capacity of 0, ranks can be NULL. */
int bindmap_node_ranks(const bindmap_t *map, int node, int *ranks, int capacity);

/* Return the number of ranks on node whose CPUs all lie in one hardware object, which is given by
 * level and its logical index. The ranks are written as by bindmap_node_ranks. */
int bindmap_object_ranks(const bindmap_t *map, int node, bindmap_level_t level, int index,
                         int *ranks, int capacity);

/* ---- Bindings. For a bad argument these return BINDMAP_INVALID or BINDMAP_NO_LEVEL. ---- */

/* Return hwloc's logical index of the object at level that holds all CPUs of rank. Returns
 * BINDMAP_SPANS if no single object holds them all, and BINDMAP_ABSENT if none of them is in an
 * object of that level. The index at BINDMAP_NODE is always 0. */
int bindmap_index(const bindmap_t *map, int rank, bindmap_level_t level);

/* Return the innermost level at which one object holds all CPUs of both ranks. Returns BINDMAP_NODE
 * if the ranks share only their node, and BINDMAP_REMOTE if they are on different nodes. */
bindmap_level_t bindmap_locality(const bindmap_t *map, int rank, int other);

/* Return the kind of the CPUs of rank (see bindmap_machine_kind), or BINDMAP_SPANS if they are of
 * several kinds. */
int bindmap_cpu_kind(const bindmap_t *map, int rank);

/* Return the number of CPUs in the mask of rank, and write their OS numbers to the array cpus in
 * ascending order. At most capacity numbers are written. */
int bindmap_cpus(const bindmap_t *map, int rank, int *cpus, int capacity);

/* Write the mask of rank to set, which has size bytes. Fails with BINDMAP_ERR_ARGUMENT if set is
 * too small for one of the CPUs; CPU_ALLOC_SIZE(highest CPU + 1) bytes are enough. */
bindmap_status_t bindmap_mask(const bindmap_t *map, int rank, size_t size, cpu_set_t *set);

/* Return the reason why the map had to be created without shared memory, or NULL if shared memory
 * was used. */
const char *bindmap_segment_error(const bindmap_t *map);

/* ---- Processes across jobs ---- */

/* A upid identifies a process among all jobs. A process has the same upid in every map, on every
 * rank of every job. */
typedef struct {
    uint64_t job[2];
    int64_t rank; /* in the job's MPI_COMM_WORLD; there is no padding, so memcmp works */
} bindmap_upid_t;

/* Set *upid to the upid of rank. Fails with BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bindmap_upid(const bindmap_t *map, int rank, bindmap_upid_t *upid);

/* Return the rank that the process upid has in map, BINDMAP_ABSENT if it is not in the map, or
 * BINDMAP_INVALID for a bad argument. The search can take time linear in the size of the map. */
int bindmap_upid_rank(const bindmap_t *map, const bindmap_upid_t *upid);

/* Return the lupid of rank, or BINDMAP_INVALID. A lupid identifies a process as a upid does, but it
 * is meaningful only in the calling process, which numbers the jobs that it knows. It is the number
 * of the job times 2^32, plus the rank in that job. A process has the same lupid in all of the
 * caller's maps that exist at the same time. */
int64_t bindmap_lupid(const bindmap_t *map, int rank);

/* The forms in which a map stores the translation from its ranks to lupids. The first four are
 * formulas of constant size, and the last two are lookup tables. */
typedef enum {
    BINDMAP_FORM_DIRECT = 0,       /* rank r of the map is rank r of one job */
    BINDMAP_FORM_OFFSET = 1,       /* rank r is rank first + r of one job */
    BINDMAP_FORM_STRIDE = 2,       /* rank r is first + r * stride; stride can be negative */
    BINDMAP_FORM_BLOCK_STRIDE = 3, /* evenly spaced blocks of evenly spaced ranks */
    BINDMAP_FORM_LUT = 4,          /* a lookup table of ranks of one job */
    BINDMAP_FORM_MLUT = 5          /* a lookup table of ranks of several jobs */
} bindmap_form_t;

/* Set *form to the form in which the map translates ranks to lupids, and *bytes to the memory that
 * this takes. A table that several maps share is counted in full. Either output can be NULL. Fails
 * with BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bindmap_form(const bindmap_t *map, bindmap_form_t *form, size_t *bytes);

#ifdef __cplusplus
}
#endif

#include "bindmap/cart.h"
#include "bindmap/devices.h"
#include "bindmap/machine.h"
#include "bindmap/threads.h"

#endif
