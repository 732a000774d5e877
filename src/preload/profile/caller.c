/* Steps over the frames of the MPI's bindings. Unwinding the stack at each call would take longer
 * than a short message. So it is unwound once for each return address in a binding, to learn how
 * far above it the next return address lies. */
#include "preload/profile/caller.h"

#include <errno.h>
#include <execinfo.h>
#include <string.h>

#include "comm/record.h"
#include "preload/elf.h"

enum {
    MAX_RANGES = 8,
    MAX_BINDING_FRAMES = 5,
    /* A larger frame is not followed. A frame's size can vary from call to call, and this many
     * words above any frame are sure to be mapped. */
    MAX_FRAME_WORDS = 255,
    STEP_BITS = 10,
    PROBES = 16
};

struct bm_code_range bm_binding_ranges[MAX_RANGES + 1];

/* A hash table whose entries are a return address times 256, plus the words to the next one. Those
 * are 0 if it could not be found. */
static _Atomic uint64_t steps[1 << STEP_BITS];

static bool is_binding(const struct bm_object *object)
{
    static const char *const prefixes[] = {"libmpi_",   "libmpifort",  "libmpichfort",
                                           "libmpicxx", "libmpichcxx", "libbindmap-preload"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (!strncmp(basename(object->path), prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

void bm_caller_start(void)
{
    struct bm_object object;
    int count = 0;
    for (int number = 0; bm_object_by_number(number, &object); number++) {
        for (int i = 0; is_binding(&object) && i < object.segment_count && count < MAX_RANGES;
             i++) {
            const Elf64_Phdr *segment = &object.segments[i];
            if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
                bm_binding_ranges[count++] =
                    (struct bm_code_range){object.base + segment->p_vaddr, segment->p_memsz};
        }
    }
}

/* On Arm, a function may sign the return address that it saves, in the bits above the 48 that an
 * address has. */
static uintptr_t without_signature(uintptr_t saved)
{
    return saved & (((uintptr_t) 1 << 48) - 1);
}

/* These functions read other functions' frames, which AddressSanitizer would take for a fault. */
__attribute__((no_sanitize_address)) static uint64_t measure_step(const uintptr_t *return_address)
{
    void *frames[MAX_BINDING_FRAMES + 6];
    int saved_errno = errno, count = backtrace(frames, sizeof frames / sizeof *frames), frame = 0;
    errno = saved_errno;
    while (frame + 1 < count && (uintptr_t) frames[frame] != without_signature(*return_address))
        frame++;
    for (uint64_t words = 1; frame + 1 < count && words <= MAX_FRAME_WORDS; words++)
        if (without_signature(return_address[words]) == (uintptr_t) frames[frame + 1])
            return words;
    return 0;
}

static uint64_t find_step(const uintptr_t *return_address, uint64_t address)
{
    size_t first = BM_HANDLE_HASH(address, STEP_BITS);
    for (size_t i = first; i < first + PROBES; i++) {
        _Atomic uint64_t *entry = &steps[i % (1 << STEP_BITS)];
        uint64_t step = atomic_load_explicit(entry, memory_order_relaxed);
        if (!step) {
            step = address << 8 | measure_step(return_address);
            atomic_store_explicit(entry, step, memory_order_relaxed);
        }
        if (step >> 8 == address)
            return step & MAX_FRAME_WORDS;
    }
    return 0;
}

__attribute__((no_sanitize_address)) uintptr_t bm_caller_of_binding(const uintptr_t *return_address)
{
    for (int frame = 0; frame < MAX_BINDING_FRAMES; frame++) {
        uint64_t words = find_step(return_address, without_signature(*return_address));
        if (!words)
            break;
        return_address += words;
        uintptr_t address = without_signature(*return_address);
        if (!bm_is_in_binding(address))
            return address;
    }
    return 0;
}
