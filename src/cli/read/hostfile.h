/* Reads the hosts, and their slots, from the host file of a launcher or a batch scheduler. */
#ifndef BM_CLI_READ_HOSTFILE_H
#define BM_CLI_READ_HOSTFILE_H

#include <stdio.h>

#include "launch/hosts.h"

/* Start with all fields zero. Free hosts also after a failure. */
struct cli_host_slots {
    /* A host has 0 slots if the file leaves their number to the launcher. */
    struct bm_hosts hosts;
    /* The file has only names, and each line has been counted as one slot. */
    bool has_only_names;
    /* The first setting that says something other than slots, such as "port=2222"; or empty. */
    char other_setting[48];
};

/* Read a host file into host_slots, which is a struct cli_host_slots; this suits cli_read_file.
 * Fails with BINDMAP_ERR_INPUT and a message that names the line. */
bindmap_status_t cli_hostfile_read(FILE *in, void *host_slots);

#endif
