/* A libFuzzer target for the reader of reports. It must be possible to check, print and draw any
 * report that the reader accepts, and the JSON written for it must be accepted again. */
#include <stdlib.h>

#include "cli/read/load.h"
#include "cli/render/output.h"
#include "cli/render/top.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Read a report, write its JSON to json and every other form to other. Return false if the reader
 * refuses it. */
static bool convert(const void *data, size_t size, FILE *json, FILE *other)
{
    FILE *in = fmemopen((void *) data, size, "r");
    bindmap_t *map;
    struct bm_report *report;
    if (!in)
        return false;
    bindmap_status_t status = cli_load(in, &map, &report);
    fclose(in);
    if (status != BINDMAP_OK)
        return false;
    /* Drawing thousands of cores would take up the run. */
    bool is_small = bindmap_machine(map, 0)->cpu_count <= 256;
    if (bm_report_finish(report) != BINDMAP_OK || bm_report_write(json, report) != BINDMAP_OK ||
        cli_print_table(other, report, false) != BINDMAP_OK ||
        (is_small && cli_draw(other, report, false) != BINDMAP_OK))
        abort();
    if (report->profile && (cli_print_profile(other, report, "profile.json", false) != BINDMAP_OK ||
                            cli_print_top(other, report, false) != BINDMAP_OK))
        abort();
    bm_report_free(report);
    bindmap_free(&map);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = NULL;
    size_t length = 0;
    FILE *json = open_memstream(&text, &length);
    FILE *nowhere = fopen("/dev/null", "w");
    if (!json || !nowhere)
        abort();
    bool is_accepted = convert(data, size, json, nowhere);
    fclose(json);
    if (is_accepted && !convert(text, length, nowhere, nowhere))
        abort();
    fclose(nowhere);
    free(text);
    return 0;
}
