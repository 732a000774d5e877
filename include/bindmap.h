/* bindmap: where the ranks of a job are.
 *
 * Unless a function says otherwise, it is local (not collective) and thread-safe, it writes its
 * outputs only on success, and a pointer that it returns belongs to the map and lasts until the
 * map is freed or refreshed. Queries do not communicate, allocate or lock.
 */
#ifndef BINDMAP_H
#define BINDMAP_H

#include <sched.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where every rank of one group of processes is. */
typedef struct bindmap bindmap_t;

typedef enum {
    BINDMAP_OK = 0,
    BINDMAP_ERR_ARGUMENT = 1, /* an argument is null or out of range */
    BINDMAP_ERR_MEMORY = 2,   /* an allocation failed */
    BINDMAP_ERR_SYSTEM = 3,   /* a system call, or the discovery of the machine, failed */
    BINDMAP_ERR_INPUT = 4,    /* a topology, CPU list, variable or file is unusable */
    BINDMAP_ERR_MPI = 5,      /* the host MPI returned an error */
    BINDMAP_ERR_LAUNCHER = 6, /* no PMIx server, or a launcher of another MPI */
    BINDMAP_ERR_PROTOCOL = 7, /* a peer's message is damaged or of another version */
    BINDMAP_ERR_NO_FIT = 8    /* the machine has too little of what was asked for */
} bindmap_status_t;

/* Levels, outermost first on most machines. Groups and NUMA nodes can sit elsewhere:
 * bindmap_machine_levels gives one machine's own order. */
typedef enum {
    BINDMAP_NO_LEVEL = -1, /* the answer to a query with a bad argument */
    BINDMAP_REMOTE = 0,    /* a locality only: on different nodes */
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

/* What a query returns in place of an index or count. */
enum {
    BINDMAP_SPANS = -1,  /* the rank's CPUs lie in more than one such object */
    BINDMAP_ABSENT = -2, /* there is no such object, or no such rank in the map */
    BINDMAP_INVALID = -3 /* an argument is null or out of range */
};

/* ---- Errors and names ---- */

/* The version of the library, such as "0.1.0". The string is static. */
const char *bindmap_version(void);

/* A static description of status. */
const char *bindmap_strerror(bindmap_status_t status);

/* One line on the cause of this thread's latest failure, kept until its next call that returns a
 * status. After a collective call every rank has the line of the lowest rank that failed. */
const char *bindmap_last_error(void);

/* hwloc's name for level ("Package", "NUMANode", "L3Cache"), or "Node" or "Remote". The string is
 * static; NULL if level is none of these. */
const char *bindmap_level_name(bindmap_level_t level);

/* ---- Making and freeing ---- */

/* Map the whole job through its launcher's PMIx server, with no MPI or before MPI_Init.
 *
 * Collective over the job; one thread of a process at a time. flags must be 0. The caller frees
 * *map. Fails on all ranks alike; without a PMIx server, with BINDMAP_ERR_LAUNCHER. With PMIx 4,
 * the connection to the server stays open until the process exits. */
bindmap_status_t bindmap_create_pmix(unsigned flags, bindmap_t **map);

/* Free *map and set it to NULL; a null map is fine. Not collective, and allowed after
 * MPI_Finalize. No other thread may be using the map. */
void bindmap_free(bindmap_t **map);

/* ---- Ranks and nodes. A bad argument gives BINDMAP_INVALID, or NULL for a string. ---- */

/* The number of ranks. */
int bindmap_size(const bindmap_t *map);

/* The caller's rank; BINDMAP_ABSENT in the map of a remote group. */
int bindmap_rank(const bindmap_t *map);

/* The number of nodes. They are numbered from 0 in order of their lowest rank. */
int bindmap_node_count(const bindmap_t *map);

/* The node that rank is on. */
int bindmap_node(const bindmap_t *map, int rank);

/* The position of rank among the ranks of its node. */
int bindmap_local_rank(const bindmap_t *map, int rank);

/* The number of ranks on node. */
int bindmap_node_size(const bindmap_t *map, int node);

/* The lowest rank on node. */
int bindmap_node_leader(const bindmap_t *map, int node);

/* The name of node. It is only a label: two nodes can have the same. */
const char *bindmap_node_name(const bindmap_t *map, int node);

/* Count the ranks on node, and write the first capacity of them to ranks, in rank order. */
int bindmap_node_ranks(const bindmap_t *map, int node, int *ranks, int capacity);

/* Likewise for the ranks of node that lie wholly in object index of level. */
int bindmap_object_ranks(const bindmap_t *map, int node, bindmap_level_t level, int index,
                         int *ranks, int capacity);

/* ---- Bindings. A bad argument gives BINDMAP_INVALID or BINDMAP_NO_LEVEL. ---- */

/* hwloc's logical index of the object at level that holds all CPUs of rank, or BINDMAP_SPANS or
 * BINDMAP_ABSENT. It is 0 at BINDMAP_NODE. */
int bindmap_index(const bindmap_t *map, int rank, bindmap_level_t level);

/* The innermost level at which both ranks have the same index, else BINDMAP_NODE, else
 * BINDMAP_REMOTE. */
bindmap_level_t bindmap_locality(const bindmap_t *map, int rank, int other);

/* The kind of rank's CPUs (see bindmap_machine_kind), or BINDMAP_SPANS if they are of several. */
int bindmap_cpu_kind(const bindmap_t *map, int rank);

/* Count the CPUs of rank, and write the first capacity of their OS numbers to cpus, ascending. */
int bindmap_cpus(const bindmap_t *map, int rank, int *cpus, int capacity);

/* Write the mask of rank to a set of size bytes. Fails with BINDMAP_ERR_ARGUMENT if a CPU does
 * not fit; CPU_ALLOC_SIZE(highest CPU + 1) bytes are enough. */
bindmap_status_t bindmap_mask(const bindmap_t *map, int rank, size_t size, cpu_set_t *set);

/* Why the map was made without shared memory, or NULL if it was made with it. */
const char *bindmap_segment_error(const bindmap_t *map);

/* ---- Processes across jobs ---- */

/* Names a process among all jobs, with the same value everywhere. */
typedef struct {
    uint64_t job[2];
    int64_t rank; /* in that job's MPI_COMM_WORLD; no padding follows, so memcmp works */
} bindmap_upid_t;

/* The upid of rank. Fails with BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bindmap_upid(const bindmap_t *map, int rank, bindmap_upid_t *upid);

/* The rank that upid has in map, or BINDMAP_ABSENT or BINDMAP_INVALID. It can take time linear in
 * the size of the map. */
int bindmap_upid_rank(const bindmap_t *map, const bindmap_upid_t *upid);

/* This process's own handle for rank, or BINDMAP_INVALID: the number of its job's address table
 * times 2^32, plus its rank in that job. Two live maps give one process the same lupid. */
int64_t bindmap_lupid(const bindmap_t *map, int rank);

/* How a map turns its ranks into lupids. */
typedef enum {
    BINDMAP_FORM_DIRECT = 0,       /* rank r is rank r of one job */
    BINDMAP_FORM_OFFSET = 1,       /* first + r */
    BINDMAP_FORM_STRIDE = 2,       /* first + r * stride; the stride can be negative */
    BINDMAP_FORM_BLOCK_STRIDE = 3, /* evenly spaced blocks of evenly spaced ranks */
    BINDMAP_FORM_LUT = 4,          /* a table of ranks of one job */
    BINDMAP_FORM_MLUT = 5          /* a table of ranks of several jobs */
} bindmap_form_t;

/* The form of the map's rank map and the bytes that it takes, a shared table counted in full.
 * Either output can be NULL. Fails with BINDMAP_ERR_ARGUMENT. */
bindmap_status_t bindmap_form(const bindmap_t *map, bindmap_form_t *form, size_t *bytes);

#ifdef __cplusplus
}
#endif

#include "bindmap/cart.h"
#include "bindmap/devices.h"
#include "bindmap/machine.h"
#include "bindmap/threads.h"

#endif
