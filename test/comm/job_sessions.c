/* Maps in one session after another, and in a session inside an ordinary MPI program. */
#include "support/job.h"
#include "support/session.h"

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static void map_a_session(void)
{
    MPI_Session session;
    MPI_Comm comm = open_session(&session);

    /* The program's key can have the number that one of bindmap's had in an earlier session. */
    int key;
    long mine[4] = {0};
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(comm, key, mine);
    bindmap_t *map;
    CHECK_OK(bindmap_create(comm, 0, &map));
    CHECK(bindmap_node_size(map, 0) == size_of(comm));
    for (int i = 0; i < 3; i++)
        CHECK_OK(bindmap_barrier(map));
    CHECK(memcmp(mine, (long[4]){0}, sizeof mine) == 0);
    bindmap_form_t form;
    CHECK_OK(bindmap_form(map, &form, NULL));
    CHECK(form == BINDMAP_FORM_DIRECT);

    bindmap_free(&map);
    MPI_Comm_free(&comm);
    MPI_Comm_free_keyval(&key);
    MPI_Session_finalize(&session);
}

int main(void)
{
#if defined BM_ABI_IS_openmpi || MPICH_NUMVERSION >= 50000000
    /* Older MPICHs cannot start again once their last session has ended. */
    map_a_session();
    map_a_session();
#endif
    MPI_Init(NULL, NULL);
    map_a_session();
    return MPI_Finalize();
}
#else
int main(void)
{
    fputs("this MPI has no sessions\n", stderr);
    return 1;
}
#endif
