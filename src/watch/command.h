/* The command of a profile. `bindmap run` passes it to the preload as text, since a wrapper script
 * or `env` that the user put before the program is no longer in the rank's own command line. */
#ifndef BM_WATCH_COMMAND_H
#define BM_WATCH_COMMAND_H

/* Make text for an environment variable of command, which ends with NULL. The caller frees it.
 * Returns NULL if memory ran out, or if the text is so long that it might make exec fail. */
char *bm_command_pack(char *const *command);

/* Returns the words of packed, or those of this process's command line if packed is NULL. They end
 * with NULL. Returns NULL if memory ran out. */
char **bm_command_unpack(const char *packed);

/* Free the words and their list, which can be NULL. */
void bm_command_free(char **command);

#endif
