/* The machine that this process runs on, or pretends to, discovered once. */
#ifndef BM_CREATE_LOCAL_MACHINE_H
#define BM_CREATE_LOCAL_MACHINE_H

#include "create/process.h"

/* A discovery, with what it was made from. */
struct bm_local_machine {
    struct bm_id source;
    bindmap_machine_t *discovery; /* the holder frees it with free() */
};

/* The machine of BINDMAP_TOPOLOGY, else the real one. It is discovered again only when that
 * description or the set of online CPUs has changed, or when devices are first needed. Thread-safe.
 */
bindmap_status_t bm_local_machine_get(const struct bm_process *process,
                                      struct bm_local_machine *machine);

/* Keep another rank's discovery of this machine, for when this process leads. Thread-safe. */
void bm_local_machine_remember(struct bm_id source, const bindmap_machine_t *discovery);

/* A value that differs between kernels. */
bindmap_status_t bm_kernel_id(uint64_t *kernel);

#endif
