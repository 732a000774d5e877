#include "launch/meeting.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "launch/process.h"
#include "topo/cpulist.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/settings.h"
#include "util/socket.h"

#define TIMEOUT_VARIABLE "BINDMAP_PLACE_TIMEOUT"
#define DEFAULT_SECONDS 120
#define RETRY_MS 2

/* Hydra starts a proxy for each entry of its host list, and each counts only its own ranks. In a
 * job with several, the hub waits so long for more to start on its node. One that is later still
 * finds the others and waits for them in vain, so the job fails rather than share cores. */
#define PROXY_GRACE_MS 400

/* The first words of a guest. */
struct hello {
    int32_t rank, local_rank, local_size;
    int32_t proxy; /* which counted local_size; 0 if the launcher has just one count for a node */
};

/* The hub's answer. A size of 0 means that this meeting is full, and the guest must try again. */
struct welcome {
    int32_t rank, size;
};

struct guest {
    struct hello hello;
    int socket; /* -1 for the hub itself */
};

struct guests {
    struct guest *list;
    int count;
    int proxies;  /* that the guests came from */
    int expected; /* of those proxies together */
};

/* Also sets *proxy to this process's, if the node may have more of them, and else to 0. */
static struct bm_socket_name find_address(const struct bm_launcher *launcher, pid_t *proxy)
{
    const struct bm_launcher_type *type = launcher->type;
    pid_t parent = type->proxy_socket ? bm_launcher_process(launcher) : 0;
    struct bm_id job = bm_launcher_hash_job(launcher, BM_ID_NONE);
    bool is_named = parent > 0 && bm_proxy_name_job(parent, &job);
    *proxy = is_named && launcher->local_size < launcher->size ? parent : 0;
    if (!is_named)
        job = bm_hash(bm_process_hash(parent, job), &launcher->local_size, sizeof(int));
    if (type->needs_namespace)
        job = bm_hash_text(job, getenv("PMIX_NAMESPACE"));
    job = bm_hash_text(job, type->node ? getenv(type->node) : NULL);
    return bm_socket_name("place", job.word[0]);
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

/* The hub has nothing to move to or from itself. */
static bindmap_status_t transfer(const struct bm_meeting *meeting, int rank, bool is_sending,
                                 void *bytes, size_t size)
{
    for (char *at = bytes; size > 0 && meeting->sockets[rank] >= 0;) {
        ssize_t moved = is_sending ? send(meeting->sockets[rank], at, size, MSG_NOSIGNAL)
                                   : recv(meeting->sockets[rank], at, size, 0);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved < 0 && errno == EAGAIN)
            return fail_absent(meeting, rank);
        if (moved <= 0)
            return bm_fail(BINDMAP_ERR_LAUNCHER, "local rank %d gave up before the plan was made",
                           rank);
        at += moved;
        size -= (size_t) moved;
    }
    return BINDMAP_OK;
}

static int compare_guests(const void *left, const void *right)
{
    const struct hello *a = left, *b = right;
    return a->proxy ? a->rank - b->rank : a->local_rank - b->local_rank;
}

/* False if a guest with these numbers is there already, as from a job that has the same name. */
static bool enter(struct guests *guests, struct hello hello, int socket)
{
    bool is_new_proxy = true;
    for (const struct guest *guest = guests->list; guest < guests->list + guests->count; guest++) {
        if (guest->hello.proxy == hello.proxy && guest->hello.local_rank == hello.local_rank)
            return false;
        is_new_proxy &= guest->hello.proxy != hello.proxy;
    }
    if (guests->count == BM_MAX_NODE_RANKS || hello.local_size > BM_MAX_NODE_RANKS)
        return false;
    guests->proxies += is_new_proxy;
    guests->expected += is_new_proxy ? hello.local_size : 0;
    guests->list[guests->count++] = (struct guest){hello, socket};
    return true;
}

static void admit(const struct bm_meeting *meeting, struct guests *guests, int socket)
{
    struct hello hello;
    if (bm_socket_is_own(socket) && limit_waits(meeting, socket) &&
        recv(socket, &hello, sizeof hello, MSG_WAITALL) == sizeof hello &&
        enter(guests, hello, socket))
        return;
    send(socket, &(struct welcome){0}, sizeof(struct welcome), MSG_NOSIGNAL | MSG_DONTWAIT);
    close(socket);
}

static bindmap_status_t name_absent(const struct bm_meeting *meeting, struct guests *guests)
{
    if (guests->count >= guests->expected)
        return bm_fail(
            BINDMAP_ERR_LAUNCHER,
            "the host list names this node twice, and its other ranks did not come within "
            "%d s: they need --place too, or started far earlier",
            meeting->seconds);
    qsort(guests->list, (size_t) guests->count, sizeof *guests->list, compare_guests);
    int rank = 0;
    while (rank < guests->count && guests->list[rank].hello.local_rank == rank)
        rank++;
    return fail_absent(meeting, rank);
}

static bindmap_status_t admit_all(const struct bm_meeting *meeting, struct guests *guests, int door)
{
    pid_t proxy = guests->list[0].hello.proxy;
    for (int64_t start = now_ms(), latest = start;;) {
        bool is_complete = guests->count >= guests->expected;
        if (is_complete && (!proxy || (now_ms() >= start + PROXY_GRACE_MS &&
                                       guests->proxies >= bm_proxy_count(proxy))))
            return BINDMAP_OK;
        if (now_ms() > latest + meeting->seconds * (int64_t) 1000)
            return name_absent(meeting, guests);
        if (poll(&(struct pollfd){door, POLLIN, 0}, 1, PROXY_GRACE_MS / 4) <= 0)
            continue;
        int socket = accept4(door, NULL, NULL, SOCK_CLOEXEC), count = guests->count;
        if (socket < 0 && errno != EINTR)
            return fail_socket();
        if (socket >= 0)
            admit(meeting, guests, socket);
        latest = guests->count > count ? now_ms() : latest;
    }
}

static bindmap_status_t welcome_all(struct bm_meeting *meeting, struct guests *guests)
{
    if (!(meeting->sockets = calloc((size_t) guests->count, sizeof *meeting->sockets)))
        return bm_fail_memory();
    qsort(guests->list, (size_t) guests->count, sizeof *guests->list, compare_guests);
    meeting->size = guests->count;
    guests->count = 0;
    bindmap_status_t status = BINDMAP_OK;
    for (int rank = 0; rank < meeting->size; rank++) {
        struct welcome welcome = {rank, meeting->size};
        if ((meeting->sockets[rank] = guests->list[rank].socket) < 0)
            meeting->rank = rank;
        else if (status == BINDMAP_OK)
            status = transfer(meeting, rank, true, &welcome, sizeof welcome);
    }
    return status;
}

/* The door is shut before anybody goes on, so that a later meeting of the job can use its name. */
static bindmap_status_t host(struct bm_meeting *meeting, struct hello hello, int door)
{
    struct guests guests = {.list = malloc(BM_MAX_NODE_RANKS * sizeof *guests.list)};
    meeting->is_hub = true;
    bindmap_status_t status = !guests.list                   ? bm_fail_memory()
                              : listen(door, SOMAXCONN) != 0 ? fail_socket()
                                                             : BINDMAP_OK;
    if (status == BINDMAP_OK) {
        guests = (struct guests){guests.list, 1, 1, hello.local_size};
        *guests.list = (struct guest){hello, -1};
        status = admit_all(meeting, &guests, door);
    }
    close(door);
    if (status == BINDMAP_OK)
        status = welcome_all(meeting, &guests);
    for (int i = 0; i < guests.count; i++)
        if (guests.list[i].socket >= 0)
            close(guests.list[i].socket);
    free(guests.list);
    return status;
}

/* Leaves the meeting without sockets if there is no hub yet, or it has no room. */
static bindmap_status_t visit(struct bm_meeting *meeting, struct hello hello,
                              struct bm_socket_name address, int hub)
{
    if (!bm_socket_connect(hub, address))
        return errno == ECONNREFUSED || errno == EINTR || errno == EAGAIN ? BINDMAP_OK
                                                                          : fail_socket();
    if (!bm_socket_is_own(hub))
        return bm_fail(BINDMAP_ERR_SYSTEM, "another user holds this job's socket");
    if (send(hub, &hello, sizeof hello, MSG_NOSIGNAL) != sizeof hello)
        return BINDMAP_OK;
    /* The hub knows who is missing, so its time must run out first. */
    int64_t patience = meeting->seconds * (int64_t) 2000;
    poll(&(struct pollfd){hub, POLLIN, 0}, 1, patience < INT32_MAX ? (int) patience : INT32_MAX);
    struct welcome welcome = {0};
    if (recv(hub, &welcome, sizeof welcome, MSG_WAITALL) == 0)
        return bm_fail(BINDMAP_ERR_LAUNCHER, "local rank 0 gave up before the plan was made");
    if (welcome.size == 0)
        return BINDMAP_OK;
    if (!(meeting->sockets = malloc(sizeof *meeting->sockets)))
        return bm_fail_memory();
    *meeting->sockets = hub;
    meeting->rank = welcome.rank;
    meeting->size = welcome.size;
    return BINDMAP_OK;
}

bindmap_status_t bm_meeting_open(const struct bm_launcher *launcher, struct bm_meeting *meeting)
{
    int seconds = bm_setting_int(TIMEOUT_VARIABLE, 0);
    *meeting = (struct bm_meeting){launcher->local_rank, launcher->local_size,
                                   .seconds = seconds ? seconds : DEFAULT_SECONDS};
    struct hello hello = {launcher->rank, launcher->local_rank, launcher->local_size, 0};
    struct bm_socket_name address = find_address(launcher, &hello.proxy);
    meeting->is_hub = meeting->size == 1 && !hello.proxy;
    bindmap_status_t status = BINDMAP_OK;
    int64_t end = now_ms() + meeting->seconds * (int64_t) 1000;
    while (status == BINDMAP_OK && !meeting->is_hub && !meeting->sockets) {
        if (now_ms() > end)
            return fail_absent(meeting, 0);
        int own = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (own < 0)
            return fail_socket();
        if (hello.local_rank == 0 &&
            bind(own, (struct sockaddr *) &address.address, address.length) == 0)
            return host(meeting, hello, own);
        status = limit_waits(meeting, own) ? visit(meeting, hello, address, own) : fail_socket();
        if (!meeting->sockets) {
            close(own);
            poll(NULL, 0, RETRY_MS);
        }
    }
    return status;
}

/* The hub talks to every other rank, and the others to the hub. */
static int count_links(const struct bm_meeting *meeting)
{
    return !meeting->sockets ? 0 : meeting->is_hub ? meeting->size : 1;
}

bindmap_status_t bm_meeting_bcast(const struct bm_meeting *meeting, void *bytes, size_t size)
{
    bindmap_status_t status = BINDMAP_OK;
    for (int link = 0; status == BINDMAP_OK && link < count_links(meeting); link++)
        status = transfer(meeting, link, meeting->is_hub, bytes, size);
    return status;
}

bindmap_status_t bm_meeting_allgather(const struct bm_meeting *meeting, void *all, size_t size)
{
    bindmap_status_t status = BINDMAP_OK;
    for (int link = 0; status == BINDMAP_OK && link < count_links(meeting); link++) {
        size_t rank = (size_t) (meeting->is_hub ? link : meeting->rank);
        status = transfer(meeting, link, !meeting->is_hub, (char *) all + rank * size, size);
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
    bindmap_status_t moved = BINDMAP_OK;
    for (int link = 0; moved == BINDMAP_OK && link < count_links(meeting); link++) {
        other = first;
        moved = transfer(meeting, link, !meeting->is_hub, &other, sizeof other);
        if (moved == BINDMAP_OK && first.status == BINDMAP_OK)
            first = other;
    }
    if (moved == BINDMAP_OK)
        moved = bm_meeting_bcast(meeting, &first, sizeof first);
    *is_agreed = moved == BINDMAP_OK;
    return first.status == BINDMAP_OK ? moved : bm_fail(first.status, "%s", first.line);
}

void bm_meeting_close(struct bm_meeting *meeting)
{
    for (int link = 0; link < count_links(meeting); link++)
        if (meeting->sockets[link] >= 0)
            close(meeting->sockets[link]);
    free(meeting->sockets);
    meeting->sockets = NULL;
}
