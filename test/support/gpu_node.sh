# shellcheck shell=bash disable=SC2154
# Source this file to put four ranks on a pretend machine, through BINDMAP_TOPOLOGY and
# BINDMAP_CPUS. The machine has two packages, with a GPU on each and a NIC on the first. The GPU of
# the second package comes first in PCI order.
device() {
    echo "<object type=\"PCIDev\" pci_busid=\"0000:$1:00.0\" pci_type=\"$2 [$3] [0000:0000] 00\"/>"
}
lstopo-no-graphics -i 'pack:2 numa:1 core:2 pu:2' --of xml - 2>/dev/null | sed "
    /type=.Package. os_index=.0/a $(device 90 0302 10de:2330) $(device 91 0207 15b3:1021)
    /type=.Package. os_index=.1/a $(device 10 0302 10de:2330)" >"$scratch/machine.xml"
unset CUDA_VISIBLE_DEVICES
export BINDMAP_TOPOLOGY=$scratch/machine.xml BINDMAP_CPUS=0:1:4-5:3-4
