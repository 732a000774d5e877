/* Connects the ranks of a node to a hub over Unix sockets, and runs collective operations through
 * the hub. */
#include "launch/meeting.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "launch/claims.h"
#include "launch/process.h"
#include "launch/proxies.h"
#include "topo/cpulist.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/settings.h"
#include "util/socket.h"

#define TIMEOUT_VARIABLE "BINDMAP_PLACE_TIMEOUT"
#define DEFAULT_SECONDS 120
#define RETRY_MS 2

/* A node that Hydra's host list names twice has two proxies. Nothing tells a rank whether another
 * is on its way: PMI's process mapping counts the two as different nodes, and once a rank has used
 * PMI, Hydra ends the job unless the program finalizes it. So the hub waits this long for a sign of
 * more proxies. The ranks of a proxy that shows up later still hold a meeting of their own, and
 * keep off the claimed CPUs as another job would. */
#define PROXY_GRACE_MS 400

/* What a rank sends to the hub after it connects. */
struct join_request {
    int32_t sort_key; /* the ranks are numbered in the order of this */
    int32_t local_rank, local_size;
    /* The number of the Hydra proxy that counted local_size; 0 if a node has just one. */
    int32_t proxy;
};

/* The hub's reply, with the rank's number in the meeting. A size of 0 means that the hub refused
 * the rank, which must try again. */
struct join_reply {
    int32_t rank, size;
};

struct member {
    struct join_request request;
    int socket; /* -1 for the hub itself */
};

/* The ranks that have joined so far, including the hub. */
struct members {
    struct member *list;
    int count;
    int expected; /* how many ranks the members' proxies started in all */
};

/* Set meeting->job and meeting->proxy. Returns the number of this process's Hydra proxy if the node
 * may have several, and otherwise 0. */
static int identify_job(const struct bm_launcher *launcher, struct bm_meeting *meeting)
{
    const struct bm_launcher_type *type = launcher->type;
    pid_t proxy = meeting->proxy = type->proxy_socket ? bm_launcher_process(launcher) : 0;
    struct bm_id job = bm_launcher_hash_job(launcher, BM_ID_NONE);
    bool is_named = proxy > 0 && bm_proxy_job_id(proxy, &job);
    if (!is_named)
        job = bm_hash(bm_process_hash(proxy, job), &launcher->local_size, sizeof(int));
    if (type->needs_namespace)
        job = bm_hash_text(job, getenv("PMIX_NAMESPACE"));
    meeting->job = bm_hash_text(job, type->node ? getenv(type->node) : NULL);
    return is_named && launcher->local_size < launcher->size ? bm_proxy_number(proxy) : 0;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t) now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bindmap_status_t fail_socket(void)
{
    return bm_fail(BINDMAP_ERR_SYSTEM, "cannot reach the other ranks of this node: %s",
                   strerror(errno));
}

static bindmap_status_t fail_absent(const struct bm_meeting *meeting, int rank)
{
    return bm_fail(BINDMAP_ERR_LAUNCHER,
                   "local rank %d of %d did not come within %d s: all ranks of a node need --place "
                   "and one network namespace; " TIMEOUT_VARIABLE " sets the wait",
                   rank, meeting->size, meeting->seconds);
}

static bool limit_waits(const struct bm_meeting *meeting, int socket)
{
    struct timeval limit = {.tv_sec = meeting->seconds};
    return setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0 &&
           setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0;
}

/* Send or receive size bytes on meeting->sockets[rank]. Does nothing for the hub's own entry. */
static bindmap_status_t transfer(const struct bm_meeting *meeting, int rank, bool is_sending,
                                 void *bytes, size_t size)
{
    for (char *at = bytes; size > 0 && meeting->sockets[rank] >= 0;) {
        ssize_t transferred = is_sending ? send(meeting->sockets[rank], at, size, MSG_NOSIGNAL)
                                         : recv(meeting->sockets[rank], at, size, 0);
        if (transferred < 0 && errno == EINTR)
            continue;
        if (transferred < 0 && errno == EAGAIN)
            return fail_absent(meeting, rank);
        if (transferred <= 0)
            return bm_fail(BINDMAP_ERR_LAUNCHER, "local rank %d gave up before the plan was made",
                           rank);
        at += transferred;
        size -= (size_t) transferred;
    }
    return BINDMAP_OK;
}

static int compare_members(const void *left, const void *right)
{
    const struct join_request *a = left, *b = right;
    return a->sort_key - b->sort_key;
}

/* Add a rank to members. Returns false if there is no room, or if a member has the same proxy and
 * local rank, as happens when two jobs have the same socket name. */
static bool add_member(struct members *members, struct join_request request, int socket)
{
    bool is_new_proxy = true;
    for (const struct member *member = members->list; member < members->list + members->count;
         member++) {
        if (member->request.proxy == request.proxy &&
            member->request.local_rank == request.local_rank)
            return false;
        is_new_proxy &= member->request.proxy != request.proxy;
    }
    if (members->count == BM_MAX_NODE_RANKS || request.local_size > BM_MAX_NODE_RANKS)
        return false;
    members->expected += is_new_proxy ? request.local_size : 0;
    members->list[members->count++] = (struct member){request, socket};
    return true;
}

/* Read the request on a new connection and add its rank, or else refuse it and close the socket. */
static void accept_member(const struct bm_meeting *meeting, struct members *members, int socket)
{
    struct join_request request;
    if (bm_socket_peer_is_same_user(socket) && limit_waits(meeting, socket) &&
        recv(socket, &request, sizeof request, MSG_WAITALL) == sizeof request &&
        add_member(members, request, socket))
        return;
    send(socket, &(struct join_reply){0}, sizeof(struct join_reply), MSG_NOSIGNAL | MSG_DONTWAIT);
    close(socket);
}

/* After a timeout, fail with a message that says which ranks are missing. */
static bindmap_status_t fail_incomplete(const struct bm_meeting *meeting, struct members *members)
{
    if (members->count >= members->expected)
        return bm_fail(
            BINDMAP_ERR_LAUNCHER,
            "the host list names this node twice, and its other ranks did not come within "
            "%d s: they need --place too",
            meeting->seconds);
    qsort(members->list, (size_t) members->count, sizeof *members->list, compare_members);
    int rank = 0;
    while (rank < members->count && members->list[rank].request.local_rank == rank)
        rank++;
    return fail_absent(meeting, rank);
}

static uint64_t proxy_flag(const struct bm_meeting *meeting, int number)
{
    return bm_hash(meeting->job, &number, sizeof number).word[0];
}

static bool has_proxy(const struct members *members, int number)
{
    for (int i = 0; i < members->count; i++)
        if (members->list[i].request.proxy == number)
            return true;
    return false;
}

/* Whether the node has a proxy whose ranks are still to come. A hub raises a flag for each proxy of
 * its meeting. If ours has no flag, it came too late for the meeting of those that have one. */
static bool lacks_proxy(const struct bm_meeting *meeting, const struct members *members)
{
    int numbers[BM_MAX_PROXIES];
    bool is_late = !bm_claims_has_flag(proxy_flag(meeting, members->list[0].request.proxy));
    for (int i = bm_proxies_list(meeting->proxy, numbers) - 1; i >= 0; i--)
        if (!has_proxy(members, numbers[i]) &&
            !(is_late && bm_claims_has_flag(proxy_flag(meeting, numbers[i]))))
            return true;
    return false;
}

/* Accept connections until all ranks of the node have joined. The timeout restarts with each new
 * member. */
static bindmap_status_t accept_all(const struct bm_meeting *meeting, struct members *members,
                                   int listener)
{
    int proxy = members->list[0].request.proxy;
    for (int64_t start = now_ms(), latest = start;;) {
        bool is_complete = members->count >= members->expected;
        if (is_complete &&
            (!proxy || (now_ms() >= start + PROXY_GRACE_MS && !lacks_proxy(meeting, members))))
            return BINDMAP_OK;
        if (now_ms() > latest + meeting->seconds * (int64_t) 1000)
            return fail_incomplete(meeting, members);
        if (poll(&(struct pollfd){listener, POLLIN, 0}, 1, PROXY_GRACE_MS / 4) <= 0)
            continue;
        int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC), count = members->count;
        if (socket < 0 && errno != EINTR)
            return fail_socket();
        if (socket >= 0)
            accept_member(meeting, members, socket);
        latest = members->count > count ? now_ms() : latest;
    }
}

/* Number the members in rank order, move their sockets to meeting, and tell each its number. */
static bindmap_status_t reply_to_all(struct bm_meeting *meeting, struct members *members)
{
    if (!(meeting->sockets = calloc((size_t) members->count, sizeof *meeting->sockets)))
        return bm_fail_memory();
    qsort(members->list, (size_t) members->count, sizeof *members->list, compare_members);
    meeting->size = members->count;
    members->count = 0;
    bindmap_status_t status = BINDMAP_OK;
    for (int rank = 0; rank < meeting->size; rank++) {
        struct join_reply reply = {rank, meeting->size};
        if ((meeting->sockets[rank] = members->list[rank].socket) < 0)
            meeting->rank = rank;
        else if (status == BINDMAP_OK)
            status = transfer(meeting, rank, true, &reply, sizeof reply);
    }
    return status;
}

/* Act as the hub until all ranks have joined. The listener is closed before any rank gets its
 * reply, so that a later meeting of the same job can use the socket's name. */
static bindmap_status_t run_hub(struct bm_meeting *meeting, struct join_request request,
                                int listener)
{
    struct members members = {.list = malloc(BM_MAX_NODE_RANKS * sizeof *members.list)};
    meeting->is_hub = true;
    bindmap_status_t status = !members.list                      ? bm_fail_memory()
                              : listen(listener, SOMAXCONN) != 0 ? fail_socket()
                                                                 : BINDMAP_OK;
    if (status == BINDMAP_OK) {
        members = (struct members){members.list, 1, request.local_size};
        *members.list = (struct member){request, -1};
        status = accept_all(meeting, &members, listener);
    }
    for (int i = 0; status == BINDMAP_OK && request.proxy && i < members.count; i++)
        bm_claims_raise_flag(proxy_flag(meeting, members.list[i].request.proxy));
    close(listener);
    if (status == BINDMAP_OK)
        status = reply_to_all(meeting, &members);
    for (int i = 0; i < members.count; i++)
        if (members.list[i].socket >= 0)
            close(members.list[i].socket);
    free(members.list);
    return status;
}

/* Try once to join the hub, through the unconnected socket hub. If there is no hub yet, or it
 * refuses this rank, returns BINDMAP_OK and leaves meeting->sockets NULL. */
static bindmap_status_t join_hub(struct bm_meeting *meeting, struct join_request request,
                                 struct bm_socket_name address, int hub)
{
    if (!bm_socket_connect(hub, address))
        return errno == ECONNREFUSED || errno == EINTR || errno == EAGAIN ? BINDMAP_OK
                                                                          : fail_socket();
    if (!bm_socket_peer_is_same_user(hub))
        return bm_fail(BINDMAP_ERR_SYSTEM, "another user holds this job's socket");
    if (send(hub, &request, sizeof request, MSG_NOSIGNAL) != sizeof request)
        return BINDMAP_OK;
    /* Wait twice as long as the hub does. Only the hub can say which rank is missing, so it must
     * time out first. */
    int64_t timeout_ms = meeting->seconds * (int64_t) 2000;
    poll(&(struct pollfd){hub, POLLIN, 0}, 1,
         timeout_ms < INT32_MAX ? (int) timeout_ms : INT32_MAX);
    struct join_reply reply = {0};
    if (recv(hub, &reply, sizeof reply, MSG_WAITALL) == 0)
        return bm_fail(BINDMAP_ERR_LAUNCHER, "local rank 0 gave up before the plan was made");
    if (reply.size == 0)
        return BINDMAP_OK;
    if (!(meeting->sockets = malloc(sizeof *meeting->sockets)))
        return bm_fail_memory();
    *meeting->sockets = hub;
    meeting->rank = reply.rank;
    meeting->size = reply.size;
    return BINDMAP_OK;
}

bindmap_status_t bm_meeting_open(const struct bm_launcher *launcher, bool is_in_rank_order,
                                 struct bm_meeting *meeting)
{
    int seconds = bm_setting_int(TIMEOUT_VARIABLE, 0);
    *meeting = (struct bm_meeting){launcher->local_rank, launcher->local_size,
                                   .seconds = seconds ? seconds : DEFAULT_SECONDS};
    int proxy = identify_job(launcher, meeting);
    struct join_request request = {proxy || is_in_rank_order ? launcher->rank
                                                             : launcher->local_rank,
                                   launcher->local_rank, launcher->local_size, proxy};
    struct bm_socket_name address = bm_socket_name("place", meeting->job.word[0]);
    meeting->is_hub = meeting->size == 1 && !request.proxy;
    bindmap_status_t status = BINDMAP_OK;
    int64_t end = now_ms() + meeting->seconds * (int64_t) 1000;
    while (status == BINDMAP_OK && !meeting->is_hub && !meeting->sockets) {
        if (now_ms() > end)
            return fail_absent(meeting, 0);
        int own = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (own < 0)
            return fail_socket();
        /* With several proxies, several ranks have local rank 0. The first of them to bind the name
         * becomes the hub. */
        if (request.local_rank == 0 &&
            bind(own, (struct sockaddr *) &address.address, address.length) == 0)
            return run_hub(meeting, request, own);
        status =
            limit_waits(meeting, own) ? join_hub(meeting, request, address, own) : fail_socket();
        if (!meeting->sockets) {
            close(own);
            poll(NULL, 0, RETRY_MS);
        }
    }
    return status;
}

/* The length of meeting->sockets. The hub has an entry for every rank, and the other ranks have one
 * for the hub. */
static int count_connections(const struct bm_meeting *meeting)
{
    return !meeting->sockets ? 0 : meeting->is_hub ? meeting->size : 1;
}

bindmap_status_t bm_meeting_bcast(const struct bm_meeting *meeting, void *bytes, size_t size)
{
    bindmap_status_t status = BINDMAP_OK;
    for (int connection = 0; status == BINDMAP_OK && connection < count_connections(meeting);
         connection++)
        status = transfer(meeting, connection, meeting->is_hub, bytes, size);
    return status;
}

bindmap_status_t bm_meeting_allgather(const struct bm_meeting *meeting, void *all, size_t size)
{
    bindmap_status_t status = BINDMAP_OK;
    for (int connection = 0; status == BINDMAP_OK && connection < count_connections(meeting);
         connection++) {
        size_t rank = (size_t) (meeting->is_hub ? connection : meeting->rank);
        status = transfer(meeting, connection, !meeting->is_hub, (char *) all + rank * size, size);
    }
    return status == BINDMAP_OK ? bm_meeting_bcast(meeting, all, (size_t) meeting->size * size)
                                : status;
}

bindmap_status_t bm_meeting_agree(const struct bm_meeting *meeting, bindmap_status_t status,
                                  bool *is_agreed)
{
    struct {
        bindmap_status_t status;
        char line[BM_ERROR_SIZE];
    } first = {.status = status}, other;
    snprintf(first.line, sizeof first.line, "%s", bindmap_last_error());
    bindmap_status_t transferred = BINDMAP_OK;
    for (int connection = 0; transferred == BINDMAP_OK && connection < count_connections(meeting);
         connection++) {
        other = first;
        transferred = transfer(meeting, connection, !meeting->is_hub, &other, sizeof other);
        if (transferred == BINDMAP_OK && first.status == BINDMAP_OK)
            first = other;
    }
    if (transferred == BINDMAP_OK)
        transferred = bm_meeting_bcast(meeting, &first, sizeof first);
    *is_agreed = transferred == BINDMAP_OK;
    return first.status == BINDMAP_OK ? transferred : bm_fail(first.status, "%s", first.line);
}

void bm_meeting_close(struct bm_meeting *meeting)
{
    for (int connection = 0; connection < count_connections(meeting); connection++)
        if (meeting->sockets[connection] >= 0)
            close(meeting->sockets[connection]);
    free(meeting->sockets);
    meeting->sockets = NULL;
}
