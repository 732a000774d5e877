/* Keeps this process's address tables, in a search tree by job id. */
#include "map/address_table.h"

#include <hwloc.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *by_job;
static hwloc_bitmap_t numbers; /* the table numbers in use; NULL while there is no table */

static int compare_jobs(const void *a, const void *b)
{
    return bm_id_compare(((const struct bm_address_table *) a)->job,
                         ((const struct bm_address_table *) b)->job);
}

static void remove_table(struct bm_address_table *table)
{
    tdelete(table, &by_job, compare_jobs);
    if (numbers)
        hwloc_bitmap_clr(numbers, (unsigned) table->number);
    if (!by_job) {
        hwloc_bitmap_free(numbers);
        numbers = NULL;
    }
    free(table);
}

static struct bm_address_table *add_table(struct bm_id job)
{
    struct bm_address_table *table = malloc(sizeof *table);
    if (!table)
        return NULL;
    if (!numbers)
        numbers = hwloc_bitmap_alloc();
    *table = (struct bm_address_table){.job = job,
                                       .number = numbers ? hwloc_bitmap_first_unset(numbers) : 0};
    if (numbers && hwloc_bitmap_set(numbers, (unsigned) table->number) == 0 &&
        tsearch(table, &by_job, compare_jobs))
        return table;
    remove_table(table);
    return NULL;
}

struct bm_address_table *bm_address_table_get(struct bm_id job)
{
    pthread_mutex_lock(&lock);
    struct bm_address_table **known =
        tfind(&(struct bm_address_table){.job = job}, &by_job, compare_jobs);
    struct bm_address_table *table = known ? *known : add_table(job);
    if (table)
        table->users++;
    pthread_mutex_unlock(&lock);
    return table;
}

void bm_address_table_put(struct bm_address_table *table)
{
    if (!table)
        return;
    pthread_mutex_lock(&lock);
    if (--table->users == 0)
        remove_table(table);
    pthread_mutex_unlock(&lock);
}

int bm_address_table_count(void)
{
    pthread_mutex_lock(&lock);
    int count = numbers ? hwloc_bitmap_weight(numbers) : 0;
    pthread_mutex_unlock(&lock);
    return count;
}
