/* The Unix socket over which a spawned job tells its parents that it runs bindmap. */
#include "preload/handshake.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "preload/variables.h"
#include "util/settings.h"
#include "util/socket.h"

#define PURPOSE "spawn"

/* ---- Parents ---- */

int bm_handshake_listen(uint64_t key)
{
    int listener = bm_socket_open(SOCK_STREAM, bm_socket_name(PURPOSE, key));
    if (listener >= 0)
        listen(listener, SOMAXCONN);
    return listener;
}

/* Wait for the child's answer, and drive the MPI's progress meanwhile. The wait lasts no longer
 * than the child's start-up, since a child that dies closes its socket. */
static bool read_answer(int child, MPI_Comm comm)
{
    char shares = 0;
    for (int found; poll(&(struct pollfd){child, POLLIN, 0}, 1, 1) <= 0;)
        PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &found, MPI_STATUS_IGNORE);
    return recv(child, &shares, 1, MSG_DONTWAIT) == 1 && shares;
}

bool bm_handshake_receive(int listener, MPI_Comm comm)
{
    if (listener < 0)
        return false;
    bool shares = false;
    for (int child; !shares && (child = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        shares = bm_socket_peer_is_same_user(child) && read_answer(child, comm);
        close(child);
    }
    close(listener);
    return shares;
}

/* ---- Children ---- */

static int parent_socket = -1;

static void hang_up(void)
{
    close(parent_socket);
    parent_socket = -1;
}

bool bm_handshake_connect(void)
{
    const char *key = bm_setting(BM_VARIABLE_PARENTS);
    parent_socket = key ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (parent_socket >= 0 &&
        !(bm_socket_connect(parent_socket, bm_socket_name(PURPOSE, strtoull(key, NULL, 16))) &&
          bm_socket_peer_is_same_user(parent_socket)))
        hang_up();
    return parent_socket >= 0;
}

void bm_handshake_answer(bool shares)
{
    if (parent_socket < 0)
        return;
    send(parent_socket, &(char){(char) shares}, 1, MSG_NOSIGNAL);
    hang_up();
}
