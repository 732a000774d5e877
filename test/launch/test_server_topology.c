/* Test that bindmap uses a PMIx server's topology, in place of its own discovery, only if that
 * describes the whole machine. The PMIx library in this process is the mock in mock_pmix.c. */
#include <stdio.h>
#include <unistd.h>

#include "launch/mock_pmix.h"
#include "launch/pmix.h"
#include "support/unit.h"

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
    assert_true(asprintf(&mock_pmix.xml, "%.*s%s%s", (int) (end - xml), xml,
                         has_device ? device : "", end) > 0);
    hwloc_free_xmlbuffer(topology, xml);
    hwloc_topology_destroy(topology);
    mock_pmix.references = 1;
    bindmap_machine_t *machine = bm_pmix_machine();
    assert_same(mock_pmix.references, 1);
    free(mock_pmix.xml);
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

static void no_connection_is_opened(void **state)
{
    (void) state;
    struct bm_pmix_job job;
    mock_pmix = (struct mock_pmix){0};
    assert_false(bm_pmix_job(&job));
    assert_null(bm_pmix_machine());
    assert_same(mock_pmix.init_calls, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_whole_machine_is_taken),
                                       cmocka_unit_test(no_connection_is_opened)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
