/* Parses the values of environment variables. */
#include "util/settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

const char *bm_setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

int bm_setting_int(const char *name, int fallback)
{
    const char *value = bm_setting(name);
    if (!value)
        return fallback;
    char *end;
    long number = strtol(value, &end, 10);
    return end == value || number < 0 || number > INT_MAX ? fallback : (int) number;
}

bool bm_setting_bool(const char *name, bool fallback)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    const char *value = bm_setting(name);
    char word[8];
    if (!value || sscanf(value, "%7s", word) != 1)
        return fallback;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasecmp(word, words[i]) == 0)
            return i % 2;
    return fallback;
}
