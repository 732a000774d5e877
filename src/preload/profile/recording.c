/* Creates this rank's slot, starts its node's watcher, and hands the slot to it. */
#include "preload/profile/recording.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "comm/exchange.h"
#include "preload/call_chain.h"
#include "preload/profile/awaited.h"
#include "preload/profile/caller.h"
#include "preload/variables.h"
#include "util/error.h"
#include "watch/link.h"
#include "watch/threads.h"

/* MPI_Finalize has no row in calls.def, so it takes the number after the last. */
#define FINALIZE BM_MPI_CALLS

static int connection = -1, threads_before_mpi;

/* A folder has two links, and one more for each folder in it. */
static int count_threads(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int) tasks.st_nlink - 2 : 0;
}

void bm_recording_prepare(void)
{
    threads_before_mpi = count_threads();
}

/* The watcher gets this process's environment without the preloads, which may be other tools'. */
static char **watcher_environment(void)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 1, sizeof *variables);
    for (size_t i = 0; variables && i < count; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            variables[kept++] = environ[i];
    return variables;
}

/* posix_spawn runs no fork handlers, and does not copy this process's memory, which network cards
 * may have registered. The child forks the watcher and exits at once, since a program may wait for
 * all of its children. Returns an errno. */
static int spawn_watcher(int listener, bool is_silent)
{
    char path[PATH_MAX], **variables = watcher_environment();
    posix_spawn_file_actions_t actions;
    pid_t child;
    int error = !variables ? ENOMEM
                : !bm_call_chains_shim()->find_command(path)
                    ? ENOENT
                    : posix_spawn_file_actions_init(&actions);
    if (!error) {
        posix_spawn_file_actions_adddup2(&actions, listener, STDIN_FILENO);
        if (is_silent)
            posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
        error = posix_spawn(&child, path, &actions, NULL,
                            (char *[]){"bindmap", BM_WATCHER_COMMAND, NULL}, variables);
        posix_spawn_file_actions_destroy(&actions);
    }
    while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    free(variables);
    return error;
}

/* This rank connects first, so that the watcher exits even if the job ends before any other has. */
static bindmap_status_t start_watcher(const struct bm_rank_slot *slot, int slot_file)
{
    int listener = bm_link_listen(slot);
    connection = listener < 0 ? -1 : bm_link_connect(slot, slot_file);
    int error = connection < 0 ? errno : spawn_watcher(listener, slot->job.is_silent);
    if (listener >= 0)
        close(listener);
    return error ? bm_fail(BINDMAP_ERR_SYSTEM, "cannot start the watcher of %s: %s", slot->host,
                           strerror(error))
                 : BINDMAP_OK;
}

static void describe_rank(const bindmap_t *map, struct bm_rank_slot *slot)
{
    int level;
    PMPI_Query_thread(&level);
    slot->is_multithreaded = level == MPI_THREAD_MULTIPLE;
    slot->has_openmp = dlsym(RTLD_DEFAULT, "omp_get_max_threads");
    dlerror(); /* clear a failed look-up, so that the program does not see it */
    slot->rank = map->rank;
    slot->node = bindmap_node(map, map->rank);
    slot->node_size = bindmap_node_size(map, slot->node);
    snprintf(slot->host, sizeof slot->host, "%s", bindmap_node_name(map, slot->node));
    for (int call = 0; call <= FINALIZE; call++)
        snprintf(slot->calls[call].name, sizeof slot->calls->name, "%s",
                 call == FINALIZE ? "MPI_Finalize" : bm_call_names[call][BM_FORM_C]);
    slot->helper_threads = count_threads() - threads_before_mpi;
}

static void start_recorders(void)
{
    bm_handle_add(MPI_COMM_WORLD, MPI_COMM_NULL);
    bm_handle_add(MPI_COMM_SELF, MPI_COMM_NULL);
    bm_call_chains_record(true);
}

bindmap_status_t bm_recording_start(const bindmap_t *map, struct bm_watched_job *job,
                                    bindmap_status_t *watched)
{
    int file = -1;
    bindmap_status_t status =
        bm_mpi_status(PMPI_Bcast(job, sizeof *job, MPI_BYTE, 0, MPI_COMM_WORLD), "MPI_Bcast");
    struct bm_rank_slot *slot = status ? NULL : bm_slot_create(job, &file);
    status = bm_comm_agree(MPI_COMM_WORLD, status || slot ? status : bm_fail_memory());
    if (status == BINDMAP_OK && slot) {
        describe_rank(map, slot);
        bm_caller_start();
        bm_counters_start(slot);
        bindmap_status_t own =
            file < 0 ? bm_fail(BINDMAP_ERR_SYSTEM, "rank %d cannot create a memfd", map->rank)
            : bindmap_local_rank(map, map->rank) == 0 ? start_watcher(slot, file)
                                                      : BINDMAP_OK;
        /* After this agreement, every watcher's socket listens. */
        *watched = bm_comm_agree(MPI_COMM_WORLD, own);
        if (file >= 0 && connection < 0)
            connection = bm_link_connect(slot, file);
        bm_counters_start_clock();
        start_recorders();
    }
    if (file >= 0)
        close(file);
    return status;
}

bool bm_recording_start_unwatched(void)
{
    struct bm_watched_job job = {0};
    int file, level;
    if (bm_own_slot)
        return true;
    PMPI_Comm_size(MPI_COMM_WORLD, &job.rank_count);
    PMPI_Query_thread(&level);
    struct bm_rank_slot *slot = bm_slot_create(&job, &file);
    if (file >= 0)
        close(file);
    if (!slot)
        return false;
    slot->is_multithreaded = level == MPI_THREAD_MULTIPLE;
    bm_counters_start(slot);
    start_recorders();
    return true;
}

/* Bring the watcher's figures up to now, as they can be some seconds old. */
static void add_since_latest_sample(struct bm_rank_slot *slot, double *cpu_seconds)
{
    struct bm_threads threads;
    struct bm_profile_usage *usage = &slot->seen.usage;
    bm_threads_open(&threads, getpid());
    if (bm_threads_read(&threads)) {
        double queued = slot->seen.queued_offset + bm_threads_queued(&threads);
        if (queued > usage->queued_seconds && !bm_counters_are_paused())
            usage->queued_seconds = queued;
        usage->peak_bytes = threads.peak_bytes;
    }
    bm_threads_close(&threads);
    *cpu_seconds = bm_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
}

/* MPI_Finalize counts as a collective of its own, so that it matches no call on the world. */
static void enter_finalize(void)
{
    struct bm_thread_call *own = bm_own_call();
    struct bm_wait_list list = bm_wait_list_of_call(own, FINALIZE);
    struct bm_handle *world = bm_handle_find((uintptr_t) MPI_COMM_WORLD);
    if (world) {
        world->id = bm_short_id(world->id, "", 0);
        world->collective_count = (uint64_t) BM_FINALIZE_NUMBER - 1;
    }
    bm_awaits_all(&list, &(struct bm_args){.comm = MPI_COMM_WORLD}, &(struct bm_extra_args){0});
    bm_wait_list_end_call(&list, own);
    own->caller = 0;
    bm_call_enter(own);
}

bindmap_status_t bm_recording_stop(struct bm_profile_rank *rank, struct bm_profile_call *calls)
{
    struct bm_moment end = bm_moment_now();
    double cpu_seconds;
    bm_call_chains_record(false);
    add_since_latest_sample(bm_own_slot, &cpu_seconds);
    bindmap_status_t status = bm_slot_read(bm_own_slot, end, cpu_seconds, rank, calls);
    enter_finalize();
    return status || bm_counters_are_complete() ? status : bm_fail_memory();
}

bindmap_status_t bm_recording_finish(const bindmap_t *map, bool is_saved)
{
    if (connection < 0 || bindmap_local_rank(map, map->rank) != 0 ||
        bm_link_finish(connection, is_saved))
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_SYSTEM,
                   "the watcher of %s did not start, or ended early; the profile may lack "
                   "figures about threads",
                   bm_own_slot->host);
}
