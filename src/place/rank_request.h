/* A rank's request: what it asks for, and the CPUs and GPUs that it can use. The ranks of a node
 * exchange their requests, and the node's plan is made from all of them. */
#ifndef BM_PLACE_RANK_REQUEST_H
#define BM_PLACE_RANK_REQUEST_H

#include "place/device/view.h"
#include "place/memory.h"
#include "place/plan.h"
#include "place/thread/counts.h"
#include "topo/quota.h"

/* The placement options as the user typed them; 0 or NULL if not given. */
struct bm_place_options {
    int threads;
    int ranks_per_gpu;
    const char *cpu_kind, *within, *reserve, *smt, *memory, *local_rank;
    bool hides_gpus, exports_nic, lends;
    /* From --order: the node that the rank should be on, and its local rank in that node's plan. */
    bool has_order;
    int ordered_node, ordered_rank;
    char *const *command; /* the program that is to run, with its arguments; can be NULL */
};

/* The masks that follow each request. */
enum bm_request_mask {
    BM_MASK_CURRENT,  /* the rank's mask, as the launcher left it */
    BM_MASK_LAUNCHER, /* the mask of the launcher's own process; empty if unknown */
    BM_MASK_ALLOWED,  /* what the rank's cgroup, --within and --reserve allow */
    BM_REQUEST_MASKS
};

/* A request has no pointers, so it can be sent to the other ranks of the node. */
struct bm_rank_request {
    struct bm_gpu_view view;
    int32_t threads, ranks_per_gpu, ordered_node, ordered_rank;
    bindmap_core_type_t core_type;
    enum bm_smt smt;
    enum bm_memory_policy memory;
    struct bm_thread_counts counts; /* in the user's variables */
    struct bm_quota quota;
    bool has_threads_option; /* threads comes from --threads, not from counts */
    bool has_users_gpu_list, hides_gpus, has_order;
    uint64_t masks[]; /* read them with bm_request_mask */
};

/* A node and the requests of its ranks. The caller sets every field except bytes. */
struct bm_node_requests {
    bindmap_machine_t *machine;     /* with its device labels; see bm_discovery_labels */
    uint32_t flags;                 /* the BM_BIND_MAP_PRETEND_ flags; 0 on a real machine */
    int count;                      /* of ranks */
    int granted_cpus, granted_gpus; /* as in struct bm_launcher */
    bool binds_to_objects, has_unbound_daemon, runs_pytorch; /* as in struct bm_launcher_type */
    /* For each CPU in logical order, how many other jobs have claimed it; can be NULL. */
    uint8_t *claims;
    char *bytes; /* the requests, by local rank */
};

static inline size_t bm_rank_request_size(const struct bm_node_requests *requests)
{
    return sizeof(struct bm_rank_request) +
           BM_REQUEST_MASKS * (size_t) requests->machine->mask_words * sizeof(uint64_t);
}

static inline struct bm_rank_request *bm_rank_request(const struct bm_node_requests *requests,
                                                      int rank)
{
    return (struct bm_rank_request *) (requests->bytes +
                                       (size_t) rank * bm_rank_request_size(requests));
}

static inline uint64_t *bm_request_mask(const struct bm_node_requests *requests, int rank,
                                        enum bm_request_mask which)
{
    return bm_rank_request(requests, rank)->masks + (int) which * requests->machine->mask_words;
}

/* Count the CPUs in one of the masks of rank. */
int bm_request_cpu_count(const struct bm_node_requests *requests, int rank,
                         enum bm_request_mask which);
bool bm_requests_have_same_mask(const struct bm_node_requests *requests, int rank, int other,
                                enum bm_request_mask which);

/* Return how many threads the CPU quota of rank leaves it, and at least 1. The ranks under one
 * quota that state no thread count share equally what the others leave. Returns BM_MAX_THREADS if
 * there is no quota. */
int bm_request_quota_share(const struct bm_node_requests *requests, int rank);

/* Allocate the requests of all ranks, and fill in that of rank from this process.
 *
 * launcher is the id of the launcher's process, or 0 if that is unknown. In both cases, on a real
 * machine, the calling thread ends up bound to every CPU that its cgroup allows. With -1 the thread
 * keeps its mask, and the rank is allowed only the CPUs in it. */
bindmap_status_t bm_rank_request_write(struct bm_node_requests *requests, int rank,
                                       const struct bm_place_options *options, pid_t launcher);

/* Give every rank this process's request, to plan a job that is not running yet. */
bindmap_status_t bm_node_requests_write_alike(struct bm_node_requests *requests,
                                              const struct bm_place_options *options);

/* Set job_cpus to the CPUs that the job has on the node. Defined in job_cpus.c. */
bindmap_status_t bm_job_cpus(const struct bm_node_requests *requests, hwloc_bitmap_t job_cpus);

#endif
