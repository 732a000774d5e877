/* Recognizes Hydra's proxies, and the commands that start them, by their command lines. */
#include "launch/proxies.h"

#include <dirent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/process.h"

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
    *command = (struct command){.position = -1, .port = "", .group = "", .manager = ""};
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

/* Whether process is a proxy on this host, or will start one here. That is so for the shell that
 * sshd has started with "-c", which can spend seconds in the user's start-up files, and for a
 * command such as ssh that names this host. */
static bool is_for_this_host(pid_t process, const struct command *command, const char *host)
{
    if (command->position == 0 || (command->position == 2 && strcmp(command->before, "-c") == 0))
        return bm_process_namespace(process, "net") == bm_process_namespace(0, "net");
    return command->position > 0 && strcmp(command->before, host) == 0;
}

int bm_proxies_list(pid_t proxy, int numbers[BM_MAX_PROXIES])
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    struct command own, other;
    read_command(proxy, &own);
    int count = 0;
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && count < BM_MAX_PROXIES && (entry = readdir(all));) {
        pid_t process = (pid_t) strtol(entry->d_name, NULL, 10);
        /* Reading the command line of a process that is stuck in the kernel can block, so those of
         * other users, whose namespaces are not visible, are left alone. */
        if (process <= 0 || !bm_process_namespace(process, "net"))
            continue;
        read_command(process, &other);
        if (other.number > 0 && strcmp(other.port, own.port) == 0 &&
            strcmp(other.group, own.group) == 0 && is_for_this_host(process, &other, host))
            numbers[count++] = other.number;
    }
    if (all)
        closedir(all);
    return count;
}
