/* Collectives beside the MPI's progress, on threads, and on communicators that come and go. It runs
 * under `bindmap run`, and the command line names the cases to run. */
#include <pthread.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include "coll/job.h"
#include "support/session.h"

static int rank, size;
static char *program;

/* A served barrier must let the MPI make progress. With a long message and then with a nonblocking
 * barrier, rank 1 cannot enter it until rank 0, which is already inside, has made progress. */
static void progress(void)
{
    enum {
        COUNT = 1 << 20
    };
    int *data = allocate_filled(2 * sizeof(int) * COUNT, rank);
    MPI_Datatype gaps;
    MPI_Type_vector(COUNT, 1, 2, MPI_INT, &gaps);
    MPI_Type_commit(&gaps);
    MPI_Request request = MPI_REQUEST_NULL, decoy;
    SERVED(Barrier, WORLD);
    /* bindmap makes progress by probing. An unreceived message of the program's must not stop
     * that. */
    MPI_Isend(&size, 1, MPI_INT, rank, 32767, WORLD, &decoy);
    if (rank == 0)
        MPI_Isend(data, 1, gaps, 1, 0, WORLD, &request);
    if (rank == 1)
        MPI_Recv(data, 1, gaps, 0, 0, WORLD, MPI_STATUS_IGNORE);
    SERVED(Barrier, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(rank != 1 || data[2 * COUNT - 2] == 0);
    MPI_Recv(data, 1, MPI_INT, rank, 32767, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&decoy, MPI_STATUS_IGNORE);
    CHECK(data[0] == size);

    MPI_Ibarrier(WORLD, &request);
    if (rank == 1)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    SERVED(Barrier, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&gaps);
    free(data);
}

/* Rank 0 always arrives last, so it never waits in a collective. Its message still needs it to make
 * progress there. */
static void latecomer(void)
{
    enum {
        COUNT = 1 << 15
    };
    int *data = allocate_filled(2 * sizeof(int) * COUNT, rank), is_done = 0;
    MPI_Datatype gaps;
    MPI_Type_vector(COUNT, 1, 2, MPI_INT, &gaps);
    MPI_Type_commit(&gaps);
    MPI_Request request = MPI_REQUEST_NULL;
    SERVED(Barrier, WORLD);
    if (rank == 0)
        MPI_Isend(data, 1, gaps, 1, 0, WORLD, &request);
    if (rank == 1)
        MPI_Irecv(data, 1, gaps, 0, 0, WORLD, &request);
    for (int turn = 0; !is_done; turn++) {
        CHECK(turn < 5000);
        is_done = rank == 0 && usleep(500) == 0;
        if (rank != 0)
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        SERVED(Bcast, &is_done, 1, MPI_INT, 1, WORLD);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&gaps);
    free(data);
}

/* Rank 0 waits in a barrier while it is the target of a one-sided operation. */
static void passive_rma(void)
{
    MPI_Win window;
    int *cell = allocate_filled(64, 0), five = 5;
    MPI_Win_create(cell, 64, sizeof *cell, MPI_INFO_NULL, WORLD, &window);
    SERVED(Barrier, WORLD);
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Accumulate(&five, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
        MPI_Win_unlock(0, window);
    }
    SERVED(Barrier, WORLD);
    MPI_Win_free(&window);
    CHECK(*cell == (rank ? 0 : 5));
    free(cell);
}

static void *use_communicators(void *parent)
{
    for (int round = 0; round < 4; round++) {
        MPI_Comm comm;
        MPI_Comm_dup(*(MPI_Comm *) parent, &comm);
        for (int i = 0; i < 100; i++)
            CHECK(sum_ranks(comm));
        MPI_Comm_free(&comm);
    }
    return NULL;
}

static void threads(void)
{
    MPI_Comm comms[3];
    pthread_t ids[3];
    for (int i = 0; i < 3; i++)
        PMPI_Comm_split(WORLD, 0, i % 2 ? -rank : rank, &comms[i]);
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&ids[i], NULL, use_communicators, &comms[i]) == 0);
    sum_ranks(WORLD);
    for (int i = 0; i < 3; i++) {
        pthread_join(ids[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Check that the peak memory has grown by at most limit KiB. There is no limit under
 * AddressSanitizer, which holds on to freed memory and finds leaks itself. */
static void check_growth(long before, long limit)
{
#ifdef __SANITIZE_ADDRESS__
    limit = 1 << 30;
#endif
    CHECK(peak_kib() - before <= limit);
}

/* Make and free many communicators, in each way that bindmap can learn of one. The MPI reuses their
 * handles, also for communicators with another order of ranks. Memory must not grow. */
static void churn(void)
{
    CHECK(sum_ranks(WORLD));
    long before = 0, mapped = 0;
    MPI_Group groups[2];
    MPI_Comm_group(WORLD, &groups[0]);
    MPI_Group_range_incl(groups[0], 1, (int[][3]){{size - 1, 0, -1}}, &groups[1]);
    for (int i = 0; i < 10000; i++) {
        MPI_Comm comm;
        int root = rank, is_reversed = i % 3 == 0;
        if (i % 4 == 3)
            MPI_Comm_create_group(WORLD, groups[is_reversed], 0, &comm);
        else
            (i % 2 ? MPI_Comm_split : PMPI_Comm_split)(WORLD, 0, is_reversed ? -rank : rank, &comm);
        CHECK(i % 2 || sum_ranks(comm));
        SERVED(Bcast, &root, 1, MPI_INT, 0, comm);
        CHECK(root == (is_reversed ? size - 1 : 0));
        (i % 5 ? PMPI_Comm_free : MPI_Comm_free)(&comm);
        if (i == 1000)
            before = peak_kib(), mapped = shared_mappings("").kib;
    }
    MPI_Group_free(&groups[1]);
    MPI_Group_free(&groups[0]);
    check_growth(before, 2048);
    CHECK(shared_mappings("").kib <=
          mapped + 512L * size); /* the last queues may still be in use */
}

/* More communicators than the budget has queues for. Integer sums on the rest are passed on, but
 * floating-point sums are always served, so that their bits do not depend on the budget. */
static void many_alive(void)
{
    static MPI_Comm comms[1000];
    /* Use fewer if ranks may outnumber the CPUs, where an MPI that spins is very slow. */
    int served = 0, count = size == 2 ? 1000 : 150;
    CHECK(sum_ranks(WORLD));
    for (int i = 0; i < count; i++) {
        MPI_Comm_dup(WORLD, &comms[i]);
        served += sum_ranks(comms[i]);
    }
    CHECK(served > 0 && served < 100);
    CHECK(shared_mappings("").kib <= (16 << 10) * size + 1024);
    for (int i = 0; i < count; i++) {
        double one = 1, sum;
        SERVED(Allreduce, &one, &sum, 1, MPI_DOUBLE, MPI_SUM, comms[i]);
        CHECK(sum == size);
        MPI_Comm_free(&comms[i]);
    }
    comms[0] = unseen_dup(WORLD);
    CHECK(sum_ranks(comms[0]));
    MPI_Comm_free(&comms[0]);
}

/* Fill a small /dev/shm with communicators; the MPI must still have room for its own messages. */
static void small_shm(void)
{
    MPI_Comm comms[40];
    CHECK(sum_ranks(WORLD));
    for (int i = 0; i < 40; i++) {
        MPI_Comm_dup(WORLD, &comms[i]);
        sum_ranks(comms[i]);
    }
    struct statvfs space;
    CHECK(statvfs("/dev/shm", &space) == 0 && space.f_bavail * space.f_frsize >= 24 << 20);
    char *data = allocate_filled((size_t) size << 17, 1);
    PMPI_Alltoall(MPI_IN_PLACE, 0, MPI_BYTE, data, 1 << 17, MPI_BYTE, WORLD);
    free(data);
    for (int i = 0; i < 40; i++)
        MPI_Comm_free(&comms[i]);
}

/* Setting up a communicator needs no free file descriptor. */
static void descriptors(void)
{
    struct rlimit old;
    getrlimit(RLIMIT_NOFILE, &old);
    MPI_Comm comms[8];
    for (int i = 0; i < 8; i++)
        comms[i] = unseen_dup(WORLD);
    int lowest_free = dup(0);
    close(lowest_free);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t) lowest_free, old.rlim_max}) == 0);
    for (int i = 0; i < 8; i++)
        CHECK(sum_ranks(comms[i]));
    CHECK(setrlimit(RLIMIT_NOFILE, &old) == 0);
    for (int i = 0; i < 8; i++)
        MPI_Comm_free(&comms[i]);
}

static int sum_in_callback(MPI_Comm comm, int key, void *value, void *extra)
{
    (void) key, (void) value, (void) extra;
    bool is_finalizing = comm == MPI_COMM_SELF;
    CHECK(sum_ranks(is_finalizing ? WORLD : comm) == is_finalizing);
    if (is_finalizing && rank == 0)
        puts("finalizing");
    return MPI_SUCCESS;
}

/* Collectives in attribute callbacks. One in MPI_Comm_free is passed on by all ranks, whether their
 * attribute is older or newer than bindmap's. One in MPI_Finalize is still served. */
static void callbacks(void)
{
    int key;
    MPI_Comm comm = unseen_dup(WORLD);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, sum_in_callback, &key, NULL);
    if (rank % 2)
        MPI_Comm_set_attr(comm, key, NULL);
    CHECK(sum_ranks(comm));
    if (rank % 2 == 0)
        MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free(&comm);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

static void merge_and_sum(MPI_Comm inter, int is_child)
{
    MPI_Comm merged;
    CHECK(!IS_SERVED(Barrier, inter));
    MPI_Intercomm_merge(inter, is_child, &merged);
    CHECK(sum_ranks(merged));
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&inter);
}

static void spawn(void)
{
    MPI_Comm inter;
    CHECK(sum_ranks(WORLD));
    MPI_Comm_spawn(program, MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, WORLD, &inter, MPI_ERRCODES_IGNORE);
    merge_and_sum(inter, 0);
}

/* One short and one long call. The script reads from the statistics what became of them. */
static void two_bcasts(void)
{
    static int data[1000];
    long served = IS_SERVED(Bcast, data, 1, MPI_INT, 0, WORLD);
    served += 2 * IS_SERVED(Bcast, data, 1000, MPI_INT, 0, WORLD);
    CHECK(total_of(served) == served * size);
}

/* Make one random call, and check the last element of its result. stamp differs for each call, so
 * that data from an earlier call would show. */
static void mixed_call(uint64_t *seed, int64_t stamp, int64_t *in, int64_t *out)
{
    int count = (int) any_size(seed, below(seed, 100) ? 16 : 4096), last = count - 1;
    int root = (int) below(seed, (size_t) size);
    MPI_Datatype type = MPI_INT64_T;
    for (int block = 0; block < size; block++)
        in[block * count + last] = stamp + rank;
    int64_t sum = stamp * size + size * (size - 1) / 2, *from_root = &out[root * count + last];
    switch (below(seed, 16)) {
    case 0:
        SERVED(Bcast, in, count, type, root, WORLD);
        CHECK(in[last] == stamp + root);
        break;
    case 1:
        SERVED(Reduce, in, out, count, type, MPI_SUM, root, WORLD);
        CHECK(rank != root || out[last] == sum);
        break;
    case 2:
        SERVED(Allreduce, in, out, count, type, MPI_SUM, WORLD);
        CHECK(out[last] == sum);
        break;
    case 3:
        SERVED(Gather, in, count, type, out, count, type, root, WORLD);
        CHECK(rank != root || out[last] == stamp);
        break;
    case 4:
        SERVED(Scatter, in, count, type, out, count, type, root, WORLD);
        CHECK(out[last] == stamp + root);
        break;
    case 5:
        SERVED(Allgather, in, count, type, out, count, type, WORLD);
        CHECK(*from_root == stamp + root);
        break;
    case 6:
        SERVED(Alltoall, in, count, type, out, count, type, WORLD);
        CHECK(*from_root == stamp + root);
        break;
    case 7:
        SERVED(Reduce_scatter_block, in, out, count, type, MPI_SUM, WORLD);
        CHECK(out[last] == sum);
        break;
    default:
        SERVED(Barrier, WORLD);
    }
}

/* Make SOAK_CALLS random calls, or 1000. If the variable is set, memory must not grow after the
 * first tenth of them. */
static void soak(void)
{
    const char *setting = getenv("SOAK_CALLS");
    long calls = setting ? strtol(setting, NULL, 10) : 1000, before = 0;
    int64_t *in = allocate_filled((size_t) size << 15, 0),
            *out = allocate_filled((size_t) size << 15, 0);
    uint64_t seed = 0;
    for (long i = 0; i < calls; i++) {
        mixed_call(&seed, i, in, out);
        before = i == calls / 10 ? peak_kib() : before;
    }
    if (setting)
        check_growth(before, 256);
    free(out);
    free(in);
}

static int use_a_session(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Comm comm = open_session(&session);
    CHECK(sum_ranks(comm));
    MPI_Comm_free(&comm);
    return MPI_Session_finalize(&session);
#else
    return 77;
#endif
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(progress),    CASE(passive_rma), CASE(threads),
                                             CASE(churn),       CASE(many_alive),  CASE(small_shm),
                                             CASE(descriptors), CASE(callbacks),   CASE(spawn),
                                             CASE(two_bcasts),  CASE(soak),        CASE(latecomer)};
    if (argc > 1 && strcmp(argv[1], "session") == 0)
        return use_a_session();
    int level =
        argc > 1 && strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    program = argv[0], rank = rank_in(WORLD), size = size_of(WORLD);
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        merge_and_sum(parent, 1);
    run_cases(cases, LENGTH(cases), argv + 1);
    return MPI_Finalize();
}
