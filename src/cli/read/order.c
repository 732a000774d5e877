/* Finds one rank's entry in the JSON of `bindmap order`, and checks that the order is complete. */
#include "cli/read/order.h"

#include <string.h>

#include "cli/read/input.h"
#include "cli/read/scan.h"
#include "order/order.h"
#include "util/error.h"

struct search {
    int rank, size; /* the rank to find, and the size of the job or -1 */
    struct bm_location *location;
    bool has_format;
    int count, highest; /* the number of ranks read, and the highest of them */
    uint8_t is_listed[BM_MAX_ORDER_RANKS / 8]; /* a bit for each rank */
};

static bindmap_status_t read_rank(struct search *search, const json_t *object)
{
    bindmap_status_t status = BINDMAP_OK;
    int rank = cli_get_int(object, "rank", 0, BM_MAX_ORDER_RANKS - 1, &status);
    struct bm_location location;
    location.node = cli_get_int(object, "node", 0, BM_MAX_ORDER_RANKS - 1, &status);
    location.local = cli_get_int(object, "local_rank", 0, BM_MAX_ORDER_RANKS - 1, &status);
    if (status != BINDMAP_OK)
        return status;
    if (search->is_listed[rank / 8] >> rank % 8 & 1)
        return bm_fail(BINDMAP_ERR_INPUT, "rank %d is there twice", rank);
    search->is_listed[rank / 8] |= (uint8_t) (1 << rank % 8);
    search->count++;
    search->highest = rank > search->highest ? rank : search->highest;
    if (rank == search->rank)
        *search->location = location;
    return BINDMAP_OK;
}

static bindmap_status_t read_value(void *context, const char *key, json_t *value, bool is_element)
{
    struct search *search = context;
    if (!strcmp(key, "ranks"))
        return is_element ? read_rank(search, value)
                          : bm_fail(BINDMAP_ERR_INPUT, "\"ranks\" must be a list of objects");
    if (strcmp(key, "format") != 0)
        return BINDMAP_OK;
    search->has_format = true;
    return cli_check_format(value, BM_ORDER_FORMAT);
}

static bindmap_status_t read_order(FILE *in, void *context)
{
    struct search *search = context;
    bindmap_status_t status = cli_scan(in, "an order", "bindmap order --json", read_value, search);
    if (status != BINDMAP_OK)
        return status;
    if (!search->has_format || search->count == 0)
        return bm_fail(BINDMAP_ERR_INPUT,
                       "it has no \"%s\"; an order comes from 'bindmap order --json'",
                       search->has_format ? "ranks" : "format");
    for (int rank = 0; rank < search->highest; rank++)
        if (!(search->is_listed[rank / 8] >> rank % 8 & 1))
            return bm_fail(BINDMAP_ERR_INPUT, "rank %d is missing", rank);
    if (search->size >= 0 && search->count != search->size)
        return bm_fail(BINDMAP_ERR_INPUT, "it is for %d ranks, but this job has %d", search->count,
                       search->size);
    if (search->rank < 0 || search->rank >= search->count)
        return bm_fail(BINDMAP_ERR_INPUT, "it has no entry for this process, which is rank %d",
                       search->rank);
    return BINDMAP_OK;
}

bindmap_status_t cli_order_locate(const char *path, int rank, int size,
                                  struct bm_location *location)
{
    struct search search = {rank, size, .location = location};
    return cli_read_file(path, read_order, &search);
}
