/* The machine that this process runs on, or pretends to run on. It is discovered once and
 * cached. */
#ifndef BM_CREATE_LOCAL_MACHINE_H
#define BM_CREATE_LOCAL_MACHINE_H

#include "create/process.h"

/* A result of bm_discover, with a hash of what it was made from, which is its cache key. */
struct bm_local_machine {
    struct bm_id source;
    bindmap_machine_t *discovery; /* the holder frees it with free() */
};

/* Get a copy of the machine that BINDMAP_TOPOLOGY describes or, if that is unset, of the real one.
 * The machine is discovered again only if the description or the set of online CPUs has changed, or
 * when its devices are first needed. Thread-safe. */
bindmap_status_t bm_local_machine_get(const struct bm_process *process,
                                      struct bm_local_machine *machine);

/* Cache a leader's discovery of this machine, in case this process is the leader in a later
 * creation. Thread-safe. */
void bm_local_machine_remember(struct bm_id source, const bindmap_machine_t *discovery);

/* Set *kernel to a hash of the boot id, which identifies the running kernel. */
bindmap_status_t bm_kernel_id(uint64_t *kernel);

#endif
