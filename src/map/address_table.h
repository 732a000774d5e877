/* A process has one address table for each job that it knows. The table gives the job a small
 * number, and a lupid is that number together with a rank in the job.
 *
 * The table holds nothing about the job's processes. Their nodes and masks are in the job tables
 * that refer to it, because maps that were created at different times can see different masks. */
#ifndef BM_MAP_ADDRESS_TABLE_H
#define BM_MAP_ADDRESS_TABLE_H

#include "util/hash.h"

struct bm_address_table {
    struct bm_id job;
    int number;
    long users; /* a reference count, guarded by the lock in address_table.c */
};

/* Return a reference to the table of job, which is created if the job is new. Returns NULL if
 * memory ran out. Thread-safe. */
struct bm_address_table *bm_address_table_get(struct bm_id job);

/* Drop a reference, and free the table with the last one. Thread-safe; table can be NULL. */
void bm_address_table_put(struct bm_address_table *table);

/* The number of address tables that exist. Tests use it to find leaks. */
int bm_address_table_count(void);

#endif
