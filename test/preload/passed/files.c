/* Every call of MPI-IO that is intercepted. Each rank has its own stretch of one file. */
#include "preload/passed/passed.h"

#define DATA input, 2, MPI_INT
#define RESULT output, 2, MPI_INT

static MPI_File file;

static void log_read(void)
{
    log_output();
    log_statuses(0);
}

/* Make a nonblocking call, and wait for it. */
#define AND_WAIT(...)                                                                              \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        if (SIZED(__VA_ARGS__, &request))                                                          \
            LOG(Wait, &request, MPI_STATUS_IGNORE);                                                \
    } while (0)

static void write_own_stretch(void)
{
    SIZED(File_write, file, DATA, statuses);
    SIZED(File_write_all, file, DATA, statuses);
    AND_WAIT(File_iwrite, file, DATA);
    AND_WAIT(File_iwrite_all, file, DATA);
    SIZED(File_write_all_begin, file, DATA);
    LOG(File_write_all_end, file, input, statuses);
    SIZED(File_write_at, file, 10, DATA, statuses);
    SIZED(File_write_at_all, file, 12, DATA, statuses);
    AND_WAIT(File_iwrite_at, file, 14, DATA);
    AND_WAIT(File_iwrite_at_all, file, 16, DATA);
    SIZED(File_write_at_all_begin, file, 18, DATA);
    LOG(File_write_at_all_end, file, input, statuses);
    SIZED(File_write, file, input, -1, MPI_INT, statuses);
}

static void read_own_stretch(void)
{
    SIZED(File_read, file, RESULT, statuses), log_read();
    SIZED(File_read_all, file, RESULT, statuses), log_read();
    AND_WAIT(File_iread, file, RESULT);
    log_read();
    AND_WAIT(File_iread_all, file, RESULT);
    log_read();
    SIZED(File_read_all_begin, file, RESULT);
    LOG(File_read_all_end, file, output, statuses), log_read();
    SIZED(File_read_at, file, 10, RESULT, statuses), log_read();
    SIZED(File_read_at_all, file, 12, RESULT, statuses), log_read();
    AND_WAIT(File_iread_at, file, 14, RESULT);
    log_read();
    AND_WAIT(File_iread_at_all, file, 16, RESULT);
    log_read();
    SIZED(File_read_at_all_begin, file, 18, RESULT);
    LOG(File_read_at_all_end, file, output, statuses), log_read();
}

/* Only rank 0 makes the calls whose order among the ranks would depend on timing. */
static void use_shared_pointer(MPI_Comm comm)
{
    SIZED(File_write_ordered, file, DATA, statuses);
    SIZED(File_write_ordered_begin, file, DATA);
    LOG(File_write_ordered_end, file, input, statuses);
    MPI_Barrier(comm);
    if (rank == 0) {
        SIZED(File_write_shared, file, DATA, statuses);
        AND_WAIT(File_iwrite_shared, file, DATA);
    }
    MPI_Barrier(comm);
    LOG(File_seek_shared, file, 0, MPI_SEEK_SET);
    SIZED(File_read_ordered, file, RESULT, statuses), log_read();
    SIZED(File_read_ordered_begin, file, RESULT);
    LOG(File_read_ordered_end, file, output, statuses), log_read();
    MPI_Barrier(comm);
    if (rank == 0) {
        SIZED(File_read_shared, file, RESULT, statuses), log_read();
        AND_WAIT(File_iread_shared, file, RESULT);
        log_read();
    }
}

static void view_from(int ints)
{
    LOG(File_set_view, file, ints * (MPI_Offset) sizeof(int), MPI_INT, MPI_INT, "native",
        MPI_INFO_NULL);
}

void call_files(MPI_Comm comm, const char *path)
{
    LOG(File_open, comm, "missing/data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    LOG(File_open, comm, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
        MPI_INFO_NULL, &file);
    LOG(File_set_size, file, 16);
    LOG(File_preallocate, file, 1024);
    view_from(rank * ROOM);
    write_own_stretch();
    LOG(File_sync, file);
    view_from(rank * ROOM);
    read_own_stretch();
    view_from(0);
    use_shared_pointer(comm);
    LOG(File_close, &file);
}
