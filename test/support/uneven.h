/* Random uneven machines: any object can be missing, NUMA nodes hang at any depth, alone or in
 * pairs, and CPU numbers have gaps and need not start at 0. */
#ifndef TEST_SUPPORT_UNEVEN_H
#define TEST_SUPPORT_UNEVEN_H

#include <stdint.h>

/* Write the machine that follows from seed to path, as hwloc XML. */
void uneven_write(uint64_t seed, const char *path);

#endif
