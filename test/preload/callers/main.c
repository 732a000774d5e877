/* main MODULE...: load each module as Python does, then print the result of its sum() for 5. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
#ifdef EARLY /* When Open MPI starts, it makes its symbols global, which would override a C stub.  \
              */
    for (int i = 1; i < argc; i++)
        dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
#endif
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 2; round++) {
        for (int i = 1; i < argc; i++) {
            void *module = dlopen(argv[i], (i % 2 ? RTLD_NOW : RTLD_LAZY) | RTLD_LOCAL);
            if (!module)
                return puts(dlerror());
            int value = 5;
            ((void (*)(int *)) dlsym(module, "sum"))(&value);
            if (rank == 0)
                printf("%d\n", value);
        }
    }
    return MPI_Finalize();
}
