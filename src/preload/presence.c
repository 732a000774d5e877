/* Checks that every rank runs bindmap: by sockets on one node, and by messages on several. */
#include "preload/presence.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "launch/launcher.h"
#include "preload/notice.h"
#include "preload/shim/shim.h"
#include "shm/wait.h"
#include "util/settings.h"
#include "util/socket.h"

#define TIMEOUT_VARIABLE "BINDMAP_START_TIMEOUT"
#define DEFAULT_SECONDS 40
#define SECOND UINT64_C(1000000000)

/* In place of a rank in a socket's name: the socket held by the rank that reports a missing
 * rank. */
#define PRINTING_RANK (-1)

static enum {
    NOT_ANNOUNCED, /* MPI has not been started through us */
    ANNOUNCED,
    ALL_PRESENT,
    SOME_MISSING
} _Atomic state;

static struct bm_launcher launcher;
static struct bm_id job;
static bool is_on_one_node; /* the launcher says so, and also gives the job a name */
static int own_socket = -1;

/* ---- On one node ---- */

static struct bm_socket_name socket_name_of(struct bm_id of_job, int rank)
{
    return bm_socket_name("rank", bm_hash(of_job, &rank, sizeof rank).word[0]);
}

/* Under Hydra, a rank in a PID namespace of its own cannot find the job's name. It does the check
 * by messages, and opens its socket under this stand-in name, which makes the other ranks do the
 * same. */
static struct bm_id nameless_job(void)
{
    return bm_hash(BM_ID_NONE, &launcher.size, sizeof launcher.size);
}

static void announce(void)
{
    launcher = bm_launcher_detect();
    job = bm_hash_text(BM_ID_NONE, bm_setting("PMIX_NAMESPACE"));
    bool has_name = bm_launcher_job_id(&launcher, &job);
    bool has_one_node =
        launcher.size > 1 && launcher.local_size == launcher.size && !launcher.type->runs_pytorch;
    is_on_one_node = has_one_node && has_name;
    if (has_one_node)
        own_socket = bm_socket_open(SOCK_DGRAM,
                                    socket_name_of(has_name ? job : nameless_job(), launcher.rank));
    state = ANNOUNCED;
}

void bm_presence_announce(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, announce);
}

/* Whether that rank's socket exists. The test needs no new descriptor, so it cannot fail on one
 * rank alone. Only ECONNREFUSED means that there is no socket: one that is connected to a third
 * socket refuses us with another error. */
static bool has_socket(struct bm_id of_job, int rank)
{
    return own_socket >= 0 &&
           (bm_socket_connect(own_socket, socket_name_of(of_job, rank)) || errno != ECONNREFUSED);
}

/* Returns true on the first rank of a node that calls it. That rank keeps the socket until it
 * exits. */
static bool becomes_printing_rank(void)
{
    return bm_socket_open(SOCK_DGRAM, socket_name_of(job, PRINTING_RANK)) >= 0;
}

/* Look for the sockets of all ranks. Returns false if a rank lacks bindmap. If a rank could not
 * name the job, it returns true and clears is_on_one_node, so that the check goes on by messages.
 *
 * Open MPI can be set to let a rank leave MPI_Init before another has entered it. The late rank
 * then finds every socket, but also that of the printing rank, and so steps aside with the rest. */
static bool check_by_sockets(int size)
{
    int rank = 0;
    while (rank < size && has_socket(job, rank))
        rank++;
    is_on_one_node = rank == size || !has_socket(nameless_job(), rank);
    if (!is_on_one_node || (rank == size && !has_socket(job, PRINTING_RANK)))
        return true;
    char reason[96];
    snprintf(reason, sizeof reason, "rank %d does not run under bindmap", rank);
    bm_notice_step_aside(becomes_printing_rank(), reason);
    return false;
}

/* ---- On several nodes ---- */

/* Whether the request completes within that many seconds; code is the result of starting it. Time
 * for which this process was stopped, as by a scheduler or a debugger, does not count. */
static bool ends_in_time(int code, MPI_Request *request, int seconds)
{
    int is_done = 0;
    uint64_t waited = 0, before = bm_nanoseconds();
    while (!code && !(code = PMPI_Test(request, &is_done, MPI_STATUS_IGNORE)) && !is_done &&
           waited < (uint64_t) seconds * SECOND) {
        bm_idle();
        uint64_t now = bm_nanoseconds();
        waited += now - before < SECOND ? now - before : SECOND;
        before = now;
    }
    return !code && is_done;
}

/* Combine size bytes of all ranks with "or", or abort the job if a rank does not take part in time.
 *
 * Nonblocking collectives never match the blocking ones of a rank without bindmap. They can match
 * its nonblocking ones, so a barrier comes first: a message that is too long for the barrier causes
 * an error here, where it can be explained. */
static void check_by_messages(MPI_Comm comm, void *bytes, int size)
{
    int seconds = bm_setting_int(TIMEOUT_VARIABLE, 0);
    seconds = seconds ? seconds : DEFAULT_SECONDS;
    MPI_Errhandler handler;
    MPI_Request request;
    PMPI_Comm_get_errhandler(comm, &handler);
    PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    bool all_answered = ends_in_time(PMPI_Ibarrier(comm, &request), &request, seconds) &&
                        (!size || ends_in_time(PMPI_Iallreduce(MPI_IN_PLACE, bytes, size, MPI_BYTE,
                                                               MPI_BOR, comm, &request),
                                               &request, seconds));
    PMPI_Comm_set_errhandler(comm, handler);
    PMPI_Errhandler_free(&handler);
    if (all_answered)
        return;
    if (becomes_printing_rank())
        fprintf(stderr,
                "bindmap: some ranks of this job do not run under bindmap, or did not answer "
                "within %d s: on several nodes, every rank needs 'bindmap run' or the preload, or "
                "else none; " TIMEOUT_VARIABLE " sets the wait\n",
                seconds);
    bm_dismiss_lookout();
    sleep(1); /* a launcher drops the output that it has not forwarded yet */
    PMPI_Abort(comm, BM_EXIT_BAD_INPUT);
}

/* ---- The answer ---- */

bool bm_presence_check(void *bytes, int size)
{
    int ranks;
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool can_use_sockets = is_on_one_node && ranks == launcher.size;
    if (can_use_sockets && !check_by_sockets(ranks)) {
        state = SOME_MISSING;
        return false;
    }
    if (can_use_sockets && is_on_one_node)
        PMPI_Allreduce(MPI_IN_PLACE, bytes, size, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    else if (ranks > 1)
        check_by_messages(MPI_COMM_WORLD, bytes, size);
    state = ALL_PRESENT;
    if (own_socket >= 0)
        close(own_socket); /* all ranks have looked for it by now */
    return true;
}

bool bm_presence_has_rank(int rank)
{
    return state == ALL_PRESENT ||
           (state == ANNOUNCED && (!is_on_one_node || has_socket(job, rank)));
}

bool bm_presence_needs_messages(void)
{
    return state == ANNOUNCED && !is_on_one_node;
}

void bm_presence_check_members(MPI_Comm comm)
{
    check_by_messages(comm, NULL, 0);
}
