/* Recognizes Hydra's proxies, and the commands that start them, by their command lines. */
#include "launch/proxies.h"

#include <dirent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/process.h"
#include "util/settings.h"

#define PROGRAM "hydra_pmi_proxy"

/* What a command line that holds a proxy's command says. The strings point into text. */
struct command {
    char text[4096];
    int position;       /* of the proxy's program among the words, or -1 */
    const char *before; /* the word before that program */
    const char *port;   /* with group, the identity of the job */
    const char *group;
    const char *manager; /* the source of the host list */
    int number;          /* counted from 1; 0 if one command starts all proxies */
};

static void read_command(pid_t process, struct command *command)
{
    *command =
        (struct command){.position = -1, .before = "", .port = "", .group = "", .manager = ""};
    bm_process_command(process, command->text, sizeof command->text);
    const char *previous = "", *word;
    char *rest;
    for (int i = 0; (word = strtok_r(i ? NULL : command->text, " \"'", &rest)); i++) {
        if (command->position < 0 && strcmp(basename(word), PROGRAM) == 0) {
            command->position = i;
            command->before = previous;
        }
        if (strcmp(previous, "--control-port") == 0)
            command->port = word;
        if (strcmp(previous, "--pgid") == 0)
            command->group = word;
        if (strcmp(previous, "--rmk") == 0)
            command->manager = word;
        if (strcmp(previous, "--proxy-id") == 0)
            command->number = (int) (strtol(word, NULL, 10) % INT32_MAX) + 1;
        previous = word;
    }
}

int bm_proxy_number(pid_t proxy)
{
    struct command command;
    read_command(proxy, &command);
    return command.number > 0 && strcmp(command.manager, "slurm") != 0 ? command.number : 0;
}

/* Whether mpiexec may be on this host. It is not if nothing here listens on its port. */
static bool may_have_mpiexec(const struct command *command)
{
    const char *colon = strrchr(command->port, ':');
    FILE *sockets = colon ? fopen("/proc/self/net/tcp", "re") : NULL;
    if (!sockets)
        return true;
    char listener[32], line[256];
    snprintf(listener, sizeof listener, ":%04lX 00000000:0000 0A", strtoul(colon + 1, NULL, 10));
    bool is_found = false;
    while (!is_found && fgets(line, sizeof line, sockets))
        is_found = strstr(line, listener);
    fclose(sockets);
    return is_found;
}

/* Whether word is this host's own name, or the one that Hydra's host list has for it. */
static bool names_this_host(const char *word)
{
    char own[256] = "";
    gethostname(own, sizeof own - 1);
    const char *listed = bm_setting("PMI_HOSTNAME");
    listed = listed ? listed : bm_setting("MPIR_CVAR_CH3_INTERFACE_HOSTNAME"); /* older MPICH */
    word = strchr(word, '@') ? strchr(word, '@') + 1 : word;
    return strcmp(word, own) == 0 || (listed && strcmp(word, listed) == 0);
}

/* Whether process is a proxy on this host, or will start one here. That is so for the shell that
 * sshd has started with "-c", which can spend seconds in the user's start-up files, and for a
 * command such as ssh that names this host. Only mpiexec starts proxies on other hosts, so where it
 * does not run, any command counts. *has_mpiexec is -1 until that has been looked up. */
static bool is_for_this_host(pid_t process, const struct command *command, int *has_mpiexec)
{
    if (command->position < 0)
        return false;
    if (names_this_host(command->before))
        return true;
    if (bm_process_namespace(process, "net") != bm_process_namespace(0, "net"))
        return false;
    if (command->position == 0 || (command->position == 2 && strcmp(command->before, "-c") == 0))
        return true;
    if (*has_mpiexec < 0)
        *has_mpiexec = may_have_mpiexec(command);
    return !*has_mpiexec;
}

int bm_proxies_list(pid_t proxy, int numbers[BM_MAX_PROXIES])
{
    struct command own, other;
    read_command(proxy, &own);
    int count = 0, has_mpiexec = -1;
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && count < BM_MAX_PROXIES && (entry = readdir(all));) {
        pid_t process = (pid_t) strtol(entry->d_name, NULL, 10);
        /* Reading the command line of a process that is stuck in the kernel can block, so those of
         * other users, whose namespaces are not visible, are left alone. */
        if (process <= 0 || !bm_process_namespace(process, "net"))
            continue;
        read_command(process, &other);
        if (other.number > 0 && strcmp(other.port, own.port) == 0 &&
            strcmp(other.group, own.group) == 0 && is_for_this_host(process, &other, &has_mpiexec))
            numbers[count++] = other.number;
    }
    if (all)
        closedir(all);
    return count;
}
