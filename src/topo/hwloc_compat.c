/* Implements hwloc_compat.h for hwloc 2.2 and later, and for hwloc 3. */
#include "topo/hwloc_compat.h"

#include <string.h>

#include "util/error.h"

/* ---- The version in the process ---- */

/* The oldest library that has every function that this build calls. */
enum {
    NEEDED_API_VERSION = HWLOC_API_VERSION < 0x00020400 ? HWLOC_API_VERSION : 0x00020400
};

bindmap_status_t bm_hwloc_check(void)
{
    unsigned running = hwloc_get_api_version(), built = HWLOC_API_VERSION;
    if (running >> 16 == built >> 16 && running >= NEEDED_API_VERSION)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_SYSTEM,
                   "the hwloc in this process has the interface of version %u.%u, but bindmap was "
                   "built for %u.%u; build bindmap and the MPI with the same hwloc",
                   running >> 16, running >> 8 & 0xff, built >> 16, built >> 8 & 0xff);
}

/* ---- Devices and XML, whose types change in hwloc 3 ---- */

#if HWLOC_API_VERSION >= 0x00030000

/* In hwloc 3 an OS device has a set of types, and a verbs device is also a network device. */
static bool has_type(const struct hwloc_obj *object, unsigned long type)
{
    return object->attr->osdev.types & type;
}

int bm_hwloc_set_xml_text(hwloc_topology_t topology, const char *xml)
{
    return hwloc_topology_set_xmlbuffer(topology, xml, strlen(xml) + 1);
}

#else

static bool has_type(const struct hwloc_obj *object, hwloc_obj_osdev_type_t type)
{
    return object->attr->osdev.type == type;
}

int bm_hwloc_set_xml_text(hwloc_topology_t topology, const char *xml)
{
    return hwloc_topology_set_xmlbuffer(topology, xml, (int) strlen(xml) + 1);
}

#endif

bool bm_hwloc_is_verbs(const struct hwloc_obj *object)
{
    return object->type == HWLOC_OBJ_OS_DEVICE && has_type(object, HWLOC_OBJ_OSDEV_OPENFABRICS);
}

bool bm_hwloc_is_interface(const struct hwloc_obj *object)
{
    return object->type == HWLOC_OBJ_OS_DEVICE && has_type(object, HWLOC_OBJ_OSDEV_NETWORK) &&
           !bm_hwloc_is_verbs(object);
}

/* ---- Memory attributes, which are new in hwloc 2.3 ---- */

#if HWLOC_API_VERSION >= 0x00020300

hwloc_uint64_t bm_hwloc_bandwidth(hwloc_topology_t topology, hwloc_obj_t numa, hwloc_obj_t pu)
{
    struct hwloc_location from = {HWLOC_LOCATION_TYPE_CPUSET, {.cpuset = pu->cpuset}};
    hwloc_uint64_t value;
    if (hwloc_memattr_get_value(topology, HWLOC_MEMATTR_ID_BANDWIDTH, numa, &from, 0, &value) < 0)
        return 0;
    return value;
}

#else

hwloc_uint64_t bm_hwloc_bandwidth(hwloc_topology_t topology, hwloc_obj_t numa, hwloc_obj_t pu)
{
    (void) topology, (void) numa, (void) pu;
    return 0;
}

#endif

/* ---- CPU kinds, which are new in hwloc 2.4 ---- */

#if BM_HWLOC_HAS_KINDS

int bm_hwloc_kind_count(hwloc_topology_t topology)
{
    int count = hwloc_cpukinds_get_nr(topology, 0);
    return count < 0 ? 0 : count;
}

int bm_hwloc_kind_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus)
{
    return hwloc_cpukinds_get_by_cpuset(topology, cpus, 0);
}

#else

int bm_hwloc_kind_count(hwloc_topology_t topology)
{
    (void) topology;
    return 0;
}

int bm_hwloc_kind_of(hwloc_topology_t topology, hwloc_const_cpuset_t cpus)
{
    (void) topology, (void) cpus;
    return -1;
}

#endif

/* What hwloc knows about one CPU kind. */
struct kind {
    int efficiency;
    unsigned info_count;
    struct hwloc_info_s *infos;
};

#if HWLOC_API_VERSION >= 0x00030000

static struct kind read_kind(hwloc_topology_t topology, int index)
{
    int efficiency = -1;
    struct hwloc_infos_s *infos = NULL;
    hwloc_cpukinds_get_info(topology, (unsigned) index, NULL, &efficiency, &infos, 0);
    return (struct kind){efficiency, infos ? infos->count : 0, infos ? infos->array : NULL};
}

#elif BM_HWLOC_HAS_KINDS

static struct kind read_kind(hwloc_topology_t topology, int index)
{
    struct kind kind = {.efficiency = -1};
    hwloc_cpukinds_get_info(topology, (unsigned) index, NULL, &kind.efficiency, &kind.info_count,
                            &kind.infos, 0);
    return kind;
}

#else

static struct kind read_kind(hwloc_topology_t topology, int index)
{
    (void) topology, (void) index;
    return (struct kind){.efficiency = -1};
}

#endif

int bm_hwloc_kind_efficiency(hwloc_topology_t topology, int kind)
{
    return read_kind(topology, kind).efficiency;
}

const char *bm_hwloc_kind_info(hwloc_topology_t topology, int kind, const char *name)
{
    struct kind found = read_kind(topology, kind);
    for (unsigned i = 0; i < found.info_count; i++)
        if (strcmp(found.infos[i].name, name) == 0)
            return found.infos[i].value;
    return NULL;
}
