/* Measures the bytes that hosts send each other for a broadcast of 1 MiB, by MPI_Bcast and by
 * PMPI_Bcast, averaged over all roots. traffic.sh runs this on hosts that each have their own eth0.
 * Each of the first HOSTS ranks must be on a different host, since those ranks read the
 * counters. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HOSTS = 3,
    BYTES = 1 << 20
};

static char buffer[BYTES];

/* Return the bytes that this host's eth0 has sent so far, headers and acknowledgements included. */
static double bytes_sent(void)
{
    FILE *in = fopen("/proc/self/net/dev", "r");
    char line[512], *at = NULL;
    while (in && !at && fgets(line, sizeof line, in))
        at = strstr(line, "eth0:");
    if (!at)
        exit(EXIT_FAILURE);
    fclose(in);
    at += strlen("eth0:");
    for (int received_fields = 8; received_fields > 0; received_fields--)
        strtod(at, &at);
    return strtod(at, NULL);
}

static double mib_per_call(__typeof__(MPI_Bcast) *bcast, int rank, int size)
{
    /* Warm up, since the MPI opens its connections at first use. */
    for (int root = 0; root < size; root++)
        bcast(buffer, BYTES, MPI_BYTE, root, MPI_COMM_WORLD);
    PMPI_Barrier(MPI_COMM_WORLD);
    double before = bytes_sent();
    PMPI_Barrier(MPI_COMM_WORLD);
    for (int root = 0; root < size; root++)
        bcast(buffer, BYTES, MPI_BYTE, root, MPI_COMM_WORLD);
    PMPI_Barrier(MPI_COMM_WORLD);
    double sent = rank < HOSTS ? bytes_sent() - before : 0;
    PMPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sent / size / BYTES;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double direct = mib_per_call(PMPI_Bcast, rank, size),
           ours = mib_per_call(MPI_Bcast, rank, size);
    if (rank == 0)
        printf("MiB between hosts: MPI %.3f, bindmap %.3f\n", direct, ours);
    return MPI_Finalize();
}
