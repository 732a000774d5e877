/* Reads the hosts, and their slots, of the batch job that this process is in. */
#ifndef BM_CLI_READ_ALLOCATION_H
#define BM_CLI_READ_ALLOCATION_H

#include "cli/read/hostfile.h"

enum cli_scheduler {
    CLI_NO_SCHEDULER,
    CLI_SLURM,
    CLI_PBS,
    CLI_LSF,
    CLI_LSF_CSM /* LSF with IBM's Cluster System Management, as on machines that use jsrun */
};

/* Read the allocation of Slurm, PBS or LSF. Outside a batch job, *scheduler is CLI_NO_SCHEDULER and
 * there are no hosts. Fails with BINDMAP_ERR_INPUT and a message that names the variable. */
bindmap_status_t cli_allocation_read(struct cli_host_slots *allocation,
                                     enum cli_scheduler *scheduler);

#endif
