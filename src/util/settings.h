/* Reading settings from environment variables. */
#ifndef BM_UTIL_SETTINGS_H
#define BM_UTIL_SETTINGS_H

#include <stdbool.h>

/* The start of the internal variables, through which `bindmap run` passes on its options. */
#define BM_VARIABLE_PREFIX "BINDMAP_RUN_"

/* The value of a variable, or NULL if it is unset or empty. */
const char *bm_setting(const char *name);

/* The number that the variable's value starts with. Returns fallback if the variable is unset, or
 * does not start with a number from 0 to INT_MAX. */
int bm_setting_int(const char *name, int fallback);

/* The value of a switch: 1, true, yes and on are true, and 0, false, no and off are false, in any
 * letter case. Returns fallback for any other value, or if the variable is unset. */
bool bm_setting_bool(const char *name, bool fallback);

#endif
