/* Makes each of the library's allocations and system calls fail in turn, on a node's leader and on
 * another rank. All ranks must get the same error or a right result, and must leak nothing. */
#include <glob.h>

#include "map/address_table.h"
#include "support/inject.h"
#include "support/remote.h"

static struct place own;
static MPI_Comm half;
static bindmap_t *half_map, *world_map;
static int fallbacks;
static int is_hit; /* whether a call has failed in the last attempt */

/* Stop injecting, and check that all ranks have the same status and message. Returns status. */
static bindmap_status_t check_agreement(bindmap_status_t status)
{
    is_hit = inject_stop();
    int first = (int) status;
    MPI_Bcast(&first, 1, MPI_INT, 0, MPI_COMM_WORLD);
    CHECK((int) status == first);
    if (status)
        check_failure(MPI_COMM_WORLD, status, status);
    return status;
}

static bindmap_status_t create(void)
{
    bindmap_t *map = NULL;
    bindmap_status_t status = check_agreement(bindmap_create(MPI_COMM_WORLD, 0, &map));
    if (!status && getenv("BINDMAP_CPUS"))
        check_map(map, MPI_COMM_WORLD, own);
    fallbacks += bindmap_segment_error(map) != NULL;
    bindmap_free(&map);
    return status;
}

/* Describe the machine a little differently each time, so that the leader cannot reuse an earlier
 * discovery. */
static bindmap_status_t discover_and_create(void)
{
    static int round;
    char description[96];
    snprintf(description, sizeof description, "pack:2 [numa(memory=%d)] l3:2 core:2 pu:1", ++round);
    setenv("BINDMAP_TOPOLOGY", description, 1);
    return create();
}

static bindmap_status_t create_intercomm(void)
{
    MPI_Comm intercomm;
    bindmap_inter_t *inter = NULL;
    int remote_leader = rank_in(MPI_COMM_WORLD) < 3 ? 3 : 0;
    bindmap_status_t status = check_agreement(
        bindmap_inter_create(half_map, 0, MPI_COMM_WORLD, remote_leader, 1, &intercomm, &inter));
    if (status)
        return status;
    check_inter(inter, intercomm, half_map, half, own);
    bindmap_inter_free(&inter);
    MPI_Comm_free(&intercomm);
    return status;
}

static bindmap_status_t create_array(void)
{
    bindmap_array_t *array = NULL;
    bindmap_status_t status =
        check_agreement(bindmap_array_create(world_map, BINDMAP_L3, 9999, 0, &array));
    if (!status)
        CHECK_OK(bindmap_array_bcast(array, 1));
    bindmap_array_free(&array);
    return status;
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

/* Repeat attempt, each time making a later call fail on the rank victim, until no call is left.
 * Returns how many of the attempts ended in an error. checks_leaks must be false while the library
 * is still filling its caches. */
static int fail_each_call(bindmap_status_t (*attempt)(void), int victim, bool checks_leaks)
{
    int errors = 0;
    int tables = bm_address_table_count();
    int segments = mapped_segments();
    for (int skipped = 0; skipped == 0 || is_hit; skipped++) {
        long held = inject_outstanding();
        if (rank_in(MPI_COMM_WORLD) == victim)
            inject_after(skipped);
        errors += attempt() != BINDMAP_OK;
        MPI_Bcast(&is_hit, 1, MPI_INT, victim, MPI_COMM_WORLD);
        /* A rank that failed to cache the discovered machine caches it in the next attempt, and so
         * holds one block more. */
        CHECK(!checks_leaks || inject_outstanding() <= held + (attempt == discover_and_create));
        CHECK(bm_address_table_count() == tables && mapped_segments() == segments);
    }
    return errors;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int errors = fail_each_call(create, 0, false);
    own = pretend(0);
    CHECK_OK(create());
    MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) < 3, 0, &half);
    CHECK_OK(bindmap_create(half, 0, &half_map));
    CHECK_OK(create_intercomm());
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &world_map));

    size_t descriptors = count_files("/proc/self/fd/*");
    long held = inject_outstanding();
    for (int victim = 0; victim < 2; victim++)
        errors += fail_each_call(discover_and_create, victim, true) +
                  fail_each_call(create_intercomm, victim, true) +
                  fail_each_call(create_array, victim, true);
    CHECK_OK(discover_and_create());
    CHECK(inject_outstanding() == held && count_files("/proc/self/fd/*") == descriptors);

    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("%d errors, %d fall-backs\n", errors, fallbacks);
    bindmap_free(&world_map);
    bindmap_free(&half_map);
    MPI_Comm_free(&half);
    MPI_Finalize();
    return 0;
}
