/* Writes the hwloc XML of a random uneven machine, from the root down. */
#include "support/uneven.h"

#include <hwloc.h>
#include <stdbool.h>
#include <stdio.h>

#include "support/random.h"

#define NODESET "0xffffffff,0xffffffff"

static const char *const types[] = {
    "type=\"Machine\"",
    "type=\"Package\"",
    "type=\"Group\" kind=\"1\" subkind=\"0\"",
    "type=\"L3Cache\" depth=\"3\" cache_type=\"0\" cache_size=\"8388608\"",
    "type=\"L2Cache\" depth=\"2\" cache_type=\"0\" cache_size=\"1048576\"",
    "type=\"Core\"",
    "type=\"PU\"",
};
enum {
    DEPTH_L2 = 4,
    DEPTH_PU = 6
};

struct generator {
    uint64_t seed;
    unsigned missing; /* a bit for each depth that the whole machine lacks */
    int next_cpu;
    int next_numa;
};

static void open_object(FILE *out, const char *type, int number, const char *cpus,
                        const char *nodes)
{
    fprintf(out,
            "<object %s os_index=\"%d\" cpuset=\"%s\" complete_cpuset=\"%s\" nodeset=\"%s\" "
            "complete_nodeset=\"%s\">\n",
            type, number, cpus, cpus, nodes, nodes);
}

/* Write count NUMA nodes that are local to cpus. */
static void write_memory(struct generator *g, FILE *out, int count, const char *cpus)
{
    for (int i = 0; i < count; i++) {
        hwloc_bitmap_t set = hwloc_bitmap_alloc();
        char nodes[64];
        hwloc_bitmap_only(set, (unsigned) g->next_numa);
        hwloc_bitmap_snprintf(nodes, sizeof nodes, set);
        hwloc_bitmap_free(set);
        open_object(out, "type=\"NUMANode\" local_memory=\"4096\"", g->next_numa++, cpus, nodes);
        fputs("</object>\n", out);
    }
}

/* Write one object at depth, or only its children, and add its CPUs to parent_cpus. */
// NOLINTNEXTLINE(misc-no-recursion)
static void write_object(struct generator *g, FILE *out, int depth, hwloc_bitmap_t parent_cpus)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    char *children = NULL;
    size_t size = 0;
    FILE *inner = open_memstream(&children, &size);
    if (depth == DEPTH_PU) {
        g->next_cpu += 1 + (random_below(&g->seed, 8) == 0 ? random_below(&g->seed, 70) : 0);
        hwloc_bitmap_set(set, (unsigned) g->next_cpu);
    }
    for (int left = 1 + random_below(&g->seed, 2 + (depth < 2)); depth < DEPTH_PU && left; left--)
        write_object(g, inner, depth + 1, set);
    fclose(inner);

    char *cpus;
    hwloc_bitmap_asprintf(&cpus, set);
    bool is_there = depth == 0 || depth == DEPTH_PU ||
                    (!(g->missing >> depth & 1) && (depth == 1 || random_below(&g->seed, 6)));
    if (is_there)
        open_object(out, types[depth], depth ? g->next_cpu : 0, cpus, NODESET);
    if (is_there && depth < DEPTH_L2 && g->next_numa < 60)
        write_memory(g, out, depth == 0 && g->next_numa == 0 ? 1 : random_below(&g->seed, 7) / 3,
                     cpus);
    fprintf(out, "%s%s", children, is_there ? "</object>\n" : "");
    hwloc_bitmap_or(parent_cpus, parent_cpus, set);
    free(cpus);
    free(children);
    hwloc_bitmap_free(set);
}

void uneven_write(uint64_t seed, const char *path)
{
    struct generator g = {.seed = seed << 32};
    g.missing = (unsigned) random_below(&g.seed, 64);
    g.missing &= (unsigned) random_below(&g.seed, 64);
    g.next_cpu = random_below(&g.seed, 3) - 1;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    FILE *out = fopen(path, "w");
    if (!out)
        abort();
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<!DOCTYPE topology SYSTEM \"hwloc2.dtd\">\n<topology version=\"2.0\">\n",
          out);
    write_object(&g, out, 0, cpus);
    fputs("</topology>\n", out);
    fclose(out);
    hwloc_bitmap_free(cpus);
}
