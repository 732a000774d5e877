/* The start and the end of MPI in a preloaded program. */
#ifndef BM_PRELOAD_START_H
#define BM_PRELOAD_START_H

/* Start bindmap if code, the result of starting MPI, is success; give the result of both.
 * Collective over the job. Only the first call does anything. */
int bm_start(int code);

/* Note that bm_start will follow, though a tool may make MPI calls before. */
void bm_start_expect(void);

/* Say so, once, if MPI was started in a way that we did not see. */
void bm_start_check(void);

#endif
