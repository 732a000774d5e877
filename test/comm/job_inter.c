/* Tests intercommunicators inside one job: between groups that share a job table, between groups
 * that must send theirs, and with damaged messages. */
#include "map/address_table.h"
#include "map/wire.h"
#include "support/remote.h"

/* The linker's --wrap sends the messages between the groups' leaders through this file, so that one
 * can be damaged on its way out. */
static enum {
    INTACT,
    CUT,
    OTHER_VERSION
} damage;
static int countdown; /* messages before the damaged one */
static int sent[16];  /* the size of each message */
static int sent_count;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(PMPI_Sendrecv) __real_PMPI_Sendrecv, __wrap_PMPI_Sendrecv;
int __wrap_PMPI_Sendrecv(const void *out, int size, MPI_Datatype type, int to, int tag, void *in,
                         int room, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
                         MPI_Status *status)
{
    struct bm_wire_header *copy = malloc((size_t) size);
    CHECK(copy);
    memcpy(copy, out, (size_t) size);
    sent[sent_count++ % 16] = size;
    if (damage && countdown-- == 0) {
        size -= damage == CUT ? 8 : 0;
        copy->version += damage == OTHER_VERSION;
    }
    int code = __real_PMPI_Sendrecv(copy, size, type, to, tag, in, room, in_type, from, in_tag,
                                    comm, status);
    free(copy);
    return code;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* The index, among the messages that a leader sends, of the one that carries its group's map. */
enum {
    PAYLOAD = 4
};

static struct place own;
static MPI_Comm half;
static bool is_upper;

static bindmap_status_t create(const bindmap_t *local, MPI_Comm *intercomm, bindmap_inter_t **inter)
{
    sent_count = 0;
    return bindmap_inter_create(local, 0, MPI_COMM_WORLD, is_upper ? 0 : 2, 5, intercomm, inter);
}

/* Create, attach to and merge an intercommunicator. is_short says that the groups share a job
 * table, so that the map's message is short and needs no new segment. */
static void check_creation(const bindmap_t *local, bool is_short)
{
    MPI_Comm intercomm;
    bindmap_inter_t *inter;
    int segments = mapped_segments();
    CHECK_OK(create(local, &intercomm, &inter));
    check_inter(inter, intercomm, local, half, own);
    CHECK(bm_address_table_count() == 1);
    CHECK(rank_in(half) > 0 || (sent[PAYLOAD] <= 64) == is_short);
    bool shares_node = bindmap_node_size(local, bindmap_node(local, rank_in(half))) > 1;
    CHECK(mapped_segments() - segments ==
          (!is_short && shares_node && !bindmap_segment_error(local)));

    /* The program's pending receive is left alone. */
    bindmap_inter_t *again;
    MPI_Request request;
    int value = -1;
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, intercomm, &request);
    CHECK_OK(bindmap_inter_attach(local, intercomm, &again));
    check_inter(again, intercomm, local, half, own);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(value == -1);
    bindmap_inter_free(&again);
    check_failure(
        MPI_COMM_WORLD,
        bindmap_inter_attach(rank_in(MPI_COMM_WORLD) == 3 ? NULL : local, intercomm, &again),
        BINDMAP_ERR_ARGUMENT);

    MPI_Comm merged;
    bindmap_t *map;
    CHECK_OK(bindmap_inter_merge(inter, 1, &merged, &map));
    CHECK(is_upper || rank_in(merged) == rank_in(half));
    check_map(map, merged, own);
    bindmap_free(&map);
    bindmap_inter_free(&inter);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&intercomm);
}

static void check_damaged_messages(const bindmap_t *local)
{
    for (int i = 0; i < 4; i++) {
        MPI_Comm intercomm = MPI_COMM_NULL;
        bindmap_inter_t *inter = NULL;
        damage = !is_upper ? INTACT : i % 2 ? CUT : OTHER_VERSION;
        countdown = i < 2 ? 0 : PAYLOAD;
        check_failure(MPI_COMM_WORLD, create(local, &intercomm, &inter), BINDMAP_ERR_PROTOCOL);
        CHECK(!inter && intercomm == MPI_COMM_NULL);
        CHECK(strstr(bindmap_last_error(), i % 2 ? "cut short" : "version"));
    }
    damage = INTACT;
}

static void refuse_bad_arguments(const bindmap_t *derived, const bindmap_t *fresh)
{
    MPI_Comm intercomm;
    bindmap_inter_t *inter;
    check_failure(MPI_COMM_WORLD,
                  bindmap_inter_create(derived, 0, MPI_COMM_WORLD, 99, 5, &intercomm, &inter),
                  BINDMAP_ERR_ARGUMENT);
    const bindmap_t *mixed = rank_in(MPI_COMM_WORLD) == 1 ? fresh : derived;
    check_failure(MPI_COMM_WORLD, create(mixed, &intercomm, &inter), BINDMAP_ERR_ARGUMENT);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    own = pretend(0);
    is_upper = rank_in(MPI_COMM_WORLD) % 4 >= 2;
    MPI_Comm_split(MPI_COMM_WORLD, is_upper, 0, &half);
    bindmap_t *world;
    bindmap_t *derived;
    bindmap_t *fresh;
    CHECK_OK(bindmap_create(MPI_COMM_WORLD, 0, &world));
    CHECK_OK(bindmap_derive(world, half, &derived));
    CHECK_OK(bindmap_create(half, 0, &fresh));
    check_creation(derived, true);
    check_creation(fresh, false);
    check_creation(is_upper ? fresh : derived, false);
    refuse_bad_arguments(derived, fresh);
    check_damaged_messages(derived);
    check_damaged_messages(fresh);
    bindmap_free(&fresh);
    bindmap_free(&derived);
    bindmap_free(&world);
    CHECK(bm_address_table_count() == 0 && mapped_segments() == 0);
    MPI_Comm_free(&half);
    MPI_Finalize();
    return 0;
}
