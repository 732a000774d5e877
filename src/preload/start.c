/* The start and the end of MPI in a preloaded program. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bindmap_mpi.h"
#include "coll/life.h"
#include "coll/select/rules.h"
#include "comm/record.h"
#include "comm/report.h"
#include "launch/launcher.h"
#include "preload/kin.h"
#include "preload/loader.h"
#include "preload/stats.h"
#include "preload/variables.h"
#include "util/mpi_name.h"
#include "util/settings.h"

static bool has_parent;

static int world_rank(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* Collective. A failure costs the report, not the run. Only rank 0 uses path. */
static void save_report(const char *path)
{
    bindmap_t *map = NULL;
    struct bm_report *report = NULL;
    bindmap_status_t status = bindmap_create(MPI_COMM_WORLD, 0, &map);
    if (status == BINDMAP_OK)
        status = bm_report_gather(map, 0, &report);
    if (report) {
        status = bm_report_save(path, report);
        bm_report_free(report);
    }
    if (status != BINDMAP_OK && world_rank() == 0)
        fprintf(stderr, "bindmap: --report: %s\n", bindmap_last_error());
    bindmap_free(&map);
}

/* Under the other MPI's mpiexec, each rank would run the whole program alone. With srun that can
 * be meant, as a farm of tasks. */
static void check_launcher(void)
{
    int size;
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    if (bm_launcher_check(size, BM_MPI_NAME) == BINDMAP_OK)
        return;
    struct bm_launcher launcher = bm_launcher_detect();
    if (launcher.rank == 0)
        fprintf(stderr, "bindmap: %s: %s\n", program_invocation_short_name, bindmap_last_error());
    if (launcher.type->other_mpi)
        return;
    PMPI_Finalize();
    if (launcher.rank != 0)
        sleep(1); /* the first exit can end the job, before rank 0 has said why */
    exit(BM_EXIT_BAD_INPUT);
}

/* Without this, bad rules would turn the collectives off in silence. */
static void warn_of_bad_rules(void)
{
    struct bm_rules rules;
    if (bm_rules_load_setting(&rules) != BINDMAP_OK)
        fprintf(stderr, "bindmap: %s; collectives are left to the MPI\n", bindmap_last_error());
    free(rules.rule);
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF newest first, so this comes after the
 * program's own callbacks, whichever language ends MPI. */
static int finish(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) comm, (void) key, (void) value, (void) extra;
    if (bm_stats_are_on)
        bm_stats_print_sums(MPI_COMM_WORLD, has_parent ? "a spawned job" : "the job");
    bm_kin_clear();
    return MPI_SUCCESS;
}

/* Variables can differ between ranks, so rank 0's decide what all do together. */
static int start(void)
{
    MPI_Comm parent;
    PMPI_Comm_get_parent(&parent);
    has_parent = parent != MPI_COMM_NULL;
    if (!has_parent)
        check_launcher();

    const char *report = bm_setting(BM_VARIABLE_REPORT);
    struct {
        bool stats, report;
    } wants = {bm_setting_bool("BINDMAP_STATS", false), report && !has_parent};
    int code = PMPI_Bcast(&wants, sizeof wants, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (code == MPI_SUCCESS && has_parent && bm_setting(BM_VARIABLE_KIN))
        code = bm_kin_add(parent);
    if (code != MPI_SUCCESS)
        return code;

    if (world_rank() == 0)
        warn_of_bad_rules();
    bm_comm_watch(MPI_COMM_SELF, finish, NULL);
    bm_coll_start(bm_kin_has);
    bm_stats_are_on = wants.stats;
    if (wants.stats)
        bm_stats_start();
    if (wants.report)
        save_report(report);
    return MPI_SUCCESS;
}

int MPI_Init(int *argc, char ***argv)
{
    int code = PMPI_Init(argc, argv);
    return code == MPI_SUCCESS ? start() : code;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int code = PMPI_Init_thread(argc, argv, required, provided);
    return code == MPI_SUCCESS ? start() : code;
}

#ifdef MPI_SESSION_NULL
static atomic_int session_count;

int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int code = PMPI_Session_init(info, handler, session), has_world;
    if (code != MPI_SUCCESS)
        return code;
    session_count++;
    bm_coll_start_session(bm_kin_has);
    PMPI_Initialized(&has_world);
    if (!has_world && bm_setting_bool("BINDMAP_STATS", false))
        bm_stats_start();
    return code;
}

int MPI_Session_finalize(MPI_Session *session)
{
    int has_world;
    bm_coll_stop_session();
    PMPI_Initialized(&has_world);
    if (--session_count == 0 && !has_world && bm_stats_are_on && bm_launcher_detect().rank == 0)
        bm_stats_print_own();
    return PMPI_Session_finalize(session);
}
#endif
