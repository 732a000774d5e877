/* Write an order as a file that makes a launcher follow it. */
#ifndef BM_ORDER_HOSTFILE_H
#define BM_ORDER_HOSTFILE_H

#include <stdio.h>

#include "order/order.h"

struct bm_hostfile_type {
    const char *name;
    const char *options; /* for the launch line; the file's path is appended without a space */
    bool needs_hosts;
    /* Write the file. hosts has a name for each node. Returns a warning for the user, or NULL. */
    const char *(*write)(FILE *out, const struct bm_order *order, const char *const *hosts);
    const char *advice; /* what the user must know about the launch line, or NULL */
};

/* The type with that name in any letter case, or NULL. */
const struct bm_hostfile_type *bm_hostfile_type(const char *name);

#endif
