/* The environment variables through which `bindmap run` passes its options to the preload. */
#ifndef BM_PRELOAD_VARIABLES_H
#define BM_PRELOAD_VARIABLES_H

#include "place/thread/counts.h" /* for BM_VARIABLE_LEND */
#include "util/settings.h"

/* Users set these three, and none of the others. */
#define BM_VARIABLE_DISABLE "BINDMAP_DISABLE"
#define BM_VARIABLE_PROFILE_PATTERN "BINDMAP_PROFILE"
#define BM_VARIABLE_COLLECTIVES "BINDMAP_COLLECTIVES"

/* The value of BINDMAP_COLLECTIVES that a site's task prolog sets. Only the first word of a switch
 * counts, so it means 0. The rest tells it from a user's own choice. */
#define BM_COLLECTIVES_OFF_BY_DEFAULT "0 by default"

/* Set by a site's task prolog; see shim/loader.c. Open MPI's mpiexec passes a variable to the ranks
 * of all nodes only if its name starts with OMPI_. */
#define BM_VARIABLE_ONE_NODE_ONLY "OMPI_BINDMAP_ONE_NODE_ONLY"

/* Set by `bindmap run`, and not by a plain preload: the user has asked for bindmap in this job.
 * Its value is the command's process id, which tells one use of the command from another. */
#define BM_VARIABLE_COMMAND BM_VARIABLE_PREFIX "COMMAND"

/* The absolute paths of --report and --profile. */
#define BM_VARIABLE_REPORT BM_VARIABLE_PREFIX "REPORT"
#define BM_VARIABLE_PROFILE BM_VARIABLE_PREFIX "PROFILE"

/* With --profile, the command as it was given to `bindmap run`; see watch/command.h. */
#define BM_VARIABLE_PROGRAM BM_VARIABLE_PREFIX "PROGRAM"

/* The seconds of --hang-timeout. */
#define BM_VARIABLE_HANG_TIMEOUT BM_VARIABLE_PREFIX "HANG_TIMEOUT"

/* The key of the socket on which the lookout process hears about the two files; see notice.h. */
#define BM_VARIABLE_LOOKOUT BM_VARIABLE_PREFIX "LOOKOUT"

/* Set by --reorder. */
#define BM_VARIABLE_REORDER BM_VARIABLE_PREFIX "REORDER"

/* In a spawned job whose parents all run bindmap, the key of their socket; see handshake.h. */
#define BM_VARIABLE_PARENTS BM_VARIABLE_PREFIX "PARENTS"

/* Spawned jobs start as `bindmap run-spawned [NAME=VALUE...] -- PROGRAM [ARG...]`. */
#define BM_SPAWN_COMMAND "run-spawned"

/* A node's watcher starts as `bindmap watch-node`, with its listening socket as standard input. */
#define BM_WATCHER_COMMAND "watch-node"

#endif
