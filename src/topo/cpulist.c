/* Parses CPU lists. hwloc's own list parser is not used, because it reads "010" as octal, "3-" as
 * an infinite range and "7-3" as empty, and it allocates memory for a CPU number of any size. */
#include "topo/cpulist.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/error.h"

enum {
    QUOTE_LIMIT = 60
};

static const char *skip_space(const char *at)
{
    while (isspace((unsigned char) *at))
        at++;
    return at;
}

/* Read the number at *at, and advance *at past it and any white space. Returns -1 if there is no
 * number. */
static long read_number(const char **at)
{
    const char *start = skip_space(*at);
    if (!isdigit((unsigned char) *start))
        return -1;
    char *end;
    long number = strtol(start, &end, 10);
    *at = skip_space(end);
    return number;
}

/* Parse the CPU list from text up to end, which points to a ':' or to the end of the string. */
static bindmap_status_t parse_list(const char *text, const char *end, hwloc_bitmap_t bitmap)
{
    int quoted = end - text < QUOTE_LIMIT ? (int) (end - text) : QUOTE_LIMIT;
    hwloc_bitmap_zero(bitmap);
    for (const char *at = text;; at++) {
        long first = read_number(&at);
        long last = first;
        if (first >= 0 && *at == '-') {
            at++;
            last = read_number(&at);
        }
        if (last < 0 || (at != end && *at != ','))
            return bm_fail(BINDMAP_ERR_INPUT, "'%.*s' is not a CPU list such as 0-3,8", quoted,
                           text);
        if (first >= BM_MAX_CPUS || last >= BM_MAX_CPUS)
            return bm_fail(BINDMAP_ERR_INPUT, "'%.*s' has a CPU past the limit of %d", quoted, text,
                           BM_MAX_CPUS - 1);
        if (last < first)
            return bm_fail(BINDMAP_ERR_INPUT, "the range %ld-%ld runs backwards; write %ld-%ld",
                           first, last, last, first);
        if (hwloc_bitmap_set_range(bitmap, (unsigned) first, (int) last) < 0)
            return bm_fail_memory();
        if (at == end)
            return BINDMAP_OK;
    }
}

bindmap_status_t bm_cpulist_parse(const char *text, hwloc_bitmap_t bitmap)
{
    return parse_list(text, text + strlen(text), bitmap);
}

bindmap_status_t bm_masks_alloc(int count, struct bm_masks *masks)
{
    struct bm_masks made = {.mask = calloc((size_t) count + 1, sizeof(hwloc_bitmap_t))};
    if (!made.mask)
        return bm_fail_memory();
    for (; made.count < count; made.count++) {
        made.mask[made.count] = hwloc_bitmap_alloc();
        if (!made.mask[made.count]) {
            bm_masks_free(&made);
            return bm_fail_memory();
        }
    }
    *masks = made;
    return BINDMAP_OK;
}

void bm_masks_free(struct bm_masks *masks)
{
    for (int i = 0; i < masks->count; i++)
        hwloc_bitmap_free(masks->mask[i]);
    free(masks->mask);
    *masks = (struct bm_masks){0};
}

bindmap_status_t bm_masks_parse(const char *text, struct bm_masks *masks)
{
    int count = 1;
    for (const char *at = strchr(text, ':'); at; at = strchr(at + 1, ':'))
        if (++count > BM_MAX_NODE_RANKS)
            return bm_fail(BINDMAP_ERR_INPUT, "more masks than the limit of %d", BM_MAX_NODE_RANKS);

    struct bm_masks parsed;
    bindmap_status_t status = bm_masks_alloc(count, &parsed);
    if (status)
        return status;
    for (int rank = 0; rank < count; rank++) {
        const char *end = strchrnul(text, ':');
        status = parse_list(text, end, parsed.mask[rank]);
        if (status) {
            bm_masks_free(&parsed);
            return bm_fail(status, "rank %d: %s", rank, bindmap_last_error());
        }
        text = end + 1;
    }
    *masks = parsed;
    return BINDMAP_OK;
}
