/* Reads a batch job's allocation from the variables of Slurm, PBS or LSF. */
#include "cli/read/allocation.h"

#include <stdlib.h>
#include <string.h>

#include "cli/read/input.h"
#include "util/error.h"
#include "util/settings.h"

static bindmap_status_t blame(const char *variable, bindmap_status_t status)
{
    return status ? bm_fail(status, "%s: %s", variable, bindmap_last_error()) : status;
}

/* Give the hosts their slots from a list such as "12(x2),4". */
static bindmap_status_t read_slurm_counts(const char *list, struct bm_hosts *hosts)
{
    long counted = 0;
    for (const char *at = list;; at++) {
        char *end;
        long slots = strtol(at, &end, 10), repeats = 1;
        if (!strncmp(end, "(x", 2)) {
            repeats = strtol(end + 2, &end, 10);
            repeats = *end == ')' ? repeats : 0;
            end += *end == ')';
        }
        at = end;
        if (slots < 1 || slots > BM_MAX_HOSTS || repeats < 1 || repeats > BM_MAX_HOSTS ||
            (*at && *at != ','))
            return bm_fail(BINDMAP_ERR_INPUT, "'%.40s' is not a list like 12(x2),4", list);
        for (long host = counted; host < counted + repeats && host < hosts->count; host++)
            hosts->slots[host] = (int) slots;
        counted += repeats;
        if (!*at)
            break;
    }
    if (counted == hosts->count)
        return BINDMAP_OK;
    return bm_fail(BINDMAP_ERR_INPUT,
                   "'%.40s' does not suit the %d hosts of SLURM_JOB_NODELIST; give --hosts", list,
                   hosts->count);
}

/* In a shell that srun started, SLURM_TASKS_PER_NODE counts the tasks of that step, not those of
 * the job. The job's CPUs are then its slots. An interactive step, which salloc can start, has an
 * id too large for an int, and keeps the job's variables. */
static bindmap_status_t read_slurm(const char *names, struct bm_hosts *hosts)
{
    const char *tasks = "SLURM_TASKS_PER_NODE", *cpus = "SLURM_JOB_CPUS_PER_NODE";
    bool is_in_step = bm_setting_int("SLURM_STEP_ID", -1) >= 0;
    const char *counts = !bm_setting(tasks) || (is_in_step && bm_setting(cpus)) ? cpus : tasks;
    bindmap_status_t status = blame("SLURM_JOB_NODELIST", bm_hosts_parse(names, hosts));
    return status == BINDMAP_OK && bm_setting(counts)
               ? blame(counts, read_slurm_counts(bm_setting(counts), hosts))
               : status;
}

static bindmap_status_t read_file(const char *variable, struct cli_host_slots *allocation)
{
    return blame(variable, cli_read_file(bm_setting(variable), cli_hostfile_read, allocation));
}

bindmap_status_t cli_allocation_read(struct cli_host_slots *allocation,
                                     enum cli_scheduler *scheduler)
{
    const char *slurm_hosts = bm_setting("SLURM_JOB_NODELIST");
    if (slurm_hosts) {
        *scheduler = CLI_SLURM;
        return read_slurm(slurm_hosts, &allocation->hosts);
    }
    if (bm_setting("PBS_NODEFILE")) {
        *scheduler = CLI_PBS;
        return read_file("PBS_NODEFILE", allocation);
    }
    if (bm_setting("LSB_DJOB_HOSTFILE")) {
        *scheduler = bm_setting("CSM_ALLOCATION_ID") ? CLI_LSF_CSM : CLI_LSF;
        return read_file("LSB_DJOB_HOSTFILE", allocation);
    }
    *scheduler = CLI_NO_SCHEDULER;
    return BINDMAP_OK;
}
