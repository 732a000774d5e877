/* Set environment variables, and remember in one more variable which values bindmap set. */
#include "place/variables.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/hash.h"
#include "util/settings.h"

/* This variable holds a mark for each value that bindmap set: a hash of the variable's name and the
 * value. If a user later changes the value, it no longer matches its mark. */
#define MARKS "BINDMAP_PLACED_MARKS"

struct mark {
    char text[16];
};

static struct mark mark_of(const char *name, const char *value)
{
    struct mark mark;
    snprintf(mark.text, sizeof mark.text, "%08" PRIx32 ":",
             (uint32_t) bm_hash_text(bm_hash_text(BM_ID_NONE, name), value).word[0]);
    return mark;
}

bool bm_variable_is_users(const char *name)
{
    const char *value = bm_setting(name), *marks = bm_setting(MARKS);
    return value && !(marks && strstr(marks, mark_of(name, value).text));
}

bool bm_variable_set(const char *name, const char *value)
{
    const char *old = bm_setting(MARKS);
    char *marks;
    if (asprintf(&marks, "%s%s", old ? old : "", mark_of(name, value).text) < 0)
        return false;
    bool is_set = setenv(name, value, 1) == 0 && setenv(MARKS, marks, 1) == 0;
    free(marks);
    return is_set;
}

bool bm_variable_default(const char *name, const char *value)
{
    return bm_variable_is_users(name) || bm_variable_set(name, value);
}

void bm_variable_withdraw(const char *name)
{
    if (!bm_variable_is_users(name))
        unsetenv(name);
}
