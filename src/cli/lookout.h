/* Tells the user why the file of --report or --profile was not written. The preload, which is the
 * library that `bindmap run` puts in LD_PRELOAD, writes those files but cannot always explain their
 * absence: a program that links MPI statically, or calls it through a dlopen handle, never calls
 * the preload. */
#ifndef BM_CLI_LOOKOUT_H
#define BM_CLI_LOOKOUT_H

/* Start a lookout process that prints one line when the calling process ends, unless the files of
 * --report and --profile have been written by then, or the preload has said why not. Call this last
 * before exec. The lookout is not a child of the caller, and it exits as soon as it has nothing
 * left to wait for. */
void cli_start_lookout(void);

#endif
