/* bindmap run: sets up the environment and the placement, and executes the program with the preload
 * library. The program replaces this process, so neither the launcher's signals nor the exit status
 * need forwarding. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/lookout.h"
#include "cli/place_options.h"
#include "cli/read/order.h"
#include "coll/select/rules.h"
#include "launch/launcher.h"
#include "launch/place_self.h"
#include "preload/enable.h"
#include "preload/notice.h"
#include "preload/variables.h"
#include "util/file.h"
#include "util/settings.h"
#include "watch/command.h"

/* The exit codes of a shell that cannot execute a program. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/* Set variable to "head SEPARATOR tail", or to tail if there is no head. */
static int set_joined(const char *variable, const char *head, char separator, const char *tail)
{
    char *value = NULL;
    if (head && asprintf(&value, "%s%c%s", head, separator, tail) < 0)
        return cli_fail_here(CLI_FAILURE, "out of memory");
    int failed = setenv(variable, head ? value : tail, 1);
    free(value);
    return failed ? cli_fail_here(CLI_FAILURE, "out of memory") : CLI_OK;
}

/* Set variable to path, made absolute: the program may change its working folder before it starts
 * MPI. */
static int set_absolute(const char *variable, const char *path)
{
    char folder[PATH_MAX];
    return set_joined(variable, path[0] == '/' ? NULL : getcwd(folder, sizeof folder), '/', path);
}

/* Check that path can be written, and pass it to the preload in variable. A NULL path does
 * nothing. */
static int request_file(const char *option, const char *variable, const char *path)
{
    int code = path && cli_is_printing_rank() ? cli_status(bm_file_probe(path), option) : CLI_OK;
    return path && code == CLI_OK ? set_absolute(variable, path) : code;
}

/* Pass the command to the preload, for the profile. Outside a launcher the command may itself be a
 * launch line, so there the profile gets the ranks' own command line. */
static void pass_command(char *const *command)
{
    char *packed = bm_launcher_detect().type->rank ? bm_command_pack(command) : NULL;
    if (packed)
        setenv(BM_VARIABLE_PROGRAM, packed, 1);
    free(packed);
}

/* Check the file of BINDMAP_RULES before the program starts. The library would ignore an invalid
 * file and carry on; failing here lets the user correct it at once. */
static int check_rules(void)
{
    const char *path = bm_setting(BM_RULES_VARIABLE);
    struct bm_rules rules = {0};
    int code = cli_is_printing_rank() ? cli_status(bm_rules_load_setting(&rules), NULL) : CLI_OK;
    free(rules.rule);
    return path && code == CLI_OK ? set_absolute(BM_RULES_VARIABLE, path) : code;
}

/* An on_exit handler, which runs only if this process exits without executing the program. It keeps
 * the other ranks from waiting for this one in MPI_Init. */
static void end_job(int code, void *unused)
{
    (void) unused;
    bm_launcher_abort(code);
}

static void print_message(const char *subject, const char *line)
{
    cli_fail_here(CLI_OK, "%s: %s", subject, line);
}

/* Look up this rank's node and local rank in the file order, and store them in place_options. The
 * first rank of each node prints a failure, since the file may be missing on only some nodes. */
static int apply_order(const char *order, struct bm_place_options *place_options)
{
    struct bm_launcher launcher = bm_launcher_detect();
    struct bm_location location;
    bindmap_status_t status = cli_order_locate(order, launcher.rank, launcher.size, &location);
    if (status != BINDMAP_OK) {
        if (launcher.local_rank <= 0)
            print_message("--order", bindmap_last_error());
        return cli_exit_code(status);
    }
    place_options->has_order = true;
    place_options->ordered_node = location.node;
    place_options->ordered_rank = location.local;
    return CLI_OK;
}

/* Place this process if --place was given. Otherwise reject the options that need --place. */
static int place(bool is_wanted, const char *order, struct bm_place_options *place_options)
{
    if (is_wanted) {
        int code = order ? apply_order(order, place_options) : CLI_OK;
        return code == CLI_OK ? cli_exit_code(bm_place_self(place_options, print_message)) : code;
    }
    if (order)
        return cli_fail(CLI_USAGE, "run: --order needs --place");
    bool has_place_options =
        place_options->threads || place_options->ranks_per_gpu || place_options->cpu_kind ||
        place_options->within || place_options->reserve || place_options->smt ||
        place_options->memory || place_options->local_rank || place_options->hides_gpus ||
        place_options->exports_nic || place_options->lends;
    return has_place_options
               ? cli_fail(CLI_USAGE, "run: options for CPUs, memory and devices need --place")
               : CLI_OK;
}

static void warn_if_nothing_can_borrow(void)
{
    int cores = bm_setting_int(BM_VARIABLE_LEND, 0);
    const char *pinning = bm_thread_pinning_variable();
    if (pinning)
        cli_fail(CLI_OK,
                 "warning: --lend: %s pins the threads, so none can borrow a core; unset it",
                 pinning);
    else if (bm_default_threads() <= cores)
        cli_fail(
            CLI_OK,
            "warning: --lend: OMP_NUM_THREADS gives a rank no more threads than its %d core%s, "
            "so none can borrow another; unset it",
            cores, cores == 1 ? "" : "s");
}

/* Execute command. Returns only on failure, with an exit code. */
static int exec_program(char **command, bool preloads)
{
    if (preloads && bm_preload_enable() != BINDMAP_OK)
        return cli_fail_here(CLI_FAILURE, "run: %s", bindmap_last_error());
    execvp(command[0], command);
    int cause = errno;
    bm_dismiss_lookout();
    bool is_in_working_folder =
        cause == ENOENT && !strchr(command[0], '/') && access(command[0], X_OK) == 0;
    return cli_fail_here(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "run: %s: %s%s",
                         command[0], strerror(cause),
                         is_in_working_folder ? " in PATH; put ./ before a program in this folder"
                                              : "");
}

int cli_run(int argc, char **argv)
{
    const char *report = NULL, *profile = NULL, *order = NULL;
    bool places = false, reorders = false, serves_nothing = false, is_reproducible = false;
    int hang_timeout = 0;
    struct bm_place_options place_options = {0};
    const struct cli_option options[] = {
        {"place", NULL, "bind CPUs, threads, memory and GPUs as 'bindmap plan' would",
         .flag = &places},
        CLI_PLACE_OPTIONS(place_options),
        {"order", "FILE", "give each rank the local rank that 'bindmap order --json' chose for it",
         .text = &order},
        {"hide-gpus", NULL, "show each rank only its own GPUs", .flag = &place_options.hides_gpus},
        {"export-nic", NULL, "tell UCX, libfabric or Cray MPICH each rank's NIC",
         .flag = &place_options.exports_nic},
        {"lend", NULL, "start twice the threads, and let them use the cores of ranks that wait",
         .flag = &place_options.lends},
        {"local-rank", "R/N", "for other launchers: rank and count on the node, like LOCAL_RANK/4",
         .text = &place_options.local_rank},
        {"no-collectives", NULL,
         "leave every call to the MPI; load nothing unless an option needs it",
         .flag = &serves_nothing},
        {"report", "FILE", "save the program's placement, for show --from and check --from",
         .text = &report},
        {"profile", "FILE", "record the running job, for top, show --from and order --from",
         .text = &profile},
        {"hang-timeout", "SECONDS",
         "end the job, and say why, once a rank waits so long in one call", .number = &hang_timeout,
         .min = 1, .max = INT32_MAX},
        {"reorder", NULL, "let MPI_Cart_create give each node a tile, if the program allows it",
         .flag = &reorders},
        {"reproducible", NULL,
         "reduce in one fixed order, so that sums have the same bits on any nodes",
         .flag = &is_reproducible},
        {0},
    };
    const struct cli_syntax syntax = {
        "mpiexec -n N bindmap run [OPTION...] -- PROGRAM [ARG...]",
        "Run an unmodified MPI program with bindmap's collectives, and exit as it does.\n"
        "BINDMAP_STATS=1 prints which calls were served, BINDMAP_RULES=FILE loads rules from\n"
        "'bindmap tune', and BINDMAP_COLLECTIVES=0 leaves every call to the MPI.",
        options};
    int program, code = cli_parse(&syntax, argc, argv, &program);
    if (code != CLI_CONTINUE)
        return code;
    if (program == argc)
        return cli_fail(CLI_USAGE, "run: name a program, as in 'bindmap run -- ./app'");

    if (is_reproducible && serves_nothing)
        return cli_fail(CLI_USAGE,
                        "run: --reproducible needs bindmap's reductions; drop --no-collectives");

    on_exit(end_job, NULL);
    unsetenv(BM_VARIABLE_LEND); /* of an outer job */
    if (is_reproducible && (code = set_joined(BM_REPRODUCIBLE_VARIABLE, NULL, 0, "1")) != CLI_OK)
        return code;
    code = serves_nothing ? set_joined("BINDMAP_COLLECTIVES", NULL, 0, "0") : check_rules();
    if (code != CLI_OK)
        return code;
    if ((code = request_file("--report", BM_VARIABLE_REPORT, report)) != CLI_OK ||
        (code = request_file("--profile", BM_VARIABLE_PROFILE, profile)) != CLI_OK)
        return code;
    if (profile)
        pass_command(argv + program);
    char seconds[16];
    snprintf(seconds, sizeof seconds, "%d", hang_timeout);
    if (hang_timeout && (code = set_joined(BM_VARIABLE_HANG_TIMEOUT, NULL, 0, seconds)) != CLI_OK)
        return code;
    if (reorders && (code = set_joined(BM_VARIABLE_REORDER, NULL, 0, "1")) != CLI_OK)
        return code;
    if (bm_setting_bool(BM_VARIABLE_DISABLE, false))
        place_options.lends = false; /* its extra threads would only crowd the rank's cores */
    place_options.command = argv + program;
    if ((code = place(places, order, &place_options)) != CLI_OK)
        return code;
    if (place_options.lends && cli_is_printing_rank())
        warn_if_nothing_can_borrow();
    if ((report || profile) && cli_is_printing_rank())
        cli_start_lookout();
    return exec_program(argv + program, !serves_nothing || report || profile || hang_timeout ||
                                            reorders || place_options.lends);
}

/* The internal subcommand through which the preload starts spawned jobs; its arguments are
 * [NAME=VALUE...] -- PROGRAM [ARG...]. The assignments carry the parent's settings. They do not
 * override a variable that the launcher gave this process. */
int cli_run_spawned(int argc, char **argv)
{
    on_exit(end_job, NULL);
    unsetenv(BM_VARIABLE_REPORT);
    unsetenv(BM_VARIABLE_PROFILE);
    unsetenv(BM_VARIABLE_HANG_TIMEOUT);
    unsetenv(BM_VARIABLE_LEND);
    unsetenv(BM_VARIABLE_LOOKOUT);
    unsetenv(BM_VARIABLE_PARENTS);
    int i = 1;
    for (char *equals; i < argc && (equals = strchr(argv[i], '=')); i++) {
        *equals = '\0';
        if (setenv(argv[i], equals + 1, 0) != 0)
            return cli_fail_here(CLI_FAILURE, "%s: %s", argv[i], strerror(errno));
    }
    if (i + 1 >= argc || strcmp(argv[i], "--") != 0)
        return cli_fail(CLI_USAGE, BM_SPAWN_COMMAND " is for bindmap's own use; see 'bindmap run'");
    return exec_program(argv + i + 1, true);
}
