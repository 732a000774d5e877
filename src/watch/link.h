/* The connection between each rank and its node's watcher, which is an abstract Unix socket. A rank
 * sends its slot over it, and the kernel tells the watcher the rank's process id. The watcher
 * learns from its closing that the rank is ending. */
#ifndef BM_WATCH_LINK_H
#define BM_WATCH_LINK_H

#include "watch/slot.h"

/* These return a socket, or -1. bm_link_connect sends slot_file to the watcher. */
int bm_link_listen(const struct bm_rank_slot *slot);
int bm_link_connect(const struct bm_rank_slot *slot, int slot_file);

/* Accept a rank's connection, and map its slot. *process is 0 if the rank is in a PID namespace
 * that the watcher cannot see. Returns the connection, or -1. */
int bm_link_accept(int listener, struct bm_rank_slot **slot, pid_t *process);

/* Tell the watcher that the job has finished, and give it a moment to exit. The message is one
 * byte, which is is_saved: whether the profile has been saved, so that the parts can go. Returns
 * false if the watcher has ended before, or has never started. */
bool bm_link_finish(int connection, bool is_saved);

#endif
