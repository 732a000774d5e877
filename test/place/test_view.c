/* Tests of which GPUs a process sees and how CUDA, ROCm and Level Zero number them. The inputs are
 * environment variables and mock copies of the drivers' files in /proc, /sys and /dev. */
#include "place/fixture.h"

#include <ftw.h>
#include <sys/stat.h>

#include "place/device/view.h"

static bindmap_machine_t *machine;
static struct bm_device *devices;
static struct bm_device_label *labels;
static char root[64];

static void start(uint32_t vendor, const char *gpus)
{
    machine = machine_with("numa:2 core:2 pu:1", vendor, gpus, "");
    devices = (struct bm_device *) bm_machine_devices(machine);
    labels = (struct bm_device_label *) bm_discovery_labels(machine);
}

static int set_up(void **state)
{
    (void) state;
    static const char *const names[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                                        "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                        "GPU_DEVICE_ORDINAL",   "ZE_AFFINITY_MASK",
                                        "SLURM_GPUS_ON_NODE",   "ZE_FLAT_DEVICE_HIERARCHY"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        unsetenv(names[i]);
    snprintf(root, sizeof root, "/tmp/bindmap-view-XXXXXX");
    return mkdtemp(root) ? 0 : -1;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void) status, (void) type, (void) walk;
    return remove(path);
}

static int tear_down(void **state)
{
    (void) state;
    free(machine);
    return nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

/* Write a file under root, with its folders. */
static void put(const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

/* Set the variable, unless it is NULL, and read the visible GPUs. The variable stays set. expected
 * is "NUMBER=GPU ..." in the runtime's order, or a "?" for each GPU if the order is unknown. */
static void expect(const char *variable, const char *value, const char *expected)
{
    struct bm_gpu_view view;
    char text[256] = " ", *end = text;
    if (variable)
        setenv(variable, value, 1);
    bm_gpu_view_read(machine, labels, &view);
    for (int i = 0; i < view.count; i++)
        end += view.is_ordered ? sprintf(end, " %d=%d", view.number[i], view.gpu[i])
                               : sprintf(end, " ?");
    assert_string_equal(text + 1, expected);
}

static void cuda_reads_its_list(void **state)
{
    (void) state;
    const char *list = "CUDA_VISIBLE_DEVICES";
    start(BM_VENDOR_NVIDIA, "0011");
    expect(NULL, NULL, "0=0 1=1 2=2 3=3");
    expect(list, "3,1", "0=3 1=1");
    expect(list, "3, 1", "0=3 1=1");
    expect(list, "", "");
    expect(list, "-1", "");
    expect(list, "NoDevFiles", "");
    expect(list, "0,7,1", "0=0");
    expect(list, "7,0", "");
    expect(list, "0,0", "");
    expect(list, "99999999999999999999", "");
    expect(list, "GPU-2222-abcd,GPU-00", "0=2 1=0");
    expect(list, "GPU-", "");
    expect(list, "GPU-2222-abcde", "");
}

static void unlike_gpus_have_no_known_order(void **state)
{
    (void) state;
    start(BM_VENDOR_NVIDIA, "01");
    devices[1].product = 0x20b0;
    expect(NULL, NULL, "? ?");
    expect("CUDA_VISIBLE_DEVICES", "1", "? ?");
    expect("CUDA_VISIBLE_DEVICES", "GPU-1", "0=1");
    unsetenv("CUDA_VISIBLE_DEVICES");
    devices[0].order = 1;
    devices[1].order = 0;
    expect(NULL, NULL, "0=1 1=0");
    expect("CUDA_DEVICE_ORDER", "PCI_BUS_ID", "0=0 1=1");
}

static void a_cgroup_with_only_gpu_7_makes_it_number_0(void **state)
{
    (void) state;
    start(BM_VENDOR_NVIDIA, "00001111");
    for (int i = 0; i < 8; i++) {
        char name[96], text[256];
        snprintf(name, sizeof name, "proc/driver/nvidia/gpus/%s/information", devices[i].pci);
        snprintf(text, sizeof text,
                 "Model: \t\t NVIDIA H200\nIRQ:   \t\t 11\nGPU UUID: \t GPU-%s\n"
                 "Device Minor: \t %d\n",
                 i == 7 ? "7e57-0001" : "????????", (i + 3) % 8);
        put(name, text);
    }
    put("dev/nvidia2", "");
    memset(labels, 0, 8 * sizeof *labels);
    bm_devices_ask_drivers(root, devices, labels, 8);
    assert_string_equal(labels[0].uuid, "");
    expect(NULL, NULL, "0=7");
    expect("CUDA_VISIBLE_DEVICES", "0", "0=7");

    bindmap_t *map = map_of(machine, "0", 0);
    bindmap_device_t gpu;
    int count;
    assert_ok(bindmap_gpus(map, 0, 0, &gpu, 1, &count));
    assert_int_equal(count, 1);
    assert_int_equal(gpu.number, 0);
    assert_string_equal(gpu.pci, "0000:17:00.0");
    assert_string_equal(gpu.name, "NVIDIA H200");
    assert_string_equal(gpu.uuid, "GPU-7e57-0001");
    bindmap_free(&map);
    expect("CUDA_VISIBLE_DEVICES", "7", "");
}

static void rocm_follows_the_kernel_and_two_lists(void **state)
{
    (void) state;
    start(BM_VENDOR_AMD, "0011");
    put("sys/class/kfd/kfd/topology/nodes/0/properties", "cpu_cores_count 4\nsimd_count 0\n");
    const int buses[] = {0x12, 0x13, 0x10, 0x11};
    for (int i = 0; i < 4; i++) {
        char name[96], text[256];
        snprintf(name, sizeof name, "sys/class/kfd/kfd/topology/nodes/%d/properties", i + 1);
        snprintf(text, sizeof text, "simd_count 440\nlocation_id %d\ndomain 0\nunique_id %d\n",
                 buses[i] << 8, 0xa0 + i);
        put(name, text);
    }
    bm_devices_ask_drivers(root, devices, labels, 4);
    expect(NULL, NULL, "0=2 1=3 2=0 3=1");
    expect("ROCR_VISIBLE_DEVICES", "GPU-00000000000000a2,1,1,0", "0=0 1=3");
    expect("ROCR_VISIBLE_DEVICES", "3,2,0", "0=1 1=0 2=2");
    expect("GPU_DEVICE_ORDINAL", "1", "0=1 1=0 2=2");
    expect("CUDA_VISIBLE_DEVICES", "1", "0=0");
    expect("HIP_VISIBLE_DEVICES", "2,0", "0=2 1=1");

    assert_ok(bm_gpu_view_write(machine, labels, (const int[]){1, 2}, 2));
    assert_string_equal(getenv("ROCR_VISIBLE_DEVICES"), "3,0");
    expect(NULL, NULL, "0=1 1=2");

    unsetenv("ROCR_VISIBLE_DEVICES");
    put("sys/bus/pci/devices/0000:12:00.0/drm/renderD128/dev", "");
    bm_devices_ask_drivers(root, devices, labels, 4);
    expect(NULL, NULL, "0=3 1=0 2=1");
}

/* The kernel's KFD driver lists a node for each partition of a GPU. It adds the partition's number
 * to the PCI function in location_id, or puts it in the top bits, and the test has one GPU of each
 * form. */
static void rocm_numbers_each_partition(void **state)
{
    (void) state;
    start(BM_VENDOR_AMD, "01");
    static struct bm_device found[BM_MAX_DEVICES];
    static struct bm_device_label names[BM_MAX_DEVICES];
    memcpy(found, devices, 2 * sizeof *found);
    found[2] = (struct bm_device){
        .type = BM_DEVICE_NIC, .fabric = BM_FABRIC_SLINGSHOT, .pci = "0000:20:00.0"};
    put("sys/bus/pci/devices/0000:20:00.0/cxi/cxi3/dev", "");
    const unsigned locations[] = {0x1100, 0x1101, 0x1102, 0x1000, 0x10001000};
    for (int i = 0; i < 5; i++) {
        char name[96], text[256];
        snprintf(name, sizeof name, "sys/class/kfd/kfd/topology/nodes/%d/properties", i);
        snprintf(text, sizeof text,
                 "simd_count 152\nlocation_id %u\ndomain 0\ndrm_render_minor %d\n", locations[i],
                 128 + i);
        put(name, text);
    }
    assert_int_equal(bm_devices_ask_drivers(root, found, names, 3), 6);
    char text[128], *end = text;
    for (int i = 0; i < 5; i++)
        end += sprintf(end, " %.2s:%d/%d=%d,%s", found[i].pci + 5, found[i].part,
                       found[i].part_count, found[i].order, strrchr(names[i].file, 'D'));
    assert_string_equal(text,
                        " 10:0/2=3,D131 10:1/2=4,D132 11:0/3=0,D128 11:1/3=1,D129 11:2/3=2,D130");
    assert_int_equal(found[5].port, 3);
}

/* Make only this GPU visible, and check the ZE_AFFINITY_MASK that results. */
static void expect_mask(int gpu, const char *expected)
{
    assert_ok(bm_gpu_view_write(machine, labels, &gpu, 1));
    assert_string_equal(getenv("ZE_AFFINITY_MASK"), expected);
}

static void level_zero_counts_tiles(void **state)
{
    (void) state;
    start(BM_VENDOR_INTEL, "0011");
    for (int i = 0; i < 4; i++) {
        devices[i].part = (uint8_t) (i % 2);
        devices[i].part_count = 2;
    }
    expect(NULL, NULL, "0=0 1=1 2=2 3=3");
    expect("ZE_AFFINITY_MASK", "3", "0=3");
    expect("ZE_AFFINITY_MASK", "3,9,0", "0=0 1=3");
    expect_mask(3, "3");
    expect("ZE_AFFINITY_MASK", "0.1", "");
    expect("ZE_AFFINITY_MASK", "0.1,2", "0=2");
    unsetenv("ZE_AFFINITY_MASK");
    expect("ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE", "0=0 1=2");
    expect_mask(2, "1");
    expect("ZE_AFFINITY_MASK", "1.0", "0=2");
    expect("ZE_AFFINITY_MASK", "1.2,0.1", "0=1");
    expect("ZE_AFFINITY_MASK", "1.1,0", "0=0 1=3");
    expect_mask(3, "1.1");
}

static void level_zero_counts_cards_that_never_have_tiles(void **state)
{
    (void) state;
    start(BM_VENDOR_INTEL, "01");
    expect("ZE_AFFINITY_MASK", "1.0", "0=1");
    devices[0].product = devices[1].product = 0x0bda; /* a Max 1100 */
    expect("ZE_AFFINITY_MASK", "1.0", "");
}

static void a_process_has_the_first_mig_instance(void **state)
{
    (void) state;
    start(BM_VENDOR_NVIDIA, "01");
    expect("CUDA_VISIBLE_DEVICES", "MIG-aa, MIG-bb", "");
    bindmap_t *map = map_of(machine, "0:1", 1);
    bindmap_device_t gpu;
    int count;
    assert_ok(bindmap_gpus(map, 0, 0, &gpu, 1, &count));
    assert_int_equal(count, 1);
    assert_string_equal(gpu.uuid, "MIG-aa");
    assert_int_equal(gpu.number, 0);
    assert_int_equal(gpu.sharers, 2);
    bindmap_free(&map);
}

static void slurms_list_is_not_the_users(void **state)
{
    (void) state;
    start(BM_VENDOR_NVIDIA, "0011");
    assert_false(bm_gpu_list_is_users(machine, 0));
    setenv("CUDA_VISIBLE_DEVICES", "1,3", 1);
    assert_true(bm_gpu_list_is_users(machine, 0));
    assert_false(bm_gpu_list_is_users(machine, 2));
    setenv("CUDA_VISIBLE_DEVICES", "3,1", 1);
    assert_true(bm_gpu_list_is_users(machine, 2));
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(cuda_reads_its_list),
        TEST(unlike_gpus_have_no_known_order),
        TEST(a_cgroup_with_only_gpu_7_makes_it_number_0),
        TEST(rocm_follows_the_kernel_and_two_lists),
        TEST(rocm_numbers_each_partition),
        TEST(a_process_has_the_first_mig_instance),
        TEST(level_zero_counts_tiles),
        TEST(level_zero_counts_cards_that_never_have_tiles),
        TEST(slurms_list_is_not_the_users),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
