/* Runs FFTW's parallel transform of a cube, forward and back, as a spectral code does at each step.
 *
 *   fft EDGE STEPS
 *
 * bench/programs.sh builds and runs this. Prints the field's energy after the last step. */
#include <fftw3-mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc != 3)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    ptrdiff_t edge = strtol(argv[1], NULL, 10), planes, first, plane = edge * edge;
    fftw_mpi_init();
    ptrdiff_t room = fftw_mpi_local_size_3d(edge, edge, edge, MPI_COMM_WORLD, &planes, &first);
    fftw_complex *field = fftw_alloc_complex((size_t) room),
                 *modes = fftw_alloc_complex((size_t) room);
    fftw_plan forward = fftw_mpi_plan_dft_3d(edge, edge, edge, field, modes, MPI_COMM_WORLD,
                                             FFTW_FORWARD, FFTW_MEASURE | FFTW_DESTROY_INPUT);
    fftw_plan back = fftw_mpi_plan_dft_3d(edge, edge, edge, modes, field, MPI_COMM_WORLD,
                                          FFTW_BACKWARD, FFTW_MEASURE | FFTW_DESTROY_INPUT);
    for (ptrdiff_t i = 0; i < planes * plane; i++) {
        field[i][0] = (double) ((first * plane + i) * 7919 % 1009) / 1009;
        field[i][1] = 0;
    }
    double energy = 0;
    for (long step = strtol(argv[2], NULL, 10); step > 0; step--) {
        fftw_execute(forward);
        for (ptrdiff_t i = 0; i < planes * plane; i++) {
            double damping =
                (1 - 1e-3 * (double) ((first * plane + i) % 17)) / (double) (plane * edge);
            modes[i][0] *= damping, modes[i][1] *= damping;
        }
        fftw_execute(back);
        energy = 0;
        for (ptrdiff_t i = 0; i < planes * plane; i++)
            energy += field[i][0] * field[i][0] + field[i][1] * field[i][1];
        MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (first == 0 && planes > 0)
        printf("energy %.10e\n", energy);
    fftw_destroy_plan(back);
    fftw_destroy_plan(forward);
    fftw_free(modes);
    fftw_free(field);
    return MPI_Finalize();
}
