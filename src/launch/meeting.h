/* A meeting lets the ranks of one node communicate before their program starts, without MPI and
 * under any launcher. bindmap run --place uses it.
 *
 * One rank is the hub, and the others connect to it. They use an abstract Unix socket, which leaves
 * no file behind and tells each side when the other has died. Every wait has a time limit. */
#ifndef BM_LAUNCH_MEETING_H
#define BM_LAUNCH_MEETING_H

#include <stdbool.h>

#include "launch/launcher.h"

struct bm_meeting {
    /* Among all the job's ranks on this node; can differ from the launcher's local rank. */
    int rank;
    int size;
    bool is_hub;
    int seconds;
    /* At the hub, one for each rank and -1 for itself; elsewhere only [0], to the hub. */
    int *sockets;
    struct bm_id job; /* the same for all ranks of this job on this node */
    pid_t proxy;      /* the Hydra proxy that started this rank, or 0 */
};

/* Connect the ranks of this node, and wait until all have joined. They are numbered in the order of
 * their local ranks or, with is_in_rank_order, of their ranks. Call bm_meeting_close afterwards,
 * also on failure. */
bindmap_status_t bm_meeting_open(const struct bm_launcher *launcher, bool is_in_rank_order,
                                 struct bm_meeting *meeting);

/* Copy size bytes from the hub to the others. */
bindmap_status_t bm_meeting_bcast(const struct bm_meeting *meeting, void *bytes, size_t size);

/* Allgather in place. all has size bytes for each rank, and each rank has filled in its own. */
bindmap_status_t bm_meeting_allgather(const struct bm_meeting *meeting, void *all, size_t size);

/* Agree on a status. All ranks get the status and error message of the hub if it failed, and
 * otherwise those of the lowest rank that failed. *is_agreed is set to whether the communication
 * worked. If it did, the hub can print the error for all ranks. */
bindmap_status_t bm_meeting_agree(const struct bm_meeting *meeting, bindmap_status_t status,
                                  bool *is_agreed);

void bm_meeting_close(struct bm_meeting *meeting);

#endif
