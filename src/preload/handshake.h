/* How the two sides of a spawn learn that both run bindmap.
 *
 * The parents cannot know what a command will really start, and cannot ask through MPI, since a
 * child without bindmap would never answer. So one parent on each node listens on a socket, and
 * the children connect to it before they start MPI. When the spawn returns, a child with bindmap
 * is therefore connected already, and will answer for its job. */
#ifndef BM_PRELOAD_HANDSHAKE_H
#define BM_PRELOAD_HANDSHAKE_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* In a parent, before the spawn: returns a listening socket for bm_handshake_receive, or -1 if
 * another parent on this node has it. The children find key in BM_VARIABLE_PARENTS, in
 * hexadecimal. */
int bm_handshake_listen(uint64_t key);

/* In a parent, after the spawn: returns whether a child has answered that its job shares
 * collectives with the parents. While it waits, it drives the MPI's progress on comm. It closes
 * listener, which can be -1. */
bool bm_handshake_receive(int listener, MPI_Comm comm);

/* In a child, before MPI is started: connect to a parent, and return whether one listens on this
 * node. */
bool bm_handshake_connect(void);

/* In a child, once all children have agreed: tell the parent whether their job shares collectives
 * with the parents. It does nothing if this child is not connected. */
void bm_handshake_answer(bool shares);

#endif
