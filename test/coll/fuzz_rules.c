/* A libFuzzer target for rules files. Rules that the reader accepts must come out the same when
 * they are written, read and written again. */
#include <stdlib.h>
#include <string.h>

#include "coll/select/rules.h"

/* Read rules from data and write them out again. Returns the text, which the caller frees, or NULL
 * if the reader refuses the data. */
static char *rewrite(const void *data, size_t size)
{
    struct bm_rules rules;
    FILE *in = fmemopen((void *) data, size, "r");
    bindmap_status_t status = bm_rules_read(in, "input", &rules);
    fclose(in);
    if (status != BINDMAP_OK)
        return NULL;
    char *text;
    FILE *out = open_memstream(&text, &size);
    bm_rules_write_format(out);
    for (int i = 0; i < rules.count; i++)
        bm_rules_write_rule(out, &rules.rule[i]);
    fclose(out);
    free(rules.rule);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *first = rewrite(data, size);
    char *second = first ? rewrite(first, strlen(first)) : NULL;
    if (first && (!second || strcmp(first, second) != 0))
        abort();
    free(first);
    free(second);
    return 0;
}
