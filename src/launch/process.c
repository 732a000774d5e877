/* Reads the parents, states, environments and command lines of other processes from /proc. */
#include "launch/process.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "util/settings.h"

/* An iterator over a file in /proc/PID, whose records each end with the character end. */
struct records {
    FILE *file;
    char end;
    char *text;
    size_t capacity;
};

static struct records open_records(pid_t process, const char *name, char end)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    return (struct records){.file = fopen(path, "re"), .end = end};
}

/* Read the next record into records->text. After the last one, this closes the file and returns
 * false. */
static bool next_record(struct records *records)
{
    if (records->file &&
        getdelim(&records->text, &records->capacity, records->end, records->file) > 0)
        return true;
    if (records->file)
        fclose(records->file);
    free(records->text);
    *records = (struct records){0};
    return false;
}

pid_t bm_process_parent(pid_t process)
{
    long parent = 0;
    for (struct records status = open_records(process, "status", '\n'); next_record(&status);)
        if (strncmp(status.text, "PPid:", strlen("PPid:")) == 0)
            parent = strtol(status.text + strlen("PPid:"), NULL, 10);
    return parent == process ? 0 : (pid_t) parent;
}

bool bm_process_has_name(pid_t process, const char *name)
{
    bool has_name = false;
    for (struct records comm = open_records(process, "comm", '\n'); next_record(&comm);)
        has_name |=
            strcspn(comm.text, "\n") == strlen(name) && strncmp(comm.text, name, strlen(name)) == 0;
    return has_name;
}

/* Return a numeric field of /proc/PID/stat, counted from 1 as in proc(5), or 0. The second field is
 * the name, in parentheses, which can hold any character. */
static unsigned long stat_field(const char *text, int number)
{
    const char *at = strrchr(text, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoul(at, NULL, 10) : 0;
}

bool bm_process_is_ending(pid_t process)
{
    const int flags = 9, pending_signals = 31;
    const unsigned long exiting = 0x4; /* the kernel's PF_EXITING */
    bool is_ending = false;
    for (struct records stat = open_records(process, "stat", '\0'); next_record(&stat);)
        is_ending = stat_field(stat.text, flags) & exiting ||
                    stat_field(stat.text, pending_signals) & 1UL << (SIGKILL - 1);
    return is_ending;
}

void bm_process_command(pid_t process, char *text, size_t size)
{
    size_t length = 0;
    *text = '\0';
    for (struct records words = open_records(process, "cmdline", '\0'); next_record(&words);)
        if (length < size)
            length += (size_t) snprintf(text + length, size - length, "%s ", words.text);
}

pid_t bm_process_at_socket(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}

static bool is_our_setting(const char *entry, const char *variable)
{
    const char *value = variable ? bm_setting(variable) : NULL;
    size_t length = value ? strlen(variable) : 0;
    return value && strncmp(entry, variable, length) == 0 && entry[length] == '=' &&
           strcmp(entry + length + 1, value) == 0;
}

bool bm_process_has_our_values(pid_t process, const char *const *variables, size_t count)
{
    int missing = 0;
    for (size_t i = 0; i < count; i++)
        missing += variables[i] && bm_setting(variables[i]);
    for (struct records entries = open_records(process, "environ", '\0'); next_record(&entries);)
        for (size_t i = 0; i < count; i++)
            missing -= is_our_setting(entries.text, variables[i]);
    return missing <= 0;
}

uint64_t bm_process_namespace(pid_t process, const char *kind)
{
    char path[64];
    struct stat target = {0};
    if (process > 0)
        snprintf(path, sizeof path, "/proc/%d/ns/%s", process, kind);
    else
        snprintf(path, sizeof path, "/proc/self/ns/%s", kind);
    stat(path, &target);
    return target.st_ino;
}

struct bm_id bm_process_hash(pid_t process, struct bm_id id)
{
    if (process <= 0)
        return id;
    const uint64_t facts[] = {(uint64_t) process, bm_process_namespace(0, "pid")};
    return bm_hash(id, facts, sizeof facts);
}

bool bm_proxy_job_id(pid_t proxy, struct bm_id *job)
{
    struct bm_id name = *job;
    bool is_name = false;
    int found = 0;
    for (struct records words = open_records(proxy, "cmdline", '\0'); next_record(&words);) {
        if (is_name)
            name = bm_hash_text(name, words.text);
        found += is_name;
        is_name = strcmp(words.text, "--control-port") == 0 || strcmp(words.text, "--pgid") == 0;
    }
    if (found == 2)
        *job = name;
    return found == 2;
}
