/* Reads the parents, environments and command lines of other processes from /proc. */
#include "launch/process.h"

#include <dirent.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "util/settings.h"

/* The most Hydra proxies on one host. There is one for each time that the host list names it. */
#define MAX_PROXIES 8192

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

/* Hash into id the device and inode of the file or namespace that /proc/folder/link points to. */
static struct bm_id hash_link(const char *folder, const char *link, struct bm_id id)
{
    char path[320];
    struct stat target = {0};
    snprintf(path, sizeof path, "/proc/%s/%s", folder, link);
    stat(path, &target);
    const uint64_t facts[] = {target.st_dev, target.st_ino};
    return bm_hash(id, facts, sizeof facts);
}

struct bm_id bm_process_hash(pid_t process, struct bm_id id)
{
    return process > 0 ? hash_link("self", "ns/pid", bm_hash(id, &process, sizeof process)) : id;
}

/* Parse the command line of a Hydra proxy. Hashes its --control-port and --pgid into *job, and sets
 * *number to its --proxy-id. Returns false, with *job unchanged, unless the first two are there. */
static bool read_proxy(pid_t proxy, struct bm_id *job, long *number)
{
    struct bm_id name = *job;
    bool is_name = false, is_number = false;
    int found = 0;
    for (struct records words = open_records(proxy, "cmdline", '\0'); next_record(&words);) {
        if (is_name)
            name = bm_hash_text(name, words.text);
        if (is_number)
            *number = strtol(words.text, NULL, 10);
        found += is_name;
        is_name = strcmp(words.text, "--control-port") == 0 || strcmp(words.text, "--pgid") == 0;
        is_number = strcmp(words.text, "--proxy-id") == 0;
    }
    if (found == 2)
        *job = name;
    return found == 2;
}

bool bm_proxy_job_id(pid_t proxy, struct bm_id *job)
{
    long number;
    return read_proxy(proxy, job, &number);
}

static int compare_numbers(const void *left, const void *right)
{
    return *(const long *) left != *(const long *) right;
}

/* Count the distinct proxy ids among the processes with the same executable, network namespace and
 * job as proxy. The executable is compared because an ssh that starts a proxy on another host has
 * the same arguments. Ids are counted, and not processes, because a proxy's child looks just like
 * its parent until it executes the rank's program. */
int bm_proxy_count(pid_t proxy)
{
    char folder[16];
    snprintf(folder, sizeof folder, "%d", proxy);
    struct bm_id program = hash_link(folder, "exe", BM_ID_NONE);
    struct bm_id job = hash_link(folder, "ns/net", BM_ID_NONE);
    long numbers[MAX_PROXIES];
    size_t count = 0;
    DIR *all = bm_proxy_job_id(proxy, &job) ? opendir("/proc") : NULL;
    for (const struct dirent *entry; all && count < MAX_PROXIES && (entry = readdir(all));) {
        pid_t process = (pid_t) strtol(entry->d_name, NULL, 10);
        if (process <= 0 || !bm_id_equal(program, hash_link(entry->d_name, "exe", BM_ID_NONE)))
            continue;
        struct bm_id other = hash_link(entry->d_name, "ns/net", BM_ID_NONE);
        long number = -1;
        if (read_proxy(process, &other, &number) && bm_id_equal(other, job) && number >= 0)
            lsearch(&number, numbers, &count, sizeof number, compare_numbers);
    }
    if (all)
        closedir(all);
    return count > 1 ? (int) count : 1;
}
