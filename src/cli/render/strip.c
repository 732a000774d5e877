/* Fits a node's cores into one line of the table, and draws that line for each rank. */
#include "cli/render/strip.h"

#include <string.h>

static int index_of(const struct cli_strip *strip, int core, bindmap_level_t level)
{
    return bm_core_index(strip->usage, &strip->usage->cores[core], level);
}

/* A part is the run of cores that share an object at strip->level. Return the end of the part that
 * starts at core first. */
static int part_end(const struct cli_strip *strip, int first)
{
    int end = first + 1;
    while (end < strip->usage->core_count &&
           index_of(strip, end, strip->level) == index_of(strip, first, strip->level))
        end++;
    return end;
}

static int part_width(const struct cli_strip *strip, int first, int end)
{
    return (end - first + strip->scale - 1) / strip->scale;
}

static int strip_width(const struct cli_strip *strip)
{
    int width = 1;
    for (int first = 0, end; first < strip->usage->core_count; first = end) {
        end = part_end(strip, first);
        width += part_width(strip, first, end) + 1;
    }
    return width;
}

/* Return a scale, up to twice the current one, that divides the cores of the first part and, if
 * possible, those of the first rank. Characters then line up with the hardware and with the ranks,
 * which is worth the lost detail. */
static int align_scale(const struct cli_strip *strip)
{
    int part = part_end(strip, 0);
    int rank = strip->usage->groups[0].core_count;
    int best = 0;
    for (int scale = strip->scale; scale <= 2 * strip->scale; scale++) {
        if (part % scale == 0 && rank % scale == 0)
            return scale;
        if (part % scale == 0 && !best)
            best = scale;
    }
    return best ? best : strip->scale;
}

struct cli_strip cli_strip_fit(const struct bm_node_usage *usage, int width)
{
    const int32_t *count = usage->machine->count;
    /* Start with one character for each part, to find the finest level whose parts fit. */
    struct cli_strip strip = {usage, usage->core_count, BINDMAP_NUMA};
    if (count[BINDMAP_NUMA] < count[BINDMAP_PACKAGE] || count[BINDMAP_NUMA] < 2 ||
        strip_width(&strip) > width)
        strip.level = BINDMAP_PACKAGE;
    if (count[strip.level] < 2 || strip_width(&strip) > width)
        strip.level = BINDMAP_NODE;

    strip.scale = (usage->core_count + width - 1) / width;
    while (strip_width(&strip) > width)
        strip.scale++;
    strip.scale = align_scale(&strip);
    return strip;
}

void cli_strip_ruler(const struct cli_strip *strip, char *text)
{
    int width = strip_width(strip);
    memset(text, ' ', (size_t) width);
    text[width] = '\0';
    const char *noun = strip->level == BINDMAP_NUMA ? "NUMA " : "PKG ";
    char *at = text + 1;
    for (int first = 0, end; first < strip->usage->core_count && strip->level != BINDMAP_NODE;
         first = end) {
        end = part_end(strip, first);
        int room = part_width(strip, first, end);
        int index = index_of(strip, first, strip->level);
        char name[32];
        int length = snprintf(name, sizeof name, "%s%d", noun, index);
        if (length > room)
            length = snprintf(name, sizeof name, "%d", index);
        if (index >= 0 && length <= room)
            memcpy(at, name, (size_t) length);
        at += room + 1;
    }
}

/* Return the character for the cores from first to end - 1: '#' if group has all of them, '+' if it
 * has some, '.' if it has none, and 'x' if the job may use none. A core of which group has only
 * some hardware threads counts as whole, unless a character is a single core. */
static char draw_cores(const struct cli_strip *strip, const struct bm_mask_group *group, int first,
                       int end)
{
    const struct bm_node_usage *usage = strip->usage;
    bool has_any = false;
    bool has_all = true;
    bool is_usable = usage->job->stated_rows != NULL;
    for (const struct bm_core *core = &usage->cores[first]; core < &usage->cores[end]; core++) {
        int own = bm_mask_group_cpus_on(usage, group, core);
        has_any |= own > 0;
        has_all &= own >= (strip->scale == 1 ? core->cpu_count : 1);
        is_usable |= core->is_usable;
    }
    if (has_any)
        return has_all ? '#' : '+';
    return is_usable ? '.' : 'x';
}

void cli_strip_draw(const struct cli_strip *strip, const struct bm_mask_group *group, char *text)
{
    for (int first = 0, end; first < strip->usage->core_count; first = end) {
        end = part_end(strip, first);
        if (first == 0)
            *text++ = '[';
        else if (index_of(strip, first - 1, BINDMAP_PACKAGE) !=
                 index_of(strip, first, BINDMAP_PACKAGE))
            *text++ = '|';
        else
            *text++ = ' ';
        for (int core = first; core < end; core += strip->scale)
            *text++ = draw_cores(strip, group, core,
                                 core + strip->scale < end ? core + strip->scale : end);
    }
    memcpy(text, "]", 2);
}
