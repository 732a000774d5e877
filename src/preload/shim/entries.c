/* The MPI_ functions that libbindmap-preload exports, each of which is one indirect jump. They load
 * nothing until they are called.
 *
 * Linking MPI here would run its constructors in every shell and script under the preload. Those
 * take over signals and can cost tenths of a second, and that MPI would shadow one that is loaded
 * later. */
#include <stdatomic.h>
#include <stdint.h>

#include "preload/shim/loader.h"
#include "preload/shim/symbols.h"

static void reset_targets(void);

/* Every argument is an integer or a pointer, and is passed on as a whole machine word. So the same
 * entries serve every MPI, whether its handles are integers or pointers. */
#define WORD(NAME, ...) , uintptr_t NAME
#define WORDS(...) (BM_TAIL(BM_EACH(WORD, __VA_ARGS__)))

/* Define NAME_entry, which jumps through the pointer NAME_target. That points to NAME_first at the
 * start, which looks the real function up, stores it in the pointer, and calls it. */
#define ENTRY(NAME, ...)                                                                           \
    typedef int NAME##_function WORDS(__VA_ARGS__);                                                \
    static NAME##_function NAME##_first;                                                           \
    static NAME##_function *_Atomic NAME##_target = NAME##_first;                                  \
                                                                                                   \
    __attribute__((cold)) static int NAME##_first WORDS(__VA_ARGS__)                               \
    {                                                                                              \
        NAME##_function *found = (NAME##_function *) bm_loader_find(#NAME, reset_targets);         \
        atomic_store_explicit(&NAME##_target, found, memory_order_release);                        \
        return bm_loader_after_first_call(found(__VA_ARGS__));                                     \
    }                                                                                              \
                                                                                                   \
    static int NAME##_entry WORDS(__VA_ARGS__)                                                     \
    {                                                                                              \
        return atomic_load_explicit(&NAME##_target, memory_order_acquire)(__VA_ARGS__);            \
    }

/* Each function has an entry for MPI_X, which is exported, and one for PMPI_X, which only
 * redirected imports reach. Exporting PMPI_X would hide the MPI's function from every program. */
#define FUNCTION(NAME, ...)                                                                        \
    ENTRY(NAME, __VA_ARGS__)                                                                       \
    ENTRY(P##NAME, __VA_ARGS__)                                                                    \
    NAME##_function NAME __attribute__((alias(#NAME "_entry")));
#define CALL BM_EACH_FUNCTION
#include "preload/calls.def"
#undef FUNCTION

struct bm_symbol bm_symbols[BM_MPI_FUNCTIONS] = {
#define FUNCTION(NAME, ...)                                                                        \
    {.pmpi_name = "P" #NAME, .entry = NAME##_entry, .pmpi_entry = P##NAME##_entry},
#define CALL BM_EACH_FUNCTION
#include "preload/calls.def"
#undef FUNCTION
};

static void reset_targets(void)
{
#define FUNCTION(NAME, ...)                                                                        \
    atomic_store_explicit(&NAME##_target, NAME##_first, memory_order_release);                     \
    atomic_store_explicit(&P##NAME##_target, P##NAME##_first, memory_order_release);
#define CALL BM_EACH_FUNCTION
#include "preload/calls.def"
}
