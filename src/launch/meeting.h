/* The ranks of a node meet before their program starts, with no MPI and under any launcher.
 *
 * They use an abstract Unix socket, which leaves no file and tells each when another has died.
 * One rank is the hub. Every wait has a time limit. */
#ifndef BM_LAUNCH_MEETING_H
#define BM_LAUNCH_MEETING_H

#include <stdbool.h>

#include "launch/launcher.h"

struct bm_meeting {
    int rank; /* among those that really share the node, which the launcher may count apart */
    int size;
    bool is_hub;
    int seconds;
    int *sockets; /* the hub's by rank; the others have only [0]. -1 where there is none */
};

/* Call bm_meeting_close afterwards, also on failure. */
bindmap_status_t bm_meeting_open(const struct bm_launcher *launcher, struct bm_meeting *meeting);

/* Copy size bytes from the hub to the others. */
bindmap_status_t bm_meeting_bcast(const struct bm_meeting *meeting, void *bytes, size_t size);

/* all has size bytes for each rank, and each has filled in its own. */
bindmap_status_t bm_meeting_allgather(const struct bm_meeting *meeting, void *all, size_t size);

/* Give all ranks the status and the error line of the hub if it failed, else of the lowest that
 * did. *is_agreed says whether
 * that worked, so that the hub can speak for all. */
bindmap_status_t bm_meeting_agree(const struct bm_meeting *meeting, bindmap_status_t status,
                                  bool *is_agreed);

void bm_meeting_close(struct bm_meeting *meeting);

#endif
