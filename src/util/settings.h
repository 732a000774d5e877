/* Environment variables. */
#ifndef BM_UTIL_SETTINGS_H
#define BM_UTIL_SETTINGS_H

#include <stdbool.h>

/* The value of a variable, or NULL if it is unset or empty. */
const char *bm_setting(const char *name);

/* The number that a variable starts with, or fallback if there is none from 0 to INT_MAX. */
int bm_setting_int(const char *name, int fallback);

/* 1, true, yes and on are true; 0, false, no and off are false, in any letter case. */
bool bm_setting_bool(const char *name, bool fallback);

#endif
