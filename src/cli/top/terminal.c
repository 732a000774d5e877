/* Sets and restores the terminal's modes, and turns keys and signals into events. The handlers of
 * signals restore the terminal themselves, since reading a large profile takes seconds. */
#include "cli/top/terminal.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "util/settings.h"

/* The alternate screen, a hidden cursor and no wrapping of lines; and the reverse. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

static struct termios saved_modes;
static volatile sig_atomic_t reads_keys;

bool cli_terminal_can_refresh(void)
{
    const char *type = bm_setting("TERM");
    return isatty(STDOUT_FILENO) && !(type && !strcmp(type, "dumb"));
}

static void send_sequence(const char *sequence)
{
    ssize_t written = write(STDOUT_FILENO, sequence, strlen(sequence));
    (void) written;
}

/* A process in the background would be stopped if it changed the modes or read a key. */
static void enter(void)
{
    reads_keys = tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &saved_modes) == 0;
    if (reads_keys) {
        struct termios modes = saved_modes;
        modes.c_lflag &= ~(tcflag_t) (ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    send_sequence(ENTER);
}

static void leave(void)
{
    send_sequence(LEAVE);
    if (reads_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &saved_modes);
}

static void handle(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

static void on_end(int number)
{
    leave();
    handle(number, SIG_DFL);
    raise(number);
}

static void on_suspend(int number)
{
    (void) number;
    leave();
    raise(SIGSTOP);
    enter();
}

/* It is enough that the signal interrupts the wait. */
static void on_resize(int number)
{
    (void) number;
}

/* SIGWINCH is blocked except during the wait, so that one that comes just before is not lost. */
void cli_terminal_open(void)
{
    sigset_t resize;
    sigemptyset(&resize);
    sigaddset(&resize, SIGWINCH);
    sigprocmask(SIG_BLOCK, &resize, NULL);
    handle(SIGWINCH, on_resize);
    handle(SIGTSTP, on_suspend);
    for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++)
        handle(ending_signals[i], on_end);
    enter();
}

void cli_terminal_close(void)
{
    fflush(stdout);
    leave();
    handle(SIGTSTP, SIG_DFL);
    for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++)
        handle(ending_signals[i], SIG_DFL);
}

struct cli_window cli_terminal_size(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (struct cli_window){size.ws_row ? size.ws_row : 24, size.ws_col ? size.ws_col : 80};
}

static enum cli_event read_key(void)
{
    static const struct {
        const char *bytes;
        enum cli_event event;
    } keys[] = {
        {"q", CLI_EVENT_QUIT},      {"Q", CLI_EVENT_QUIT},
        {"k", CLI_EVENT_UP},        {"\033[A", CLI_EVENT_UP},
        {"j", CLI_EVENT_DOWN},      {"\033[B", CLI_EVENT_DOWN},
        {"b", CLI_EVENT_PAGE_UP},   {"\033[5~", CLI_EVENT_PAGE_UP},
        {" ", CLI_EVENT_PAGE_DOWN}, {"\033[6~", CLI_EVENT_PAGE_DOWN},
    };
    char typed[64] = "";
    if (read(STDIN_FILENO, typed, sizeof typed - 1) <= 0)
        return CLI_EVENT_QUIT;
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (strstr(typed, keys[i].bytes))
            return keys[i].event;
    return CLI_EVENT_REDRAW;
}

enum cli_event cli_terminal_wait(double seconds)
{
    struct pollfd input = {reads_keys ? STDIN_FILENO : -1, .events = POLLIN};
    struct timespec time = {(time_t) seconds, (long) ((seconds - (double) (time_t) seconds) * 1e9)};
    sigset_t none;
    sigemptyset(&none);
    int ready = ppoll(&input, 1, &time, &none);
    return ready > 0 ? read_key() : ready == 0 ? CLI_EVENT_TIME : CLI_EVENT_REDRAW;
}
