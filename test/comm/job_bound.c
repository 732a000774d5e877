/* Reports on a job with real bindings. Rank 0 prints the job's identity and, for each rank, its PU
 * and the number of ranks on that PU. With an argument, the job then splits until the MPI has no
 * communicators left, which must give an error on all ranks. */
#include <inttypes.h>

#include "support/job.h"

static void run_out_of_contexts(const bindmap_t *map)
{
    enum {
        MOST = 4096
    };
    static MPI_Comm groups[MOST];
    int count = 0;
    bindmap_status_t status = BINDMAP_OK;
    while (count < MOST && !(status = bindmap_split(map, BINDMAP_NODE, &groups[count])))
        count++;
    check_failure(MPI_COMM_WORLD, status, BINDMAP_ERR_MPI);
    while (count > 0)
        MPI_Comm_free(&groups[--count]);
}

int main(int argc, char **argv)
{
    (void) argv;
    MPI_Init(NULL, NULL);
    bindmap_t *map;
    bindmap_upid_t upid;
    MPI_Comm group;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &map));
    CHECK_OK(bindmap_upid(map, 0, &upid));
    CHECK_OK(bindmap_split(map, BINDMAP_PU, &group));
    CHECK(group != MPI_COMM_NULL);
    int sizes[MOST_RANKS];
    MPI_Gather(&(int){size_of(group)}, 1, MPI_INT, sizes, 1, MPI_INT, 0, MPI_COMM_WORLD);
    bindmap_form_t form;
    CHECK_OK(bindmap_form(map, &form, NULL));
    CHECK(form == BINDMAP_FORM_DIRECT);
    if (bindmap_rank(map) == 0) {
        printf("%016" PRIx64, upid.job[0]);
        for (int rank = 0; rank < bindmap_size(map); rank++)
            printf(" %d/%d", bindmap_index(map, rank, BINDMAP_PU), sizes[rank]);
    }
    MPI_Comm_free(&group);
    if (argc > 1)
        run_out_of_contexts(map);
    bindmap_free(&map);
    MPI_Finalize();
    return 0;
}
