/* Keeps the groups of processes that are known to run bindmap, and compares communicators with
 * them. */
#include "preload/known_jobs.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "comm/mpi4.h"
#include "comm/record.h"
#include "preload/presence.h"

/* The processes on both sides of one spawn. */
struct known_group {
    MPI_Group group;
    struct known_group *older;
};

/* The list only grows until MPI ends, so readers need no lock. */
static struct known_group *_Atomic newest;

int bm_known_jobs_add(MPI_Comm inter)
{
    struct known_group *known_group = malloc(sizeof *known_group);
    if (!known_group)
        return MPI_ERR_NO_MEM;
    MPI_Group local, remote;
    PMPI_Comm_group(inter, &local);
    PMPI_Comm_remote_group(inter, &remote);
    int code = PMPI_Group_union(local, remote, &known_group->group);
    PMPI_Group_free(&local);
    PMPI_Group_free(&remote);
    if (code != MPI_SUCCESS) {
        free(known_group);
        return code;
    }
    known_group->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &known_group->older, known_group))
        continue;
    return MPI_SUCCESS;
}

void bm_known_jobs_clear(void)
{
    for (struct known_group *known_group = atomic_exchange(&newest, NULL), *older; known_group;
         known_group = older) {
        older = known_group->older;
        PMPI_Group_free(&known_group->group);
        free(known_group);
    }
}

/* Whether each member of part is in whole, at a rank that passes test, unless test is NULL. It
 * allocates nothing, since a failure on one rank would make the ranks disagree. */
static bool is_subset(MPI_Group part, MPI_Group whole, bool (*test)(int rank))
{
    int size;
    PMPI_Group_size(part, &size);
    for (int rank = 0, position; rank < size; rank++) {
        PMPI_Group_translate_ranks(part, 1, &rank, whole, &position);
        if (position == MPI_UNDEFINED || (test && !test(position)))
            return false;
    }
    return true;
}

static bool is_in_job_without_world(MPI_Group group)
{
    if (!PMPI_Session_init)
        return false;
    MPI_Session session;
    MPI_Group job;
    PMPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    PMPI_Group_from_session_pset(session, "mpi://WORLD", &job);
    bool is_in = is_subset(group, job, bm_presence_has_rank);
    PMPI_Group_free(&job);
    PMPI_Session_finalize(&session);
    return is_in;
}

static bool is_in_job(MPI_Group group)
{
    if (!bm_world_is_running())
        return is_in_job_without_world(group);
    MPI_Group job;
    PMPI_Comm_group(MPI_COMM_WORLD, &job);
    bool is_in =
        group == job ? bm_presence_has_rank(0) : is_subset(group, job, bm_presence_has_rank);
    PMPI_Group_free(&job);
    return is_in;
}

bool bm_own_job_contains(MPI_Comm comm)
{
    MPI_Group group;
    PMPI_Comm_group(comm, &group);
    bool is_in = is_in_job(group);
    PMPI_Group_free(&group);
    return is_in;
}

bool bm_known_jobs_contain(MPI_Comm comm)
{
    MPI_Group group;
    PMPI_Comm_group(comm, &group);
    bool is_known = is_in_job(group);
    for (struct known_group *known_group = newest; known_group && !is_known;
         known_group = known_group->older)
        is_known = is_subset(group, known_group->group, NULL);
    PMPI_Group_free(&group);
    return is_known;
}
