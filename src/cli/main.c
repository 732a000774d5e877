/* Picks the subcommand and runs it. */
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/live.h"
#include "preload/variables.h"

static int bench(int argc, char **argv)
{
    return cli_live ? cli_live->bench(argc, argv) : cli_restart_with_mpi();
}

static int tune(int argc, char **argv)
{
    return cli_live ? cli_live->tune(argc, argv) : cli_restart_with_mpi();
}

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; /* for --help; NULL hides an internal subcommand */
} commands[] = {
    /* Where ranks are */
    {"show", cli_show, "print where every rank is"},
    {"check", cli_check, "find faults in the placement, and say how to fix them"},
    {"top", cli_top, "watch what the ranks of a running job do"},

    /* Where they should be */
    {"plan", cli_plan, "choose CPUs, GPUs and thread places for N ranks"},
    {"order", cli_order, "choose which ranks share a node, from a profile or a grid"},

    /* Running a program */
    {"run", cli_run, "run a program with faster collectives, and place it"},
    {BM_SPAWN_COMMAND, cli_run_spawned, NULL},
    {BM_WATCHER_COMMAND, cli_watch_node, NULL},

    /* Collectives */
    {"explain", cli_explain, "show which algorithm serves each collective, and why"},
    {"bench", bench, "time the collectives beside the MPI's own, and check them"},
    {"tune", tune, "time every algorithm, and write a rules file"},

    {0},
};

static void print_help(FILE *out)
{
    if (!cli_is_printing_rank())
        return;
    fputs("Usage: [mpiexec -n N] bindmap COMMAND [OPTION...]\n\n"
          "See where the ranks of an MPI job are, and act on it.\n\nCommands:\n",
          out);
    for (const struct command *command = commands; command->name; command++)
        if (command->summary)
            fprintf(out, "  %-9s %s\n", command->name, command->summary);
    fputs("\n'bindmap COMMAND --help' lists a command's options; 'bindmap --version' names the\n"
          "MPIs for which a back end is installed.\n\n"
          "Exit status: 0 fine, 1 check found a fault, 2 bad usage or input, 3 other failure.\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc == 0) {
        print_help(stderr);
        return CLI_USAGE;
    }
    if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
        print_help(stdout);
        return CLI_OK;
    }
    if (!strcmp(argv[0], "--version")) {
        cli_print_version();
        return CLI_OK;
    }
    for (const struct command *command = commands; command->name; command++)
        if (!strcmp(argv[0], command->name))
            return command->run(argc, argv);
    return cli_fail(CLI_USAGE, "'%s' is not a command; see 'bindmap --help'", argv[0]);
}

int cli_main(int argc, char **argv)
{
    cli_arguments = argv;
    int code = cli_flush(dispatch(argc - 1, argv + 1));
    /* If MPI was started, the ranks have already synchronized in cli_job_close. */
    if (code != CLI_OK && !(cli_live && cli_live->size))
        cli_wait_for_printing_rank();
    return code;
}
