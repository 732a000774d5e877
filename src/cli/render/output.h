/* Prints a finished report as a table or as JSON, and draws it as an SVG picture. */
#ifndef BM_CLI_RENDER_OUTPUT_H
#define BM_CLI_RENDER_OUTPUT_H

#include "report/report.h"

struct cli_output {
    bool json;
    bool all;           /* do not fold alike nodes */
    bool only_findings; /* print the findings in place of the table */
    const char *svg;    /* a file, or NULL */
    const char *from;   /* the profile's path, for the command line that is suggested */
};

/* Entries for an array of struct cli_option; output is a struct cli_output. */
#define CLI_OUTPUT_OPTIONS(output)                                                                 \
    {"json", NULL, "print the report as JSON", .flag = &(output).json},                            \
        {"svg", "FILE", "also draw the placement in FILE", .text = &(output).svg},                 \
    {                                                                                              \
        "all", NULL, "do not fold alike nodes", .flag = &(output).all                              \
    }

/* Print the report and write the picture, on the printing rank only. Returns an exit code, which
 * does not depend on the findings, and has printed any failure. */
int cli_output(const struct cli_output *output, const struct bm_report *report);

/* The parts of cli_output, which are defined in table.c, profile.c and svg.c. The table ends
 * with the verdict, and a profile includes the table. */
bindmap_status_t cli_print_table(FILE *out, const struct bm_report *report, bool all);
bindmap_status_t cli_print_profile(FILE *out, const struct bm_report *report, const char *path,
                                   bool all);
bindmap_status_t cli_draw(FILE *out, const struct bm_report *report, bool all);

#endif
