/* Times bindmap's collectives (MPI_X) against the MPI's own (PMPI_X), in alternating rounds.
 *
 *   mpiexec -n 2 --bind-to core bindmap run -- bench/collectives [OPTION...]
 *
 *   -t TABLE   node (the default), variants or network: the collectives, sizes and way of timing
 *   -a         every collective, at the table's sizes
 *   -b         with -t network, use the MPI's barrier after bindmap's calls too
 *   -c NAME    one collective
 *   -s BYTES   one size
 *   -r ROUNDS  9 by default
 *   -m         first spawn a child and merge with it
 *   -w GBITS   the links' rate in Gbit/s; adds the least time that this rate allows ("wire"),
 *              and bindmap's time divided by it ("over")
 *
 * The root changes with every call. Short calls are timed in a batch. A long call is timed alone,
 * after its input has been rewritten. With -t network, every call is timed alone and is followed by
 * a barrier, so that data still in flight counts, and a size is that of a rank's largest buffer,
 * not of a block. A round counts as the time of its slowest rank, and the median round is printed,
 * in microseconds. */
#include <ctype.h>
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REWRITE_FROM 16384
#define MAX_ROUNDS 101
#define MAX_RANKS 1024

enum {
    NODE = 1,
    VARIANTS = 2,
    NETWORK = 4
};

static const struct table {
    const char *name;
    unsigned bit;
    long sizes[11];
} tables[] = {{"node", NODE, {8, 72, 512, 3000, 16384, 65536, 200000, 1048576, 5000000, 16777216}},
              {"variants", VARIANTS, {16, 128, 1000, 9000, 72000}},
              {"network", NETWORK, {96, 48000, 2400000}}};

static struct {
    const char *only;
    bool all, mpi_barrier;
    long size, rounds;
    double gbits;
} options = {.rounds = 9};

static const struct table *table = tables;
static MPI_Comm comm;
static int rank, ranks, nodes, root;
static double *in, *out;
static int count, counts[MAX_RANKS], displs[MAX_RANKS], byte_displs[MAX_RANKS];
static MPI_Datatype types[MAX_RANKS];

/* Each line of COLLECTIVES has a collective's name, the tables that include it, whether its send
 * and its receive buffer hold a block for each rank, WIRE, and its arguments. WIRE is the data that
 * crosses the busiest link in one direction, as a multiple of a rank's largest buffer. FAR is the
 * fraction of the ranks that are on other nodes. */
#define FAR ((nodes - 1.0) / nodes)
#define SUM MPI_DOUBLE, MPI_SUM
#define IN in, count, MPI_DOUBLE
#define OUT out, count, MPI_DOUBLE
#define EACH(buffer) buffer, counts, displs, MPI_DOUBLE
#define TYPED(buffer) buffer, counts, byte_displs, types
/* clang-format off */
#define COLLECTIVES(X)                                                                             \
  /*  name       tables            blocks in, out  WIRE  arguments */                              \
    X(Barrier,   NODE,               false, false, 0, comm)                                        \
    X(Bcast,     NODE | NETWORK,     false, false, 1, IN, root, comm)                              \
    X(Reduce,    NODE | NETWORK,     false, false, 1, in, out, count, SUM, root, comm)             \
    X(Allreduce, NODE | NETWORK,     false, false, 2 * FAR, in, out, count, SUM, comm)             \
    X(Allgather, NODE | NETWORK,     false, true,  FAR, IN, OUT, comm)                             \
    X(Alltoall,  NODE | NETWORK,     true,  true,  FAR * ranks / nodes, IN, OUT, comm)             \
    X(Alltoallv, VARIANTS | NETWORK, true,  true,  FAR * ranks / nodes, EACH(in), EACH(out), comm) \
    X(Alltoallw, 0,                  true,  true,  FAR * ranks / nodes, TYPED(in), TYPED(out), comm) \
    X(Gather,    NETWORK,            false, true,  FAR, IN, OUT, root, comm)                       \
    X(Scatter,   0,                  true,  false, FAR, IN, OUT, root, comm)                       \
    X(Gatherv,   VARIANTS,           false, true,  FAR, IN, EACH(out), root, comm)                 \
    X(Scatterv,  VARIANTS,           true,  false, FAR, EACH(in), OUT, root, comm)                 \
    X(Allgatherv, VARIANTS,          false, true,  FAR, IN, EACH(out), comm)                       \
    X(Reduce_scatter_block, 0,       true,  false, FAR, in, out, count, SUM, comm)                 \
    X(Reduce_scatter, VARIANTS,      true,  false, FAR, in, out, counts, SUM, comm)                \
    X(Scan,      VARIANTS,           false, false, 1, in, out, count, SUM, comm)                   \
    X(Exscan,    0,                  false, false, 1, in, out, count, SUM, comm)
/* clang-format on */

#define FUNCTIONS(NAME, TABLES, SENDS_EACH, RECEIVES_EACH, WIRE, ...)                              \
    static int call_##NAME(bool ours)                                                              \
    {                                                                                              \
        return ours ? MPI_##NAME(__VA_ARGS__) : PMPI_##NAME(__VA_ARGS__);                          \
    }                                                                                              \
    static double wire_##NAME(void)                                                                \
    {                                                                                              \
        return WIRE;                                                                               \
    }
COLLECTIVES(FUNCTIONS)

#define ROW(NAME, TABLES, SENDS_EACH, RECEIVES_EACH, ...)                                          \
    {#NAME, TABLES, SENDS_EACH, RECEIVES_EACH, call_##NAME, wire_##NAME},
static struct collective {
    char name[24];
    unsigned tables;
    bool sends_each, receives_each;
    int (*call)(bool ours);
    double (*wire)(void);
} collectives[] = {COLLECTIVES(ROW)};

static void set_counts(const struct collective *collective, long bytes)
{
    count = (int) (bytes / 8);
    if (table->bit == NETWORK && (collective->sends_each || collective->receives_each))
        count = (count + ranks - 1) / ranks;
    for (int i = 0; i < ranks; i++) {
        counts[i] = count;
        displs[i] = i * count;
        byte_displs[i] = (int) (8L * displs[i]);
        types[i] = MPI_DOUBLE;
    }
}

/* Time one round, and return the seconds per call on the slowest rank. */
static double time_round(const struct collective *collective, int calls, bool ours)
{
    int batch = 8L * count < REWRITE_FROM && table->bit != NETWORK ? calls : 1;
    double total = 0;
    for (int done = 0; done < calls; done += batch) {
        for (long i = 0; i < (long) count * (collective->sends_each ? ranks : 1); i++)
            in[i] = done;
        PMPI_Barrier(comm);
        double start = PMPI_Wtime();
        for (int i = 0; i < batch; i++) {
            root = root + 1 < ranks ? root + 1 : 0;
            collective->call(ours);
        }
        if (table->bit == NETWORK)
            call_Barrier(ours && !options.mpi_barrier);
        total += PMPI_Wtime() - start;
    }
    PMPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_MAX, comm);
    return total / calls;
}

/* Warm up, and return how many calls make a round. On a node, a round lasts about a millisecond and
 * is long enough for every rank to be the root. */
static int calls_in_round(const struct collective *collective, bool ours)
{
    if (table->bit == NETWORK) {
        time_round(collective, 1, ours);
        return time_round(collective, 1, ours) < 5e-3 ? ranks : 1;
    }
    bool is_brief = ours && 8L * count < REWRITE_FROM;
    time_round(collective, is_brief ? 64 : ranks, ours);
    int calls = ranks * (int) fmin(1 + 1e-3 / time_round(collective, ranks, ours) / ranks, 1000);
    return is_brief && calls < 200 ? 200 : calls;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *) a, y = *(const double *) b;
    return (x > y) - (x < y);
}

/* Set median[0] to the MPI's time and median[1] to ours. */
static void time_case(const struct collective *collective, int rounds, double median[2])
{
    double times[2][MAX_ROUNDS];
    int calls[2];
    for (int ours = 0; ours < 2; ours++)
        calls[ours] = calls_in_round(collective, ours);
    for (int round = 0; round < rounds; round++)
        for (int ours = 0; ours < 2; ours++) {
            root = round * 5 % ranks;
            times[ours][round] = time_round(collective, calls[ours], ours);
        }
    for (int ours = 0; ours < 2; ours++) {
        qsort(times[ours], (size_t) rounds, sizeof(double), ascending);
        median[ours] = times[ours][rounds / 2];
    }
}

static MPI_Comm merge_with_child(char **argv)
{
    MPI_Comm inter, merged;
    MPI_Comm_get_parent(&inter);
    int is_child = inter != MPI_COMM_NULL;
    if (!is_child)
        MPI_Comm_spawn(argv[0], argv + 1, 1, MPI_INFO_NULL, 0, comm, &inter, MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(inter, is_child, &merged);
    MPI_Comm_disconnect(&inter);
    return merged;
}

static int count_nodes(void)
{
    MPI_Comm node;
    int local_rank, leaders;
    PMPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    PMPI_Comm_rank(node, &local_rank);
    PMPI_Comm_free(&node);
    PMPI_Allreduce(&(int){local_rank == 0}, &leaders, 1, MPI_INT, MPI_SUM, comm);
    return leaders;
}

/* Time and print one collective at one size. Returns the MPI's time divided by bindmap's. */
static double print_case(const struct collective *collective, long bytes)
{
    double median[2];
    set_counts(collective, bytes);
    time_case(collective, (int) options.rounds, median);
    if (rank == 0) {
        printf("%-20s %9ld %10.3f %10.3f %7.2f", collective->name, bytes, median[0] * 1e6,
               median[1] * 1e6, median[0] / median[1]);
        double wire =
            options.gbits > 0 ? collective->wire() * (double) bytes * 8e-9 / options.gbits : 0;
        if (wire > 5e-3) /* in a shorter time, a link can burst above its rate */
            printf(" %10.0f %7.2f", wire * 1e6, median[1] / wire);
        puts("");
        fflush(stdout);
    }
    return median[0] / median[1];
}

static void time_all(void)
{
    int cases = 0;
    double log_sum = 0, worst = INFINITY;
    if (rank == 0)
        printf("%-20s %9s %10s %10s %7s%s\n", "collective", "bytes", "MPI", "bindmap", "ratio",
               options.gbits > 0 ? "       wire    over" : "");
    for (size_t row = 0; row < sizeof collectives / sizeof *collectives; row++) {
        struct collective *collective = &collectives[row];
        collective->name[0] = (char) tolower(collective->name[0]);
        if (options.only ? strcmp(options.only, collective->name) != 0
                         : !options.all && !(collective->tables & table->bit))
            continue;
        bool is_barrier = collective->call == call_Barrier;
        const long *size =
            is_barrier || options.size ? (long[]){is_barrier ? 0 : options.size, 0} : table->sizes;
        do {
            double ratio = print_case(collective, *size);
            log_sum += log(ratio);
            worst = fmin(worst, ratio);
            cases++;
        } while (*++size);
    }
    if (rank == 0 && cases > 1)
        printf("geometric mean %.2f, worst %.2f\n", exp(log_sum / cases), worst);
}

static const struct table *find_table(const char *name)
{
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        if (strcmp(name, tables[i].name) == 0)
            return &tables[i];
    return NULL;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    comm = MPI_COMM_WORLD;
    for (int option; (option = getopt(argc, argv, "+abc:mr:s:t:w:")) != -1;) {
        if (option == 'a')
            options.all = true;
        if (option == 'b')
            options.mpi_barrier = true;
        if (option == 'c')
            options.only = optarg;
        if (option == 'm')
            comm = merge_with_child(argv);
        if (option == 'r')
            options.rounds = strtol(optarg, NULL, 10);
        if (option == 's')
            options.size = strtol(optarg, NULL, 10);
        if (option == 't')
            table = find_table(optarg);
        if (option == 'w')
            options.gbits = strtod(optarg, NULL);
        if (option == '?' || !table || options.rounds < 1 || options.rounds > MAX_ROUNDS ||
            options.size < 0 || options.size % 8)
            return MPI_Abort(comm, 2);
    }
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    nodes = count_nodes();
    long longest = options.size;
    for (const long *size = table->sizes; *size && !options.size; size++)
        longest = *size;
    in = calloc((size_t) longest + 8, (size_t) ranks);
    out = calloc((size_t) longest + 8, (size_t) ranks);
    if (!in || !out || ranks > MAX_RANKS)
        return MPI_Abort(comm, 3);
    time_all();
    free(out);
    free(in);
    if (comm != MPI_COMM_WORLD)
        MPI_Comm_free(&comm);
    return MPI_Finalize();
}
