/* Reads a process's state, memory and threads from /proc. */
#include "watch/threads.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "util/array.h"
#include "watch/clock.h"

/* Positions in /proc/PID/stat, counted from the state. */
enum {
    STAT_MINOR_FAULTS = 7,
    STAT_THREADS = 17,
    STAT_RESIDENT_PAGES = 21,
    STAT_FIELDS
};

void bm_threads_open(struct bm_threads *threads, pid_t process)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", process);
    *threads = (struct bm_threads){.process = process,
                                   .folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    threads->stat = openat(threads->folder, "stat", O_RDONLY | O_CLOEXEC);
}

void bm_threads_close(struct bm_threads *threads)
{
    for (int i = 0; i < threads->count; i++)
        close(threads->all[i].schedstat);
    free(threads->all);
    close(threads->stat);
    close(threads->folder);
    *threads = (struct bm_threads){.folder = -1, .stat = -1};
}

static bool read_text(int file, char *text, size_t size)
{
    ssize_t length = pread(file, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* Read the thread's schedstat. The file stays open only while most descriptors are free, since the
 * watcher needs some for each rank, and for its part. */
static bool read_schedstat(const struct bm_threads *threads, struct bm_thread *thread, char *text,
                           size_t size)
{
    if (thread->schedstat >= 0)
        return read_text(thread->schedstat, text, size);
    char path[40];
    snprintf(path, sizeof path, "task/%d/schedstat", thread->id);
    int file = openat(threads->folder, path, O_RDONLY | O_CLOEXEC);
    bool is_read = read_text(file, text, size);
    if (file < getdtablesize() / 4)
        thread->schedstat = file;
    else
        close(file);
    return is_read;
}

/* Returns false if the thread has ended. */
static bool read_thread(const struct bm_threads *threads, struct bm_thread *thread)
{
    char text[80], *end;
    if (!read_schedstat(threads, thread, text, sizeof text))
        return false;
    uint64_t run = strtoull(text, &end, 10), queued = strtoull(end, NULL, 10);
    thread->run = (double) bm_ticks_between(thread->run_total, run) / 1e9;
    thread->queued = (double) bm_ticks_between(thread->queued_total, queued) / 1e9;
    thread->run_total = run;
    thread->queued_total = queued;
    return true;
}

static void add_thread(struct bm_threads *threads, pid_t id)
{
    for (int i = 0; i < threads->count; i++)
        if (threads->all[i].id == id)
            return;
    struct bm_thread thread = {id, .schedstat = -1};
    if (read_thread(threads, &thread) && BM_ARRAY_MAKE_ROOM(threads->all, threads->count))
        threads->all[threads->count++] = thread;
    else
        close(thread.schedstat);
}

static void find_new_threads(struct bm_threads *threads)
{
    int file = openat(threads->folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *tasks = file < 0 ? NULL : fdopendir(file);
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));)
        if (entry->d_name[0] != '.')
            add_thread(threads, (pid_t) strtol(entry->d_name, NULL, 10));
    if (tasks)
        closedir(tasks);
}

static void read_peak(struct bm_threads *threads)
{
    char text[4096];
    int file = openat(threads->folder, "status", O_RDONLY | O_CLOEXEC);
    const char *line = read_text(file, text, sizeof text) ? strstr(text, "\nVmHWM:") : NULL;
    if (line)
        threads->peak_bytes = strtoull(line + strlen("\nVmHWM:"), NULL, 10) << 10;
    close(file);
}

bool bm_threads_read(struct bm_threads *threads)
{
    /* The state follows the program's name, which is in brackets and can hold any character. */
    char text[1024], *at = read_text(threads->stat, text, sizeof text) ? strrchr(text, ')') : NULL;
    if (!at)
        return false;
    threads->state = at[2];
    uint64_t fields[STAT_FIELDS];
    at += strlen(") R");
    for (int i = 1; i < STAT_FIELDS; i++)
        fields[i] = strtoull(at, &at, 10);

    if (threads->state == 'Z' && fields[STAT_THREADS] <= 1)
        return false;
    threads->has_memory = fields[STAT_RESIDENT_PAGES] > 0;
    if (threads->has_memory)
        threads->bytes = fields[STAT_RESIDENT_PAGES] * (uint64_t) sysconf(_SC_PAGESIZE);
    if (fields[STAT_MINOR_FAULTS] != threads->page_faults) /* only a fault can raise the peak */
        read_peak(threads);
    threads->page_faults = fields[STAT_MINOR_FAULTS];
    clockid_t clock;
    double seconds = clock_getcpuclockid(threads->process, &clock) ? 0 : bm_clock_seconds(clock);
    threads->cpu_seconds = seconds > 0 ? seconds : threads->cpu_seconds;

    int kept = 0;
    for (int i = 0; i < threads->count; i++) {
        if (read_thread(threads, &threads->all[i]))
            threads->all[kept++] = threads->all[i];
        else
            close(threads->all[i].schedstat);
    }
    threads->count = kept;
    if ((uint64_t) kept != fields[STAT_THREADS])
        find_new_threads(threads);
    return true;
}

double bm_threads_queued(const struct bm_threads *threads)
{
    double seconds = 0;
    for (int i = 0; i < threads->count; i++)
        seconds += (double) threads->all[i].queued_total / 1e9;
    return seconds;
}

/* A line of /proc/PID/maps is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". A file's mappings
 * follow one another, and the first has offset 0. */
char *bm_threads_find_code(const struct bm_threads *threads, uintptr_t address, uintptr_t *base)
{
    int file = openat(threads->folder, "maps", O_RDONLY | O_CLOEXEC);
    FILE *maps = file < 0 ? NULL : fdopen(file, "r");
    char *line = NULL, *found = NULL, *at;
    for (size_t size; maps && getline(&line, &size, maps) > 0;) {
        uintptr_t start = strtoull(line, &at, 16), end = strtoull(at + 1, &at, 16);
        const char *path = strchr(at, '/');
        if (path && strtoull(at + strlen(" r-xp"), NULL, 16) == 0)
            *base = start;
        if (address >= end)
            continue;
        if (path && address >= start && at[strlen(" r-")] == 'x')
            found = strndup(path, strcspn(path, "\n"));
        break;
    }
    free(line);
    if (maps)
        fclose(maps);
    return found;
}
