/* Asks the CUDA or ROCm driver, if the program has loaded one, whether an address is GPU memory. */
#include "coll/data/gpu.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The parts of the drivers' interfaces that are used, so that no toolkit is needed to build. */
typedef int cuda_attribute_fn(void *value, int attribute, unsigned long long address);
enum {
    CUDA_ATTRIBUTE_MEMORY_TYPE = 2,
    CUDA_MEMORY_HOST = 1
};

struct hsa_pointer_info {
    uint32_t size;
    uint32_t type;
    uint64_t rest[6];
};
typedef int hsa_pointer_info_fn(const void *address, struct hsa_pointer_info *info, void *allocate,
                                void *agent_count, void *agents);
enum {
    HSA_POINTER_UNKNOWN = 0,
    HSA_POINTER_LOCKED = 2
};

static cuda_attribute_fn *_Atomic cuda_attribute;
/* ROCm is asked through HSA, which HIP is built on. Asking HIP itself would initialise it, and
 * would set the program's last error. */
static hsa_pointer_info_fn *_Atomic hsa_pointer_info;
/* Level Zero answers only within a context that the program has created. So once its driver is
 * loaded, every address counts as possibly a GPU's. */
static atomic_bool has_level_zero;

/* What this thread saw when it last looked for drivers: the dynamic linker's count of loaded
 * libraries, and the last entry in its list, with a copy of that entry. */
static _Thread_local struct {
    unsigned long long loads;
    const struct link_map *entry;
    struct link_map copy;
} seen;

/* Update seen. dl_iterate_phdr calls this under the dynamic linker's lock. Returns 1 if a library
 * has been loaded since the last time, and otherwise -1; either stops the iteration. */
static int record_libraries(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void) size, (void) unused;
    for (seen.entry = _r_debug.r_map; seen.entry->l_next;)
        seen.entry = seen.entry->l_next;
    seen.copy = *seen.entry;
    bool has_more = info->dlpi_adds != seen.loads;
    seen.loads = info->dlpi_adds;
    return has_more ? 1 : -1;
}

/* Whether a library has been loaded since this thread last asked. From glibc 2.35 on, it takes no
 * lock to see that the last library in the list is still there, and still the last. */
static bool has_new_library(void)
{
#if __GLIBC_PREREQ(2, 35)
    struct dl_find_object found;
    if (seen.entry && _dl_find_object(seen.copy.l_ld, &found) == 0 &&
        found.dlfo_link_map == seen.entry && !memcmp(seen.entry, &seen.copy, sizeof seen.copy))
        return false;
#endif
    return dl_iterate_phdr(record_libraries, NULL) > 0;
}

static int has_name(struct dl_phdr_info *info, size_t size, void *library)
{
    (void) size;
    return strstr(info->dlpi_name, library) != NULL;
}

/* Returns a function of a library that is already loaded, or NULL. The handle is never closed, so
 * that the function stays valid. The list of loaded libraries is checked first, since dlopen would
 * search the file systems for one that is not loaded. */
static void *find_driver_function(const char *library, const char *name)
{
    char stem[32];
    snprintf(stem, sizeof stem, "%.*s", (int) strcspn(library, "."), library);
    if (!dl_iterate_phdr(has_name, stem))
        return NULL;
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    return handle ? dlsym(handle, name) : NULL;
}

bool bm_gpu_driver_is_loaded(void)
{
    if (has_new_library()) {
        if (!cuda_attribute)
            cuda_attribute =
                (cuda_attribute_fn *) find_driver_function("libcuda.so.1", "cuPointerGetAttribute");
        if (!hsa_pointer_info)
            hsa_pointer_info = (hsa_pointer_info_fn *) find_driver_function("libhsa-runtime64.so.1",
                                                                            "hsa_amd_pointer_info");
        if (!has_level_zero)
            has_level_zero =
                find_driver_function("libze_intel_gpu.so.1", "zeGetMemProcAddrTable") != NULL;
    }
    return cuda_attribute || hsa_pointer_info || has_level_zero;
}

bool bm_gpu_may_hold(const void *address)
{
    if (!bm_gpu_driver_is_loaded())
        return false;
    /* Each driver fails for an address that it does not know, and before it has been started. */
    unsigned type = CUDA_MEMORY_HOST;
    cuda_attribute_fn *cuda = cuda_attribute;
    if (cuda && cuda(&type, CUDA_ATTRIBUTE_MEMORY_TYPE, (uintptr_t) address) == 0 &&
        type > CUDA_MEMORY_HOST)
        return true;
    struct hsa_pointer_info info = {.size = sizeof info};
    hsa_pointer_info_fn *hsa = hsa_pointer_info;
    if (hsa && hsa(address, &info, NULL, NULL, NULL) == 0 && info.type != HSA_POINTER_UNKNOWN &&
        info.type != HSA_POINTER_LOCKED)
        return true;
    return has_level_zero;
}

bool bm_gpu_check_pages(struct bm_cpu_pages *known, const void *a, const void *b)
{
    bool has_driver = bm_gpu_driver_is_loaded();
    known->page[0] = has_driver ? 0 : (uintptr_t) a >> 12;
    known->page[1] = has_driver ? 0 : (uintptr_t) b >> 12;
    return !has_driver || (!bm_gpu_may_hold(a) && (a == b || !bm_gpu_may_hold(b)));
}
