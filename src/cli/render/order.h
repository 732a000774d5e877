/* Prints a rank order as text or as JSON. */
#ifndef BM_CLI_RENDER_ORDER_H
#define BM_CLI_RENDER_ORDER_H

#include <stdio.h>

#include "order/improve.h"

/* Print a summary, with the traffic across each hardware boundary before and after reordering. With
 * counts_pairs, the unit is pairs of grid neighbours, not bytes. */
void cli_print_gains(FILE *out, const struct bm_order *order,
                     const struct bm_improvement *improvement, bool counts_pairs);

/* Print the ranks of the first few nodes. */
void cli_print_nodes(FILE *out, const struct bm_order *order);

/* Write the JSON that `bindmap run --place --order` reads. */
void cli_write_order(FILE *out, const struct bm_order *order,
                     const struct bm_improvement *improvement, bool counts_pairs);

#endif
