/* Runs collectives through bindmap and through the MPI, to compare their results and times. */
#include "cli/mpi/measure.h"

#include <stdlib.h>
#include <string.h>

#include "coll/call/fast.h"
#include "coll/select/rules.h"
#include "coll/setup/lifecycle.h"
#include "comm/exchange.h"
#include "comm/record.h"
#include "util/error.h"

#define WORLD MPI_COMM_WORLD
#define DEFAULT_ROUNDS 9
#define ROUND_SECONDS 2e-3
#define MAX_CALLS 4096 /* in a round */

/* Send buffers above this size are rewritten before each call, as a program would do. Otherwise
 * their data would stay in the cache of the rank that reads it, and the call would look too
 * fast. */
#define REWRITE_BYTES 4096

/* The size limit of each of the buffers send, recv and expected. A case is skipped if a block for
 * every rank would not fit. */
#define MAX_BUFFER_BYTES ((uint64_t) 32 << 20)

static const uint64_t sizes[] = {8,     32,        120,    512,     2000,    8 << 10,
                                 32000, 128 << 10, 500000, 2 << 20, 8000000, 16 << 20};

/* ---- Buffers ---- */

/* The number of doubles in a buffer, which holds either one block or a block for each rank. */
static size_t buffer_length(const struct cli_measurement *measurement, struct cli_case one_case,
                            enum bm_blocks blocks)
{
    return (blocks == BM_BLOCKS_ONE ? 1 : (size_t) measurement->size) * one_case.bytes /
           sizeof(double);
}

/* Fill the send buffer, and the per-rank counts, offsets and types if the collective takes them.
 * The values are whole numbers, so that a sum is exact in any order. */
static void fill_buffers(const struct cli_measurement *measurement, struct cli_case one_case,
                         int seed)
{
    int length =
        (int) buffer_length(measurement, one_case, bm_collectives[one_case.collective].send);
    double first = 1e7 * (measurement->rank % 1000) + measurement->rank + seed;
    for (int i = 0; i < length; i++)
        measurement->send[i] = first + i;
    int count = (int) (one_case.bytes / sizeof(double));
    int step =
        bm_collectives[one_case.collective].send == BM_BLOCKS_TYPED ? (int) one_case.bytes : count;
    for (int rank = 0; bm_blocks_vary(one_case.collective) && rank < measurement->size; rank++) {
        measurement->counts[rank] = count;
        measurement->offsets[rank] = rank * step;
        measurement->types[rank] = MPI_DOUBLE;
    }
}

static bindmap_status_t allocate(struct cli_measurement *measurement)
{
    uint64_t bytes = measurement->max_bytes * (uint64_t) measurement->size;
    if (bytes > MAX_BUFFER_BYTES)
        bytes = MAX_BUFFER_BYTES;
    measurement->send = malloc(bytes);
    measurement->recv = malloc(bytes);
    measurement->expected = malloc(bytes);
    measurement->counts = calloc((size_t) measurement->size, sizeof(int));
    measurement->offsets = calloc((size_t) measurement->size, sizeof(int));
    measurement->types = calloc((size_t) measurement->size, sizeof(MPI_Datatype));
    return measurement->send && measurement->recv && measurement->expected && measurement->counts &&
                   measurement->offsets && measurement->types
               ? BINDMAP_OK
               : bm_fail_memory();
}

/* ---- The job ---- */

static int read_max_size(struct cli_measurement *measurement)
{
    const char *text = measurement->max_size;
    uint64_t largest = sizes[sizeof sizes / sizeof *sizes - 1];
    measurement->max_bytes = largest;
    if (text && (!bm_rules_number(&text, &measurement->max_bytes) || *text ||
                 measurement->max_bytes < sizes[0] || measurement->max_bytes > largest))
        return cli_fail(CLI_USAGE, "--max-size: '%s' is not a size from 8 to 16M",
                        measurement->max_size);
    return CLI_OK;
}

int cli_measurement_open(struct cli_measurement *measurement)
{
    measurement->selection.source.needs_mpi = true;
    if (!measurement->rounds)
        measurement->rounds = DEFAULT_ROUNDS;
    int code = read_max_size(measurement);
    if (code == CLI_OK)
        code = cli_selection_open(&measurement->selection);
    if (code != CLI_OK)
        return code;
    measurement->rank = bindmap_rank(measurement->selection.job.map);
    measurement->size = bindmap_size(measurement->selection.job.map);
    if (measurement->selection.traits.ranks == 1)
        return cli_fail(CLI_USAGE, "no two ranks share a node, so there is nothing to time; start "
                                   "this with mpiexec -n 2 or more");
    bindmap_status_t status = bm_comm_agree(WORLD, allocate(measurement));
    return cli_status(status == BINDMAP_OK ? bm_coll_prepare(WORLD) : status, NULL);
}

int cli_measurement_close(struct cli_measurement *measurement, int code)
{
    free(measurement->send);
    free(measurement->recv);
    free(measurement->expected);
    free(measurement->counts);
    free(measurement->offsets);
    free(measurement->types);
    return cli_selection_close(&measurement->selection, code);
}

static void print_progress(const struct cli_measurement *measurement, enum bm_collective collective)
{
    int done = 0, all = 0;
    for (enum bm_collective other = 0; other < BM_COLLECTIVES; other++) {
        all += measurement->selection.is_wanted[other];
        done += measurement->selection.is_wanted[other] && other < collective;
    }
    fprintf(stderr, "bindmap: timing %s (%d of %d)\n", bm_collective_name(collective), done + 1,
            all);
}

int cli_measurement_list_cases(const struct cli_measurement *measurement,
                               enum bm_collective collective, struct cli_case list[CLI_MAX_SIZES])
{
    if (!measurement->selection.is_wanted[collective])
        return 0;
    if (measurement->rank == 0)
        print_progress(measurement, collective);
    int count = 0;
    if (collective == BM_BARRIER)
        list[count++] = (struct cli_case){collective, 0};
    for (size_t i = 0; collective != BM_BARRIER && i < sizeof sizes / sizeof *sizes; i++) {
        struct cli_case one_case = {collective, sizes[i]};
        if (one_case.bytes <= measurement->max_bytes &&
            bm_volume(collective, one_case.bytes, measurement->size) <= MAX_BUFFER_BYTES)
            list[count++] = one_case;
    }
    return count;
}

/* ---- Calls ---- */

/* Call bindmap's collective. Each case passes a constant, so that the fast path is compiled for
 * that one collective, as it is in the preload's wrappers. */
static int call_bindmap(enum bm_collective collective, const struct bm_args *args)
{
    switch (collective) {
#define COLLECTIVE(ID, ...)                                                                        \
    case BM_##ID:                                                                                  \
        return bm_coll_call(BM_##ID, args);
#include "coll/collectives.def"
    default:
        return BM_COLL_PASS;
    }
}

/* Run one collective. It goes to the MPI if goes_to_mpi is set or bindmap passes it on. Returns
 * whether bindmap served it. Errors need no check, since they are fatal on MPI_COMM_WORLD. */
static bool call_collective(const struct cli_measurement *measurement, struct cli_case one_case,
                            bool goes_to_mpi, int root, double *recv)
{
    struct bm_buffer_args buffer = {measurement->send,    (int) (one_case.bytes / sizeof(double)),
                                    MPI_DOUBLE,           measurement->counts,
                                    measurement->offsets, measurement->types};
    struct bm_args args = {buffer, buffer, MPI_SUM, root, WORLD, false};
    if (one_case.collective != BM_BCAST || measurement->rank != root)
        args.receive.address = recv;
    if (!goes_to_mpi && call_bindmap(one_case.collective, &args) != BM_COLL_PASS)
        return true;
    bm_call_mpi(one_case.collective, &args);
    return false;
}

static enum cli_check_result check_with_root(const struct cli_measurement *measurement,
                                             struct cli_case one_case, int root)
{
    size_t bytes =
        buffer_length(measurement, one_case, bm_collectives[one_case.collective].receive) *
        sizeof(double);
    fill_buffers(measurement, one_case, root);
    memset(measurement->expected, 0xff, bytes);
    memset(measurement->recv, 0xff, bytes);
    call_collective(measurement, one_case, true, root, measurement->expected);
    if (!call_collective(measurement, one_case, false, root, measurement->recv))
        return CLI_NOT_SERVED;
    /* An MPI may use the receive buffer as scratch space on ranks that get no result. */
    enum bm_flow flow = bm_collectives[one_case.collective].flow;
    if (flow == BM_FLOW_ALL_TO_ROOT ? measurement->rank != root
                                    : flow == BM_FLOW_TO_HIGHER && measurement->rank == 0)
        return CLI_RIGHT;
    return memcmp(measurement->expected, measurement->recv, bytes) ? CLI_WRONG : CLI_RIGHT;
}

enum cli_check_result cli_case_check(const struct cli_measurement *measurement,
                                     struct cli_case one_case, enum bm_algorithm algorithm)
{
    if (!bm_coll_force(WORLD, one_case.collective, algorithm))
        return CLI_NOT_SERVED;
    int first = (int) check_with_root(measurement, one_case, 0);
    int last = (int) check_with_root(measurement, one_case, measurement->size - 1);
    int worst = first > last ? first : last;
    PMPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, WORLD);
    return (enum cli_check_result) worst;
}

/* ---- Timing ---- */

/* Time one round, and return this rank's mean seconds per call. The calls are numbered from first,
 * and a call's root is its number modulo the number of ranks. */
static double time_round(const struct cli_measurement *measurement, struct cli_case one_case,
                         enum bm_algorithm algorithm, int first, int calls)
{
    bool goes_to_mpi = algorithm == BM_ALGORITHM_MPI;
    if (!goes_to_mpi)
        bm_coll_force(WORLD, one_case.collective, algorithm);
    int batch = one_case.bytes > REWRITE_BYTES ? 1 : calls;
    double seconds = 0;
    for (int i = first; i < first + calls;) {
        fill_buffers(measurement, one_case, i);
        PMPI_Barrier(WORLD);
        double start = PMPI_Wtime();
        for (int end = i + batch; i < end; i++)
            call_collective(measurement, one_case, goes_to_mpi, i % measurement->size,
                            measurement->recv);
        seconds += PMPI_Wtime() - start;
    }
    return seconds / calls;
}

/* Find how many calls make a round last about ROUND_SECONDS. This also warms the algorithm up. */
static int calls_in_round(const struct cli_measurement *measurement, struct cli_case one_case,
                          enum bm_algorithm algorithm)
{
    int calls = 2;
    for (; calls < MAX_CALLS; calls *= 2) {
        double start = PMPI_Wtime();
        time_round(measurement, one_case, algorithm, 0, calls);
        double seconds = PMPI_Wtime() - start;
        PMPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
        if (seconds > ROUND_SECONDS / 2)
            break;
    }
    return calls;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *) a > *(const double *) b) -
           (*(const double *) a < *(const double *) b);
}

void cli_case_time(const struct cli_measurement *measurement, struct cli_case one_case,
                   const enum bm_algorithm *algorithms, int count, double *seconds)
{
    double samples[BM_ALGORITHMS][CLI_MAX_ROUNDS];
    int calls[BM_ALGORITHMS], rounds = measurement->rounds;
    for (int i = 0; i < count; i++)
        calls[i] = calls_in_round(measurement, one_case, algorithms[i]);
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++)
            samples[i][round] =
                time_round(measurement, one_case, algorithms[i], round * calls[i], calls[i]);
    for (int i = 0; i < count; i++) {
        PMPI_Allreduce(MPI_IN_PLACE, samples[i], rounds, MPI_DOUBLE, MPI_MAX, WORLD);
        qsort(samples[i], (size_t) rounds, sizeof(double), compare_doubles);
        seconds[i] = samples[i][rounds / 2];
    }
}
