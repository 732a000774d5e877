/* An SVG page that is filled from top to bottom, and the functions that put text on it. */
#ifndef BM_CLI_RENDER_CANVAS_H
#define BM_CLI_RENDER_CANVAS_H

#include <stdbool.h>
#include <stdio.h>

/* The width of a character as a fraction of the font size: a little over the mean, to be safe. */
#define CHARACTER_WIDTH 0.6

#define INK "#1f2937"
#define GREY "#6b7280"

#define BOLD " font-weight=\"bold\""
#define CENTRED " text-anchor=\"middle\""

struct cli_canvas {
    FILE *out;
    int width; /* inside the margins */
    int y;     /* where the next part starts */
    /* Whether idle CPUs, CPUs that are not the job's, and CPUs that ranks compete for have been
     * drawn. The key explains only those that have. */
    bool has_idle, has_foreign, has_contested;
};

/* Write one line of text at x and y. style is "" or more SVG attributes, such as BOLD. */
void cli_put_text(FILE *out, int x, int y, int size, const char *colour, const char *style,
                  const char *text);

/* Write text from the canvas's left edge plus indent, on as many lines as it needs. */
void cli_put_paragraph(struct cli_canvas *canvas, int indent, int size, const char *colour,
                       const char *style, const char *text);

#endif
