/* Collectives on GPU buffers, to be run under `bindmap run`. Odd ranks keep their buffers on a mock
 * GPU, whose memory faults unless it is the MPI that touches it. DRIVER is a build of mock_gpu.c.
 *
 *   job_gpu DRIVER */
#include <sys/mman.h>

#include "coll/job.h"

#define ROOM ((size_t) 5 << 20)

static int *device;

static void set_access(bool is_open)
{
    CHECK(mprotect(device, ROOM, is_open ? PROT_READ | PROT_WRITE : PROT_NONE) == 0);
}

/* Like a GPU-aware MPI, this one can reach the GPU's memory in its messages, but not in
 * MPI_Pack. */
int PMPI_Sendrecv(const void *in, int in_count, MPI_Datatype in_type, int to, int in_tag, void *out,
                  int out_count, MPI_Datatype out_type, int from, int out_tag, MPI_Comm comm,
                  MPI_Status *status)
{
    __typeof__(PMPI_Sendrecv) *real = (__typeof__(real)) dlsym(RTLD_NEXT, "PMPI_Sendrecv");
    set_access(true);
    int code = real(in, in_count, in_type, to, in_tag, out, out_count, out_type, from, out_tag,
                    comm, status);
    set_access(false);
    return code;
}

static void check_sum(int *data, int count, MPI_Comm comm, bool is_served)
{
    int size = size_of(comm);
    set_access(true);
    for (int i = 0; i < count; i++)
        data[i] = i;
    set_access(false);
    CHECK(IS_SERVED(Allreduce, MPI_IN_PLACE, data, count, MPI_INT, MPI_SUM, comm) == is_served);
    CHECK(IS_SERVED(Bcast, data, count, MPI_INT, 1, comm) == is_served);
    set_access(true);
    for (int i = 0; i < count; i++)
        CHECK(data[i] == i * size);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    around_passed_call = set_access;
    int *on_cpu = allocate_filled(ROOM, 0), *data = on_cpu;
    device = mmap(NULL, ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    check_sum(on_cpu, 1, WORLD, true);

    /* The driver is loaded only after MPI_COMM_WORLD has been set up. */
    if (rank_in(WORLD) % 2) {
        void *driver = dlopen(argv[1], RTLD_NOW);
        CHECK(driver);
        *(uintptr_t *) dlsym(driver, "mock_start") = (uintptr_t) device;
        *(uintptr_t *) dlsym(driver, "mock_end") = (uintptr_t) device + ROOM;
        data = device;
    }
    check_sum(data, 1, WORLD, true);
    check_sum(data, 20000, WORLD, true);
    check_sum(data, 1100000, WORLD, false);

    MPI_Comm later;
    MPI_Comm_dup(WORLD, &later);
    check_sum(data, 10, later, true);
    check_sum(data, 20000, later, false);
    check_sum(on_cpu, 20000, later, true);
    MPI_Comm_free(&later);
    free(on_cpu);
    return MPI_Finalize();
}
