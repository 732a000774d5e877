/* Converts between levels and their names. */
#include <strings.h>

#include "topo/machine.h"

static const struct {
    const char *name;
    const char *alias;
} levels[BM_LEVELS] = {
    [BINDMAP_REMOTE] = {"Remote", NULL},       [BINDMAP_NODE] = {"Node", "machine"},
    [BINDMAP_PACKAGE] = {"Package", "socket"}, [BINDMAP_DIE] = {"Die", NULL},
    [BINDMAP_GROUP0] = {"Group0", "group"},    [BINDMAP_GROUP1] = {"Group1", NULL},
    [BINDMAP_GROUP2] = {"Group2", NULL},       [BINDMAP_GROUP3] = {"Group3", NULL},
    [BINDMAP_NUMA] = {"NUMANode", "numa"},     [BINDMAP_L5] = {"L5Cache", "l5"},
    [BINDMAP_L4] = {"L4Cache", "l4"},          [BINDMAP_L3] = {"L3Cache", "l3"},
    [BINDMAP_L2] = {"L2Cache", "l2"},          [BINDMAP_L1] = {"L1Cache", "l1"},
    [BINDMAP_CORE] = {"Core", NULL},           [BINDMAP_PU] = {"PU", "thread"},
};

const char *bindmap_level_name(bindmap_level_t level)
{
    return level >= 0 && level < BM_LEVELS ? levels[level].name : NULL;
}

bindmap_level_t bm_level_parse(const char *name)
{
    for (int level = BINDMAP_NODE; level < BM_LEVELS; level++)
        if (strcasecmp(name, levels[level].name) == 0 ||
            (levels[level].alias && strcasecmp(name, levels[level].alias) == 0))
            return (bindmap_level_t) level;
    return BINDMAP_NO_LEVEL;
}
