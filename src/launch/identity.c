/* Groups of one job must give it the same name without having met, so the name comes from the
 * launcher. Under one that gives none, each process counts as a job of its own: its rank maps
 * take more room, and every answer is still right. */
#include "launch/identity.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "launch/launcher.h"
#include "launch/pmix.h"
#include "topo/cpulist.h"
#include "util/settings.h"

/* Hydra puts no name in the environment. Its proxy, at the other end of socket, has the address
 * of mpiexec and the number of the process group on its command line, the same on every host. */
static bool name_by_proxy(int socket, struct bm_id *job)
{
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &proxy, &size) < 0)
        return false;
    char text[4096] = "";
    snprintf(text, sizeof text, "/proc/%d/cmdline", (int) proxy.pid);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    size_t length = fread(text, 1, sizeof text - 2, file);
    fclose(file);
    text[length] = text[length + 1] = '\0';

    int found = 0;
    for (const char *word = text; word < text + length; word += strlen(word) + 1) {
        if (strcmp(word, "--control-port") == 0 || strcmp(word, "--pgid") == 0) {
            *job = bm_hash_text(*job, word + strlen(word) + 1);
            found++;
        }
    }
    return found == 2;
}

static bool name_job(const struct bm_launcher *launcher, const struct bm_pmix_job *pmix,
                     struct bm_id *job)
{
    const char *nspace = bm_setting("PMIX_NAMESPACE");
    *job = pmix ? pmix->name : bm_hash_text(BM_ID_NONE, nspace);
    if (launcher->type->proxy_socket)
        return name_by_proxy(bm_setting_int(launcher->type->proxy_socket, -1), job);
    *job = bm_launcher_hash_job(launcher, *job);
    return nspace || !launcher->type->needs_namespace;
}

static void read_claim(hwloc_bitmap_t claim)
{
    /* bindmap run --place binds after the launcher, and so speaks for it. */
    const char *placed = bm_setting("BINDMAP_PLACED");
    struct bm_launcher launcher = bm_launcher_detect();
    bool found = placed                      ? bm_cpulist_parse(placed, claim) == BINDMAP_OK
                 : launcher.type->read_claim ? launcher.type->read_claim(launcher.local_rank, claim)
                                             : bm_pmix_claim(claim);
    if (!found)
        hwloc_bitmap_zero(claim);
}

static bindmap_status_t identify(int world_rank, int world_size, struct bm_process *process)
{
    struct bm_launcher launcher = bm_launcher_detect();
    struct bm_pmix_job pmix;
    bool has_pmix = bm_pmix_job(&pmix);
    bool has_peers = has_pmix && pmix.local_size > 0;
    bool has_launcher = launcher.type->rank != NULL;
    *process = (struct bm_process){
        .job_rank = world_rank >= 0 ? world_rank
                    : has_pmix      ? pmix.rank
                                    : launcher.rank,
        .local_rank = has_peers      ? pmix.local_rank
                      : has_launcher ? launcher.local_rank
                                     : -1,
        .local_size = has_peers      ? pmix.local_size
                      : has_launcher ? launcher.local_size
                                     : -1,
        .read_claim = read_claim,
        .launcher_machine = bm_pmix_machine,
    };
    /* A job of one has nobody to agree with, and may have inherited a launcher's variables. */
    bool is_alone = world_size == 1 || (world_size < 0 && has_launcher && launcher.size == 1);
    if (!is_alone && process->job_rank >= 0 &&
        name_job(&launcher, has_pmix ? &pmix : NULL, &process->job))
        return BINDMAP_OK;
    process->job_rank = process->job_rank < 0 ? 0 : process->job_rank;
    return bm_id_random(&process->job);
}

bindmap_status_t bm_process_identify(int world_rank, int world_size, struct bm_process *process)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct bm_process known;
    static bool is_known;
    pthread_mutex_lock(&lock);
    bindmap_status_t status = is_known ? BINDMAP_OK : identify(world_rank, world_size, &known);
    is_known = status == BINDMAP_OK;
    *process = known;
    pthread_mutex_unlock(&lock);
    return status;
}
