#include "launch/meeting.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "topo/cpulist.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/settings.h"

#define TIMEOUT_VARIABLE "BINDMAP_PLACE_TIMEOUT"
#define DEFAULT_SECONDS 120
#define RETRY_MS 2

/* Whether a file of process has a record, ended by end, that starts with key; *value gets the
 * number after it. */
static bool find_record(pid_t process, const char *name, char end, const char *key, long *value)
{
    char path[64], *record = NULL;
    size_t capacity;
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    FILE *file = fopen(path, "re");
    bool is_found = false;
    while (file && !is_found && getdelim(&record, &capacity, end, file) > 0)
        if ((is_found = strncmp(record, key, strlen(key)) == 0))
            *value = strtol(record + strlen(key), NULL, 10);
    free(record);
    if (file)
        fclose(file);
    return is_found;
}

/* The launcher is the first ancestor that has no local rank of its own. */
pid_t bm_launcher_process(const struct bm_launcher *launcher)
{
    char key[64];
    if (!launcher->type->local_rank)
        return 0;
    snprintf(key, sizeof key, "%s=", launcher->type->local_rank);
    long process = getppid(), rank;
    while (find_record((pid_t) process, "environ", '\0', key, &rank))
        if (!find_record((pid_t) process, "status", '\n', "PPid:", &process))
            return 0;
    return (pid_t) process;
}

/* Hydra gives a job no name, but each job has its own proxy on a node. */
static socklen_t find_address(const struct bm_launcher *launcher, struct sockaddr_un *address)
{
    const struct bm_launcher_type *type = launcher->type;
    pid_t proxy = type->proxy_socket ? bm_launcher_process(launcher) : 0;
    struct bm_id job = bm_launcher_hash_job(launcher, bm_hash(BM_ID_NONE, &proxy, sizeof proxy));
    if (type->needs_namespace)
        job = bm_hash_text(job, getenv("PMIX_NAMESPACE"));
    job = bm_hash_text(job, type->node ? getenv(type->node) : NULL);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                          "bindmap-place-%u-%016" PRIx64, geteuid(), job.word[0]);
    return (socklen_t) (offsetof(struct sockaddr_un, sun_path) + 1 + (size_t) length);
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

/* Any user can reach an abstract socket. */
static bool is_same_user(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static bindmap_status_t transfer(const struct bm_meeting *meeting, int rank, bool is_sending,
                                 void *bytes, size_t size)
{
    for (char *at = bytes; size > 0;) {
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

static bool admit(const struct bm_meeting *meeting, int guest)
{
    int rank;
    if (!is_same_user(guest) || !limit_waits(meeting, guest) ||
        recv(guest, &rank, sizeof rank, MSG_WAITALL) != sizeof rank || rank < 1 ||
        rank >= meeting->size || meeting->sockets[rank] >= 0)
        return false;
    meeting->sockets[rank] = guest;
    return true;
}

static bindmap_status_t admit_all(const struct bm_meeting *meeting, int door)
{
    for (int awaited = 1; awaited < meeting->size;) {
        int guest = accept4(door, NULL, NULL, SOCK_CLOEXEC);
        if (guest < 0 && errno != EINTR)
            return errno == EAGAIN ? fail_absent(meeting, awaited) : fail_socket();
        if (guest >= 0 && !admit(meeting, guest))
            close(guest);
        while (awaited < meeting->size && meeting->sockets[awaited] >= 0)
            awaited++;
    }
    return BINDMAP_OK;
}

/* The door is shut before anybody goes on, so that a later meeting of the job can use its name. */
static bindmap_status_t host(const struct bm_meeting *meeting, const struct sockaddr *address,
                             socklen_t length)
{
    int door = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (door < 0)
        return fail_socket();
    bool is_open = limit_waits(meeting, door) && bind(door, address, length) == 0 &&
                   listen(door, meeting->size) == 0;
    bindmap_status_t status = is_open ? admit_all(meeting, door) : fail_socket();
    close(door);
    return status;
}

static bindmap_status_t visit(const struct bm_meeting *meeting, const struct sockaddr *address,
                              socklen_t length)
{
    int hub = meeting->sockets[0] = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (hub < 0 || !limit_waits(meeting, hub))
        return fail_socket();
    for (time_t end = time(NULL) + meeting->seconds; connect(hub, address, length) != 0;) {
        if (errno != ECONNREFUSED && errno != EINTR && errno != EAGAIN)
            return fail_socket();
        if (time(NULL) > end)
            return fail_absent(meeting, 0);
        poll(NULL, 0, RETRY_MS);
    }
    if (!is_same_user(hub))
        return bm_fail(BINDMAP_ERR_SYSTEM, "another user holds this job's socket");
    int rank = meeting->rank;
    return transfer(meeting, 0, true, &rank, sizeof rank);
}

bindmap_status_t bm_meeting_open(const struct bm_launcher *launcher, struct bm_meeting *meeting)
{
    *meeting = (struct bm_meeting){launcher->local_rank, launcher->local_size,
                                   bm_setting_int(TIMEOUT_VARIABLE, DEFAULT_SECONDS), NULL};
    if (meeting->seconds == 0)
        meeting->seconds = DEFAULT_SECONDS;
    if (meeting->rank < 0 || meeting->rank >= meeting->size || meeting->size > BM_MAX_NODE_RANKS)
        return bm_fail(BINDMAP_ERR_LAUNCHER,
                       "the variables of %s give local rank %d of %d; use 'bindmap plan --emit'",
                       launcher->type->name, meeting->rank, meeting->size);
    if (!(meeting->sockets = malloc((size_t) meeting->size * sizeof *meeting->sockets)))
        return bm_fail_memory();
    for (int rank = 0; rank < meeting->size; rank++)
        meeting->sockets[rank] = -1;
    if (meeting->size == 1)
        return BINDMAP_OK;
    struct sockaddr_un address;
    socklen_t length = find_address(launcher, &address);
    return (meeting->rank == 0 ? host : visit)(meeting, (struct sockaddr *) &address, length);
}

bindmap_status_t bm_meeting_bcast(const struct bm_meeting *meeting, void *bytes, size_t size)
{
    bool is_hub = meeting->rank == 0;
    bindmap_status_t status = BINDMAP_OK;
    for (int rank = is_hub; status == BINDMAP_OK && rank < (is_hub ? meeting->size : 1); rank++)
        status = transfer(meeting, rank, is_hub, bytes, size);
    return status;
}

bindmap_status_t bm_meeting_allgather(const struct bm_meeting *meeting, void *all, size_t size)
{
    char *cards = all;
    bindmap_status_t status = BINDMAP_OK;
    if (meeting->rank > 0)
        status = transfer(meeting, 0, true, cards + (size_t) meeting->rank * size, size);
    for (int rank = 1; status == BINDMAP_OK && meeting->rank == 0 && rank < meeting->size; rank++)
        status = transfer(meeting, rank, false, cards + (size_t) rank * size, size);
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
    bindmap_status_t link =
        meeting->rank > 0 ? transfer(meeting, 0, true, &first, sizeof first) : BINDMAP_OK;
    for (int rank = 1; link == BINDMAP_OK && meeting->rank == 0 && rank < meeting->size; rank++) {
        link = transfer(meeting, rank, false, &other, sizeof other);
        if (link == BINDMAP_OK && first.status == BINDMAP_OK)
            first = other;
    }
    if (link == BINDMAP_OK)
        link = bm_meeting_bcast(meeting, &first, sizeof first);
    *is_agreed = link == BINDMAP_OK;
    if (first.status != BINDMAP_OK)
        return bm_fail(first.status, "%s", first.line);
    return link;
}

void bm_meeting_close(struct bm_meeting *meeting)
{
    for (int rank = 0; meeting->sockets && rank < meeting->size; rank++)
        if (meeting->sockets[rank] >= 0)
            close(meeting->sockets[rank]);
    free(meeting->sockets);
    meeting->sockets = NULL;
}
