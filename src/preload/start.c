/* The wrappers that start and end MPI and its sessions, and with them bindmap. */
#include "preload/start.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "coll/select/rules.h"
#include "coll/setup/lifecycle.h"
#include "comm/record.h"
#include "comm/running.h"
#include "launch/launcher.h"
#include "preload/call_chain.h"
#include "preload/handshake.h"
#include "preload/idle/lending.h"
#include "preload/idle/yield.h"
#include "preload/known_jobs.h"
#include "preload/notice.h"
#include "preload/presence.h"
#include "preload/profile/pattern.h"
#include "preload/profile/recording.h"
#include "preload/profile/save.h"
#include "preload/stats.h"
#include "preload/variables.h"
#include "util/settings.h"

enum {
    NOT_STARTED,
    STARTING,
    STARTED
};

static atomic_int start_state;
static bool has_parent, has_reached_parent, job_lends;

static int world_rank(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* Under a site's preload, the command starts MPI through the preload as any program does. */
static bool is_bindmap_command(void)
{
    return !strcmp(program_invocation_short_name, "bindmap");
}

static bool has_site_default(void)
{
    const char *value = bm_setting(BM_VARIABLE_COLLECTIVES);
    return value && !strcmp(value, BM_COLLECTIVES_OFF_BY_DEFAULT);
}

/* A site turns the collectives off for users who have not asked for bindmap. That must not reach
 * those who ask for it with `bindmap run`, or who measure the collectives with the command. */
static void drop_site_default(void)
{
    if (has_site_default() && (bm_setting(BM_VARIABLE_COMMAND) || is_bindmap_command()))
        unsetenv(BM_VARIABLE_COLLECTIVES);
}

/* Whether this job is profiled for BINDMAP_PROFILE. Only rank 0's answer counts.
 *
 * Whatever a rank starts inherits the variable, and must not replace the rank's profile. With %j, a
 * job of several ranks gets a file of its own, since its parent may be a mere driver. Singletons
 * get none, since every rank may start many. */
static bool follows_profile_pattern(int world_size)
{
    const char *pattern = bm_setting(BM_VARIABLE_PROFILE_PATTERN);
    bool is_child = bm_notice_is_child_of_rank(BM_VARIABLE_PROFILE_PATTERN, world_rank() == 0);
    if (!pattern || has_parent || bm_setting(BM_VARIABLE_PROFILE) || is_bindmap_command())
        return false;
    return !is_child || (world_size > 1 && strstr(pattern, BM_PATTERN_JOB));
}

/* Without this warning, a bad rules file would turn the collectives off silently. */
static void warn_of_bad_rules(void)
{
    struct bm_rules rules;
    if (bm_rules_load_setting(&rules) != BINDMAP_OK)
        fprintf(stderr, "bindmap: %s; collectives are left to the MPI\n", bindmap_last_error());
    free(rules.rule);
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF newest first, so this comes after the
 * program's own callbacks, whichever language ends MPI. */
static int on_finalize(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) value, (void) extra;
    /* Under Open MPI's fault tolerance, a job can end well after some of its ranks have died. Our
     * collectives then fail, which must not end it. */
    MPI_Errhandler handler;
    PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    bm_lending_enter(); /* a rank that finishes early lends while it waits for the others */
    bm_save_finish();
    if (job_lends)
        bm_lending_finish();
    if (bm_stats_are_on)
        bm_stats_print_sums(MPI_COMM_WORLD, has_parent ? "a spawned job" : "the job");
    if (bm_stats_are_on && job_lends)
        bm_stats_print_lending(bm_lending_totals());
    bm_known_jobs_clear();
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    PMPI_Errhandler_free(&handler);
    return MPI_SUCCESS;
}

/* The options of `bindmap run` that count only on rank 0. */
enum {
    REPORT,
    PROFILE,
    HANG_TIMEOUT,
    RANK_0_OPTIONS
};

static const struct {
    const char *variable, *warning;
} rank_0_options[RANK_0_OPTIONS] = {
    {BM_VARIABLE_REPORT, "--report: no file is written"},
    {BM_VARIABLE_PROFILE, "--profile: no file is written"},
    {BM_VARIABLE_HANG_TIMEOUT, "--hang-timeout: a hang will not end the job"},
};

/* The settings on which all ranks must agree. Every field is made of bytes, which the ranks combine
 * with "or". */
struct settings {
    struct bm_layer_needs needs;
    bool prints_stats, reports, always_yields, never_yields;
    bool follows_pattern;            /* the job is profiled for BINDMAP_PROFILE */
    bool has_option[RANK_0_OPTIONS]; /* on some rank, perhaps not on rank 0 */
    bool lends;                      /* some rank has --lend */
    bool has_reached_parent;
};

/* Returns this rank's part of the settings. Environment variables can differ between ranks, so
 * those of rank 0 decide. A tool on any rank counts. */
static struct settings own_settings(int world_size)
{
    bool follows_pattern = follows_profile_pattern(world_size);
    struct settings settings = {.needs = *bm_call_chains_needs(),
                                .lends = !has_parent && bm_setting(BM_VARIABLE_LEND),
                                .has_reached_parent = has_parent && has_reached_parent};
    for (int i = 0; i < RANK_0_OPTIONS; i++)
        settings.has_option[i] = !has_parent && bm_setting(rank_0_options[i].variable);
    if (world_rank() == 0) {
        settings.follows_pattern = follows_pattern;
        settings.needs.records =
            follows_pattern || settings.has_option[PROFILE] || settings.has_option[HANG_TIMEOUT];
        settings.needs.reorders = bm_setting(BM_VARIABLE_REORDER);
        settings.prints_stats = bm_setting_bool("BINDMAP_STATS", false);
        settings.reports = settings.has_option[REPORT];
        settings.always_yields = bm_setting_bool("BINDMAP_YIELD", false);
        settings.never_yields = !bm_setting_bool("BINDMAP_YIELD", true);
    }
    return settings;
}

static bool is_crowded(void)
{
    const bindmap_t *map = bm_coll_world_map();
    return map && bm_map_bind_map(map, bindmap_node(map, map->rank))->flags & BM_BIND_MAP_CROWDED;
}

static void warn(const struct settings *settings)
{
    warn_of_bad_rules();
    bm_call_chains_print_tools();
    for (int i = 0; i < RANK_0_OPTIONS; i++)
        if (settings->has_option[i] && !bm_setting(rank_0_options[i].variable))
            fprintf(stderr, "bindmap: %s, since rank 0 lacks the option\n",
                    rank_0_options[i].warning);
}

/* Start all that the agreed settings ask for. parent is the result of MPI_Comm_get_parent. Returns
 * an MPI error code. */
static int apply_settings(const struct settings *settings, MPI_Comm parent)
{
    bm_call_chains_agree(&settings->needs);
    bool shares = settings->has_reached_parent && !bm_call_chains_have_tool();
    bm_handshake_answer(shares);
    int code = shares ? bm_known_jobs_add(parent) : MPI_SUCCESS;
    if (code != MPI_SUCCESS)
        return code;
    if (world_rank() == 0 && !has_site_default()) /* its user has asked for nothing */
        warn(settings);
    bm_comm_call_on_free(MPI_COMM_SELF, on_finalize, NULL);
    bm_coll_start(bm_known_jobs_contain);
    bm_stats_are_on = settings->prints_stats;
    if (settings->prints_stats)
        bm_stats_start();
    bm_save_start(settings->reports, settings->needs.records, settings->follows_pattern);
    job_lends = settings->lends;
    bool lends = job_lends && bm_lending_start(settings->prints_stats || settings->needs.records);
    bool yields = settings->always_yields || (!settings->never_yields && is_crowded());
    if (yields || lends)
        bm_yield_start(yields);
    bm_dismiss_lookout();
    return MPI_SUCCESS;
}

/* With a PMPI tool, this function and start are both reached twice: around the tool's MPI_Init, and
 * inside it when the tool calls PMPI_Init. Each acts only once. */
static void before_start(void)
{
    if (!atomic_compare_exchange_strong(&start_state, &(int){NOT_STARTED}, STARTING))
        return;
    drop_site_default();
    bm_presence_announce();
    has_reached_parent = bm_handshake_connect();
    bm_recording_prepare();
}

/* Start bindmap if code, the result of starting MPI, is MPI_SUCCESS. Returns the first error of the
 * two. It also checks that MPI is running, since the function that succeeded can have been a serial
 * stub that hides the MPI's. */
static int start(int code)
{
    int is_running = 0, size;
    PMPI_Initialized(&is_running);
    if (code != MPI_SUCCESS || !is_running || atomic_exchange(&start_state, STARTED) == STARTED)
        return code;
    MPI_Comm parent;
    PMPI_Comm_get_parent(&parent);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    has_parent = parent != MPI_COMM_NULL;
    bm_notice_detach_singleton(size);
    if (!has_parent)
        bm_notice_check_launcher(size, bm_running_mpi()->name, PMPI_Finalize);
    struct settings settings = own_settings(size);
    if (bm_presence_check(&settings, sizeof settings))
        return apply_settings(&settings, parent);
    bm_handshake_answer(false);
    return MPI_SUCCESS;
}

int bm_init(__typeof__(MPI_Init) *next, int *argc, char ***argv)
{
    before_start();
    return start(next(argc, argv));
}

int bm_init_thread(__typeof__(MPI_Init_thread) *next, int *argc, char ***argv, int required,
                   int *provided)
{
    before_start();
    return start(next(argc, argv, required, provided));
}

void bm_start_check(void)
{
    int has_world = 0, has_ended = 0;
    if (start_state != NOT_STARTED)
        return;
    PMPI_Initialized(&has_world);
    PMPI_Finalized(&has_ended);
    if (has_world && !has_ended && atomic_exchange(&start_state, STARTED) == NOT_STARTED)
        bm_notice_step_aside(world_rank() == 0,
                             "MPI was started past bindmap, through a dlopen handle or by a tool "
                             "(libbindmap-preload.so must be first in LD_PRELOAD)");
}

static atomic_int session_count;

/* Intel MPI starts all of MPI for a session, and never finalizes it. bindmap could then not end in
 * order, so it leaves every session of such a process to the MPI. */
static atomic_bool sessions_start_world;

int bm_session_init(__typeof__(MPI_Session_init) *next, MPI_Info info, MPI_Errhandler handler,
                    MPI_Session *session)
{
    drop_site_default();
    bm_presence_announce();
    int code = next(info, handler, session), has_world;
    PMPI_Initialized(&has_world);
    if (code == MPI_SUCCESS && has_world &&
        atomic_compare_exchange_strong(&start_state, &(int){NOT_STARTED}, STARTED)) {
        sessions_start_world = true;
        bm_notice_step_aside(world_rank() == 0,
                             "this MPI's MPI_Session_init does what MPI_Init does");
    }
    if (code != MPI_SUCCESS || sessions_start_world)
        return code;
    session_count++;
    bm_coll_start_session(bm_known_jobs_contain);
    if (!has_world && bm_setting_bool("BINDMAP_STATS", false))
        bm_stats_start();
    return code;
}

int bm_comm_from_group(__typeof__(MPI_Comm_create_from_group) *next, MPI_Group group,
                       const char *tag, MPI_Info info, MPI_Errhandler handler, MPI_Comm *comm)
{
    int code = next(group, tag, info, handler, comm);
    if (code != MPI_SUCCESS || *comm == MPI_COMM_NULL)
        return code;
    if (!bm_world_is_running() && bm_presence_needs_messages() && bm_known_jobs_contain(*comm))
        bm_presence_check_members(*comm);
    bm_coll_comm_created(MPI_COMM_NULL, *comm, true);
    return code;
}

static void finish_without_world(void)
{
    if (bm_stats_are_on)
        bm_stats_print_own();
    if (bm_setting(BM_VARIABLE_REPORT) || bm_setting(BM_VARIABLE_PROFILE))
        fputs("bindmap: no report or profile is written for a program without MPI_Init\n", stderr);
    bm_dismiss_lookout();
}

int bm_session_finalize(__typeof__(MPI_Session_finalize) *next, MPI_Session *session)
{
    int has_world;
    if (session_count == 0) /* a tool started the session without us */
        return next(session);
    bm_coll_stop_session();
    PMPI_Initialized(&has_world);
    if (--session_count == 0 && !has_world && bm_launcher_detect().rank == 0)
        finish_without_world();
    return next(session);
}
