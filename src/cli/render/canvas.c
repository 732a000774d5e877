/* Writes SVG text elements, with escaping and line wrapping. */
#include "cli/render/canvas.h"

#include <string.h>

#include "audit/text.h"
#include "cli/render/phrases.h"

static void put_escaped(FILE *out, const char *text)
{
    for (uint32_t code; (code = bm_next_character(&text));)
        if (!cli_is_plain(code))
            fputc('?', out);
        else if (code > '~' || strchr("<>&\"'", (int) code))
            fprintf(out, "&#%u;", code);
        else
            fputc((int) code, out);
}

void cli_put_text(FILE *out, int x, int y, int size, const char *colour, const char *style,
                  const char *text)
{
    fprintf(out, "<text x=\"%d\" y=\"%d\" font-size=\"%d\" fill=\"%s\"%s>", x, y, size, colour,
            style);
    put_escaped(out, text);
    fputs("</text>\n", out);
}

void cli_put_paragraph(struct cli_canvas *canvas, int indent, int size, const char *colour,
                       const char *style, const char *text)
{
    size_t most =
        (size_t) ((canvas->width - indent) / (CHARACTER_WIDTH * size * (*style ? 1.15 : 1)));
    while (*text) {
        size_t length = strnlen(text, most + 1);
        if (length > most) {
            const char *space = memrchr(text + 1, ' ', most);
            length = space ? (size_t) (space - text) : most;
        }
        struct cli_phrase line = {""};
        cli_append(&line, "%.*s", (int) length, text);
        canvas->y += size + size / 3 + 1;
        cli_put_text(canvas->out, indent, canvas->y - size / 3, size, colour, style, line.text);
        text += length + (text[length] == ' ');
    }
}
