/* Fits the text of `bindmap top` into a window. */
#ifndef BM_CLI_TOP_SCREEN_H
#define BM_CLI_TOP_SCREEN_H

#include <stdio.h>

#include "cli/top/terminal.h"

enum cli_section {
    CLI_SECTION_RUN,
    CLI_SECTION_TABLE, /* its first line has the headings */
    CLI_SECTION_WAITS,
    CLI_SECTIONS
};

struct cli_screen {
    char *text[CLI_SECTIONS]; /* lines that are safe to print, or NULL */
    int scrolled;             /* the rows of the table that are above the window */
    int page;                 /* the rows of the table that the latest drawing had room for */
};

/* Draw the screen from the terminal's top left corner, and bring screen->scrolled into range. The
 * waits get their room first, and the table gets what is left. */
void cli_screen_draw(FILE *out, struct cli_screen *screen, struct cli_window window);

#endif
