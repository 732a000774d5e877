/* A watcher's work in the folder of parts. It is all done by a task, so no call here waits longer
 * than it says. */
#ifndef BM_CLI_WATCHER_FOLDER_H
#define BM_CLI_WATCHER_FOLDER_H

#include "cli/watcher/watcher.h"

/* Write the node's part as text, which the caller frees. Returns NULL if memory ran out. */
char *cli_part_text(const struct cli_watcher *watcher, double period, size_t *size);

/* Start to save the node's part, unless the save before is still going on. The next is due in
 * period seconds. Without a profile, the part is saved only if is_wanted, or if another node has
 * made the folder. */
void cli_folder_save(const struct cli_watcher *watcher, double period, bool is_wanted);

/* Wait up to that many seconds for the work in the folder to end. Returns whether it has. */
bool cli_folder_wait(double seconds);

/* Leave a mark in the folder, by which the watchers of the other nodes learn that the job is being
 * ended. Returns false if one of them has done so first. Takes at most a few seconds. */
bool cli_folder_claim_ending(const struct cli_watcher *watcher);

/* Whether a save has found such a mark. */
bool cli_folder_has_ending(void);

/* Remove the node's part, and the folder if that was the last. Node 0 also removes the parts that
 * earlier runs have left. Takes at most a few seconds. */
void cli_folder_remove(const struct cli_watcher *watcher);

#endif
