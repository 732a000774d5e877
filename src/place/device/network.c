/* Set the variables by which UCX, libfabric and Cray MPICH choose a NIC. */
#include "place/device/network.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "place/variables.h"
#include "util/settings.h"

/* Cray MPICH wants the NICs of all the node's ranks in one variable: "NIC:RANK,RANK;NIC:RANK". */
static bool export_cray_mapping(const bindmap_machine_t *machine,
                                const struct bm_rank_devices *ranks, int count)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return false;
    for (int nic = 0; nic < machine->device_count; nic++)
        for (int rank = 0; rank < count; rank++)
            if (ranks[rank].nic.device == nic && ranks[rank].nic.sharer == 0)
                fprintf(out, ";%d:%d", bm_machine_devices(machine)[nic].port, rank);
            else if (ranks[rank].nic.device == nic)
                fprintf(out, ",%d", rank);
    bool is_set = fclose(out) == 0 && bm_variable_set("MPICH_OFI_NIC_MAPPING", text + 1) &&
                  bm_variable_set("MPICH_OFI_NIC_POLICY", "USER");
    free(text);
    return is_set;
}

/* Choose the NIC through either Cray MPICH or libfabric, never both: Cray MPICH numbers only the
 * NICs that libfabric shows it. If the user has chosen through either, set nothing. */
static bool export_slingshot(const bindmap_machine_t *machine, const struct bm_rank_devices *ranks,
                             int count, const struct bm_device *nic)
{
    if (bm_variable_is_users("MPICH_OFI_NIC_POLICY") ||
        bm_variable_is_users("MPICH_OFI_NIC_MAPPING") || bm_variable_is_users("FI_CXI_DEVICE_NAME"))
        return true;
    if (bm_setting("CRAY_MPICH_VERSION") || bm_setting("CRAY_MPICH_DIR"))
        return export_cray_mapping(machine, ranks, count);
    char name[16];
    snprintf(name, sizeof name, "cxi%d", nic->port);
    return bm_variable_set("FI_CXI_DEVICE_NAME", name);
}

/* libfabric's verbs provider takes every device whose name starts with FI_VERBS_DEVICE_NAME, so
 * that cannot tell mlx5_1 from mlx5_10. It does prefer an exact match for FI_VERBS_IFACE. If the
 * user has chosen through either variable, set neither. */
static bool export_verbs(const struct bm_device *nic, const struct bm_device_label *label)
{
    if (bm_variable_is_users("FI_VERBS_DEVICE_NAME") || bm_variable_is_users("FI_VERBS_IFACE"))
        return true;
    bm_variable_withdraw("FI_VERBS_DEVICE_NAME");
    bm_variable_withdraw("FI_VERBS_IFACE");
    if (!label->is_prefix)
        return bm_variable_set("FI_VERBS_DEVICE_NAME", nic->name);
    return !label->interface[0] || bm_variable_set("FI_VERBS_IFACE", label->interface);
}

/* Omni-Path's own libraries, OPX and PSM2, take the N of the name hfi1_N. */
static bool export_omni_path(const struct bm_device *nic)
{
    const char *unit = nic->name + strlen("hfi1_");
    return strncmp(nic->name, "hfi1_", strlen("hfi1_")) != 0 ||
           (bm_variable_default("FI_OPX_HFI_SELECT", unit) &&
            bm_variable_default("HFI_UNIT", unit));
}

bool bm_network_export(const bindmap_machine_t *machine, const struct bm_rank_devices *ranks,
                       int count, int rank)
{
    if (ranks[rank].nic.device < 0)
        return true;
    const struct bm_device *nic = &bm_machine_devices(machine)[ranks[rank].nic.device];
    const struct bm_device_label *label = &bm_discovery_labels(machine)[ranks[rank].nic.device];
    char port[sizeof nic->name + 8];
    snprintf(port, sizeof port, "%s:%d", nic->name, nic->port);
    switch (nic->fabric) {
    case BM_FABRIC_VERBS:
        return nic->port == 0 || (bm_variable_default("UCX_NET_DEVICES", port) &&
                                  export_verbs(nic, label) && export_omni_path(nic));
    case BM_FABRIC_EFA:
        return !nic->name[0] || bm_variable_default("FI_EFA_IFACE", nic->name);
    case BM_FABRIC_SLINGSHOT:
        return export_slingshot(machine, ranks, count, nic);
    default:
        return true;
    }
}
