/* What `bindmap run` tells the library in its program. Users set neither. */
#ifndef BM_PRELOAD_VARIABLES_H
#define BM_PRELOAD_VARIABLES_H

#define BM_VARIABLE_PREFIX "BINDMAP_RUN_"

/* The absolute path of --report. */
#define BM_VARIABLE_REPORT BM_VARIABLE_PREFIX "REPORT"

/* Set in a spawned job whose parents all run bindmap. */
#define BM_VARIABLE_KIN BM_VARIABLE_PREFIX "KIN"

/* Spawned jobs start as `bindmap run-spawned [NAME=VALUE...] -- PROGRAM [ARG...]`. */
#define BM_SPAWN_COMMAND "run-spawned"

#endif
