/* Implements bindmap_sleep_barrier and bindmap_gpus_collective. */
#include <stdlib.h>
#include <time.h>

#include "comm/exchange.h"
#include "comm/record.h"
#include "place/device/query.h"
#include "util/error.h"

#define SHORTEST_SLEEP_NS 10000
#define LONGEST_SLEEP_NS 1000000

/* Test several times between sleeps, because one MPI_Test advances the MPI's barrier by at most one
 * round, and may not poll the network. */
#define TESTS_PER_SLEEP 8

bindmap_status_t bindmap_sleep_barrier(MPI_Comm group)
{
    if (group == MPI_COMM_NULL)
        return bm_fail(BINDMAP_ERR_ARGUMENT, "the group is MPI_COMM_NULL");
    MPI_Request request;
    bindmap_status_t status = bm_mpi_status(PMPI_Ibarrier(group, &request), "MPI_Ibarrier");
    /* The sleeps grow with the time already waited, so that waking late adds only a small share to
     * it. */
    struct timespec delay = {.tv_nsec = SHORTEST_SLEEP_NS};
    for (int is_done = 0, tests = 0; status == BINDMAP_OK && !is_done; tests++) {
        if (tests == TESTS_PER_SLEEP) {
            nanosleep(&delay, NULL);
            delay.tv_nsec += delay.tv_nsec < LONGEST_SLEEP_NS ? delay.tv_nsec / 4 : 0;
            tests = 0;
        }
        status = bm_mpi_status(PMPI_Test(&request, &is_done, MPI_STATUS_IGNORE), "MPI_Test");
    }
    return status;
}

/* Collective. Fill views, by local rank, with the GPUs that each rank of this node can see. */
static bindmap_status_t gather_views(const bindmap_t *map, struct bm_gpu_view *views)
{
    MPI_Comm node;
    bindmap_status_t status = bindmap_split(map, BINDMAP_NODE, &node);
    if (status != BINDMAP_OK)
        return status;
    struct bm_gpu_view own;
    bm_gpu_view_read(bindmap_machine(map, bindmap_node(map, map->rank)), bm_map_labels(map), &own);
    status =
        bm_mpi_status(PMPI_Allgather(&own, sizeof own, MPI_BYTE, views, sizeof own, MPI_BYTE, node),
                      "MPI_Allgather");
    PMPI_Comm_free(&node);
    return status;
}

bindmap_status_t bindmap_gpus_collective(const bindmap_t *map, int ranks_per_gpu, int max_ranks,
                                         bindmap_device_t *gpus, int capacity, int *count)
{
    MPI_Comm comm;
    bindmap_status_t status = bm_map_comm(map, &comm);
    if (status != BINDMAP_OK)
        return status;
    int ranks = bindmap_node_size(map, bindmap_node(map, map->rank)), found;
    struct bm_gpu_view *views = calloc((size_t) ranks, sizeof *views);
    struct bm_gpu_request request = {ranks_per_gpu, max_ranks, views, false};
    status = bm_comm_agree(comm, views ? BINDMAP_OK : bm_fail_memory());
    if (status == BINDMAP_OK) {
        /* Outputs are written only once every node is known to have enough GPUs. */
        bindmap_device_t own[BM_MAX_GPUS];
        status = gather_views(map, views);
        if (status == BINDMAP_OK)
            status = bm_gpu_outputs_check(gpus, capacity, count);
        if (status == BINDMAP_OK)
            status = bm_own_gpus(map, &request, own, BM_MAX_GPUS, &found);
        bool is_ready = status == BINDMAP_OK;
        if ((status = bm_comm_agree(comm, status)) == BINDMAP_OK && is_ready) {
            for (int i = 0; i < found && i < capacity; i++)
                gpus[i] = own[i];
            *count = found;
        }
    }
    free(views);
    return status;
}
