/* Abstract Unix sockets, by which processes of one node find each other without MPI. Such a socket
 * leaves no file, and its name is free again when its process ends. */
#ifndef BM_UTIL_SOCKET_H
#define BM_UTIL_SOCKET_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

struct bm_socket_name {
    struct sockaddr_un address;
    socklen_t length;
};

/* Build a socket name from the user id, a short word for the socket's purpose, and a key. */
struct bm_socket_name bm_socket_name(const char *purpose, uint64_t key);

/* Return a nonblocking socket of the given type that is bound to name. Returns -1 on failure, for
 * example if the name is taken. */
int bm_socket_open(int type, struct bm_socket_name name);

/* Connect socket to name. Returns false, with errno set, on failure. */
bool bm_socket_connect(int socket, struct bm_socket_name name);

/* Whether the process at the other end of a connection runs as the same user. This must be checked
 * because any user can connect to an abstract socket, or bind its name. */
bool bm_socket_peer_is_same_user(int socket);

#endif
