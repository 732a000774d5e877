/* Tells the user of `bindmap run`, and its lookout process, what the preload could not do. */
#include "preload/notice.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "coll/table.h"
#include "launch/launcher.h"
#include "launch/process.h"
#include "preload/shim/shim.h"
#include "preload/variables.h"
#include "util/settings.h"
#include "util/socket.h"

void bm_notice_step_aside(bool is_printing_rank, const char *reason)
{
    if (is_printing_rank && bm_setting(BM_VARIABLE_COMMAND))
        fprintf(stderr, "bindmap: %s; the job runs without bindmap's collectives%s%s%s%s%s%s\n",
                reason,
                bm_setting_bool(BM_REPRODUCIBLE_VARIABLE, false) ? ", without --reproducible" : "",
                bm_setting(BM_VARIABLE_LEND) ? ", without --lend" : "",
                bm_setting(BM_VARIABLE_REORDER) ? ", without --reorder" : "",
                bm_setting(BM_VARIABLE_REPORT) ? ", without --report" : "",
                bm_setting(BM_VARIABLE_PROFILE) ? ", without --profile" : "",
                bm_setting(BM_VARIABLE_HANG_TIMEOUT) ? ", without --hang-timeout" : "");
    bm_dismiss_lookout();
}

/* Returns the name of the socket that a process holds from the start of MPI until it exits. By that
 * socket, its descendants can tell that it is an MPI process with their value of variable. */
static struct bm_socket_name mpi_socket_name(const char *variable, pid_t process)
{
    struct bm_id value = bm_hash_text(bm_hash_text(BM_ID_NONE, variable), bm_setting(variable));
    return bm_socket_name("program", bm_hash(value, &process, sizeof process).word[0]);
}

/* Returns -1 if variable is not set. */
static int open_mpi_socket(const char *variable)
{
    return bm_setting(variable) ? bm_socket_open(SOCK_DGRAM, mpi_socket_name(variable, getpid()))
                                : -1;
}

static bool is_mpi_process(int own_socket, const char *variable, pid_t process)
{
    return bm_socket_connect(own_socket, mpi_socket_name(variable, process)) ||
           errno != ECONNREFUSED;
}

static bool has_mpi_ancestor(int own_socket, const char *variable)
{
    for (pid_t process = getppid(); process > 0; process = bm_process_parent(process))
        if (is_mpi_process(own_socket, variable, process))
            return true;
    return false;
}

bool bm_notice_is_child_of_rank(const char *variable, bool is_rank_0)
{
    int mpi_socket = open_mpi_socket(variable);
    if (mpi_socket < 0 || !is_rank_0)
        return false;
    /* A child that is started in the background loses its ancestors, but stays in the process
     * group that the launcher has made for the rank. */
    return has_mpi_ancestor(mpi_socket, variable) ||
           (getpgrp() != getpid() && is_mpi_process(mpi_socket, variable, getpgrp()));
}

void bm_notice_detach_singleton(int world_size)
{
    int mpi_socket = open_mpi_socket(BM_VARIABLE_COMMAND);
    if (mpi_socket < 0 || world_size > 1 || !has_mpi_ancestor(mpi_socket, BM_VARIABLE_COMMAND))
        return;
    close(mpi_socket);
    unsetenv(BM_VARIABLE_COMMAND);
    unsetenv(BM_VARIABLE_REPORT);
    unsetenv(BM_VARIABLE_PROFILE);
    unsetenv(BM_VARIABLE_LEND);
    unsetenv(BM_VARIABLE_HANG_TIMEOUT);
    unsetenv(BM_VARIABLE_LOOKOUT);
}

void bm_notice_check_launcher(int world_size, const char *mpi, int (*finalize)(void))
{
    if (!bm_setting(BM_VARIABLE_COMMAND) || bm_launcher_check(world_size, mpi) == BINDMAP_OK)
        return;
    struct bm_launcher launcher = bm_launcher_detect();
    if (launcher.rank == 0)
        fprintf(stderr, "bindmap: %s: %s\n", program_invocation_short_name, bindmap_last_error());
    if (launcher.type->mpi_advice)
        return;
    bm_dismiss_lookout();
    finalize();
    if (launcher.rank != 0)
        sleep(1); /* the first exit can end the job, before rank 0 has said why */
    exit(BM_EXIT_BAD_INPUT);
}

void bm_dismiss_lookout(void)
{
    const char *key = bm_setting(BM_VARIABLE_LOOKOUT);
    int own = key ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;
    if (own < 0)
        return;
    if (bm_socket_connect(own, bm_socket_name(BM_LOOKOUT_PURPOSE, strtoull(key, NULL, 16))))
        send(own, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
    close(own);
}
