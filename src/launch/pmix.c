/* Asks the PMIx server for this process's job, mask and topology. */
#include "launch/pmix.h"

#include <pmix.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "topo/cpulist.h"
#include "topo/discover.h"
#include "topo/hwloc_compat.h"

/* Join the PMIx connection if one is open. PMIx counts calls of PMIx_Init, so this opens no new
 * connection. If it returns true, the caller must call PMIx_Finalize. */
static bool join_connection(pmix_proc_t *self)
{
    return PMIx_Initialized() && PMIx_Init(self, NULL, 0) == PMIX_SUCCESS;
}

/* Get the string that key has for rank, if the PMIx client already holds it; this never waits.
 * Returns NULL otherwise. The caller frees the string with free(). */
static char *get_text(pmix_proc_t proc, pmix_rank_t rank, const char *key)
{
    proc.rank = rank;
    pmix_info_t no_wait = {.key = PMIX_OPTIONAL, .value = {PMIX_BOOL, .data.flag = true}};
    pmix_value_t *value = NULL;
    if (PMIx_Get(&proc, key, &no_wait, 1, &value) != PMIX_SUCCESS)
        return NULL;
    char *text =
        value->type == PMIX_STRING && value->data.string ? strdup(value->data.string) : NULL;
    PMIX_VALUE_RELEASE(value);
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
    pmix_proc_t self;
    if (!join_connection(&self))
        return false;
    *job = (struct bm_pmix_job){bm_hash_text(BM_ID_NONE, self.nspace), (int) self.rank, -1, -1,
                                (int) self.rank};
    char *peers = get_text(self, PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS);
    if (peers)
        read_peers(peers, job);
    free(peers);
    PMIx_Finalize(NULL, 0);
    return true;
}

bool bm_pmix_launcher_mask(hwloc_bitmap_t launcher_mask)
{
    pmix_proc_t self;
    if (!join_connection(&self))
        return false;
    /* The value is a CPU list, which newer servers prefix with "hwloc:". */
    char *text = get_text(self, self.rank, PMIX_CPUSET);
    const char *colon = text ? strchr(text, ':') : NULL;
    bool found = text && bm_cpulist_parse(colon ? colon + 1 : text, launcher_mask) == BINDMAP_OK;
    free(text);
    PMIx_Finalize(NULL, 0);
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
static bindmap_machine_t *from_shared_memory(void)
{
    pmix_topology_t shared = {0};
    if (PMIx_Load_topology(&shared) != PMIX_SUCCESS || !shared.topology ||
        hwloc_topology_abi_check(shared.topology) < 0)
        return NULL;
    return convert(shared.topology);
}

bindmap_machine_t *bm_pmix_machine(void)
{
    pmix_proc_t self;
    if (!join_connection(&self))
        return NULL;
    char *file = get_text(self, PMIX_RANK_WILDCARD, PMIX_HWLOC_SHMEM_FILE);
    char *xml = file ? NULL : get_text(self, PMIX_RANK_WILDCARD, PMIX_HWLOC_XML_V2);
    if (!file && !xml)
        xml = get_text(self, PMIX_RANK_WILDCARD, PMIX_LOCAL_TOPO);
    bindmap_machine_t *discovery = file ? from_shared_memory() : xml ? from_xml(xml) : NULL;
    free(xml);
    free(file);
    PMIx_Finalize(NULL, 0);
    return discovery;
}
