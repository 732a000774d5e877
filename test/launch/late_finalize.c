/* Makes rank 1 leave its PMIx server late, as a rank does that the kernel has taken off its CPU.
 * Linked into a program, this function takes the place of PMIx's own. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((visibility("default"))) int PMIx_Finalize(const void *info, size_t count);

int PMIx_Finalize(const void *info, size_t count)
{
    const char *rank = getenv("PMIX_RANK");
    if (rank && strcmp(rank, "1") == 0)
        usleep(300000);
    return ((__typeof__(PMIx_Finalize) *) dlsym(RTLD_NEXT, "PMIx_Finalize"))(info, count);
}
