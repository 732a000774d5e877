/* Every one-sided transfer, in every kind of epoch. No two transfers touch the same int. */
#include "preload/passed/passed.h"

#define ORIGIN round->send, round->count, round->send_type
#define RESULT(AT) output + (AT), round->count, MPI_INT
#define TARGET(AT) round->to, (AT), round->count, MPI_INT

static MPI_Win window;
static int *exposed;

/* Add what the others have written here to the output. */
static void log_epoch(MPI_Comm comm)
{
    MPI_Barrier(comm);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
    for (int i = 0; i < ROOM / 2; i++)
        output[ROOM / 2 + i] = exposed[i];
    MPI_Win_unlock(rank, window);
    log_output();
    MPI_Barrier(comm);
}

static void transfer(const struct round *round)
{
    SIZED(Put, ORIGIN, TARGET(0), window);
    SIZED(Get, RESULT(0), TARGET(2), window);
    SIZED(Accumulate, ORIGIN, TARGET(4), MPI_SUM, window);
    SIZED(Get_accumulate, input, round->count, MPI_INT, RESULT(2), TARGET(6), MPI_SUM, window);
    LOG(Fetch_and_op, input, output + 4, MPI_INT, round->to, 8, MPI_SUM, window);
    LOG(Put, input, -1, MPI_INT, TARGET(0), window);
}

static void transfer_by_requests(const struct round *round)
{
    MPI_Request requests[4];
    SIZED(Rput, ORIGIN, TARGET(10), window, &requests[0]);
    SIZED(Rget, RESULT(6), TARGET(12), window, &requests[1]);
    SIZED(Raccumulate, ORIGIN, TARGET(14), MPI_SUM, window, &requests[2]);
    SIZED(Rget_accumulate, input, round->count, MPI_INT, RESULT(8), TARGET(16), MPI_SUM, window,
          &requests[3]);
    LOG(Waitall, 4, requests, MPI_STATUSES_IGNORE);
    LOG(Compare_and_swap, input, input + 1, output + 10, MPI_INT, round->to, 18, window);
}

static void use_active_target(const struct round *round)
{
    LOG(Win_fence, 0, window);
    transfer(round);
    LOG(Win_fence, MPI_MODE_NOSUCCEED, window);
    log_epoch(round->comm);

    MPI_Group all;
    MPI_Comm_group(round->comm, &all);
    for (int tests = 0, flag; tests < 2; tests++) {
        LOG(Win_post, all, 0, window);
        LOG(Win_start, all, 0, window);
        transfer(round);
        LOG(Win_complete, window);
        if (tests)
            UNTIL(flag, Win_test, window, &flag);
        else
            LOG(Win_wait, window);
        log_epoch(round->comm);
    }
    MPI_Group_free(&all);
}

static void use_passive_target(const struct round *round)
{
    int target = (rank + 1) % RANKS;
    LOG(Win_lock, MPI_LOCK_SHARED, target, 0, window);
    transfer(round);
    LOG(Win_flush_local, target, window);
    LOG(Win_flush, target, window);
    LOG(Win_unlock, target, window);
    log_epoch(round->comm);

    LOG(Win_lock_all, 0, window);
    transfer_by_requests(round);
    LOG(Win_flush_local_all, window);
    LOG(Win_flush_all, window);
    LOG(Win_unlock_all, window);
    log_epoch(round->comm);
}

void call_windows(const struct round *round)
{
    LOG(Win_allocate, sizeof output, sizeof *output, MPI_INFO_NULL, round->comm, &exposed, &window);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    for (int i = 0; i < ROOM; i++)
        exposed[i] = 1000 * rank + i;
    MPI_Barrier(round->comm);
    use_active_target(round);
    use_passive_target(round);
    LOG(Win_free, &window);
}

void make_windows(MPI_Comm comm)
{
    if (LOG(Win_create, output, sizeof output, sizeof *output, MPI_INFO_NULL, comm, &window))
        LOG(Win_free, &window);
    if (LOG(Win_allocate_shared, sizeof output, sizeof *output, MPI_INFO_NULL, comm, &exposed,
            &window))
        LOG(Win_free, &window);
    if (LOG(Win_create_dynamic, MPI_INFO_NULL, comm, &window))
        LOG(Win_free, &window);
}
