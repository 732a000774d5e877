/* Format lists of numbers as ranges, and decode UTF-8. */
#include "audit/text.h"

#include <stdio.h>
#include <string.h>

#include "bindmap.h"

#define ELLIPSIS "..."

struct bm_list bm_list_start(char *text, size_t size)
{
    text[0] = '\0';
    return (struct bm_list){.text = text, .size = size, .first = -1, .last = -1};
}

/* Append the pending run. Unless it is the last, room must remain for an ellipsis after it. */
static void write_run(struct bm_list *list, bool is_last)
{
    if (list->first < 0 || list->is_full)
        return;
    char run[32];
    const char *comma = list->length ? "," : "";
    int length = list->first == list->last
                     ? snprintf(run, sizeof run, "%s%d", comma, list->first)
                     : snprintf(run, sizeof run, "%s%d-%d", comma, list->first, list->last);
    list->is_full = list->length + (size_t) length + (is_last ? 1 : sizeof ELLIPSIS) > list->size;
    const char *addition = list->is_full ? ELLIPSIS : run;
    memcpy(list->text + list->length, addition, strlen(addition) + 1);
    list->length += strlen(addition);
}

void bm_list_add(struct bm_list *list, int number)
{
    if (list->first < 0 || number < list->last || number - 1 > list->last) {
        write_run(list, false);
        list->first = number;
    }
    list->last = number;
}

const char *bm_list_end(struct bm_list *list)
{
    write_run(list, true);
    return list->text;
}

const char *bm_list_numbers(char *text, size_t size, const int *numbers, int count)
{
    struct bm_list list = bm_list_start(text, size);
    for (int i = 0; i < count && !list.is_full; i++)
        bm_list_add(&list, numbers[i]);
    return bm_list_end(&list);
}

const char *bm_list_mask(char *text, size_t size, const uint64_t *mask, int words)
{
    struct bm_list list = bm_list_start(text, size);
    for (int word = 0; word < words; word++)
        for (uint64_t bits = mask[word]; bits; bits &= bits - 1)
            bm_list_add(&list, word * 64 + __builtin_ctzll(bits));
    return bm_list_end(&list);
}

const char *bm_core_type_name(int type)
{
    if (type == BINDMAP_CORE_UNKNOWN)
        return "unknown";
    return type == BINDMAP_CORE_PERFORMANCE ? "performance" : "efficiency";
}

/* mbrtowc cannot be used here: it follows the locale, and this may run inside a user's program. */
uint32_t bm_next_character(const char **text)
{
    static const uint32_t lowest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *byte = (const unsigned char *) *text;
    *text += *byte != 0;
    if (*byte < 0x80)
        return *byte;

    int more = (*byte >= 0xc0) + (*byte >= 0xe0) + (*byte >= 0xf0);
    uint32_t code = *byte & (0x7fU >> more);
    for (int i = 1; i <= more; i++) {
        if ((byte[i] & 0xc0) != 0x80)
            return 0xfffd;
        code = code << 6 | (byte[i] & 0x3fU);
    }
    if (!more || code < lowest[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return 0xfffd;
    *text += more;
    return code;
}
