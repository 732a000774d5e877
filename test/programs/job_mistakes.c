/* Makes the mistakes of faulty programs, and checks the errors. The command line names the cases.
 *
 * ROUNDS says how many seeded cases of each are tried, from the one numbered FIRST; with TRACE
 * set, each is printed. */
#include <sys/mman.h>
#include <unistd.h>

#include "programs/sample.h"
#include "support/random.h"

static int rank, size;
static long first_round, rounds;

static MPI_Comm comm_that_returns_errors(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    /* Leave the data of an earlier call in the queues, where a later call might wrongly find it. */
    struct plan earlier = plan_simple(ALLTOALL, size, 500);
    earlier.seed = 77;
    sample_run(&earlier, comm, BLOCKING);
    return comm;
}

static void trace(long round, const struct plan *plan)
{
    if (getenv("TRACE")) {
        fprintf(stderr, "round %ld, rank %d: ", round, rank);
        plan_print(plan, stderr);
    }
}

/* Pick two counts, the smaller first. Some pairs are far enough apart to select different
 * algorithms. */
static void pick_counts(uint64_t *seed, int counts[2])
{
    static const int pairs[][2] = {{2, 4},        {1, 25},     {3, 4096},    {100, 101},
                                   {5000, 20000}, {2, 600000}, {8192, 8193}, {70000, 150000}};
    memcpy(counts, pairs[below(seed, LENGTH(pairs))], sizeof *pairs);
}

/* One rank's count is wrong. With is_long, more is sent than there is room for, and otherwise
 * less. */
static void odd_counts(bool is_long)
{
    static const enum collective moving[] = {BCAST,   GATHER,   SCATTER,    ALLTOALL,  ALLGATHER,
                                             GATHERV, SCATTERV, ALLGATHERV, ALLTOALLV, ALLTOALLW};
    for (long round = first_round; round < first_round + rounds; round++) {
        uint64_t seed = (uint64_t) round << 32;
        int counts[2];
        pick_counts(&seed, counts);
        bool sends = below(&seed, 2), is_odd_longer = sends == is_long;
        struct plan plan =
            plan_simple(moving[round % (long) LENGTH(moving)], size, counts[!is_odd_longer]);
        plan.seed = seed, plan.is_plain = below(&seed, 3);
        plan.root = (int) below(&seed, (size_t) size);
        plan.odd.rank = (int) below(&seed, (size_t) size);
        plan.odd.count = counts[is_odd_longer];
        plan.odd.sends = sends, plan.odd.receives = !sends;
        if (plan_has(&plan, sends ? FROM_ROOT : TO_ROOT))
            plan.odd.rank = plan.root;
        else if (plan_has(&plan, FROM_ROOT | TO_ROOT) && plan.odd.rank == plan.root)
            plan.odd.rank = (plan.root + 1) % size;
        /* In a call that has no root, a rank with a wrong count often uses it on both sides. */
        if (is_long && !plan_has(&plan, FROM_ROOT | TO_ROOT) && below(&seed, 2))
            plan.odd.sends = plan.odd.receives = true;
        /* All ranks of an allgather must agree on the room for a block, which its sender fills. */
        bool gathers_all = plan.collective == ALLGATHER || plan.collective == ALLGATHERV;
        if (gathers_all && plan.odd.receives) {
            plan.count = counts[!is_long], plan.odd.count = counts[is_long];
            plan.odd.sends = true, plan.odd.receives = false;
        }
        if (rank == 0)
            trace(round, &plan);

        MPI_Comm comm = comm_that_returns_errors();
        struct sample *sample = sample_create(&plan, comm);
        int code = sample_call(sample, BLOCKING);
        bool is_truncated =
            sample_is_truncated(sample) && !(plan.collective == BCAST && rank == plan.root);
        if (error_class(code) != (is_truncated ? MPI_ERR_TRUNCATE : MPI_SUCCESS)) {
            fprintf(stderr, "round %ld: rank %d got class %d from ", round, rank,
                    error_class(code));
            plan_print(&plan, stderr);
        }
        CHECK(error_class(code) == (is_truncated ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
        CHECK(sample_is_right(sample, code));
        sample_free(sample);
        CHECK((sample_run_later_calls(comm) == MPI_SUCCESS) != (gathers_all && is_long));
        MPI_Comm_free(&comm);
    }
}

static void short_data(void)
{
    odd_counts(false);
}

static void long_data(void)
{
    odd_counts(true);
}

/* Whether text contains "rank CALLER called NAME", with the name of plan's collective. A negative
 * caller matches any rank. */
static bool names_call(const char *text, int caller, const struct plan *plan)
{
    char words[64];
    int length = caller < 0
                     ? sprintf(words, " called %s", traits[plan->collective].name)
                     : sprintf(words, "rank %d called %s", caller, traits[plan->collective].name);
    for (; (text = strstr(text, words)); text++)
        if (strchr(" ,(", text[length]))
            return true;
    return false;
}

/* Whether the error's text describes both the call of odd_rank and that of the others. */
static bool names_both(int code, const struct plan *usual, int odd_rank, const struct plan *odd)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    if (getenv("TRACE") && code != MPI_SUCCESS)
        fprintf(stderr, "rank %d: %s\n", rank, text);
    if (strstr(text, "gave different counts to"))
        return usual->collective == odd->collective && strstr(text, traits[odd->collective].name);
    return strstr(text, "ranks disagree") && names_call(text, odd_rank, odd) &&
           names_call(text, -1, usual);
}

/* odd_rank makes the call odd, and the others make usual. A rank that runs ahead may learn of that
 * only in its next call. That call fails on all ranks, and other communicators keep working. */
static void disagree(long round, const struct plan *usual, int odd_rank, const struct plan *odd)
{
    if (rank == odd_rank || rank == (odd_rank + 1) % size)
        trace(round, rank == odd_rank ? odd : usual);
    MPI_Comm comm = comm_that_returns_errors();
    int code = sample_try(rank == odd_rank ? odd : usual, comm, BLOCKING);
    int later = sample_run_later_calls(comm);
    CHECK(later != MPI_SUCCESS);
    CHECK(total_of(names_both(code ? code : later, usual, odd_rank, odd)) > 0);
    CHECK(sample_run_later_calls(WORLD) == MPI_SUCCESS);
    MPI_Comm_free(&comm);
}

/* Pick a collective that has one of the wanted flags, or any collective if wanted is 0. */
static enum collective pick_collective(uint64_t *seed, unsigned wanted)
{
    for (;;) {
        enum collective collective = (enum collective) below(seed, COLLECTIVES);
        if (!wanted || traits[collective].flags & wanted)
            return collective;
    }
}

static void disagree_on(void (*change)(struct plan *odd, int other_count, uint64_t *seed),
                        unsigned wanted)
{
    for (long round = first_round; round < first_round + rounds; round++) {
        uint64_t seed = (uint64_t) round << 32 | wanted << 16;
        int counts[2];
        pick_counts(&seed, counts);
        size_t which = below(&seed, 2);
        struct plan usual = plan_simple(pick_collective(&seed, wanted), size, counts[which]);
        usual.root = (int) below(&seed, (size_t) size);
        struct plan odd = usual;
        change(&odd, counts[!which], &seed);
        disagree(round, &usual, (int) below(&seed, (size_t) size), &odd);
    }
}

static void change_call(struct plan *odd, int other_count, uint64_t *seed)
{
    odd->collective =
        (enum collective)((odd->collective + 1 + below(seed, COLLECTIVES - 1)) % COLLECTIVES);
    if (odd->count == 0 || below(seed, 2))
        odd->count = other_count;
    if (odd->collective == BARRIER)
        odd->count = 0;
}

static void change_root(struct plan *odd, int other_count, uint64_t *seed)
{
    (void) other_count;
    odd->root = (odd->root + 1 + (int) below(seed, (size_t) size - 1)) % size;
}

static void change_count(struct plan *odd, int other_count, uint64_t *seed)
{
    (void) seed;
    odd->count = other_count;
}

static void different_calls(void)
{
    disagree_on(change_call, 0);
}

static void different_roots(void)
{
    disagree_on(change_root, FROM_ROOT | TO_ROOT);
}

static void different_counts(void)
{
    disagree_on(change_count, REDUCES);
    struct plan usual = plan_simple(ALLGATHER, size, 4), odd = plan_simple(ALLGATHER, size, 5);
    disagree(0, &usual, 1, &odd);
}

/* With --reproducible, sums of doubles take a path of their own. The last rank gives another count,
 * or calls a scan. Rank 0 needs its data, and so must get an error in that very call. */
static void different_sums(void)
{
    static const int counts[][2] = {{4, 1}, {1, 4}, {50000, 3}, {3, 50000}, {4, 4}};
    static double in[50000], out[50000];
    for (size_t i = 0; i < LENGTH(counts); i++) {
        MPI_Comm comm = comm_that_returns_errors();
        int count = counts[i][rank == size - 1], length;
        int code = (rank == size - 1 && counts[i][0] == counts[i][1] ? MPI_Scan : MPI_Allreduce)(
            in, out, count, MPI_DOUBLE, MPI_SUM, comm);
        char text[MPI_MAX_ERROR_STRING];
        MPI_Error_string(code, text, &length);
        CHECK(rank > 0 || strstr(text, "ranks disagree"));
        CHECK(sample_run_later_calls(comm) != MPI_SUCCESS);
        MPI_Comm_free(&comm);
    }
}

/* Rank 2 makes another call, and the root takes its blocks away once it has the error. The last
 * rank joins at about that time, or long after it, and must not make the MPI read them. */
static void freed_after_error(void)
{
    enum {
        BLOCK = 4 << 20
    };
    static const unsigned delays[] = {0, 200, 500, 1000, 2000, 300000, 2500000};
    static char out[BLOCK];
    size_t bytes = (size_t) size * BLOCK;
    int counts[size], starts[size];
    for (int i = 0; i < size; i++)
        counts[i] = BLOCK, starts[i] = i * BLOCK;
    for (size_t i = 0; i < LENGTH(delays); i++) {
        MPI_Comm comm = comm_that_returns_errors();
        char *in = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(in != MAP_FAILED);
        if (rank == size - 1)
            usleep(delays[i]);
        int code = rank == 2
                       ? MPI_Scatter(in, BLOCK, MPI_BYTE, out, BLOCK, MPI_BYTE, 0, comm)
                       : MPI_Scatterv(in, counts, starts, MPI_BYTE, out, BLOCK, MPI_BYTE, 0, comm);
        CHECK(rank != 0 || code != MPI_SUCCESS);
        CHECK(mprotect(in, bytes, PROT_NONE) == 0);
        CHECK(sample_run_later_calls(WORLD) == MPI_SUCCESS);
        munmap(in, bytes);
        MPI_Comm_free(&comm);
    }
}

static void spoil(struct buffer *buffer, bool spoils_type)
{
    if (spoils_type)
        buffer->types[0] = MPI_DATATYPE_NULL;
    else
        buffer->small.counts[0] = -1;
}

/* Make the call with a negative count or a null type, and return the class of its error. */
static int call_badly(const struct plan *plan, MPI_Comm comm, enum form form)
{
    struct sample *sample = sample_create(plan, comm), spoilt = *sample;
    /* MPICH 4.0 crashes on a negative count in a reduction. */
    bool spoils_type = plan->seed % 2 || plan_has(plan, REDUCES);
    spoil(&spoilt.in, spoils_type);
    spoil(&spoilt.out, spoils_type);
    int code = sample_call(&spoilt, form);
    CHECK(code != MPI_SUCCESS && sample_is_right(sample, code));
    sample_free(sample);
    return error_class(code);
}

static void refuse(bool is_on_all)
{
    for (long round = first_round; round < first_round + rounds; round++) {
        uint64_t seed = (uint64_t) round << 32;
        struct plan plan = plan_simple((enum collective)(1 + round % (COLLECTIVES - 1)), size,
                                       below(&seed, 2) ? 3 : 50000);
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 50000000
        /* MPICH 5 refuses neither mistake in a reduction: it crashes on a null type, and does not
         * report a negative count. */
        if (plan_has(&plan, REDUCES))
            continue;
#endif
        plan.seed = scramble(seed), plan.root = (int) below(&seed, (size_t) size);
        MPI_Comm comm = comm_that_returns_errors();
        if (is_on_all || rank == (int) below(&seed, (size_t) size)) {
            trace(round, &plan);
            CHECK(call_badly(&plan, comm, BLOCKING) == call_badly(&plan, comm, PROFILING));
        }
        /* A refused call has no effect, so the rank can make it again with valid arguments. */
        sample_run(&plan, comm, BLOCKING);
        CHECK(sample_run_later_calls(comm) == MPI_SUCCESS);
        MPI_Comm_free(&comm);
    }
}

static void refused_on_one(void)
{
    refuse(false);
}

static void refused_on_all(void)
{
    refuse(true);
}

/* MPICH refuses a null buffer, so the rank can call again. Open MPI crashes on one. */
static void null_buffer(void)
{
    MPI_Comm comm = comm_that_returns_errors();
    int ones[] = {1, 1, 1}, offsets[] = {0, 1, 2}, all[3];
    CHECK(size == 3);
    if (rank == 0)
        CHECK(error_class(MPI_Allgatherv(&rank, 1, MPI_INT, NULL, ones, offsets, MPI_INT, comm)) ==
              MPI_ERR_BUFFER);
    CHECK(MPI_Allgatherv(&rank, 1, MPI_INT, all, ones, offsets, MPI_INT, comm) == MPI_SUCCESS);
    CHECK(memcmp(all, offsets, sizeof all) == 0);
    MPI_Comm_free(&comm);
}

/* A call that uses one buffer to send and to receive, without MPI_IN_PLACE, gets the same error or
 * result as from the MPI. */
static void same_buffers(void)
{
    static const enum collective tried[] = {ALLREDUCE, SCAN, EXSCAN, ALLGATHER,
                                            REDUCE_SCATTER_BLOCK};
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN); /* Open MPI raises this error there */
    for (size_t turn = 0; turn < 2 * LENGTH(tried); turn++) {
        struct plan plan = plan_simple(tried[turn / 2], size, turn % 2 ? 20 : 1);
        MPI_Comm comm = comm_that_returns_errors();
        struct sample *samples[2];
        int classes[2];
        trace((long) turn, &plan);
        for (int is_bindmap = 0; is_bindmap < 2; is_bindmap++) {
            plan.in_place = true;
            struct sample *sample = samples[is_bindmap] = sample_create(&plan, comm),
                          aliased = *sample;
            aliased.in = aliased.out, aliased.in_place = false;
            if (plan.collective == ALLGATHER)
                aliased.in.address = aliased.out.memory + aliased.out.block[rank].first;
            classes[is_bindmap] =
                error_class(sample_call(&aliased, is_bindmap ? BLOCKING : PROFILING));
        }
        CHECK(classes[0] == classes[1]);
        CHECK(memcmp(samples[0]->out.address, samples[1]->out.address, (size_t) plan.count * 4) ==
              0);
        CHECK(sample_run_later_calls(comm) == MPI_SUCCESS);
        sample_free(samples[0]);
        sample_free(samples[1]);
        MPI_Comm_free(&comm);
    }
}

/* Under the default error handler, these two end the job. */
static void fatal_long_bcast(void)
{
    static char text[1 << 16];
    MPI_Bcast(text, rank ? 8 : sizeof text, MPI_CHAR, 0, WORLD);
}

static void fatal_different_calls(void)
{
    struct plan plan = plan_simple(rank ? BARRIER : ALLREDUCE, size, 1);
    sample_try(&plan, WORLD, BLOCKING);
}

int main(int argc, char **argv)
{
    static const struct test_case mistakes[] = {CASE(short_data),       CASE(long_data),
                                                CASE(different_calls),  CASE(different_roots),
                                                CASE(different_counts), CASE(refused_on_one),
                                                CASE(refused_on_all),   CASE(same_buffers),
                                                CASE(fatal_long_bcast), CASE(fatal_different_calls),
                                                CASE(different_sums),   CASE(null_buffer),
                                                CASE(freed_after_error)};
    setvbuf(stderr, NULL, _IOLBF, 0);
    MPI_Init(&argc, &argv);
    rank = rank_in(WORLD), size = size_of(WORLD);
    first_round = number_from_environment("FIRST", 0),
    rounds = number_from_environment("ROUNDS", 20);
    elements_create();
    run_cases(mistakes, LENGTH(mistakes), argv + 1);
    elements_free();
    return MPI_Finalize();
}
