/* Takes over the terminal for a display that refreshes, and gives it back however the process
 * ends. */
#ifndef BM_CLI_TOP_TERMINAL_H
#define BM_CLI_TOP_TERMINAL_H

#include <stdbool.h>

/* Whether standard output is a terminal that can move its cursor. */
bool cli_terminal_can_refresh(void);

/* Switch to the alternate screen, and read keys without waiting for Return. */
void cli_terminal_open(void);
void cli_terminal_close(void);

struct cli_window {
    int rows, columns;
};

struct cli_window cli_terminal_size(void);

enum cli_event {
    CLI_EVENT_TIME,   /* the wait is over */
    CLI_EVENT_REDRAW, /* the window has changed, or the key means nothing */
    CLI_EVENT_QUIT,
    CLI_EVENT_UP,
    CLI_EVENT_DOWN,
    CLI_EVENT_PAGE_UP,
    CLI_EVENT_PAGE_DOWN
};

/* Wait for a key or a change of the window, for at most this long. */
enum cli_event cli_terminal_wait(double seconds);

#endif
