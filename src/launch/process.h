/* What /proc says about other processes: this process's ancestors, and the proxies of Hydra, which
 * is MPICH's launcher. */
#ifndef BM_LAUNCH_PROCESS_H
#define BM_LAUNCH_PROCESS_H

#include <sys/types.h>

#include "util/hash.h"

/* The parent of process, or 0 if it is not visible. */
pid_t bm_process_parent(pid_t process);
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

/* The number of proxies of the same job as proxy that run on this host. There is one for each time
 * that the host list names the host. */
int bm_proxy_count(pid_t proxy);

#endif
