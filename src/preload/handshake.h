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

/* Before the spawn: a socket for bm_handshake_receive, or -1 if another parent has this node's. The
 * children find key in BM_VARIABLE_PARENTS, in hexadecimal. */
int bm_handshake_listen(uint64_t key);

/* After the spawn: whether a child has said that its job shares collectives with the parents.
 * Meanwhile it keeps the messages of comm moving. It closes listener, which can be -1. */
bool bm_handshake_receive(int listener, MPI_Comm comm);

/* In a child, before MPI is started: whether a parent listens on this node. */
bool bm_handshake_connect(void);

/* In a child, once all children agree. It does nothing if this one is not connected. */
void bm_handshake_answer(bool shares);

#endif
