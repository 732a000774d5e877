/* An MPI program that looks at its own process: which functions of MPI 4 it has, and which MPI
 * libraries are loaded. Rank 0 prints that, and it must be the same with and without bindmap. */
#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

/* These names do not clash with those in mpi.h, if that has the functions. */
extern int weak_allreduce(void) __asm__("MPI_Allreduce_c") __attribute__((weak));
extern int weak_session_init(void) __asm__("MPI_Session_init") __attribute__((weak));

static int print_if_mpi(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void) size, (void) unused;
    const char *name = basename(object->dlpi_name);
    if (!strncmp(name, "libmpi", strlen("libmpi")) || strstr(object->dlpi_name, "/proc/"))
        puts(name);
    return 0;
}

int main(int argc, char **argv)
{
    int has_weak[] = {weak_allreduce != NULL, weak_session_init != NULL};
    int has_symbol[] = {dlsym(RTLD_DEFAULT, "MPI_Allreduce_c") != NULL,
                        dlsym(RTLD_DEFAULT, "MPI_Session_init") != NULL};
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("sum %d, weak %d %d, dlsym %d %d, global %d\n", sum, has_weak[0], has_weak[1],
               has_symbol[0], has_symbol[1], dlsym(RTLD_DEFAULT, "MPI_Comm_rank") != NULL);
        dl_iterate_phdr(print_if_mpi, NULL);
    }
    return MPI_Finalize();
}
