/* A libFuzzer target for the parser of CPU lists. Each mask that it accepts is printed, and both
 * bindmap and hwloc must parse that text to the same mask. */
#include <stdlib.h>
#include <string.h>

#include "audit/text.h"
#include "topo/cpulist.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_mask(hwloc_const_bitmap_t mask)
{
    static uint64_t words[BM_MAX_CPUS / 64];
    static char text[BM_LIST_SIZE];
    int last = hwloc_bitmap_last(mask);
    if (last < 0 || last >= BM_MAX_CPUS)
        abort();
    bm_mask_from_bitmap(words, last / 64 + 1, mask);
    bm_list_mask(text, sizeof text, words, last / 64 + 1);

    hwloc_bitmap_t ours = hwloc_bitmap_alloc();
    hwloc_bitmap_t theirs = hwloc_bitmap_alloc();
    if (bm_cpulist_parse(text, ours) != BINDMAP_OK || hwloc_bitmap_list_sscanf(theirs, text) != 0 ||
        !hwloc_bitmap_isequal(ours, mask) || !hwloc_bitmap_isequal(theirs, mask))
        abort();
    hwloc_bitmap_free(ours);
    hwloc_bitmap_free(theirs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *) data, size);
    struct bm_masks masks;
    if (text && bm_masks_parse(text, &masks) == BINDMAP_OK) {
        for (int i = 0; i < masks.count; i++)
            check_mask(masks.mask[i]);
        bm_masks_free(&masks);
    }
    free(text);
    return 0;
}
