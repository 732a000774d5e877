/* Names, opens and connects abstract Unix sockets. */
#include "util/socket.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

struct bm_socket_name bm_socket_name(const char *purpose, uint64_t key)
{
    struct bm_socket_name name = {.address.sun_family = AF_UNIX};
    int length = snprintf(name.address.sun_path + 1, sizeof name.address.sun_path - 1,
                          "bindmap-%s-%u-%016" PRIx64, purpose, geteuid(), key);
    name.length = (socklen_t) (offsetof(struct sockaddr_un, sun_path) + 1 + (size_t) length);
    return name;
}

int bm_socket_open(int type, struct bm_socket_name name)
{
    int own = socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (own < 0 || bind(own, (struct sockaddr *) &name.address, name.length) == 0)
        return own;
    close(own);
    return -1;
}

bool bm_socket_connect(int socket, struct bm_socket_name name)
{
    return connect(socket, (struct sockaddr *) &name.address, name.length) == 0;
}

bool bm_socket_peer_is_same_user(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}
