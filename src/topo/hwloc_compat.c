/* Implements hwloc_compat.h for hwloc 3 and for hwloc 2. */
#include "topo/hwloc_compat.h"

#include <string.h>

#if HWLOC_API_VERSION >= 0x00030000

/* In hwloc 3 an OS device has a set of types, and a verbs device is also a network device. */
static bool has_type(const struct hwloc_obj *object, unsigned long type)
{
    return object->attr->osdev.types & type;
}

static struct hwloc_info_s *read_kind(hwloc_topology_t topology, int kind, int *efficiency,
                                      unsigned *count)
{
    struct hwloc_infos_s *infos = NULL;
    hwloc_cpukinds_get_info(topology, (unsigned) kind, NULL, efficiency, &infos, 0);
    *count = infos ? infos->count : 0;
    return infos ? infos->array : NULL;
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

static struct hwloc_info_s *read_kind(hwloc_topology_t topology, int kind, int *efficiency,
                                      unsigned *count)
{
    struct hwloc_info_s *infos = NULL;
    *count = 0;
    hwloc_cpukinds_get_info(topology, (unsigned) kind, NULL, efficiency, count, &infos, 0);
    return infos;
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

int bm_hwloc_kind_efficiency(hwloc_topology_t topology, int kind)
{
    int efficiency = -1;
    unsigned count;
    read_kind(topology, kind, &efficiency, &count);
    return efficiency;
}

const char *bm_hwloc_kind_info(hwloc_topology_t topology, int kind, const char *name)
{
    unsigned count;
    const struct hwloc_info_s *infos = read_kind(topology, kind, NULL, &count);
    for (unsigned i = 0; i < count; i++)
        if (strcmp(infos[i].name, name) == 0)
            return infos[i].value;
    return NULL;
}
