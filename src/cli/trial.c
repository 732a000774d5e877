#include "cli/trial.h"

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

/* Larger buffers are rewritten before each call, as a program would have done: left alone, they
 * would stay in the reader's cache. */
#define REWRITE_BYTES 4096

/* Of each of a rank's three buffers, where they hold a block for every rank. */
#define MAX_BUFFER_BYTES ((uint64_t) 32 << 20)

static const uint64_t sizes[] = {8,     32,        120,    512,     2000,    8 << 10,
                                 32000, 128 << 10, 500000, 2 << 20, 8000000, 16 << 20};

/* ---- Buffers ---- */

/* The doubles in a buffer of blocks. */
static size_t length_of(const struct cli_trials *trials, struct cli_trial trial,
                        enum bm_blocks blocks)
{
    return (blocks == BM_BLOCKS_ONE ? 1 : (size_t) trials->size) * trial.bytes / sizeof(double);
}

/* Whole numbers, so that a sum is exact in any order. */
static void fill(const struct cli_trials *trials, struct cli_trial trial, int seed)
{
    int length = (int) length_of(trials, trial, bm_collectives[trial.collective].send);
    double first = 1e7 * (trials->rank % 1000) + trials->rank + seed;
    for (int i = 0; i < length; i++)
        trials->send[i] = first + i;
    int count = (int) (trial.bytes / sizeof(double));
    int step = bm_collectives[trial.collective].send == BM_BLOCKS_TYPED ? (int) trial.bytes : count;
    for (int rank = 0; bm_varies(trial.collective) && rank < trials->size; rank++) {
        trials->counts[rank] = count;
        trials->offsets[rank] = rank * step;
        trials->types[rank] = MPI_DOUBLE;
    }
}

static bindmap_status_t allocate(struct cli_trials *trials)
{
    uint64_t bytes = trials->max_bytes * (uint64_t) trials->size;
    if (bytes > MAX_BUFFER_BYTES)
        bytes = MAX_BUFFER_BYTES;
    trials->send = malloc(bytes);
    trials->recv = malloc(bytes);
    trials->expected = malloc(bytes);
    trials->counts = calloc((size_t) trials->size, sizeof(int));
    trials->offsets = calloc((size_t) trials->size, sizeof(int));
    trials->types = calloc((size_t) trials->size, sizeof(MPI_Datatype));
    return trials->send && trials->recv && trials->expected && trials->counts && trials->offsets &&
                   trials->types
               ? BINDMAP_OK
               : bm_fail_memory();
}

/* ---- The job ---- */

static int read_max_size(struct cli_trials *trials)
{
    const char *text = trials->max_size;
    uint64_t largest = sizes[sizeof sizes / sizeof *sizes - 1];
    trials->max_bytes = largest;
    if (text && (!bm_rules_number(&text, &trials->max_bytes) || *text ||
                 trials->max_bytes < sizes[0] || trials->max_bytes > largest))
        return cli_fail(CLI_USAGE, "--max-size: '%s' is not a size from 8 to 16M",
                        trials->max_size);
    return CLI_OK;
}

int cli_trials_open(struct cli_trials *trials)
{
    trials->selection.source.needs_mpi = true;
    if (!trials->rounds)
        trials->rounds = DEFAULT_ROUNDS;
    int code = read_max_size(trials);
    if (code == CLI_OK)
        code = cli_selection_open(&trials->selection);
    if (code != CLI_OK)
        return code;
    trials->rank = bindmap_rank(trials->selection.job.map);
    trials->size = bindmap_size(trials->selection.job.map);
    if (trials->selection.traits.ranks == 1)
        return cli_fail(CLI_USAGE, "no two ranks share a node, so there is nothing to time; start "
                                   "this with mpiexec -n 2 or more");
    bindmap_status_t status = bm_comm_agree(WORLD, allocate(trials));
    return cli_status(status == BINDMAP_OK ? bm_coll_prepare(WORLD) : status, NULL);
}

int cli_trials_close(struct cli_trials *trials, int code)
{
    free(trials->send);
    free(trials->recv);
    free(trials->expected);
    free(trials->counts);
    free(trials->offsets);
    free(trials->types);
    return cli_selection_close(&trials->selection, code);
}

static void print_progress(const struct cli_trials *trials, enum bm_collective collective)
{
    int done = 0, all = 0;
    for (enum bm_collective other = 0; other < BM_COLLECTIVES; other++) {
        all += trials->selection.is_wanted[other];
        done += trials->selection.is_wanted[other] && other < collective;
    }
    fprintf(stderr, "bindmap: timing %s (%d of %d)\n", bm_collective_name(collective), done + 1,
            all);
}

int cli_trials_begin(const struct cli_trials *trials, enum bm_collective collective,
                     struct cli_trial list[CLI_MAX_SIZES])
{
    if (!trials->selection.is_wanted[collective])
        return 0;
    if (trials->rank == 0)
        print_progress(trials, collective);
    int count = 0;
    if (collective == BM_BARRIER)
        list[count++] = (struct cli_trial){collective, 0};
    for (size_t i = 0; collective != BM_BARRIER && i < sizeof sizes / sizeof *sizes; i++) {
        struct cli_trial trial = {collective, sizes[i]};
        if (trial.bytes <= trials->max_bytes &&
            bm_volume(collective, trial.bytes, trials->size) <= MAX_BUFFER_BYTES)
            list[count++] = trial;
    }
    return count;
}

/* ---- Calls ---- */

/* Each collective by its own short path, as under the preload. */
static int serve(enum bm_collective collective, const struct bm_args *args)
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

/* Gives whether bindmap served the call. MPI's errors are fatal on this communicator. */
static bool call(const struct cli_trials *trials, struct cli_trial trial, bool is_host, int root,
                 double *recv)
{
    struct bm_buffer_args side = {trials->send,    (int) (trial.bytes / sizeof(double)),
                                  MPI_DOUBLE,      trials->counts,
                                  trials->offsets, trials->types};
    struct bm_args args = {side, side, MPI_SUM, root, WORLD, false};
    if (trial.collective != BM_BCAST || trials->rank != root)
        args.receive.address = recv;
    if (!is_host && serve(trial.collective, &args) != BM_COLL_PASS)
        return true;
    bm_call_mpi(trial.collective, &args);
    return false;
}

static enum cli_verdict check_root(const struct cli_trials *trials, struct cli_trial trial,
                                   int root)
{
    size_t bytes =
        length_of(trials, trial, bm_collectives[trial.collective].receive) * sizeof(double);
    fill(trials, trial, root);
    memset(trials->expected, 0xff, bytes);
    memset(trials->recv, 0xff, bytes);
    call(trials, trial, true, root, trials->expected);
    if (!call(trials, trial, false, root, trials->recv))
        return CLI_NOT_SERVED;
    /* A host may use the buffers of ranks that get no result as scratch space. */
    enum bm_flow flow = bm_collectives[trial.collective].flow;
    if (flow == BM_FLOW_ALL_TO_ROOT ? trials->rank != root
                                    : flow == BM_FLOW_TO_HIGHER && trials->rank == 0)
        return CLI_RIGHT;
    return memcmp(trials->expected, trials->recv, bytes) ? CLI_WRONG : CLI_RIGHT;
}

enum cli_verdict cli_trial_check(const struct cli_trials *trials, struct cli_trial trial,
                                 enum bm_algorithm algorithm)
{
    if (!bm_coll_force(WORLD, trial.collective, algorithm))
        return CLI_NOT_SERVED;
    int first = (int) check_root(trials, trial, 0);
    int last = (int) check_root(trials, trial, trials->size - 1);
    int worst = first > last ? first : last;
    PMPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, WORLD);
    return (enum cli_verdict) worst;
}

/* ---- Timing ---- */

/* This rank's seconds a call over one round, whose roots rotate from first. */
static double time_round(const struct cli_trials *trials, struct cli_trial trial,
                         enum bm_algorithm algorithm, int first, int calls)
{
    bool is_host = algorithm == BM_ALGORITHM_MPI;
    if (!is_host)
        bm_coll_force(WORLD, trial.collective, algorithm);
    int batch = trial.bytes > REWRITE_BYTES ? 1 : calls;
    double seconds = 0;
    for (int i = first; i < first + calls;) {
        fill(trials, trial, i);
        PMPI_Barrier(WORLD);
        double start = PMPI_Wtime();
        for (int end = i + batch; i < end; i++)
            call(trials, trial, is_host, i % trials->size, trials->recv);
        seconds += PMPI_Wtime() - start;
    }
    return seconds / calls;
}

/* The calls that fill a round. Finding out also warms the algorithm up. */
static int calls_in_round(const struct cli_trials *trials, struct cli_trial trial,
                          enum bm_algorithm algorithm)
{
    int calls = 2;
    for (; calls < MAX_CALLS; calls *= 2) {
        double start = PMPI_Wtime();
        time_round(trials, trial, algorithm, 0, calls);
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

void cli_trial_time(const struct cli_trials *trials, struct cli_trial trial,
                    const enum bm_algorithm *algorithms, int count, double *seconds)
{
    double samples[BM_ALGORITHMS][CLI_MAX_ROUNDS];
    int calls[BM_ALGORITHMS], rounds = trials->rounds;
    for (int i = 0; i < count; i++)
        calls[i] = calls_in_round(trials, trial, algorithms[i]);
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++)
            samples[i][round] =
                time_round(trials, trial, algorithms[i], round * calls[i], calls[i]);
    for (int i = 0; i < count; i++) {
        PMPI_Allreduce(MPI_IN_PLACE, samples[i], rounds, MPI_DOUBLE, MPI_MAX, WORLD);
        qsort(samples[i], (size_t) rounds, sizeof(double), compare_doubles);
        seconds[i] = samples[i][rounds / 2];
    }
}
