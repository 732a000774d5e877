/* The bindings that this process has pushed. */
#ifndef BM_PLACE_BINDING_H
#define BM_PLACE_BINDING_H

#include "topo/mask.h"

/* If a push is in effect, write its CPUs to a mask of words words. */
void bm_binding_pushed(uint64_t *mask, int words);

#endif
