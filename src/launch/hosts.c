/* Parses lists of hosts, and keeps the slots of each. */
#include "launch/hosts.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/hash.h"

#define NAME_SIZE 256
#define SEPARATORS ", \t\r\n"
#define DIGITS "0123456789"

bindmap_status_t bm_hosts_add(struct bm_hosts *hosts, const char *name, int slots)
{
    const char *end = name;
    while (isalnum((unsigned char) *end) || *end == '_' ||
           (*end && end > name && strchr(".-@", *end)))
        end++;
    if (*end || end == name)
        return bm_fail(BINDMAP_ERR_INPUT, "'%.80s' is not the name of a host", name);
    if (end - name >= NAME_SIZE)
        return bm_fail(BINDMAP_ERR_INPUT, "the name '%.32s...' is too long", name);
    if (hosts->count == BM_MAX_HOSTS)
        return bm_fail(BINDMAP_ERR_INPUT, "there are more hosts than the limit of %d",
                       BM_MAX_HOSTS);
    /* The arrays are full whenever the count is 0 or a power of two. */
    if (!(hosts->count & (hosts->count - 1))) {
        size_t capacity = hosts->count ? 2 * (size_t) hosts->count : 1;
        char **names = reallocarray(hosts->names, capacity, sizeof *names);
        hosts->names = names ? names : hosts->names;
        int *grown = names ? reallocarray(hosts->slots, capacity, sizeof *grown) : NULL;
        if (!grown)
            return bm_fail_memory();
        hosts->slots = grown;
    }
    if (!(hosts->names[hosts->count] = strdup(name)))
        return bm_fail_memory();
    hosts->slots[hosts->count++] = slots;
    return BINDMAP_OK;
}

/* Host names are the same in any letter case. */
static struct bm_id hash_name(const char *name)
{
    char lower[NAME_SIZE];
    size_t length = 0;
    for (; name[length]; length++)
        lower[length] = (char) tolower((unsigned char) name[length]);
    return bm_hash(BM_ID_NONE, lower, length);
}

bindmap_status_t bm_hosts_merge(struct bm_hosts *hosts)
{
    if (hosts->count < 1)
        return bm_fail(BINDMAP_ERR_INPUT, "it names no host");
    struct bm_id *ids = calloc((size_t) hosts->count, sizeof *ids);
    for (int i = 0; ids && i < hosts->count; i++)
        ids[i] = hash_name(hosts->names[i]);
    int *firsts = ids ? bm_id_first_occurrences(ids, hosts->count) : NULL, kept = 0;
    free(ids);
    if (!firsts)
        return bm_fail_memory();
    for (int i = 0; i < hosts->count; i++) {
        if (firsts[i] == i) {
            hosts->names[kept] = hosts->names[i];
            hosts->slots[kept] = hosts->slots[i];
            firsts[i] = kept++;
            continue;
        }
        int *slots = &hosts->slots[firsts[firsts[i]]];
        *slots = *slots < BM_MAX_HOSTS ? *slots + hosts->slots[i] : *slots;
        free(hosts->names[i]);
    }
    hosts->count = kept;
    free(firsts);
    return BINDMAP_OK;
}

/* Read a number of at most 9 digits, and advance *text past it. Returns -1 if there is none. */
static int take_number(const char **text)
{
    size_t digits = strspn(*text, DIGITS);
    const char *start = *text;
    *text += digits;
    return digits > 0 && digits <= 9 ? (int) strtol(start, NULL, 10) : -1;
}

/* This expands the first pair of brackets, and recurses for any others. */
bindmap_status_t bm_hosts_expand(struct bm_hosts *hosts, const char *pattern, int slots)
{
    const char *open = strchr(pattern, '['), *close = open ? strchr(open, ']') : NULL;
    if (!close)
        return bm_hosts_add(hosts, pattern, slots);
    bindmap_status_t status = BINDMAP_OK;
    for (const char *at = open; at < close && status == BINDMAP_OK;) {
        int width = (int) strspn(++at, DIGITS), first = take_number(&at), last = first;
        if (*at == '-') {
            at++;
            last = take_number(&at);
        }
        if (first < 0 || last < first || (*at != ',' && at != close))
            return bm_fail(BINDMAP_ERR_INPUT, "'%.*s' is not a list of numbers like [01-04,09]",
                           (int) (close - open + 1), open);
        for (int number = first; number <= last && status == BINDMAP_OK; number++) {
            char name[NAME_SIZE];
            int length = snprintf(name, sizeof name, "%.*s%0*d%s", (int) (open - pattern), pattern,
                                  width, number, close + 1);
            status = length < NAME_SIZE
                         ? bm_hosts_expand(hosts, name, slots)
                         : bm_fail(BINDMAP_ERR_INPUT, "the name '%.32s...' is too long", name);
        }
    }
    return status;
}

static bindmap_status_t add_entry(struct bm_hosts *hosts, char *entry)
{
    char *colon = strchr(entry, ':');
    if (!colon)
        return bm_hosts_expand(hosts, entry, 0);
    const char *end = colon + 1;
    int slots = take_number(&end);
    if (slots < 1 || *end)
        return bm_fail(BINDMAP_ERR_INPUT, "'%s' is not HOST or HOST:RANKS", entry);
    *colon = '\0';
    return bm_hosts_expand(hosts, entry, slots);
}

static bindmap_status_t add_list(struct bm_hosts *hosts, const char *text)
{
    bindmap_status_t status = BINDMAP_OK;
    while (status == BINDMAP_OK && *(text += strspn(text, SEPARATORS))) {
        const char *start = text;
        for (bool is_inside = false; *text && (is_inside || !strchr(SEPARATORS, *text)); text++)
            is_inside = *text == '[' || (is_inside && *text != ']');
        char *entry = strndup(start, (size_t) (text - start));
        status = entry ? add_entry(hosts, entry) : bm_fail_memory();
        free(entry);
    }
    return status;
}

bindmap_status_t bm_hosts_parse(const char *text, struct bm_hosts *hosts)
{
    bindmap_status_t status = add_list(hosts, text);
    return status == BINDMAP_OK ? bm_hosts_merge(hosts) : status;
}

bool bm_hosts_is_file(const char *text)
{
    struct stat file;
    return stat(text, &file) == 0 && !S_ISDIR(file.st_mode);
}

void bm_hosts_drop_empty(struct bm_hosts *hosts)
{
    int kept = 0;
    for (int i = 0; i < hosts->count; i++) {
        if (hosts->slots[i] == 0) {
            free(hosts->names[i]);
            continue;
        }
        hosts->names[kept] = hosts->names[i];
        hosts->slots[kept++] = hosts->slots[i];
    }
    hosts->count = kept;
}

void bm_hosts_free(struct bm_hosts *hosts)
{
    for (int i = 0; i < hosts->count; i++)
        free(hosts->names[i]);
    free(hosts->names);
    free(hosts->slots);
    *hosts = (struct bm_hosts){0};
}
