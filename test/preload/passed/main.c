/* The main program and the log of `passed FOLDER [threads]`; see passed.h. It runs on four ranks,
 * each of which writes its log to FOLDER/RANK. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "preload/passed/passed.h"

/* MPICH 3 crashes or hangs on a negative count in some nonblocking collectives. */
#if defined MPICH && MPI_VERSION < 4
#define REFUSES_COLLECTIVES false
#else
#define REFUSES_COLLECTIVES true
#endif

int rank, input[ROOM], output[ROOM];
MPI_Status statuses[4];

static FILE *log_file;
static int handler_calls;

/* ---- The log ---- */

bool log_call(const char *name, int code)
{
    int class;
    MPI_Error_class(code, &class);
    fprintf(log_file, "\n%s class %d handler %d", name, class, handler_calls);
    /* MPICH 5 returns MPI_SUCCESS from a failed call once a user's handler has run. */
    bool has_succeeded = code == MPI_SUCCESS && !handler_calls;
    handler_calls = 0;
    return has_succeeded;
}

void log_number(int number)
{
    fprintf(log_file, " %d", number);
}

void log_output(void)
{
    for (int i = 0; i < ROOM; i++) {
        if (output[i] != -rank - 1)
            fprintf(log_file, " %d=%d", i, output[i]);
        output[i] = -rank - 1;
    }
}

void log_statuses(int count)
{
    for (MPI_Status *status = statuses; status < statuses + count; status++) {
        int bytes = 0, is_cancelled = 0;
        MPI_Get_count(status, MPI_BYTE, &bytes);
        MPI_Test_cancelled(status, &is_cancelled);
        fprintf(log_file, " [source %d tag %d error %d bytes %d cancelled %d]", status->MPI_SOURCE,
                status->MPI_TAG, status->MPI_ERROR != MPI_SUCCESS, bytes, is_cancelled);
    }
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        statuses[i] = (MPI_Status){.MPI_SOURCE = 77, .MPI_TAG = 77, .MPI_ERROR = 77};
}

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void) comm, (void) code;
    handler_calls++;
}

/* ---- The rounds ---- */

/* A type of one int that reaches the array from MPI_BOTTOM. */
static MPI_Datatype absolute(const int *array)
{
    MPI_Aint address;
    MPI_Datatype type;
    MPI_Get_address(array, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

static void call_all(struct round round, bool has_collectives, bool has_windows)
{
    fprintf(log_file, "\nround: %s", round.name);
    call_messages(&round);
    if (has_collectives)
        call_collectives(&round);
    if (has_collectives && has_windows)
        call_neighbours(&round);
    if (has_windows)
        call_windows(&round);
}

static void call_rounds(MPI_Comm comm, MPI_Comm inter)
{
    const struct round plain = {"plain",
                                comm,
                                input,
                                MPI_INT,
                                output,
                                MPI_INT,
                                2,
                                1,
                                (rank + 1) % RANKS,
                                (rank + RANKS - 1) % RANKS};
    call_all(plain, true, true);
    call_requests(&plain);

    struct round round = plain;
    round.name = "intercommunicator", round.comm = inter, round.to = round.from = rank % 2;
    round.root = rank > 1 ? 1 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
    call_all(round, true, false);
    call_requests(&round);

    round = plain;
    round.name = "MPI_BOTTOM", round.send = round.buffer = MPI_BOTTOM;
    round.send_type = absolute(input), round.type = absolute(output);
    call_all(round, true, true);
    MPI_Type_free(&round.send_type);
    MPI_Type_free(&round.type);

    round = plain;
    round.name = "MPI_PROC_NULL", round.to = round.from = MPI_PROC_NULL;
    call_all(round, false, true);

    round = plain;
    round.name = "empty", round.count = 0;
    call_all(round, true, true);

    round.name = "refused", round.count = -1;
    call_all(round, REFUSES_COLLECTIVES, false);
}

int main(int argc, char **argv)
{
    int provided = 0, code = argc > 2 ? MPI_Init_thread(&argc, &argv, MPI_THREAD_SINGLE, &provided)
                                      : MPI_Init(&argc, &argv);
    char path[4096];
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(path, sizeof path, "%s/%d", argv[1], rank);
    if (!(log_file = fopen(path, "w")))
        return EXIT_FAILURE;
    setvbuf(log_file, NULL, _IOLBF, 0);
    log_call(argc > 2 ? "MPI_Init_thread" : "MPI_Init", code);
    log_number(provided);
    for (int i = 0; i < ROOM; i++)
        input[i] = 100 * rank + i, output[i] = -rank - 1;
    log_statuses(0);

    MPI_Errhandler handler;
    MPI_Comm comm, half, inter;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_split(comm, rank / 2, rank, &half);
    LOG(Intercomm_create, half, 0, comm, rank < 2 ? 2 : 0, 1, &inter);
    MPI_Comm_set_errhandler(inter, handler);
    MPI_Errhandler_free(&handler);
    call_rounds(comm, inter);
    make_communicators(comm, inter);
    make_windows(comm);
    snprintf(path, sizeof path, "%s/data", argv[1]);
    call_files(comm, path);
    LOG(Pcontrol, 2, "a region");
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
    MPI_Comm_free(&comm);
    fputs("\nend\n", log_file);
    fclose(log_file);
    return MPI_Finalize();
}
