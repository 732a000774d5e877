/* A part is what a node's watcher saves of a running job: its ranks' figures so far, and what each
 * waits for. It is a JSON file in a folder beside the profile. docs/architecture.md has its fields,
 * and cli/read/part.c reads it. */
#ifndef BM_WATCH_PART_H
#define BM_WATCH_PART_H

#include "watch/sample.h"

#define BM_PART_FORMAT 1

/* The names of the folder, from the profile's path, and of a node's file in it. */
#define BM_PARTS_FOLDER "%s.parts"
#define BM_PART_PREFIX "node-"
#define BM_PART_FILE BM_PART_PREFIX "%d.json"

/* How many communicators a rank lists with the latest collective that it has entered. */
#define BM_PART_COMMS 16

/* Write the part of the count ranks of a node, as of their latest sample. period is the time in
 * seconds until the next part is due. */
bindmap_status_t bm_part_write(FILE *out, const struct bm_watched_rank *ranks, int count,
                               double period);

#endif
