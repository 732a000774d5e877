/* Defines the tracing hooks of shm/queue.h. The compiler includes this file before every source of
 * bench/counts, so that the real algorithms report each post, read and copy. */
#ifndef BENCH_COUNTS_H
#define BENCH_COUNTS_H

#include <stddef.h>
#include <stdint.h>

void count_post(uint64_t step);
void count_read(int writer, uint64_t step);
void count_data(const void *address, size_t size);

#define BM_TRACE_POST(queues, step) count_post(step)
#define BM_TRACE_READ(queues, rank, step) count_read(rank, step)
#define BM_TRACE_DATA(address, size) count_data(address, size)

#endif
