/* What `bindmap run` tells the library in its program. Users set none of them. */
#ifndef BM_PRELOAD_VARIABLES_H
#define BM_PRELOAD_VARIABLES_H

#define BM_VARIABLE_PREFIX "BINDMAP_RUN_"

/* The absolute paths of --report and --profile. */
#define BM_VARIABLE_REPORT BM_VARIABLE_PREFIX "REPORT"
#define BM_VARIABLE_PROFILE BM_VARIABLE_PREFIX "PROFILE"

/* Set by --reorder. */
#define BM_VARIABLE_REORDER BM_VARIABLE_PREFIX "REORDER"

/* Set in a spawned job whose parents all run bindmap. */
#define BM_VARIABLE_KIN BM_VARIABLE_PREFIX "KIN"

/* Spawned jobs start as `bindmap run-spawned [NAME=VALUE...] -- PROGRAM [ARG...]`. */
#define BM_SPAWN_COMMAND "run-spawned"

#endif
