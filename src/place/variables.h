/* Set the environment variables of `run --place`, and tell them apart from the user's. A rank can
 * start another job, which inherits the variables and must be free to replace them. None of these
 * functions is thread-safe. */
#ifndef BM_PLACE_VARIABLES_H
#define BM_PLACE_VARIABLES_H

#include <stdbool.h>

/* Lists the job's CPUs on the node, if it does not have all allowed ones. */
#define BM_VARIABLE_WITHIN "BINDMAP_PLACED_WITHIN"

/* Whether the variable name has a value that bindmap did not set. */
bool bm_variable_is_users(const char *name);

/* Set a variable. bm_variable_default leaves a user's value alone, and bm_variable_set replaces it.
 * Both return false if memory ran out. */
bool bm_variable_set(const char *name, const char *value);
bool bm_variable_default(const char *name, const char *value);

/* Unset a variable, unless it has a user's value. */
void bm_variable_withdraw(const char *name);

#endif
