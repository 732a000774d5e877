/* A time limit for work on files, which can block without end on a file system that has stalled or
 * on a pipe that is not read. */
#ifndef BM_PRELOAD_PROFILE_TIMED_H
#define BM_PRELOAD_PROFILE_TIMED_H

#include "bindmap.h"

/* Call work in a thread that gets no signals, and return its status and its error message.
 *
 * After that many seconds this fails instead. The work may then still go on, so the caller must not
 * change or free what it uses. Nor may work block in a stdio stream, which exit would wait for. */
bindmap_status_t bm_timed_call(bindmap_status_t (*work)(void), int seconds);

#endif
