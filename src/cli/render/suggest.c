/* Prints the commands that bindmap suggests, and quotes the user's text in them for a shell. */
#include "cli/render/suggest.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "audit/text.h"
#include "cli/render/phrases.h"
#include "order/hostfile.h"

/* Whether a shell takes word as it stands. As the first word of a command, NAME=VALUE would be an
 * assignment. zsh expands a word that starts with '='. */
static bool needs_no_quotes(const char *word, bool is_first)
{
    const char *end = word, *marks = is_first ? "/._-+@:," : "/._-+@:,%=";
    while (*end && ((isascii(*end) && isalnum((unsigned char) *end)) || strchr(marks, *end)))
        end++;
    return !*end && end > word && *word != '=';
}

static bool is_printable(const char *text)
{
    while (*text)
        if (!cli_is_plain(bm_next_character(&text)))
            return false;
    return true;
}

/* Print word as $'...', with an octal escape for each byte that is not printable ASCII. */
static void print_escaped(FILE *out, const char *word)
{
    fputs("$'", out);
    for (const unsigned char *byte = (const unsigned char *) word; *byte; byte++)
        fprintf(out, *byte < ' ' || *byte > '~' || strchr("'\\!", *byte) ? "\\%03o" : "%c", *byte);
    fputc('\'', out);
}

static void print_quoted(FILE *out, const char *word)
{
    fputc('\'', out);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    fputc('\'', out);
}

static void print_word(FILE *out, const char *word, bool is_first)
{
    if (needs_no_quotes(word, is_first))
        fputs(word, out);
    else if (is_printable(word))
        print_quoted(out, word);
    else
        print_escaped(out, word);
}

void cli_print_command(FILE *out, char *const *command)
{
    for (char *const *word = command; *word; word++) {
        fputs(word == command ? "" : " ", out);
        print_word(out, *word, word == command);
    }
}

/* A profile that came through a pipe cannot be read again, so the user must fill in its path. */
static void print_order(FILE *out, const char *path)
{
    struct stat file;
    bool is_pipe = !strcmp(path, "-") || (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
    fputs("bindmap order --from ", out);
    print_word(out, is_pipe ? "PROFILE" : path, false);
}

static bindmap_status_t check_fit(const struct bm_node_usage *usage,
                                  const struct bm_alike_nodes *alike, void *fits)
{
    (void) alike;
    *(bool *) fits &= usage->rank_count <= usage->usable_cpus;
    return BINDMAP_OK;
}

void cli_suggest_order(FILE *out, const struct bm_report *report, const char *path,
                       char *const *command)
{
    const struct bm_syntax_row *launcher = &bm_syntaxes[report->placement.launcher];
    fputs("  ", out);
    /* Where bindmap cannot write the launcher's file, it can still list each rank's node. */
    if (!bm_hostfile_type(launcher->name)) {
        print_order(out, path);
        fputs(" -o order.json\n", out);
        return;
    }
    fprintf(out, "%s-n %d $(", launcher->command, bindmap_size(report->placement.map));
    print_order(out, path);
    /* A launcher that follows a host file leaves the ranks unbound, or binds them only in some
     * configurations, so bindmap binds them. It refuses that to ranks that outnumber the CPUs. */
    bool fits = true;
    cli_visit_nodes(report, false, check_fit, &fits);
    fprintf(out, " --emit %s -o order.txt) bindmap run %s-- ", launcher->name,
            fits ? "--place " : "");
    if (command && *command)
        cli_print_command(out, command);
    else
        fputs("PROGRAM", out);
    fputc('\n', out);
}
