/* Explaining a report or a profile that never came. The preload cannot: a program that links MPI
 * statically, or calls it through a dlopen handle, never calls the preload, and a program that
 * crashes does not come back to it. */
#ifndef BM_CLI_WATCHER_H
#define BM_CLI_WATCHER_H

/* Leave a process behind that prints one line when this one ends, unless the files of --report and
 * --profile have been written by then, or the preload has said why not. Call it last before exec.
 * It is not a child of this process, and it ends as soon as the files are settled. */
void cli_watch_files(void);

#endif
