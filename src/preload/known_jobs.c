#include "preload/known_jobs.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "comm/record.h"
#include "preload/presence.h"

struct family {
    MPI_Group group;
    struct family *older;
};

/* It only grows until MPI ends, so readers need no lock. */
static struct family *_Atomic newest;

int bm_known_jobs_add(MPI_Comm inter)
{
    struct family *family = malloc(sizeof *family);
    if (!family)
        return MPI_ERR_NO_MEM;
    MPI_Group local, remote;
    PMPI_Comm_group(inter, &local);
    PMPI_Comm_remote_group(inter, &remote);
    int code = PMPI_Group_union(local, remote, &family->group);
    PMPI_Group_free(&local);
    PMPI_Group_free(&remote);
    if (code != MPI_SUCCESS) {
        free(family);
        return code;
    }
    family->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &family->older, family))
        continue;
    return MPI_SUCCESS;
}

void bm_known_jobs_clear(void)
{
    for (struct family *family = atomic_exchange(&newest, NULL), *older; family; family = older) {
        older = family->older;
        PMPI_Group_free(&family->group);
        free(family);
    }
}

/* Whether each member of part is in whole, at a rank that passes the test, if there is one. It
 * allocates nothing, since a failure on one rank would part the ranks. */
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

#ifdef HAVE_PMPI_SESSION_INIT
static bool is_in_job_without_world(MPI_Group group)
{
    MPI_Session session;
    MPI_Group job;
    PMPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    PMPI_Group_from_session_pset(session, "mpi://WORLD", &job);
    bool is_in = is_subset(group, job, bm_presence_has_rank);
    PMPI_Group_free(&job);
    PMPI_Session_finalize(&session);
    return is_in;
}
#else
static bool is_in_job_without_world(MPI_Group group)
{
    (void) group;
    return false;
}
#endif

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
    for (struct family *family = newest; family && !is_known; family = family->older)
        is_known = is_subset(group, family->group, NULL);
    PMPI_Group_free(&group);
    return is_known;
}
