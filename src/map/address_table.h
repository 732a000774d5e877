/* Address tables: one for each job that this process knows. A lupid is the number of a table and
 * an index in it, which is the rank in that job. A table's entries are kept by the job tables that
 * use it, since maps made at different times can see different masks. */
#ifndef BM_MAP_ADDRESS_TABLE_H
#define BM_MAP_ADDRESS_TABLE_H

#include "util/hash.h"

struct bm_address_table {
    struct bm_id job;
    int number;
    long users; /* under the registry's lock */
};

/* The table of job, made if the job is new; NULL if memory ran out. Thread-safe. */
struct bm_address_table *bm_address_table_get(struct bm_id job);

/* The table goes with its last user. Thread-safe; fine on NULL. */
void bm_address_table_put(struct bm_address_table *table);

/* How many tables there are. */
int bm_address_table_count(void);

#endif
