/* A page of SVG that grows downwards, and the text on it. */
#ifndef BM_CLI_RENDER_CANVAS_H
#define BM_CLI_RENDER_CANVAS_H

#include <stdbool.h>
#include <stdio.h>

#define CHARACTER_WIDTH 0.6 /* of the font's size; a little over the mean, to be safe */

#define INK "#1f2937"
#define GREY "#6b7280"

#define BOLD " font-weight=\"bold\""
#define CENTRED " text-anchor=\"middle\""

struct cli_canvas {
    FILE *out;
    int width; /* inside the margins */
    int y;     /* where the next part starts */
    bool has_idle, has_foreign, has_contested;
};

/* style has more attributes. */
void cli_put_text(FILE *out, int x, int y, int size, const char *colour, const char *style,
                  const char *text);

/* Write text from the canvas's left edge plus indent, on as many lines as it needs. */
void cli_put_paragraph(struct cli_canvas *canvas, int indent, int size, const char *colour,
                       const char *style, const char *text);

#endif
