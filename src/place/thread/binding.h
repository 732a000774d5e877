/* Lets the rest of the library see the binding that bindmap_push_binding has put into effect. */
#ifndef BM_PLACE_THREAD_BINDING_H
#define BM_PLACE_THREAD_BINDING_H

#include "topo/mask.h"

/* If a pushed binding is in effect, overwrite mask, which has words 64-bit words, with its CPUs.
 * Otherwise leave mask as it is. */
void bm_binding_pushed(uint64_t *mask, int words);

#endif
