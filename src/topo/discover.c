/* Loads an hwloc topology, from this machine or from a description, and converts it. */
#include "topo/discover.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "topo/hwloc_compat.h"
#include "util/error.h"

void bm_discover_configure(hwloc_topology_t topology)
{
    /* The PCI tree in sysfs tells us enough. hwloc's "pci" component would only add product names,
     * and the other components would start a GPU runtime inside the user's program. */
    static const char *const unwanted[] = {"pci",  "cuda",   "gl",  "levelzero",
                                           "nvml", "opencl", "rsmi"};
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      unwanted[i]);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
}

/* The number of CPUs in a synthetic description, which is the product of its counts. It is checked
 * before loading, because hwloc itself sets no limit. */
static double synthetic_cpus(const char *description)
{
    double product = 1;
    int brackets = 0;
    char before = ' ';
    for (const char *at = description; *at; before = *at++) {
        brackets += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (brackets <= 0 && isdigit((unsigned char) *at) && !isalnum((unsigned char) before))
            product *= (double) strtoul(at, NULL, 0);
    }
    return product;
}

static bindmap_status_t load_synthetic(hwloc_topology_t topology, const char *description)
{
    if (synthetic_cpus(description) > BM_MAX_SYNTHETIC_CPUS)
        return bm_fail(BINDMAP_ERR_INPUT, "'%.200s' has more CPUs than the limit of %d",
                       description, BM_MAX_SYNTHETIC_CPUS);
    char *spaced = strdup(description);
    if (!spaced)
        return bm_fail_memory();
    for (char *at = spaced; *at; at++)
        if (isspace((unsigned char) *at))
            *at = ' ';
    bool failed = hwloc_topology_set_synthetic(topology, spaced) < 0;
    free(spaced);
    if (failed || hwloc_topology_load(topology) < 0)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "'%.200s' is neither a file nor a description such as 'pack:2 core:4 pu:2'",
                       description);
    return BINDMAP_OK;
}

/* The major version that an XML file states near its start, or 0. */
static long xml_version(const char *path)
{
    char head[1024] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        head[fread(head, 1, sizeof head - 1, file)] = '\0';
        fclose(file);
    }
    const char *root = strstr(head, "<topology");
    const char *version = root ? strstr(root, "version=") : NULL;
    return version ? strtol(version + strcspn(version, "0123456789"), NULL, 10) : 0;
}

static bindmap_status_t load_xml(hwloc_topology_t topology, const char *path)
{
    struct stat file;
    if (stat(path, &file) < 0 || access(path, R_OK) < 0)
        return bm_fail(BINDMAP_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(file.st_mode) && !S_ISFIFO(file.st_mode))
        return bm_fail(BINDMAP_ERR_INPUT, "%s is not a file", path);
    if (file.st_size > BM_MAX_XML_BYTES)
        return bm_fail(BINDMAP_ERR_INPUT, "%s is larger than the limit of %d MiB", path,
                       BM_MAX_XML_BYTES >> 20);
    long version = S_ISREG(file.st_mode) ? xml_version(path) : 0;
    const int own = HWLOC_API_VERSION >> 16;
    if (version > own)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "%s is hwloc XML of version %ld, but bindmap was built with hwloc %d; write "
                       "the older form with 'lstopo --export-xml-flags v%d FILE.xml'",
                       path, version, own, own);
    if (hwloc_topology_set_xml(topology, path) < 0 || hwloc_topology_load(topology) < 0)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "%s is not XML that this hwloc can read; write it with "
                       "'lstopo --disallowed FILE.xml'",
                       path);
    return BINDMAP_OK;
}

static bindmap_status_t load(hwloc_topology_t topology, const char *description)
{
    if (!description) {
        if (hwloc_topology_load(topology) < 0)
            return bm_fail(BINDMAP_ERR_SYSTEM, "hwloc cannot discover this machine: %s",
                           strerror(errno));
        return BINDMAP_OK;
    }
    bool is_path = access(description, F_OK) == 0 || strchr(description, '/') ||
                   strcasestr(description, ".xml");
    return is_path ? load_xml(topology, description) : load_synthetic(topology, description);
}

/* Load and convert topology, and destroy it in any case. */
static bindmap_status_t load_and_convert(hwloc_topology_t topology, const char *description,
                                         bindmap_machine_t **discovery)
{
    bindmap_status_t status = load(topology, description);
    if (!status)
        status = bm_convert_topology(
            topology, !description && hwloc_topology_is_thissystem(topology), discovery);
    hwloc_topology_destroy(topology);
    return status;
}

/* Call hwloc_topology_init with HWLOC_PLUGINS_PATH empty. Otherwise hwloc loads all its plug-ins
 * and their libraries, which takes ten times as long as a discovery and only helps with reading
 * XML.
 *
 * setenv could free the environment's array while another thread is reading it. So environ is
 * pointed at a copy instead, which stays allocated until the next call. */
static int init_without_plugins(hwloc_topology_t *topology)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char **copy;
    pthread_mutex_lock(&lock);
    char **original = environ;
    size_t count = 0;
    while (original && original[count])
        count++;
    free(copy);
    copy = original && !getenv("HWLOC_XMLFILE") ? calloc(count + 2, sizeof *copy) : NULL;
    if (copy) {
        memcpy(copy, original, count * sizeof *copy);
        copy[count] = "HWLOC_PLUGINS_PATH=";
        __atomic_store_n(&environ, copy, __ATOMIC_RELEASE);
    }
    int result = hwloc_topology_init(topology);
    if (copy && environ == copy)
        environ = original;
    pthread_mutex_unlock(&lock);
    return result;
}

bindmap_status_t bm_discover(const char *description, bindmap_machine_t **discovery)
{
    bindmap_status_t status = bm_hwloc_check();
    if (status)
        return status;
    hwloc_topology_t topology;
    if ((description ? hwloc_topology_init : init_without_plugins)(&topology) < 0)
        return bm_fail_memory();
    bm_discover_configure(topology);
    return load_and_convert(topology, description, discovery);
}

bindmap_status_t bm_discover_without_devices(bindmap_machine_t **discovery)
{
    bindmap_status_t status = bm_hwloc_check();
    if (status)
        return status;
    hwloc_topology_t topology;
    if (init_without_plugins(&topology) < 0)
        return bm_fail_memory();
    /* hwloc's x86 component only adds names to what Linux reports, and it moves this thread to
     * every CPU to read them. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    return load_and_convert(topology, NULL, discovery);
}
