/* The name by which test_tree.c includes the random numbers. */
#include "support/random.h"
