/* Divides a window's rows among the sections. The run and the table are cut at the right edge. The
 * account of the waits is wrapped and, if it is too long, loses its start: it ends with the ranks
 * at the root of a hang. */
#include "cli/top/screen.h"

#include <string.h>

#include "audit/text.h"
#include "cli/render/phrases.h"

/* The table keeps this many rows, with its headings and its last line, beside a long account. In a
 * window too small for both, the account has it all. */
#define LEAST_TABLE_ROWS 5

struct pen {
    FILE *out;
    int columns, rows_left;
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int at_least_zero(int number)
{
    return number > 0 ? number : 0;
}

/* Return the end of the part of line that fits in columns. A line that is wrapped breaks at a
 * space, if it has one. */
static const char *row_end(const char *line, int columns, bool wraps)
{
    const char *end = line, *space = NULL;
    for (; *end && *end != '\n' && columns > 0; columns--) {
        bm_next_character(&end);
        space = *end == ' ' ? end : space;
    }
    return wraps && space && *end && *end != '\n' ? space : end;
}

static const char *next_row(const char *line, int columns, bool wraps)
{
    const char *end = wraps ? row_end(line, columns, true) : strchrnul(line, '\n');
    return end + (*end == '\n' || *end == ' ');
}

static int count_rows(const char *text, int columns, bool wraps)
{
    int count = 0;
    for (; text && *text; text = next_row(text, columns, wraps))
        count++;
    return count;
}

/* Each row is erased before it is written. The last row of the window gets no line feed, which
 * would scroll. */
static void put_row(struct pen *pen, const char *style, const char *line, bool wraps)
{
    if (pen->rows_left <= 0)
        return;
    fprintf(pen->out, "\033[K%s%.*s%s%s", cli_style(pen->out, style),
            (int) (row_end(line, pen->columns, wraps) - line), line,
            cli_style(pen->out, *style ? CLI_RESET : ""), --pen->rows_left ? "\r\n" : "");
}

static void put_rows(struct pen *pen, const char *text, int skipped, int count, bool wraps)
{
    for (int row = 0; text && *text && row < skipped + count; row++) {
        if (row >= skipped)
            put_row(pen, "", text, wraps);
        text = next_row(text, pen->columns, wraps);
    }
}

static void put_table(struct pen *pen, struct cli_screen *screen, int room)
{
    const char *text = screen->text[CLI_SECTION_TABLE];
    int rows = count_rows(text, pen->columns, false) - 1;
    bool fits = rows < room;
    if (rows < 0 || (!fits && room < 3))
        return;
    screen->page = fits ? rows : room - 2;
    screen->scrolled = at_least_zero(smaller(screen->scrolled, rows - screen->page));
    put_row(pen, CLI_BOLD, text, false);
    put_rows(pen, text, 1 + screen->scrolled, screen->page, false);
    if (fits)
        return;
    struct cli_phrase place = {""};
    cli_append(&place, "Lines %d-%d of %d. The arrow and page keys scroll, and q quits.",
               screen->scrolled + 1, screen->scrolled + screen->page, rows);
    put_row(pen, CLI_DIM, place.text, false);
}

void cli_screen_draw(FILE *out, struct cli_screen *screen, struct cli_window window)
{
    struct pen pen = {out, window.columns, window.rows};
    const char *waits = screen->text[CLI_SECTION_WAITS];
    if (waits && *waits == '\n')
        waits++;
    int wait_rows = count_rows(waits, window.columns, true);
    int run_rows = count_rows(screen->text[CLI_SECTION_RUN], window.columns, false);
    if (wait_rows > 0)
        run_rows = smaller(run_rows, window.rows / 3);
    /* A blank row stands before the table, and another before the waits. */
    int room = at_least_zero(window.rows - run_rows - 1);
    int shown_waits =
        smaller(wait_rows, room > 2 * LEAST_TABLE_ROWS ? room - LEAST_TABLE_ROWS - 1 : room);

    fputs("\033[H", out);
    put_rows(&pen, screen->text[CLI_SECTION_RUN], 0, run_rows, false);
    put_row(&pen, "", "", false);
    put_table(&pen, screen, room - shown_waits - (shown_waits > 0));
    if (shown_waits > 0 && pen.rows_left > shown_waits)
        put_row(&pen, CLI_DIM, shown_waits < wait_rows ? "..." : "", false);
    put_rows(&pen, waits, wait_rows - shown_waits, shown_waits, true);
    if (pen.rows_left > 0)
        fputs("\033[J", out);
    fflush(out);
}
