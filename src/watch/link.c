/* Passes a rank's slot to its node's watcher over a Unix socket. */
#include "watch/link.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "util/socket.h"

/* Neither side waits longer than this for the other. */
static const struct timeval time_limit = {.tv_sec = 2};

/* A message of one byte, with one file descriptor. */
struct envelope {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static struct cmsghdr *prepare(struct envelope *envelope)
{
    *envelope = (struct envelope){.data = {&envelope->byte, 1},
                                  .message = {.msg_iov = &envelope->data,
                                              .msg_iovlen = 1,
                                              .msg_control = envelope->control,
                                              .msg_controllen = sizeof envelope->control}};
    return (struct cmsghdr *) envelope->control;
}

static struct bm_socket_name name_of(const struct bm_rank_slot *slot)
{
    return bm_socket_name("watcher", slot->job.parts_id + (uint64_t) slot->node);
}

static int close_unless(bool is_ready, int socket)
{
    if (!is_ready && socket >= 0)
        close(socket);
    return is_ready ? socket : -1;
}

static bool limit_time(int socket)
{
    return setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &time_limit, sizeof time_limit) == 0 &&
           setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &time_limit, sizeof time_limit) == 0;
}

int bm_link_listen(const struct bm_rank_slot *slot)
{
    int listener = bm_socket_open(SOCK_STREAM, name_of(slot));
    return close_unless(listen(listener, slot->node_size) == 0, listener);
}

int bm_link_connect(const struct bm_rank_slot *slot, int slot_file)
{
    struct envelope envelope;
    struct cmsghdr *header = prepare(&envelope);
    *header = (struct cmsghdr){CMSG_LEN(sizeof slot_file), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &slot_file, sizeof slot_file);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return close_unless(limit_time(connection) && bm_socket_connect(connection, name_of(slot)) &&
                            bm_socket_peer_is_same_user(connection) &&
                            sendmsg(connection, &envelope.message, MSG_NOSIGNAL) == 1,
                        connection);
}

int bm_link_accept(int listener, struct bm_rank_slot **slot, pid_t *process)
{
    struct envelope envelope;
    const struct cmsghdr *header = prepare(&envelope);
    struct ucred peer;
    int file, connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0)
        return -1;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid != geteuid() || !limit_time(connection) ||
        recvmsg(connection, &envelope.message, 0) != 1 || header->cmsg_type != SCM_RIGHTS)
        return close_unless(false, connection);
    memcpy(&file, CMSG_DATA(header), sizeof file);
    *slot = bm_slot_map(file);
    *process = peer.pid;
    close(file);
    return close_unless(*slot != NULL, connection);
}

bool bm_link_finish(int connection, bool is_saved)
{
    char byte = is_saved ? 1 : 0;
    /* recv returns when the watcher closes its end, and reports a reset if the byte is unread. */
    return send(connection, &byte, 1, MSG_NOSIGNAL) == 1 &&
           (recv(connection, &byte, 1, 0) >= 0 || errno != ECONNRESET);
}
