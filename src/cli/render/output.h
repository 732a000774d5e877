/* A finished report as a table, as JSON and as a picture. */
#ifndef BM_CLI_RENDER_OUTPUT_H
#define BM_CLI_RENDER_OUTPUT_H

#include "report/report.h"

struct cli_output {
    bool json;
    bool all;           /* do not fold alike nodes */
    bool only_findings; /* print them in place of the table and its verdict */
    const char *svg;    /* a file, or NULL */
    const char *from;   /* the file of a profile, for its advice */
};

/* Rows for a list of options; output is a struct cli_output. */
#define CLI_OUTPUT_OPTIONS(output)                                                                 \
    {"json", NULL, "print the report as JSON", .flag = &(output).json},                            \
        {"svg", "FILE", "also draw the placement in FILE", .text = &(output).svg},                 \
    {                                                                                              \
        "all", NULL, "do not fold alike nodes", .flag = &(output).all                              \
    }

/* The speaker prints the report and writes the picture. Gives an exit code, which does not depend
 * on the findings; a failure has been printed. */
int cli_output(const struct cli_output *output, const struct bm_report *report);

/* Its parts: table.c, profile.c and svg.c. */
bindmap_status_t cli_print_table(FILE *out, const struct bm_report *report, bool all);
void cli_print_profile(FILE *out, const struct bm_report *report, const char *path);
bindmap_status_t cli_draw(FILE *out, const struct bm_report *report, bool all);

#endif
