/* The variables that `run --place` sets. It marks them, so that in a job that a rank starts they
 * are not taken for the user's. None of this is thread-safe. */
#ifndef BM_PLACE_VARIABLES_H
#define BM_PLACE_VARIABLES_H

#include <stdbool.h>

#define BM_VARIABLE_WITHIN "BINDMAP_PLACED_WITHIN"

/* Whether name has a value, which bindmap did not give it. */
bool bm_variable_is_users(const char *name);

/* These are false if memory ran out. The second leaves a user's value alone. */
bool bm_variable_set(const char *name, const char *value);
bool bm_variable_default(const char *name, const char *value);

#endif
