/* What /proc says of other processes: ancestors, and Hydra's proxies. */
#ifndef BM_LAUNCH_PROCESS_H
#define BM_LAUNCH_PROCESS_H

#include <sys/types.h>

#include "util/hash.h"

/* The parent of process; the process at the other end of a Unix socket. 0 if it cannot be seen. */
pid_t bm_process_parent(pid_t process);
pid_t bm_process_at_socket(int socket);

/* Whether process started with our values of count variables. Those that are NULL or unset here do
 * not count. */
bool bm_process_has_our_values(pid_t process, const char *const *variables, size_t count);

/* Add to id what tells process from all others of this machine, in any PID namespace. */
struct bm_id bm_process_hash(pid_t process, struct bm_id id);

/* Hydra puts no name in the environment. Its proxy has the address of mpiexec and the number of the
 * process group on its command line, the same on every host. Add those to *job, if they are there.
 */
bool bm_proxy_name_job(pid_t proxy, struct bm_id *job);

/* How many proxies of that job run on this host: one for each time that the host list names it. */
int bm_proxy_count(pid_t proxy);

#endif
