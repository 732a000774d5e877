/* What `bindmap run` tells the library in its program. Users set neither. */
#ifndef BM_PRELOAD_VARIABLES_H
#define BM_PRELOAD_VARIABLES_H

/* The absolute path of --report. */
#define BM_VARIABLE_REPORT "BINDMAP_RUN_REPORT"

/* Set in a spawned job whose parents all run bindmap. */
#define BM_VARIABLE_KIN "BINDMAP_RUN_KIN"

/* Spawned jobs start as `bindmap run-spawned [NAME=VALUE...] -- PROGRAM [ARG...]`. */
#define BM_SPAWN_COMMAND "run-spawned"

#endif
