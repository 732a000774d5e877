/* Text helpers for findings and reports: lists of numbers such as "0-3,8", and UTF-8 decoding. */
#ifndef BM_AUDIT_TEXT_H
#define BM_AUDIT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for the list of any mask. */
#define BM_LIST_SIZE (256 << 10)

/* Builds "0-3,8" from ascending numbers. What does not fit becomes "..." at the end. */
struct bm_list {
    char *text;
    size_t size; /* at least 4 */
    size_t length;
    int first, last; /* of the run that is not written yet; -1 if there is none */
    bool is_full;
};

struct bm_list bm_list_start(char *text, size_t size);

/* Adding the latest number again does nothing. */
void bm_list_add(struct bm_list *list, int number);

/* These return the finished text. The last two build a whole list in one call. */
const char *bm_list_end(struct bm_list *list);
const char *bm_list_numbers(char *text, size_t size, const int *numbers, int count);
const char *bm_list_mask(char *text, size_t size, const uint64_t *mask, int words);

static inline const char *bm_plural(long count)
{
    return count == 1 ? "" : "s";
}

/* "performance", "efficiency" or "unknown", for a bindmap_core_type_t. */
const char *bm_core_type_name(int type);

/* Advance *text past its next UTF-8 character, and return the code point. Returns 0 at the end of
 * the text, and U+FFFD for a byte that starts no valid character. */
uint32_t bm_next_character(const char **text);

#endif
