#include "preload/start.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "coll/life.h"
#include "coll/select/rules.h"
#include "comm/record.h"
#include "launch/launcher.h"
#include "preload/kin.h"
#include "preload/links.h"
#include "preload/profile/save.h"
#include "preload/stats.h"
#include "preload/variables.h"
#include "preload/yield.h"
#include "util/mpi_name.h"
#include "util/settings.h"

enum {
    IDLE,
    EXPECTED,
    STARTED
};

static atomic_int phase;
static bool has_parent;

static int world_rank(void)
{
    int rank;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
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
    bm_save_finish();
    if (bm_stats_are_on)
        bm_stats_print_sums(MPI_COMM_WORLD, has_parent ? "a spawned job" : "the job");
    bm_kin_clear();
    return MPI_SUCCESS;
}

/* What all ranks must do alike. It is all bytes, which they combine with "or". */
struct plan {
    struct bm_needs needs;
    bool counts, reports, always_yields, never_yields;
};

/* Variables can differ between ranks, so rank 0's decide. Any rank can have a tool. */
static int agree(struct plan *plan)
{
    *plan = (struct plan){.needs = *bm_links_needs()};
    if (world_rank() == 0) {
        plan->needs.profiles = !has_parent && bm_setting(BM_VARIABLE_PROFILE);
        plan->needs.reorders = bm_setting(BM_VARIABLE_REORDER);
        plan->needs.is_kin = has_parent && bm_setting(BM_VARIABLE_KIN);
        plan->counts = bm_setting_bool("BINDMAP_STATS", false);
        plan->reports = !has_parent && bm_setting(BM_VARIABLE_REPORT);
        plan->always_yields = bm_setting_bool("BINDMAP_YIELD", false);
        plan->never_yields = !bm_setting_bool("BINDMAP_YIELD", true);
    }
    return PMPI_Allreduce(MPI_IN_PLACE, plan, sizeof *plan, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

static struct bm_yielding find_crowding(const struct plan *plan)
{
    const bindmap_t *map = bm_coll_world_map();
    if (!map || plan->always_yields || plan->never_yields)
        return (struct bm_yielding){plan->always_yields, plan->always_yields};
    return (struct bm_yielding){.here = bm_map_bind_map(map, bindmap_node(map, map->rank))->flags &
                                        BM_BIND_MAP_CROWDED,
                                .anywhere = bm_map_flags(map) & BM_BIND_MAP_CROWDED};
}

int bm_start(int code)
{
    if (code != MPI_SUCCESS || atomic_exchange(&phase, STARTED) == STARTED)
        return code;
    MPI_Comm parent;
    PMPI_Comm_get_parent(&parent);
    has_parent = parent != MPI_COMM_NULL;
    if (!has_parent)
        check_launcher();

    struct plan plan;
    code = agree(&plan);
    if (code == MPI_SUCCESS && plan.needs.is_kin)
        code = bm_kin_add(parent);
    if (code != MPI_SUCCESS)
        return code;

    if (world_rank() == 0)
        warn_of_bad_rules();
    bm_comm_watch(MPI_COMM_SELF, finish, NULL);
    bm_coll_start(bm_kin_has);
    bm_yield_start(find_crowding(&plan));
    bm_links_agree(&plan.needs);
    if (world_rank() == 0)
        bm_links_say_what_is_left();
    bm_stats_are_on = plan.counts;
    if (plan.counts)
        bm_stats_start();
    bm_save_start(plan.reports, plan.needs.profiles);
    return MPI_SUCCESS;
}

void bm_start_expect(void)
{
    atomic_compare_exchange_strong(&phase, &(int){IDLE}, EXPECTED);
}

void bm_start_check(void)
{
    int has_world = 0, has_ended = 0;
    if (phase != IDLE)
        return;
    PMPI_Initialized(&has_world);
    PMPI_Finalized(&has_ended);
    if (!has_world || has_ended)
        return;
    bm_start_expect();
    if (world_rank() == 0)
        fputs("bindmap: MPI was started past bindmap, which so does nothing in this job; put "
              "libbindmap-preload.so first in LD_PRELOAD\n",
              stderr);
}

int MPI_Init(int *argc, char ***argv)
{
    bm_start_expect();
    return bm_start(BM_NEXT(Init)(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    bm_start_expect();
    return bm_start(BM_NEXT(Init_thread)(argc, argv, required, provided));
}

#ifdef HAVE_PMPI_SESSION_INIT
static atomic_int session_count;

int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int code = BM_NEXT(Session_init)(info, handler, session), has_world;
    if (code != MPI_SUCCESS)
        return code;
    session_count++;
    bm_coll_start_session(bm_kin_has);
    PMPI_Initialized(&has_world);
    if (!has_world && bm_setting_bool("BINDMAP_STATS", false))
        bm_stats_start();
    return code;
}

static void finish_without_world(void)
{
    if (bm_stats_are_on)
        bm_stats_print_own();
    if (bm_setting(BM_VARIABLE_REPORT) || bm_setting(BM_VARIABLE_PROFILE))
        fputs("bindmap: no report or profile is written for a program without MPI_Init\n", stderr);
}

int MPI_Session_finalize(MPI_Session *session)
{
    int has_world;
    if (session_count == 0) /* a tool took its start */
        return BM_NEXT(Session_finalize)(session);
    bm_coll_stop_session();
    PMPI_Initialized(&has_world);
    if (--session_count == 0 && !has_world && bm_launcher_detect().rank == 0)
        finish_without_world();
    return BM_NEXT(Session_finalize)(session);
}
#endif
