/* Explains a hang from inside the job, and ends the node's ranks. */
#include "cli/watcher/timeout.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/read/join.h"
#include "cli/render/waits.h"
#include "cli/watcher/folder.h"

/* The time for reading the parts and the program's debug information. */
#define ACCOUNT_SECONDS 30

/* All that the task uses, since the main thread does not wait for it for ever. */
static struct {
    struct bm_watched_job job;
    int node;
    char *part;
    size_t part_size;
} given;

static void print_joined(struct cli_join *join, struct bm_profile *profile)
{
    profile->run.parts_id = given.job.parts_id;
    profile->run.started = time(NULL);
    if (cli_join_parts(join, profile) != BINDMAP_OK)
        return;
    /* One write keeps the lines together where a launcher merges the output of many ranks. */
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    cli_print_waits(stderr, profile);
    fflush(stderr);
}

static void *print_account(void *unused)
{
    (void) unused;
    struct bm_profile *profile = NULL;
    struct cli_join join = {given.job.path, given.job.node_count,
                            fmemopen(given.part, given.part_size, "r"), given.node,
                            calloc((size_t) given.job.node_count, sizeof *join.hosts)};
    if (join.own_part && join.hosts && bm_profile_new(given.job.rank_count, &profile) == BINDMAP_OK)
        print_joined(&join, profile);
    bm_profile_free(profile);
    free(join.hosts);
    if (join.own_part)
        fclose(join.own_part);
    return NULL;
}

static void *print_cause(void *waiter)
{
    const struct bm_watched_rank *rank = waiter;
    dprintf(STDERR_FILENO,
            "bindmap: --hang-timeout: rank %d has waited %.0f s in %s; ending the job\n",
            rank->slot->rank, rank->quiet_seconds, rank->slot->calls[rank->call.call].name);
    return print_account(NULL);
}

void cli_print_hang(const struct cli_watcher *watcher, const struct bm_watched_rank *rank)
{
    struct cli_task task = {0};
    given.job = *watcher->job;
    given.node = watcher->node;
    given.part = cli_part_text(watcher, ACCOUNT_SECONDS, &given.part_size);
    cli_task_start(&task, print_cause, (void *) rank);
    cli_task_wait(&task, ACCOUNT_SECONDS);
    /* A launcher can drop the output that it has not forwarded when a rank dies. */
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
}

void cli_kill_ranks(const struct cli_watcher *watcher)
{
    /* A reading of the rank's own /proc files shows that its process id has not been used again. */
    for (struct bm_watched_rank *rank = watcher->ranks; rank < watcher->ranks + watcher->rank_count;
         rank++)
        if (!rank->has_ended && rank->is_visible && bm_threads_read(&rank->threads))
            kill(rank->threads.process, SIGKILL);
}
