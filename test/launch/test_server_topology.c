/* Test that bindmap uses a PMIx server's topology, in place of its own discovery, only if that
 * describes the whole machine. The server is a mock: the linker takes the PMIx_* functions below in
 * place of the library's. */
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

#include "launch/pmix.h"
#include "support/unit.h"

static char *server_xml;

int PMIx_Initialized(void)
{
    return 1;
}

pmix_status_t PMIx_Init(pmix_proc_t *proc, pmix_info_t info[], size_t ninfo)
{
    (void) info, (void) ninfo;
    *proc = (pmix_proc_t){"job", 0};
    return PMIX_SUCCESS;
}

pmix_status_t PMIx_Finalize(const pmix_info_t info[], size_t ninfo)
{
    (void) info, (void) ninfo;
    return PMIX_SUCCESS;
}

pmix_status_t PMIx_Get(const pmix_proc_t *proc, const char key[], const pmix_info_t info[],
                       size_t ninfo, pmix_value_t **val)
{
    (void) proc, (void) info, (void) ninfo;
    if (strcmp(key, PMIX_LOCAL_TOPO) != 0)
        return PMIX_ERR_NOT_FOUND;
    *val = malloc(sizeof **val);
    **val = (pmix_value_t){PMIX_STRING, .data.string = strdup(server_xml)};
    return PMIX_SUCCESS;
}

/* Make the server offer a machine with that many CPUs, with or without a PCI device. Return the
 * machine that bindmap takes from it, or NULL if bindmap rejects it. */
static bindmap_machine_t *machine_from_server(long cpus, bool has_device)
{
    static const char device[] =
        "<object type=\"Bridge\" bridge_type=\"0-1\" depth=\"0\" bridge_pci=\"0000:[01-01]\">"
        "<object type=\"PCIDev\" pci_busid=\"0000:01:00.0\" "
        "pci_type=\"0302 [10de:20b0] [10de:134f] a1\"/></object>";
    char description[64];
    snprintf(description, sizeof description, "pack:%ld core:1 pu:1", cpus);
    hwloc_topology_t topology;
    char *xml;
    int size;
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, description);
    hwloc_topology_load(topology);
    hwloc_topology_export_xmlbuffer(topology, &xml, &size, 0);
    const char *end = xml;
    for (const char *at = xml; (at = strstr(at + 1, "</object>"));)
        end = at;
    assert_true(asprintf(&server_xml, "%.*s%s%s", (int) (end - xml), xml, has_device ? device : "",
                         end) > 0);
    hwloc_free_xmlbuffer(topology, xml);
    hwloc_topology_destroy(topology);
    bindmap_machine_t *machine = bm_pmix_machine();
    free(server_xml);
    return machine;
}

static void only_a_whole_machine_is_taken(void **state)
{
    (void) state;
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    bindmap_machine_t *machine = machine_from_server(online, true);
    assert_same(bindmap_machine_count(machine, BINDMAP_PACKAGE), online);
    free(machine);
    assert_null(machine_from_server(online, false));
    assert_null(machine_from_server(online > 1 ? online - 1 : 2, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_whole_machine_is_taken)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
