/* Asks the PMIx server for this process's job, mask and topology.
 *
 * This file calls the PMIx library that is already in the process, and never loads one. A process
 * can hold only one libpmix.so.2, so an MPI that loads its own later would get ours instead. */
#include "launch/pmix.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/pmix_abi.h"
#include "topo/cpulist.h"
#include "topo/discover.h"
#include "topo/hwloc_compat.h"

/* A reference to the open connection, with the functions of the library that holds it. */
struct connection {
    void *library;
    bool (*initialized)(void);
    int (*init)(struct bm_pmix_proc *self, struct bm_pmix_info *infos, size_t count);
    int (*finalize)(const struct bm_pmix_info *infos, size_t count);
    int (*get)(const struct bm_pmix_proc *proc, const char *key, const struct bm_pmix_info *infos,
               size_t count, struct bm_pmix_value **value);
    int (*load_topology)(struct bm_pmix_topology *topology);
    struct bm_pmix_proc self;
};

static int is_pmix(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void) size, (void) unused;
    return strstr(object->dlpi_name, "libpmix") != NULL;
}

/* Returns false if the library lacks a function, as one before PMIx 4 does. */
static bool find_functions(struct connection *pmix)
{
    return (pmix->initialized = dlsym(pmix->library, "PMIx_Initialized")) &&
           (pmix->init = dlsym(pmix->library, "PMIx_Init")) &&
           (pmix->finalize = dlsym(pmix->library, "PMIx_Finalize")) &&
           (pmix->get = dlsym(pmix->library, "PMIx_Get")) &&
           (pmix->load_topology = dlsym(pmix->library, "PMIx_Load_topology"));
}

/* Join the PMIx connection if one is open. PMIx counts calls of PMIx_Init, so this opens no new
 * connection. If it returns true, the caller must call leave_connection.
 *
 * The list of loaded libraries is checked first, since dlopen would search the file systems for one
 * that is not loaded. */
static bool join_connection(struct connection *pmix)
{
    if (!dl_iterate_phdr(is_pmix, NULL))
        return false;
    pmix->library = dlopen("libpmix.so.2", RTLD_LAZY | RTLD_NOLOAD);
    if (pmix->library && find_functions(pmix) && pmix->initialized() &&
        pmix->init(&pmix->self, NULL, 0) == BM_PMIX_SUCCESS)
        return true;
    if (pmix->library)
        dlclose(pmix->library);
    dlerror(); /* clear our failed look-ups, so that the program does not see them */
    return false;
}

static void leave_connection(const struct connection *pmix)
{
    pmix->finalize(NULL, 0);
    dlclose(pmix->library);
}

/* Get the string that key has for rank, if the PMIx client already holds it; this never waits.
 * Returns NULL otherwise. The caller frees the string with free(). */
static char *get_text(const struct connection *pmix, uint32_t rank, const char *key)
{
    struct bm_pmix_proc proc = pmix->self;
    proc.rank = rank;
    struct bm_pmix_info no_wait = {.key = BM_PMIX_OPTIONAL,
                                   .value = {BM_PMIX_BOOL, .data.flag = true}};
    struct bm_pmix_value *value = NULL;
    if (pmix->get(&proc, key, &no_wait, 1, &value) != BM_PMIX_SUCCESS)
        return NULL;
    char *text =
        value->type == BM_PMIX_STRING && value->data.string ? strdup(value->data.string) : NULL;
    bm_pmix_value_release(value);
    return text;
}

/* Set the job's local_rank, local_size and first_peer from list, the value of PMIX_LOCAL_PEERS: the
 * job's ranks on this node, separated by commas. */
static void read_peers(const char *list, struct bm_pmix_job *job)
{
    job->local_rank = job->local_size = 0;
    for (const char *at = list; at; at = strchr(at, ',')) {
        at += *at == ',';
        long peer = strtol(at, NULL, 10);
        job->local_size++;
        job->local_rank += peer < job->rank;
        if (peer >= 0 && peer < job->first_peer)
            job->first_peer = (int) peer;
    }
}

bool bm_pmix_job(struct bm_pmix_job *job)
{
    struct connection pmix;
    if (!join_connection(&pmix))
        return false;
    *job = (struct bm_pmix_job){bm_hash_text(BM_ID_NONE, pmix.self.nspace), (int) pmix.self.rank,
                                -1, -1, (int) pmix.self.rank};
    char *peers = get_text(&pmix, BM_PMIX_RANK_WILDCARD, BM_PMIX_LOCAL_PEERS);
    if (peers)
        read_peers(peers, job);
    free(peers);
    leave_connection(&pmix);
    return true;
}

bool bm_pmix_launcher_mask(hwloc_bitmap_t launcher_mask)
{
    struct connection pmix;
    if (!join_connection(&pmix))
        return false;
    /* The value is a CPU list, which newer servers prefix with "hwloc:". */
    char *text = get_text(&pmix, pmix.self.rank, BM_PMIX_CPUSET);
    const char *colon = text ? strchr(text, ':') : NULL;
    bool found = text && bm_cpulist_parse(colon ? colon + 1 : text, launcher_mask) == BINDMAP_OK;
    free(text);
    leave_connection(&pmix);
    return found;
}

/* Whether the server's topology covers the whole machine. A server that runs in a cgroup omits the
 * CPUs and memory outside it, and Slurm's server omits the devices. */
static bool is_complete(hwloc_topology_t topology)
{
    hwloc_obj_t root = hwloc_get_root_obj(topology);
    return hwloc_bitmap_weight(root->cpuset) == sysconf(_SC_NPROCESSORS_ONLN) &&
           hwloc_bitmap_isequal(root->nodeset, root->complete_nodeset) &&
           hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PCI_DEVICE) > 0;
}

/* Return topology in the form that bm_discover returns, or NULL if it is incomplete or cannot be
 * converted. */
static bindmap_machine_t *convert(hwloc_topology_t topology)
{
    bindmap_machine_t *discovery = NULL;
    if (is_complete(topology))
        (void) bm_convert_topology(topology, true, &discovery);
    return discovery;
}

/* Load and convert the topology that the server gives as XML. XML without PCI devices would fail
 * is_complete, so no time is spent on loading it. */
static bindmap_machine_t *from_xml(const char *xml)
{
    hwloc_topology_t topology;
    if (!strstr(xml, "\"PCIDev\"") || hwloc_topology_init(&topology) < 0)
        return NULL;
    bm_discover_configure(topology);
    hwloc_topology_set_flags(topology, hwloc_topology_get_flags(topology) |
                                           HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                           HWLOC_TOPOLOGY_FLAG_THISSYSTEM_ALLOWED_RESOURCES);
    bool is_loaded =
        bm_hwloc_set_xml_text(topology, xml) == 0 && hwloc_topology_load(topology) == 0;
    bindmap_machine_t *discovery = is_loaded ? convert(topology) : NULL;
    hwloc_topology_destroy(topology);
    return discovery;
}

/* Convert the topology that the server shares in memory. PMIx owns it, so it is not destroyed here.
 * Call this only if the server does share one: otherwise PMIx runs a discovery of its own, which
 * omits the CPUs outside our cgroup. */
static bindmap_machine_t *from_shared_memory(const struct connection *pmix)
{
    struct bm_pmix_topology shared = {0};
    if (pmix->load_topology(&shared) != BM_PMIX_SUCCESS || !shared.topology ||
        hwloc_topology_abi_check(shared.topology) < 0)
        return NULL;
    return convert(shared.topology);
}

bindmap_machine_t *bm_pmix_machine(void)
{
    struct connection pmix;
    if (bm_hwloc_check() != BINDMAP_OK || !join_connection(&pmix))
        return NULL;
    char *file = get_text(&pmix, BM_PMIX_RANK_WILDCARD, BM_PMIX_HWLOC_SHMEM_FILE);
    char *xml = file ? NULL : get_text(&pmix, BM_PMIX_RANK_WILDCARD, BM_PMIX_HWLOC_XML_V2);
    if (!file && !xml)
        xml = get_text(&pmix, BM_PMIX_RANK_WILDCARD, BM_PMIX_LOCAL_TOPO);
    bindmap_machine_t *discovery = file ? from_shared_memory(&pmix) : xml ? from_xml(xml) : NULL;
    free(xml);
    free(file);
    leave_connection(&pmix);
    return discovery;
}
