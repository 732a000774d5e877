/* A plain MPI program that runs a halo exchange on a non-periodic Cartesian grid, with one
 * allreduce in each step. It does not use bindmap.
 *
 *   job_grid STEPS FACE-BYTES REORDER LENGTH...
 *
 * Prints the loop's seconds, a checksum that no order of ranks changes, and the pairs of neighbours
 * that are on different hosts. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_AXES 4

struct halo {
    MPI_Comm grid;
    int sides, count;
    int from[2 * MAX_AXES], to[2 * MAX_AXES];
    long *mine, *theirs;
};

static long step(const struct halo *halo)
{
    MPI_Request requests[4 * MAX_AXES];
    MPI_Status statuses[4 * MAX_AXES];
    for (int side = 0; side < halo->sides; side++) {
        MPI_Irecv(halo->theirs + side * halo->count, halo->count, MPI_LONG, halo->from[side], side,
                  halo->grid, &requests[2 * side]);
        MPI_Isend(halo->mine, halo->count, MPI_LONG, halo->to[side], side, halo->grid,
                  &requests[2 * side + 1]);
    }
    MPI_Waitall(2 * halo->sides, requests, statuses);
    for (int side = 0; side < halo->sides; side++)
        halo->mine[0] = (halo->mine[0] * 31 + halo->theirs[side * halo->count]) % 1000003;
    long sum;
    MPI_Allreduce(halo->mine, &sum, 1, MPI_LONG, MPI_SUM, halo->grid);
    return sum;
}

/* Return how many pairs of neighbours are on different hosts. This uses collectives, so that the
 * only point-to-point traffic in a profile is the halos. */
static int count_apart(const struct halo *halo)
{
    int size, length, apart = 0;
    MPI_Comm_size(halo->grid, &size);
    char name[MPI_MAX_PROCESSOR_NAME] = "", (*names)[32] = calloc((size_t) size, sizeof *names);
    if (!names)
        abort();
    MPI_Get_processor_name(name, &length);
    MPI_Allgather(name, sizeof *names, MPI_CHAR, names, sizeof *names, MPI_CHAR, halo->grid);
    for (int side = 1; side < halo->sides; side += 2)
        apart += halo->to[side] != MPI_PROC_NULL &&
                 strncmp(name, names[halo->to[side]], sizeof *names) != 0;
    MPI_Allreduce(MPI_IN_PLACE, &apart, 1, MPI_INT, MPI_SUM, halo->grid);
    free(names);
    return apart;
}

static void run(struct halo *halo, int steps)
{
    int rank;
    MPI_Comm_rank(halo->grid, &rank);
    for (int side = 0; side < halo->sides; side++)
        MPI_Cart_shift(halo->grid, side / 2, side % 2 ? 1 : -1, &halo->from[side], &halo->to[side]);
    halo->mine = calloc((size_t) halo->count * (size_t) (halo->sides + 1), sizeof(long));
    if (!halo->mine)
        abort();
    halo->theirs = halo->mine + halo->count;
    halo->mine[0] = rank;

    long sum = 0;
    MPI_Barrier(halo->grid);
    double start = MPI_Wtime();
    for (int i = 0; i < steps; i++)
        sum = step(halo);
    double seconds = MPI_Wtime() - start;
    int apart = count_apart(halo);
    if (rank == 0)
        printf("%.4f %ld %d\n", seconds, sum, apart);
    free(halo->mine);
}

static int number(const char *text)
{
    return (int) strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
    int axes = argc - 4, lengths[MAX_AXES], periods[MAX_AXES] = {0};
    if (axes < 1 || axes > MAX_AXES || number(argv[2]) < (int) sizeof(long)) {
        fputs("usage: job_grid STEPS FACE-BYTES REORDER LENGTH...\n", stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    struct halo halo = {.sides = 2 * axes, .count = number(argv[2]) / (int) sizeof(long)};
    for (int axis = 0; axis < axes; axis++)
        lengths[axis] = number(argv[4 + axis]);
    MPI_Cart_create(MPI_COMM_WORLD, axes, lengths, periods, number(argv[3]), &halo.grid);
    if (halo.grid != MPI_COMM_NULL) {
        run(&halo, number(argv[1]));
        MPI_Comm_free(&halo.grid);
    }
    return MPI_Finalize();
}
