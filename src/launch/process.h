/* What /proc says about other processes: this process's ancestors, and the proxies of Hydra, which
 * is MPICH's launcher. */
#ifndef BM_LAUNCH_PROCESS_H
#define BM_LAUNCH_PROCESS_H

#include <sys/types.h>

#include "util/hash.h"

/* The parent of process, or 0 if it is not visible. */
pid_t bm_process_parent(pid_t process);
/* Whether process has this name, of at most 15 characters. Unlike its environment, the name of
 * another user's process can be read. */
bool bm_process_has_name(pid_t process, const char *name);
/* Whether process has been killed, or its main thread has begun to exit. */
bool bm_process_is_ending(pid_t process);
/* Write the command line of process to text, with a space after each word. What does not fit is cut
 * off. */
void bm_process_command(pid_t process, char *text, size_t size);
/* A number for the namespace of process that is of a kind such as "net", or 0 if it is not visible.
 * Process 0 is the caller. */
uint64_t bm_process_namespace(pid_t process, const char *kind);
/* The process at the other end of a Unix socket, or 0 if it is not visible. */
pid_t bm_process_at_socket(int socket);

/* Whether process started with the same values of the count variables as this process has. Names
 * that are NULL, and variables that are unset here, are ignored. */
bool bm_process_has_our_values(pid_t process, const char *const *variables, size_t count);

/* Hash process and our PID namespace into id. Together they identify the process on this
 * machine. */
struct bm_id bm_process_hash(pid_t process, struct bm_id id);

/* Hash the identity of a Hydra job into *job. Hydra puts no job id in the environment, but the
 * command line of its proxy has the address of mpiexec and the number of the process group, which
 * are the same on every host. Returns false if they are not there. */
bool bm_proxy_job_id(pid_t proxy, struct bm_id *job);

#endif
