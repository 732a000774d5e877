/* Discovers the machine that this process runs on, and caches the result. */
#include "create/local_machine.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "topo/discover.h"
#include "util/error.h"
#include "util/settings.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bm_local_machine cached;

__attribute__((destructor)) static void free_cache(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    free(cached.discovery);
    cached.discovery = NULL;
    pthread_mutex_unlock(&lock);
}

/* Hash the start of a file. */
static bindmap_status_t hash_file(const char *path, struct bm_id *id)
{
    char bytes[4096];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, bytes, sizeof bytes);
    bindmap_status_t status = BINDMAP_OK;
    if (size < 0)
        status = bm_fail(BINDMAP_ERR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    else
        *id = bm_hash(BM_ID_NONE, bytes, (size_t) size);
    if (fd >= 0)
        close(fd);
    return status;
}

bindmap_status_t bm_kernel_id(uint64_t *kernel)
{
    static _Atomic uint64_t boot;
    if (!boot) {
        struct bm_id id;
        bindmap_status_t status = hash_file("/proc/sys/kernel/random/boot_id", &id);
        if (status)
            return status;
        boot = id.word[0] | 1;
    }
    *kernel = boot;
    return BINDMAP_OK;
}

/* The cache key for a description: a hash of the string and, for a file, of its size and
 * modification time. For the real machine (NULL), it is a hash of the list of online CPUs. */
static struct bm_id source_of(const char *description)
{
    struct bm_id source = bm_hash_text(BM_ID_NONE, description);
    struct stat file;
    if (!description) {
        (void) hash_file("/sys/devices/system/cpu/online", &source);
    } else if (stat(description, &file) == 0 && S_ISREG(file.st_mode)) {
        int64_t state[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
        source = bm_hash(source, state, sizeof state);
    }
    return source;
}

static bindmap_machine_t *copy_of(const bindmap_machine_t *discovery)
{
    bindmap_machine_t *copy = malloc(bm_discovery_size(discovery));
    return copy ? memcpy(copy, discovery, bm_discovery_size(discovery)) : NULL;
}

/* The callers of the next two functions hold the lock. */

static bool is_cached(struct bm_id source)
{
    return cached.discovery && bm_id_equal(cached.source, source);
}

static bindmap_status_t discover(const struct bm_process *process, const char *description,
                                 struct bm_id source)
{
    bool skips_devices = process->skips_devices && !description;
    bindmap_machine_t *found = description || skips_devices ? NULL : process->launcher_machine();
    bindmap_status_t status = found           ? BINDMAP_OK
                              : skips_devices ? bm_discover_without_devices(&found)
                                              : bm_discover(description, &found);
    if (status)
        return description ? bm_fail(status, "BINDMAP_TOPOLOGY: %s", bindmap_last_error()) : status;
    free(cached.discovery);
    cached = (struct bm_local_machine){source, found};
    return BINDMAP_OK;
}

bindmap_status_t bm_local_machine_get(const struct bm_process *process,
                                      struct bm_local_machine *machine)
{
    const char *description = bm_setting("BINDMAP_TOPOLOGY");
    struct bm_id source = source_of(description);
    pthread_mutex_lock(&lock);
    /* A cached discovery with devices will do. One without them gets a key of its own, so that it
     * is not used later when devices are needed. */
    if (process->skips_devices && !description && !is_cached(source))
        source = bm_hash_text(source, "bare");
    bindmap_status_t status =
        is_cached(source) ? BINDMAP_OK : discover(process, description, source);
    bindmap_machine_t *copy = status ? NULL : copy_of(cached.discovery);
    pthread_mutex_unlock(&lock);
    if (!copy)
        return status ? status : bm_fail_memory();
    *machine = (struct bm_local_machine){source, copy};
    return BINDMAP_OK;
}

void bm_local_machine_remember(struct bm_id source, const bindmap_machine_t *discovery)
{
    pthread_mutex_lock(&lock);
    if (!is_cached(source)) {
        free(cached.discovery);
        cached = (struct bm_local_machine){source, copy_of(discovery)};
    }
    pthread_mutex_unlock(&lock);
}
