/* Divide whole cores among ranks so that none has less than half of another's. */
#ifndef BM_PLACE_EVEN_H
#define BM_PLACE_EVEN_H

#include "place/divide.h"

/* As bm_divide, for a division that is not exact. units is the array of division->units. Cores that
 * stay idle may be removed from it, and ranges then refers to what is left. */
bindmap_status_t bm_divide_evenly(struct bm_division division, struct bm_unit *units, int ranks,
                                  struct bm_unit_range *ranges);

#endif
