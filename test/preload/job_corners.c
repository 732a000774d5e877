/* job_corners CASE...: legal uses of rare corners of MPI. Each case checks its own result. */
#include <sys/mman.h>

#include "preload/collectives.h"
#include "support/session.h"

static int rank, size;

/* ---- Calls that go to the MPI ---- */

/* An intercommunicator between ranks 0 and 1 and all the others. */
static MPI_Comm two_groups(void)
{
    MPI_Comm group, inter;
    MPI_Comm_split(WORLD, rank < 2, rank, &group);
    MPI_Intercomm_create(group, 0, WORLD, rank < 2 ? 2 : 0, 1, &inter);
    return inter;
}

static void inter_bcast(void)
{
    int value = rank == 1 ? 42 : -1, root = rank > 1 ? 1 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Bcast(&value, 1, MPI_INT, root, two_groups());
    CHECK(value == (rank == 0 ? -1 : 42));
}

/* The rank that takes no part gives other arguments than the rest. */
static void inter_reduce(void)
{
    MPI_Comm inter = two_groups();
    int one = 1, sum = 0;
    if (rank == 1)
        MPI_Reduce(NULL, NULL, 0, MPI_DATATYPE_NULL, MPI_SUM, MPI_PROC_NULL, inter);
    else
        MPI_Reduce(&one, &sum, 1, MPI_INT, MPI_SUM, rank ? 0 : MPI_ROOT, inter);
    MPI_Barrier(inter);
    CHECK(rank || sum == size - 2);
}

static void waitall_persistent(void)
{
#if MPI_VERSION >= 4
    int one = 1, sum = 0;
    MPI_Request request;
    MPI_Status status;
    MPI_Allreduce_init(&one, &sum, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    MPI_Startall(1, &request);
    MPI_Waitall(1, &request, &status);
    MPI_Request_free(&request);
    CHECK(sum == size);
#endif
}

/* Over 2 GiB. Only the first and the last page of the root's buffer take memory. */
static void long_bcast(void)
{
    int count = (1 << 28) + 1024;
    double *data = calloc((size_t) count, sizeof *data);
    CHECK(data);
    data[0] = data[count - 1] = rank + 1;
    MPI_Bcast(data, count, MPI_DOUBLE, 0, WORLD);
    CHECK(data[0] == 1 && data[count - 1] == 1);
    free(data);
}

/* ---- Served calls ---- */

/* A sum that uses its first operand as scratch space, as MPI allows. */
static void add_and_spoil(void *first, void *second, int *count, MPI_Datatype *type)
{
    (void) type;
    for (int i = 0, *in = first, *out = second; i < *count; in[i++] = -1)
        out[i] += in[i];
}

static void scratch_operand(void)
{
    static int own[40000], sum[40000];
    MPI_Op op;
    MPI_Op_create(add_and_spoil, 1, &op);
    for (int round = 0; round < 60; round++) {
        int count = round % 3 ? round : 40000, last = count - 1,
            ranks = round % 2 ? rank + 1 : size;
        own[last] = rank + 1;
        (round % 2 ? MPI_Scan : MPI_Allreduce)(own, sum, count, MPI_INT, op, WORLD);
        CHECK(sum[last] == ranks * (ranks + 1) / 2 && own[last] == rank + 1);
    }
    MPI_Op_free(&op);
}

/* In place, only the start of the buffer gets the result. */
static void in_place_rest(void)
{
    for (int is_even = 0; is_even < 2; is_even++) {
        int counts[MAX_RANKS], data[MAX_RANKS * MAX_RANKS], total = 0, first = 0;
        for (int other = 0; other < size; other++) {
            first = other == rank ? total : first;
            total += counts[other] = is_even ? 2 : other + 1;
        }
        for (int i = 0; i < total; i++)
            data[i] = 10 * i + rank;
        if (is_even)
            MPI_Reduce_scatter_block(MPI_IN_PLACE, data, 2, MPI_INT, MPI_MAX, WORLD);
        else
            MPI_Reduce_scatter(MPI_IN_PLACE, data, counts, MPI_INT, MPI_MAX, WORLD);
        for (int i = 0; i < total; i++)
            CHECK(data[i] == (i < counts[rank] ? 10 * (first + i) + size - 1 : 10 * i + rank));
    }
}

/* A call that the root gets an error for can be made again. */
static void retry(void)
{
    int one = 1, sum = 0;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    CHECK(rank || MPI_Reduce(&one, &one, 1, MPI_INT, MPI_SUM, 0, WORLD) != MPI_SUCCESS);
    CHECK(!MPI_Reduce(&one, &sum, 1, MPI_INT, MPI_SUM, 0, WORLD) && !MPI_Barrier(WORLD));
    CHECK(rank || sum == size);
}

/* The ranks give different counts with the same sum. The usual message would describe both calls in
 * the same words, so the error must say that the counts differ. */
static void equal_calls(void)
{
    int in[3] = {0}, out[3], length;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    int code = MPI_Reduce_scatter(in, out, (int[]){1 + rank, 2 - rank}, MPI_INT, MPI_SUM, WORLD);
    MPI_Error_string(code, text, &length);
    CHECK(strstr(text, "ranks 0 and 1 gave different counts to MPI_Reduce_scatter"));
}

/* Ranks that send nothing give MPI_DATATYPE_NULL as their type. */
static void no_type(void)
{
    int seven = 7, all = 0, counts[MAX_RANKS] = {1}, offsets[MAX_RANKS] = {0};
    MPI_Allgatherv(&seven, counts[rank], rank ? MPI_DATATYPE_NULL : MPI_INT, &all, counts, offsets,
                   MPI_INT, WORLD);
    MPI_Barrier(WORLD);
    CHECK(all == 7);
}

/* mlockall gives pages to all that is mapped. A small /dev/shm must still have room for a
 * window. */
static void locked_memory(void)
{
    MPI_Win window;
    char *table;
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    MPI_Barrier(WORLD);
    MPI_Win_allocate_shared(rank ? 0 : 8 << 20, 1, MPI_INFO_NULL, WORLD, &table, &window);
    if (rank == 0)
        memset(table, 1, 8 << 20);
    MPI_Win_free(&window);
}

/* A sum has the same bits on far more communicators than there are queues for. */
static void same_bits(void)
{
    double terms[] = {1e16, 1, -1e16, 1}, first = 0, sum;
    for (int i = 0; i < 600; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(WORLD, &copy);
        MPI_Allreduce(&terms[rank % 4], &sum, 1, MPI_DOUBLE, MPI_SUM, copy);
        first = i ? first : sum;
        CHECK(sum == first);
    }
}

static void address_space(void)
{
    call_all(WORLD);
    long kib = shared_mappings("").kib;
    CHECK(kib > 0 && kib <= 512 * size + 1024);
}

#ifdef MPI_SESSION_NULL
/* Later communicators of a session share the first one's map, and so map only their own queues. */
static int from_group(void)
{
    MPI_Session session;
    MPI_Comm first = open_session(&session), comms[10];
    MPI_Group group;
    MPI_Comm_group(first, &group);
    int before = shared_mappings("").count;
    bool is_first = rank_in(first) == 0;
    for (int i = 0; i < 10; i++) {
        MPI_Comm_create_from_group(group, "again", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comms[i]);
        call_all(comms[i]);
    }
    CHECK(shared_mappings("").count <= before + 10);
    for (int i = 0; i < 10; i++)
        MPI_Comm_free(&comms[i]);
    MPI_Group_free(&group);
    MPI_Comm_free(&first);
    if (is_first)
        puts("from_group");
    return MPI_Session_finalize(&session);
}
#endif

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(inter_bcast),   CASE(inter_reduce),    CASE(waitall_persistent),
        CASE(long_bcast),    CASE(scratch_operand), CASE(in_place_rest),
        CASE(retry),         CASE(equal_calls),     CASE(no_type),
        CASE(locked_memory), CASE(same_bits),       CASE(address_space)};
#ifdef MPI_SESSION_NULL
    if (argc > 1 && !strcmp(argv[1], "from_group"))
        return from_group();
#endif
    MPI_Init(&argc, &argv);
    rank = rank_in(WORLD), size = size_of(WORLD);
    run_cases(cases, LENGTH(cases), argv + 1);
    return MPI_Finalize();
}
