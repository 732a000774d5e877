/* A program whose threads are those of OpenBLAS. Rank 0 multiplies matrices while the others wait,
 * and prints the number of threads and one element of the product. */
#include "support/program.h"

enum {
    SIZE = 400,
    ROW_MAJOR = 101,
    NO_TRANSPOSE = 111
};

int openblas_get_num_threads(void);
void cblas_dgemm(int layout, int transposes_a, int transposes_b, int rows, int columns, int inner,
                 double alpha, const double *a, int stride_a, const double *b, int stride_b,
                 double beta, double *c, int stride_c);

int main(int argc, char **argv)
{
    static double twos[SIZE * SIZE], product[SIZE * SIZE];
    MPI_Init(&argc, &argv);
    for (size_t i = 0; i < LENGTH(twos); i++)
        twos[i] = 2;
    for (double end = MPI_Wtime() + 1; rank_in(WORLD) == 0 && MPI_Wtime() < end;)
        cblas_dgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, SIZE, SIZE, SIZE, 1, twos, SIZE, twos,
                    SIZE, 0, product, SIZE);
    MPI_Barrier(WORLD);
    if (rank_in(WORLD) == 0)
        printf("%d %.0f\n", openblas_get_num_threads(), product[SIZE * SIZE - 1]);
    return MPI_Finalize();
}
