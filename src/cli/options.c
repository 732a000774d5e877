/* Parses a subcommand's options with getopt_long and prints its help, both from one table. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "preload/backend/backend.h"

#define MAX_OPTIONS 32

/* The values that getopt_long returns. For an option without a letter, it returns KEY_FIRST plus
 * the option's index in the table. */
enum {
    KEY_HELP = 'h',
    KEY_VERSION = 256,
    KEY_FIRST
};

struct getopt_tables {
    struct option names[MAX_OPTIONS + 3];
    char letters[2 * MAX_OPTIONS + 4];
};

static int key_of(const struct cli_option *options, int i)
{
    return options[i].letter ? options[i].letter : KEY_FIRST + i;
}

static const struct cli_option *find_option(const struct cli_option *options, int key)
{
    for (int i = 0; options[i].name; i++)
        if (key_of(options, i) == key)
            return &options[i];
    return NULL;
}

/* Translate options for getopt_long. The leading "+" stops parsing at the first operand, and the
 * ":" tells a missing value from an unknown option. */
static void fill_tables(const struct cli_option *options, struct getopt_tables *tables)
{
    *tables = (struct getopt_tables){
        .names = {{"help", no_argument, NULL, KEY_HELP},
                  {"version", no_argument, NULL, KEY_VERSION}},
        .letters = "+:h",
    };
    char *letter = strchr(tables->letters, '\0');
    for (int i = 0; i < MAX_OPTIONS && options[i].name; i++) {
        int argument = options[i].flag ? no_argument : required_argument;
        tables->names[i + 2] = (struct option){options[i].name, argument, NULL, key_of(options, i)};
        if (options[i].letter)
            *letter++ = options[i].letter;
        if (options[i].letter && !options[i].flag)
            *letter++ = ':';
    }
}

static void print_option(const struct cli_option *option)
{
    char name[64];
    snprintf(name, sizeof name, "--%s %s", option->name, option->value ? option->value : "");
    if (option->letter)
        printf("  -%c, %-20s %s\n", option->letter, name, option->help);
    else
        printf("      %-20s %s\n", name, option->help);
}

static void print_help(const struct cli_syntax *syntax)
{
    if (!cli_is_printing_rank())
        return;
    printf("Usage: %s\n\n%s\n\nOptions:\n", syntax->usage, syntax->about);
    for (const struct cli_option *option = syntax->options; option->name; option++)
        print_option(option);
    print_option(&(struct cli_option){"help", NULL, "print this help", .letter = KEY_HELP});
}

void cli_print_version(void)
{
    if (!cli_is_printing_rank())
        return;
    fputs("bindmap " PACKAGE_VERSION " (for ", stdout);
    int count = 0;
    char path[PATH_MAX];
    for (const struct bm_abi *abi = bm_abis; abi < bm_abis + BM_ABIS; abi++)
        if (bm_backend_find(abi, BM_BACKEND_INTERPOSE, path))
            printf("%s%s", count++ ? ", " : "", abi->title);
    puts(count ? ")" : "no MPI)");
}

static int store_number(const struct cli_option *option, const char *text)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || end[strspn(end, " \t\r\n")] || number < option->min || number > option->max)
        return cli_fail(CLI_USAGE, "--%s: '%s' is not a whole number from %d to %d", option->name,
                        text, option->min, option->max);
    *option->number = (int) number;
    return CLI_CONTINUE;
}

static int store(const struct cli_option *option, const char *text)
{
    if (option->flag)
        *option->flag = true;
    else if (option->number)
        return store_number(option, text);
    else if (*text)
        *option->text = text;
    else
        return cli_fail(CLI_USAGE, "--%s: the value is empty", option->name);
    return CLI_CONTINUE;
}

int cli_parse(const struct cli_syntax *syntax, int argc, char **argv, int *operand)
{
    struct getopt_tables tables;
    fill_tables(syntax->options, &tables);
    for (int code = CLI_CONTINUE;;) {
        const char *word = argv[optind];
        int key = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (key == -1)
            break;
        const struct cli_option *option = find_option(syntax->options, key);
        if (option) {
            code = store(option, optarg);
        } else if (key == KEY_HELP) {
            print_help(syntax);
            code = CLI_OK;
        } else if (key == KEY_VERSION) {
            cli_print_version();
            code = CLI_OK;
        } else {
            code = cli_fail(CLI_USAGE, "%s: '%s' %s; see 'bindmap %s --help'", argv[0], word,
                            key == ':' ? "needs a value" : "is not an option", argv[0]);
        }
        if (code != CLI_CONTINUE)
            return code;
    }
    if (operand)
        *operand = optind;
    else if (optind < argc)
        return cli_fail(CLI_USAGE, "%s: unexpected argument '%s'; see 'bindmap %s --help'", argv[0],
                        argv[optind], argv[0]);
    return CLI_CONTINUE;
}
