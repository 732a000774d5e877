/* Telling from a command line whether it runs an interpreter such as Python. */
#ifndef BM_PLACE_THREAD_INTERPRETER_H
#define BM_PLACE_THREAD_INTERPRETER_H

#include <stdbool.h>

/* command is a list of words, ended by NULL. */
bool bm_command_is_interpreted(char *const *command);

#endif
