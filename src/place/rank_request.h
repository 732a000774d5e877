/* What one rank asks for, and the CPUs and GPUs that it can reach. */
#ifndef BM_PLACE_RANK_REQUEST_H
#define BM_PLACE_RANK_REQUEST_H

#include "place/device/view.h"
#include "place/memory.h"
#include "place/plan.h"

/* As the user typed them; 0 or NULL if not given. */
struct bm_place_options {
    int threads;
    int ranks_per_gpu;
    const char *cpu_kind, *within, *reserve, *smt, *memory, *local_rank;
    bool hides_gpus, exports_nic;
    /* From --order: the node that the rank should be on, and its turn to take CPUs there. */
    bool has_order;
    int ordered_node, ordered_rank;
};

enum bm_request_mask {
    BM_MASK_CURRENT,  /* as the launcher left it */
    BM_MASK_LAUNCHER, /* the launcher's own; empty if unknown */
    BM_MASK_ALLOWED,  /* what its cgroup, --within and --reserve allow */
    BM_REQUEST_MASKS
};

/* Plain data, followed by the rank's masks. */
struct bm_rank_request {
    struct bm_gpu_view view;
    int32_t threads, ranks_per_gpu, ordered_node, ordered_rank;
    bindmap_core_type_t core_type;
    enum bm_smt smt;
    enum bm_memory_policy memory;
    bool are_threads_binding; /* they are --threads's, not OMP_NUM_THREADS's */
    bool has_users_gpu_list, hides_gpus, has_order;
    uint64_t masks[];
};

/* A node and the cards of its ranks. The maker sets all but bytes. */
struct bm_node_requests {
    bindmap_machine_t *machine; /* a discovery */
    uint32_t flags;             /* BM_BIND_MAP_ */
    int count;
    int granted_cpus, granted_gpus;                          /* as in struct bm_launcher */
    bool binds_to_objects, has_unbound_daemon, runs_pytorch; /* likewise */
    char *bytes;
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

/* The CPUs in one of a rank's masks; whether two ranks have the same one. */
int bm_request_cpu_count(const struct bm_node_requests *requests, int rank,
                         enum bm_request_mask which);
bool bm_requests_have_same_mask(const struct bm_node_requests *requests, int rank, int other,
                                enum bm_request_mask which);

/* Make room for all cards, and write that of rank for this process. Given its launcher's process,
 * or 0 for an unknown one, it widens its mask to find what it can reach; given -1, it keeps to it.
 */
bindmap_status_t bm_rank_request_write(struct bm_node_requests *requests, int rank,
                                       const struct bm_place_options *options, pid_t launcher);

/* Write this process's card for every rank, as for a plan that nobody runs yet. */
bindmap_status_t bm_node_requests_write_alike(struct bm_node_requests *requests,
                                              const struct bm_place_options *options);

/* Set pool to the CPUs that the job has on the node. */
bindmap_status_t bm_job_cpus(const struct bm_node_requests *requests, hwloc_bitmap_t job_cpus);

#endif
