/* The watcher's loop, which is the internal subcommand `bindmap watch-node`. */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/detach.h"
#include "cli/render/suggest.h"
#include "cli/watcher/folder.h"
#include "cli/watcher/timeout.h"
#include "preload/variables.h"
#include "watch/link.h"

#define LISTENER STDIN_FILENO

/* The seconds between samples and between parts, until the job has an age. */
static const struct schedule {
    double until, sample, part;
} schedules[] = {{4, 0.25, 1}, {60, 1, 1}, {INFINITY, 2, 25}};

/* For each so many nodes, the time between parts grows by that of the schedule. */
#define NODES_PER_PERIOD 1000

/* The rank that starts the watcher has connected already, so only a failure takes this long. */
#define CONNECT_SECONDS 5

/* A watcher that wakes so many seconds late has been suspended with its job. */
#define SUSPENDED_SECONDS 3

/* The time that a watcher leaves to the one that prints the account of a hang. */
#define ACCOUNT_WAIT_SECONDS 35

struct loop {
    struct cli_watcher watcher;
    struct pollfd *events; /* the listener, and then the connection of each rank */
    int capacity;          /* of ranks */
    double start, next_sample, next_part;
    bool is_ending; /* by --hang-timeout */
    double kill_time;
};

static double now(void)
{
    return bm_clock_seconds(CLOCK_MONOTONIC);
}

/* Exit without waiting for a task, which may be stuck in the file system. The launcher waits for
 * standard error to close, and a rank for its connection. */
static _Noreturn void leave(void)
{
    close(STDERR_FILENO);
    cli_close_all_but(-1, -1);
    _exit(CLI_OK);
}

/* With --hang-timeout, the other nodes' parts must be recent when a node's time is up. */
static struct schedule schedule_of(const struct loop *loop)
{
    const struct bm_watched_job *job = loop->watcher.job;
    const struct schedule *row = schedules;
    while (now() - loop->start >= row->until)
        row++;
    struct schedule schedule = *row;
    int periods = 1 + (job->node_count - 1) / NODES_PER_PERIOD;
    schedule.part *= periods;
    if (job->hang_timeout && job->node_count > 1)
        schedule.part = fmin(schedule.part, job->hang_timeout / 4.0);
    if (job->hang_timeout)
        schedule.sample = fmin(schedule.sample, job->hang_timeout / 4.0);
    /* A part is saved after a sample. */
    schedule.part = fmax(1, floor(schedule.part / schedule.sample)) * schedule.sample;
    return schedule;
}

/* ---- Ends ---- */

static void save_last_part(struct loop *loop)
{
    cli_folder_wait(1);
    cli_folder_save(&loop->watcher, 0, true);
    cli_folder_wait(2);
}

static bool uses_folder(const struct bm_watched_job *job)
{
    return job->keeps_profile || (job->hang_timeout && job->node_count > 1);
}

static _Noreturn void finish(struct loop *loop, bool keeps_part)
{
    if (keeps_part && loop->watcher.job->keeps_profile)
        save_last_part(loop);
    else if (uses_folder(loop->watcher.job))
        cli_folder_remove(&loop->watcher);
    leave();
}

static _Noreturn void finish_stopped(struct loop *loop)
{
    const struct bm_watched_job *job = loop->watcher.job;
    if (!job->keeps_profile)
        finish(loop, false);
    save_last_part(loop);
    if (loop->watcher.node == 0) {
        setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
        fputs("bindmap: --profile: the job ended before MPI_Finalize; for the run up to then: ",
              stderr);
        cli_print_command(stderr,
                          (char *[]){"bindmap", "show", "--from", (char *) job->path, NULL});
        fputc('\n', stderr);
        fflush(stderr);
    }
    leave();
}

/* ---- Connections ---- */

static void stop_listening(struct loop *loop)
{
    loop->events[0].fd = -1;
    close(LISTENER);
    loop->next_sample = now(); /* so that even a job that is killed at once has its part */
}

static void accept_rank(struct loop *loop)
{
    struct cli_watcher *watcher = &loop->watcher;
    struct bm_rank_slot *slot;
    pid_t process;
    int connection = bm_link_accept(LISTENER, &slot, &process);
    /* Without a descriptor for it, the connection would stay in the queue and wake poll for ever.
     */
    if (connection < 0 && errno == EMFILE && watcher->job)
        stop_listening(loop);
    if (connection < 0)
        return;
    if (!watcher->job) {
        *watcher =
            (struct cli_watcher){&slot->job, slot->node,
                                 .ranks = calloc((size_t) slot->node_size, sizeof *watcher->ranks)};
        loop->capacity = slot->node_size;
        loop->events =
            reallocarray(loop->events, (size_t) loop->capacity + 1, sizeof *loop->events);
        if (!watcher->ranks || !loop->events)
            leave();
        loop->start = now();
        loop->next_sample = loop->start + schedules->sample;
    }
    bm_watched_rank_start(&watcher->ranks[watcher->rank_count++], slot, process);
    loop->events[watcher->rank_count] = (struct pollfd){connection, POLLIN, 0};
    if (watcher->rank_count == loop->capacity)
        stop_listening(loop);
}

/* A connection carries one byte when the job has finished, and closes when its rank ends. */
static void read_connection(struct loop *loop, int position)
{
    struct pollfd *event = &loop->events[position + 1];
    char is_saved;
    if (recv(event->fd, &is_saved, 1, 0) == 1)
        finish(loop, !is_saved);
    close(event->fd);
    event->fd = -1;
    loop->watcher.ranks[position].has_hung_up = true;
    loop->next_sample = fmin(loop->next_sample, now() + 0.002);
    loop->next_part = 0;
}

static void handle_events(struct loop *loop)
{
    int count = loop->watcher.rank_count;
    double seconds = fmax(0, loop->next_sample - now());
    if (poll(loop->events, (nfds_t) count + 1, (int) ceil(seconds * 1000)) <= 0)
        return;
    for (int i = 0; i < count; i++)
        if (loop->events[i + 1].revents)
            read_connection(loop, i);
    if (loop->events[0].revents)
        accept_rank(loop);
}

/* ---- Samples ---- */

/* Returns the live rank that has waited longest, or NULL if all ranks have ended. */
static const struct bm_watched_rank *longest_waiter(const struct cli_watcher *watcher)
{
    const struct bm_watched_rank *longest = NULL;
    for (const struct bm_watched_rank *rank = watcher->ranks;
         rank < watcher->ranks + watcher->rank_count; rank++)
        if (!rank->has_ended &&
            (!longest || bm_watched_rank_waited(rank) > bm_watched_rank_waited(longest)))
            longest = rank;
    return longest;
}

/* One watcher prints the account and kills its ranks, upon which most launchers end the job. The
 * others kill theirs if that has not happened after a while. */
static void check_timeout(struct loop *loop, const struct bm_watched_rank *waiter)
{
    const struct cli_watcher *watcher = &loop->watcher;
    bool is_up = bm_watched_rank_waited(waiter) >= watcher->job->hang_timeout;
    if (!loop->is_ending && (is_up || cli_folder_has_ending())) {
        loop->is_ending = true;
        loop->kill_time = now() + ACCOUNT_WAIT_SECONDS;
        if (is_up && (watcher->job->node_count == 1 || cli_folder_claim_ending(watcher))) {
            cli_print_hang(watcher, waiter);
            loop->kill_time = 0;
        }
    }
    if (loop->is_ending && now() >= loop->kill_time)
        cli_kill_ranks(watcher);
}

static void take_sample(struct loop *loop)
{
    struct cli_watcher *watcher = &loop->watcher;
    const struct bm_watched_job *job = watcher->job;
    struct schedule schedule = schedule_of(loop);
    bm_sample(watcher->ranks, watcher->rank_count, now() > loop->next_sample + SUSPENDED_SECONDS);
    const struct bm_watched_rank *waiter = longest_waiter(watcher);
    if (!waiter)
        finish_stopped(loop);
    if (uses_folder(job) && now() >= loop->next_part) {
        cli_folder_save(watcher, schedule.part,
                        job->keeps_profile ||
                            2 * bm_watched_rank_waited(waiter) >= job->hang_timeout);
        loop->next_part = now() + schedule.part - schedule.sample / 2;
    }
    if (job->hang_timeout)
        check_timeout(loop, waiter);
    loop->next_sample = now() + schedule.sample;
}

int cli_watch_node(int argc, char **argv)
{
    (void) argv;
    int listens = 0;
    getsockopt(LISTENER, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens});
    if (argc != 1 || !listens)
        return cli_fail(CLI_USAGE,
                        BM_WATCHER_COMMAND " is for bindmap's own use; see 'bindmap run'");
    cli_close_all_but(LISTENER, LISTENER);

    /* A scheduler signals every process of a job at its time limit. The watcher ends after its
     * ranks, so that it can save their last state. It holds a few files open for each. */
    sigset_t all;
    struct rlimit files;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

    struct loop loop = {.events = malloc(sizeof *loop.events),
                        .next_sample = now() + CONNECT_SECONDS};
    if (!loop.events)
        leave();
    loop.events[0] = (struct pollfd){LISTENER, POLLIN, 0};
    for (;;) {
        handle_events(&loop);
        if (now() < loop.next_sample)
            continue;
        if (!loop.watcher.job)
            leave();
        take_sample(&loop);
    }
}
