/* Computes the size and position of every box in the picture of a node. svg.c draws them. */
#include "cli/render/boxes.h"

#include <stdlib.h>

#include "util/error.h"

#define PADDING 7
#define TITLE_HEIGHT 21
#define FRAME_GAP 7
#define CORE_GAP 3
#define CORE_WIDTH 32
#define WIDE_CORE_WIDTH 52 /* on a small machine */
#define DEVICE_WIDTH 116
#define DEVICE_HEIGHT 70
#define MIN_FRAME_WIDTH 78
#define FRAME_LEVELS 3

struct builder {
    const struct bm_node_usage *usage;
    struct cli_boxes *boxes;
    int level_count;
    bindmap_level_t levels[FRAME_LEVELS]; /* outermost first */
    bool is_placed[BM_MAX_DEVICES];
};

static int add_box(const struct builder *builder, struct cli_box box)
{
    builder->boxes->list[builder->boxes->count] = box;
    return builder->boxes->count++;
}

static void add_core(const struct builder *builder, int parent, int core)
{
    const struct bm_node_usage *usage = builder->usage;
    bool is_small = usage->core_count <= 16;
    int threads = usage->cores[core].cpu_count;
    int height = is_small ? 44 : 30;
    if (threads > 2)
        height = 13 * (threads < 8 ? threads : 8);
    add_box(builder, (struct cli_box){CLI_BOX_CORE, .index = core, .parent = parent,
                                      .width = is_small ? WIDE_CORE_WIDTH : CORE_WIDTH,
                                      .height = height + CLI_CORE_LABEL});
}

/* Add a box for each device that has none yet and whose local CPUs all lie in the cores from first
 * to end - 1. */
static void add_devices(struct builder *builder, int parent, int first, int end)
{
    const struct bm_node_usage *usage = builder->usage;
    int first_cpu = usage->cores[first].first_cpu;
    int end_cpu = usage->cores[end - 1].first_cpu + usage->cores[end - 1].cpu_count;
    for (int i = 0; i < usage->machine->device_count; i++) {
        const struct bm_device *device = &bm_machine_devices(usage->machine)[i];
        if (builder->is_placed[i] || device->first_cpu < first_cpu ||
            device->first_cpu + device->cpu_count > end_cpu)
            continue;
        builder->is_placed[i] = true;
        add_box(builder, (struct cli_box){CLI_BOX_DEVICE, .index = i, .parent = parent,
                                          .width = DEVICE_WIDTH, .height = DEVICE_HEIGHT});
    }
}

/* Add the cores from first to end - 1, nested in a frame for each object at builder->levels[depth]
 * and the levels inside it. */
static void add_frames(struct builder *builder, int parent, int depth, int first, int end)
{
    const struct bm_node_usage *usage = builder->usage;
    if (depth == builder->level_count) {
        for (int core = first; core < end; core++)
            add_core(builder, parent, core);
        return;
    }
    bindmap_level_t level = builder->levels[depth];
    for (int stop = first; first < end; first = stop) {
        int index = bm_core_index(usage, &usage->cores[first], level);
        while (stop < end && bm_core_index(usage, &usage->cores[stop], level) == index)
            stop++;
        int frame =
            add_box(builder, (struct cli_box){CLI_BOX_FRAME, level, index, .parent = parent});
        add_frames(builder, frame, depth + 1, first, stop);
        if (level != BINDMAP_L3 && index >= 0)
            add_devices(builder, frame, first, stop);
    }
}

static int gap_after(const struct cli_box *box)
{
    return box->type == CLI_BOX_CORE ? CORE_GAP : FRAME_GAP;
}

/* Return how many boxes to put in a row of width room, so that the rows are about equally full.
 * This is for list[first] and the siblings of the same type that follow it. */
static int even_columns(const struct cli_box *list, int first, int room)
{
    int count = 0;
    int widest = 1;
    int total = -gap_after(&list[first]);
    for (int i = first; i && list[i].type == list[first].type; i = list[i].next) {
        count++;
        total += list[i].width + gap_after(&list[i]);
        widest = list[i].width > widest ? list[i].width : widest;
    }
    int most = (room + gap_after(&list[first])) / (widest + gap_after(&list[first]));
    if (count < 2 || most < 1)
        return 1;
    if (total <= room)
        return count;
    int rows = (count + most - 1) / most;
    return (count + rows - 1) / rows;
}

struct extent {
    int width, height;
};

/* Arrange *child and the following siblings of the same type in rows, starting at x and y. Moves
 * *child past them, and returns the space that they take. */
static struct extent place_run(struct cli_box *list, int *child, int x, int y, int room)
{
    enum cli_box_type type = list[*child].type;
    int columns = even_columns(list, *child, room);
    int gap = gap_after(&list[*child]);
    struct extent extent = {0, -gap};
    for (int placed = 0, left = 0, top = 0; *child && list[*child].type == type;
         *child = list[*child].next) {
        struct cli_box *box = &list[*child];
        if (placed++ % columns == 0) {
            left = 0;
            top = extent.height + gap;
        }
        box->x = x + left;
        box->y = y + top;
        extent.width = left + box->width > extent.width ? left + box->width : extent.width;
        extent.height = top + box->height > extent.height ? top + box->height : extent.height;
        left += box->width + gap;
    }
    return extent;
}

static int count_boxes(const struct cli_box *list, int first)
{
    int count = 0;
    for (int i = first; i; i = list[i].next)
        count++;
    return count;
}

/* Compute the size of a frame, and its children's positions relative to its corner. Devices go to
 * the right of the other children if they fit there without adding rows, and otherwise below
 * them. */
static void lay_out(struct cli_box *list, int frame, int width)
{
    int padding = frame ? PADDING : 0;
    int top = frame ? TITLE_HEIGHT : 0;
    int room = width - 2 * padding;
    for (int child = list[frame].first_child; child; child = list[child].next)
        if (list[child].type == CLI_BOX_FRAME)
            lay_out(list, child, room);

    int child = list[frame].first_child;
    struct extent extent = place_run(list, &child, padding, top, room);
    if (child) {
        int beside = (room - extent.width) / (DEVICE_WIDTH + FRAME_GAP);
        int rows = (extent.height + FRAME_GAP) / (DEVICE_HEIGHT + FRAME_GAP);
        bool is_beside = count_boxes(list, child) <= beside * (rows ? rows : 1);
        int left = is_beside ? extent.width + FRAME_GAP : 0;
        int below = is_beside ? 0 : extent.height + FRAME_GAP;
        struct extent devices = place_run(list, &child, padding + left, top + below, room - left);
        extent.width = left + devices.width > extent.width ? left + devices.width : extent.width;
        extent.height =
            below + devices.height > extent.height ? below + devices.height : extent.height;
    }
    list[frame].width =
        extent.width + 2 * padding < MIN_FRAME_WIDTH ? MIN_FRAME_WIDTH : extent.width + 2 * padding;
    list[frame].height = top + extent.height + padding;
}

/* Give the child frames equal widths if they form one column, and equal heights if they form one
 * row. */
static void align_children(struct cli_box *list, int frame)
{
    bool is_column = true;
    bool is_row = true;
    struct extent most = {0, 0};
    int first = list[frame].first_child;
    for (int i = first; i && list[i].type == CLI_BOX_FRAME; i = list[i].next) {
        is_column &= list[i].x == list[first].x;
        is_row &= list[i].y == list[first].y;
        most.width = list[i].width > most.width ? list[i].width : most.width;
        most.height = list[i].height > most.height ? list[i].height : most.height;
    }
    for (int i = first; i && list[i].type == CLI_BOX_FRAME; i = list[i].next) {
        list[i].width = is_column ? most.width : list[i].width;
        list[i].height = is_row ? most.height : list[i].height;
    }
}

bindmap_status_t cli_boxes_make(const struct bm_node_usage *usage, int width,
                                struct cli_boxes *boxes)
{
    const bindmap_machine_t *machine = usage->machine;
    int most = 1 + (FRAME_LEVELS + 1) * usage->core_count + machine->device_count;
    struct cli_box *list = calloc((size_t) most, sizeof *list);
    if (!list)
        return bm_fail_memory();
    *boxes = (struct cli_boxes){0, list};

    struct builder builder = {.usage = usage, .boxes = boxes};
    for (int i = 0; i < machine->level_count; i++) {
        bindmap_level_t level = machine->order[i];
        if (level == BINDMAP_PACKAGE || level == BINDMAP_NUMA || level == BINDMAP_L3)
            builder.levels[builder.level_count++] = level;
    }
    add_box(&builder, (struct cli_box){CLI_BOX_FRAME, .level = BINDMAP_NODE});
    add_frames(&builder, 0, 0, 0, usage->core_count);
    add_devices(&builder, 0, 0, usage->core_count);
    /* Link each box into its parent's list of children. Going backwards keeps them in order. */
    for (int i = boxes->count - 1; i > 0; i--) {
        list[i].next = list[list[i].parent].first_child;
        list[list[i].parent].first_child = i;
    }

    lay_out(list, 0, width);
    for (int i = 0; i < boxes->count; i++)
        align_children(list, i);
    /* Make the positions relative to the node. A parent is always converted before its children. */
    for (int i = 1; i < boxes->count; i++) {
        list[i].x += list[list[i].parent].x;
        list[i].y += list[list[i].parent].y;
    }
    return BINDMAP_OK;
}
