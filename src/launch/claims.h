/* Claims, by which the placed jobs of a node keep off one another's CPUs.
 *
 * A claim is a POSIX read lock on one byte of the file that stands for the network namespace. Every
 * user can open that file, and nothing is created. The kernel keeps such a lock across exec, does
 * not pass it to a child, and drops it when its process ends. It also drops the lock if the process
 * closes any descriptor of the file, so this code never closes one.
 *
 * Claims are advice. If they cannot be made or read, these functions act as if there were none. */
#ifndef BM_LAUNCH_CLAIMS_H
#define BM_LAUNCH_CLAIMS_H

#include <hwloc.h>
#include <stdbool.h>
#include <stdint.h>

/* Keep other jobs from planning until bm_claims_end_turn, so that two that start together do not
 * both take the same free CPUs. This waits for at most a second, and then goes on regardless. */
void bm_claims_take_turn(void);
void bm_claims_end_turn(void);

/* Count the other jobs that have claimed the CPU with this OS number, up to UINT8_MAX. The job of
 * this process does not count, and neither does a job from one of whose ranks it was started. */
uint8_t bm_claims_count(int cpu);

/* Claim cpus until this process ends. job is a hash that all ranks of the job on this node
 * share. Not thread-safe. */
void bm_claims_make(uint32_t job, hwloc_const_bitmap_t cpus);

/* A flag is a claim on an arbitrary key in place of a CPU. A process does not see its own flags. */
void bm_claims_raise_flag(uint64_t key);
bool bm_claims_has_flag(uint64_t key);

#endif
