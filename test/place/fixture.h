/* Machines and maps for the unit tests of placement. */
#ifndef TEST_PLACE_FIXTURE_H
#define TEST_PLACE_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "create/describe.h"
#include "support/random.h"
#include "topo/discover.h"

#define assert_ok(call) assert_int_equal((call), BINDMAP_OK)

/* Return a synthetic machine with one device for each digit of gpus and of nics, on the NUMA node
 * that the digit names. GPU i has the UUID "GPU-iiii-abcd". Free it with free(). */
static inline bindmap_machine_t *machine_with(const char *synthetic, uint32_t vendor,
                                              const char *gpus, const char *nics)
{
    bindmap_machine_t *bare;
    assert_ok(bm_discover(synthetic, &bare));
    int gpu_count = (int) strlen(gpus), count = gpu_count + (int) strlen(nics);
    size_t size = bare->size + (size_t) count * sizeof(struct bm_device);
    bindmap_machine_t *machine = calloc(1, size + (size_t) count * sizeof(struct bm_device_label));
    if (!machine)
        abort();
    memcpy(machine, bare, bare->size);
    free(bare);
    machine->size = (uint32_t) size;
    machine->device_count = count;
    struct bm_device *devices = (struct bm_device *) bm_machine_devices(machine);
    struct bm_device_label *labels = (struct bm_device_label *) bm_discovery_labels(machine);
    int width = machine->cpu_count / machine->count[BINDMAP_NUMA];
    for (int i = 0; i < count; i++) {
        int numa = (i < gpu_count ? gpus[i] : nics[i - gpu_count]) - '0';
        devices[i] = (struct bm_device){.type = i < gpu_count ? BM_DEVICE_GPU : BM_DEVICE_NIC,
                                        .vendor = vendor,
                                        .first_cpu = numa * width,
                                        .cpu_count = width,
                                        .order = -1};
        snprintf(devices[i].pci, sizeof devices[i].pci, "0000:%02x:00.0", i + 0x10);
        snprintf(labels[i].uuid, sizeof labels[i].uuid, "GPU-%d%d%d%d-abcd", i, i, i, i);
    }
    return machine;
}

/* Return the map of a one-node job with the masks in cpus, as the given rank sees it. The map is
 * pretend, so it binds nothing. */
static inline bindmap_t *map_of(const bindmap_machine_t *machine, const char *cpus, int rank)
{
    struct bm_masks masks;
    bindmap_t *map;
    assert_ok(bm_masks_parse(cpus, &masks));
    assert_ok(bm_map_describe_one("test", machine, &masks, BM_BIND_MAP_PRETEND, &map));
    bm_masks_free(&masks);
    map->rank = rank;
    return map;
}

/* Return the mean distance from the CPUs of mask to a device, in sixteenths and rounded up. A CPU
 * that is local to the device has distance 0. Any other has distance 1, plus 1 for each level from
 * the package to the NUMA node at which it is in another object than the device. */
static inline int distance_of(const bindmap_machine_t *machine, int device, const uint64_t *mask)
{
    const struct bm_device *target = &bm_machine_devices(machine)[device];
    int sum = 0, cpus = 0;
    for (int i = 0; i < machine->cpu_count; i++) {
        if (!bm_mask_has(mask, machine->mask_words, machine->cpu[i].os))
            continue;
        cpus++;
        bool is_away = i < target->first_cpu || i >= target->first_cpu + target->cpu_count;
        sum += is_away;
        for (int level = BINDMAP_PACKAGE; is_away && level <= BINDMAP_NUMA; level++)
            sum += machine->cpu[i].index[level] != machine->cpu[target->first_cpu].index[level];
    }
    return cpus ? (16 * sum + cpus - 1) / cpus : 0;
}

/* Return the masks as text, such as "0-3:4-7", in a buffer that the next call reuses. */
static inline const char *text_of(const struct bm_masks *masks)
{
    static char text[4096];
    size_t end = 0;
    for (int i = 0; i < masks->count; i++) {
        text[end++] = ':';
        end += (size_t) hwloc_bitmap_list_snprintf(text + end, sizeof text - end, masks->mask[i]);
    }
    return text + 1;
}

#endif
