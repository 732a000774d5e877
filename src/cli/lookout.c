/* The lookout process, which explains why --report or --profile wrote no file. It waits on a pidfd
 * of the program, and on a socket through which the preload dismisses it. */
#include "cli/lookout.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/detach.h"
#include "preload/notice.h"
#include "preload/variables.h"
#include "util/hash.h"
#include "util/settings.h"
#include "util/socket.h"

/* Headers before Linux 5.3 lack this number. If the kernel lacks the call, there is no lookout. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

struct watched_file {
    const char *path; /* NULL if the file was not asked for */
    struct stat before;
};

static struct watched_file watch_file(const char *variable)
{
    struct watched_file file = {.path = bm_setting(variable)};
    if (file.path)
        stat(file.path, &file.before);
    return file;
}

/* Whether the file was asked for and has not been written since watch_file. The socket alone cannot
 * tell, since the preload's messages do not arrive from another host or network namespace. Files
 * are replaced whole, so a written file has another inode or change time. */
static bool is_missing(const struct watched_file *file)
{
    struct stat now;
    return file->path &&
           (stat(file->path, &now) != 0 || (now.st_ino == file->before.st_ino &&
                                            now.st_ctim.tv_sec == file->before.st_ctim.tv_sec &&
                                            now.st_ctim.tv_nsec == file->before.st_ctim.tv_nsec));
}

static const char *reason(void)
{
    if (bm_setting_bool(BM_VARIABLE_DISABLE, false))
        return BM_VARIABLE_DISABLE " is set";
    return "the program did not start MPI through the preload; it may link MPI statically, call it "
           "through a dlopen handle, use none, or have failed to start";
}

/* The body of the lookout. It waits until the program ends or the preload dismisses it, and then
 * reports any missing file. */
static void watch(int program, int listener, const struct watched_file *report,
                  const struct watched_file *profile)
{
    cli_close_all_but(program, listener);
    struct pollfd events[] = {{program, POLLIN, 0}, {listener, POLLIN, 0}};
    while (poll(events, 2, -1) < 0)
        continue;
    if (recv(listener, &(char){0}, 1, 0) > 0)
        return;
    bool lacks_report = is_missing(report), lacks_profile = is_missing(profile);
    if (lacks_report || lacks_profile)
        cli_fail_here(CLI_OK, "%s: no file was written: %s",
                      !lacks_report   ? "--profile"
                      : lacks_profile ? "--report and --profile"
                                      : "--report",
                      reason());
}

void cli_start_lookout(void)
{
    struct watched_file report = watch_file(BM_VARIABLE_REPORT);
    struct watched_file profile = watch_file(BM_VARIABLE_PROFILE);
    struct bm_id id;
    if (bm_id_random(&id) != BINDMAP_OK)
        return;
    int program = (int) syscall(SYS_pidfd_open, getpid(), 0);
    int listener = bm_socket_open(SOCK_DGRAM, bm_socket_name(BM_LOOKOUT_PURPOSE, id.word[0]));
    char key[32];
    snprintf(key, sizeof key, "%" PRIx64, id.word[0]);
    if (program < 0 || listener < 0 || setenv(BM_VARIABLE_LOOKOUT, key, 1) != 0)
        return;
    /* A program may wait for all of its children, so the lookout is a grandchild. */
    pid_t child = fork();
    if (child == 0) {
        setsid(); /* a launcher ends a failed job by signalling each rank's process group */
        if (fork() == 0)
            watch(program, listener, &report, &profile);
        _exit(0);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
}
