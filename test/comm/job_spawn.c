/* Tests maps across jobs: spawn, merge, connect to the first children a second time through a port,
 * and spawn again from the merged group. The first argument is the generation, from 0. The first
 * generation also gets the hosts on which to spawn the other two. */
#include "map/address_table.h"
#include "support/remote.h"

struct group {
    MPI_Comm comm;
    bindmap_t *map;
};

static struct place own;

/* Attach to intercomm and merge its groups, with the older jobs first. jobs is the number of jobs
 * that this process must know of afterwards. */
static struct group join(struct group local, MPI_Comm intercomm, bool is_high, int jobs)
{
    bindmap_inter_t *inter;
    struct group merged;
    CHECK_OK(bindmap_inter_attach(local.map, intercomm, &inter));
    check_inter(inter, intercomm, local.map, local.comm, own);
    CHECK_OK(bindmap_inter_merge(inter, is_high, &merged.comm, &merged.map));
    check_map(merged.map, merged.comm, own);
    bindmap_form_t form;
    CHECK_OK(bindmap_form(merged.map, &form, NULL));
    CHECK(form == BINDMAP_FORM_MLUT && bm_address_table_count() == jobs);
    int first_remote = is_high ? 0 : size_of(local.comm);
    CHECK(bindmap_lupid(bindmap_inter_remote(inter), 0) == bindmap_lupid(merged.map, first_remote));
    bindmap_inter_free(&inter);
    return merged;
}

static void leave(struct group group)
{
    bindmap_free(&group.map);
    MPI_Comm_free(&group.comm);
}

static MPI_Comm spawn(char *program, MPI_Comm comm, char *generation, const char *host)
{
    MPI_Info info;
    MPI_Comm intercomm;
    MPI_Info_create(&info);
    MPI_Info_set(info, "host", host);
    MPI_Comm_spawn(program, (char *[]){generation, NULL}, 2, info, 0, comm, &intercomm,
                   MPI_ERRCODES_IGNORE);
    MPI_Info_free(&info);
    return intercomm;
}

static void meet_again(struct group world, struct group merged, bool is_child)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm intercomm;
    if (rank_in(merged.comm) == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, merged.comm);
    if (is_child)
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, world.comm, &intercomm);
    else
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, world.comm, &intercomm);
    leave(join(world, intercomm, is_child, 2));
    MPI_Comm_free(&intercomm);
    if (rank_in(merged.comm) == 0)
        MPI_Close_port(port);
}

int main(int argc, char **argv)
{
    MPI_Init(NULL, NULL);
    CHECK(argc == 4 || argc == 2);
    MPI_Comm intercomm;
    MPI_Comm_get_parent(&intercomm);
    int generation = (int) strtol(argv[1], NULL, 10);
    own = pretend(generation * 3);
    struct group world = {.comm = MPI_COMM_WORLD};
    CHECK_OK(bindmap_create(world.comm, 0, &world.map));

    if (generation == 2) {
        leave(join(world, intercomm, true, 3));
    } else {
        if (generation == 0)
            intercomm = spawn(argv[0], world.comm, "1", argv[2]);
        struct group merged = join(world, intercomm, generation == 1, 2);
        meet_again(world, merged, generation == 1);
        MPI_Comm second = spawn(argv[0], merged.comm, "2", generation == 0 ? argv[3] : "ignored");
        leave(join(merged, second, false, 3));
        CHECK(bm_address_table_count() == 2);
        MPI_Comm_free(&second);
        leave(merged);
    }
    CHECK(bm_address_table_count() == 1);
    if (rank_in(world.comm) == 0)
        printf("generation %d on node%d\n", generation, own.host);
    MPI_Comm_free(&intercomm);
    bindmap_free(&world.map);
    MPI_Finalize();
    return 0;
}
