/* Finding the Hydra proxies that one job has on this host. Hydra starts a proxy for each entry of
 * its host list, so a host that is listed twice has two, and each counts only its own ranks. */
#ifndef BM_LAUNCH_PROXIES_H
#define BM_LAUNCH_PROXIES_H

#include <sys/types.h>

#define BM_MAX_PROXIES 1024

/* The number of proxy in its job, counted from 1. Returns 0 if the job cannot have another proxy on
 * this host, as when its hosts come from Slurm. */
int bm_proxy_number(pid_t proxy);

/* Write to numbers those of the proxies of the same job as proxy that run on this host, or are
 * visibly about to. Returns how many it wrote. A number can occur several times. */
int bm_proxies_list(pid_t proxy, int numbers[BM_MAX_PROXIES]);

#endif
