/* Test that discovery refuses an hwloc of another version than bindmap was compiled for. The linker
 * takes hwloc_get_api_version below in place of the library's. */
#include "support/unit.h"
#include "topo/hwloc_compat.h"

static unsigned running_version;

unsigned hwloc_get_api_version(void)
{
    return running_version;
}

static void check_refused(unsigned version, const char *text)
{
    running_version = version;
    bindmap_machine_t *machine = NULL;
    assert_same(bm_discover(NULL, &machine), BINDMAP_ERR_SYSTEM);
    assert_same(bm_discover("core:2 pu:1", &machine), BINDMAP_ERR_SYSTEM);
    assert_same(bm_discover_without_devices(&machine), BINDMAP_ERR_SYSTEM);
    assert_non_null(strstr(bindmap_last_error(), text));
    assert_null(machine);
}

static void another_major_version_is_refused(void **state)
{
    (void) state;
    check_refused(0x00010b06, "version 1.11,");
    check_refused(0x00040000, "version 4.0,");
}

static void a_version_that_lacks_functions_is_refused(void **state)
{
    (void) state;
    check_refused(0x00020000, "version 2.0,");
    if (BM_HWLOC_HAS_KINDS)
        check_refused(0x00020300, "version 2.3,");
}

static void a_later_minor_version_is_accepted(void **state)
{
    (void) state;
    running_version = HWLOC_API_VERSION + 0x100;
    bindmap_machine_t *machine = machine_of("core:2 pu:1");
    assert_same(bindmap_machine_count(machine, BINDMAP_CORE), 2);
    free(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_major_version_is_refused),
        cmocka_unit_test(a_version_that_lacks_functions_is_refused),
        cmocka_unit_test(a_later_minor_version_is_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
