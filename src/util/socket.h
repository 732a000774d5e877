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

/* The name of this user's socket for one purpose, which is a short word, and one key. */
struct bm_socket_name bm_socket_name(const char *purpose, uint64_t key);

/* A nonblocking socket of that type with that name, or -1, as when the name is taken. */
int bm_socket_open(int type, struct bm_socket_name name);

/* As connect(2), but true on success. */
bool bm_socket_connect(int socket, struct bm_socket_name name);

/* Whether this user owns the other end of a connection. Any user can reach an abstract socket. */
bool bm_socket_is_own(int socket);

#endif
