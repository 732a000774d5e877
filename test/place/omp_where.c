/* An OpenMP program without MPI: each thread prints its number and the CPUs that it may use. */
#include <sched.h>
#include <stdio.h>

/* Declared here, as only the compiler that builds this has an omp.h. */
int omp_get_thread_num(void);

int main(void)
{
#pragma omp parallel
    {
        cpu_set_t set;
        sched_getaffinity(0, sizeof set, &set);
#pragma omp critical
        {
            printf("%d", omp_get_thread_num());
            for (size_t cpu = 0, count = 0; cpu < CPU_SETSIZE; cpu++)
                if (CPU_ISSET(cpu, &set))
                    printf("%c%zu", count++ ? ',' : ' ', cpu);
            putchar('\n');
        }
    }
    return 0;
}
