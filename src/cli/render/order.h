/* An order, for people and as JSON. */
#ifndef BM_CLI_RENDER_ORDER_H
#define BM_CLI_RENDER_ORDER_H

#include <stdio.h>

#include "order/improve.h"

/* What was done, and the traffic across each border before and after. With counts_pairs, that is in
 * pairs of neighbours, not bytes. */
void cli_print_gains(FILE *out, const struct bm_order *order,
                     const struct bm_improvement *improvement, bool counts_pairs);

/* The ranks of the first few nodes. */
void cli_print_nodes(FILE *out, const struct bm_order *order);

void cli_write_order(FILE *out, const struct bm_order *order,
                     const struct bm_improvement *improvement, bool counts_pairs);

#endif
