#!/usr/bin/env python3
"""Write the hwloc XML descriptions of the machines that the tests run on.

    machines.py FOLDER

`make check` runs this for test/machines in the build folder. Each function marked @machine becomes
one file. Most have the shape of a real machine: its objects, its CPU numbers, and the places of its
GPUs and NICs. They are not copies, and their sizes, speeds and most PCI addresses are made up.

FOLDER/index has a line for each machine: its name, then the name of the real machine's description,
if it has one. The tests look for those in BINDMAP_TEST_TOPOLOGIES and BINDMAP_TEST_MACHINES.
"""

import sys
from pathlib import Path

# ---- hwloc's objects


class Object:
    """An object of hwloc's tree. A child that is a string is XML for a device."""

    def __init__(self, kind, /, *children, **attributes):
        self.kind, self.attributes = kind, attributes
        self.children = [child for child in children if isinstance(child, Object)]
        self.devices = [child for child in children if isinstance(child, str)]
        # These two are bit masks of the CPUs and the NUMA nodes at or under the object.
        self.cpus = 1 << attributes["os_index"] if kind == "PU" else 0
        self.nodes = 1 << attributes["os_index"] if kind == "NUMANode" else 0
        for child in self.children:
            self.cpus |= child.cpus
            self.nodes |= child.nodes

    def xml(self, online, parent_cpus=0, nodes_above=0):
        """Return the XML of this subtree, without the objects whose CPUs are all offline."""
        is_memory = self.kind == "NUMANode"
        cpus = parent_cpus if is_memory else self.cpus
        nodes = self.nodes if is_memory else self.nodes | nodes_above
        if not cpus & online and not self.nodes:
            return ""
        nodes_above |= sum(child.nodes for child in self.children if child.kind == "NUMANode")
        children = [child.xml(online, cpus, nodes_above) for child in self.children]
        return element(
            "object",
            *children,
            *self.devices,
            type=self.kind,
            **self.attributes,
            cpuset=bitmap(cpus & online),
            complete_cpuset=bitmap(cpus),
            nodeset=bitmap(nodes),
            complete_nodeset=bitmap(nodes),
        )


def element(tag, /, *children, **attributes):
    text = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{tag}{text}>\n{''.join(children)}</{tag}>\n" if children else f"<{tag}{text}/>\n"


def bitmap(mask):
    """Return a bit mask as hwloc writes it, in words of 32 bits."""
    shifts = range(0, max(mask.bit_length(), 1), 32)
    return ",".join(f"0x{mask >> shift & 0xFFFFFFFF:08x}" for shift in reversed(shifts))


def mask_of(numbers):
    return sum(1 << number for number in numbers)


def package(*children):
    return Object("Package", *children)


def group(*children):
    return Object("Group", *children, kind=1, subkind=0)


def numa(number, **attributes):
    return Object("NUMANode", os_index=number, local_memory=1 << 34, **attributes)


def cache(level, *children):
    size, is_data = 4096 << 3 * level, int(level == 1)
    return Object(f"L{level}Cache", *children, depth=level, cache_type=is_data, cache_size=size)


def bare_core(*cpus):
    return Object("Core", *(Object("PU", os_index=cpu) for cpu in cpus))


def l1_core(*cpus):
    """Return a core with its own L1 cache."""
    return cache(1, bare_core(*cpus))


def l2_core(*cpus):
    """Return a core with its own L1 and L2 caches."""
    return cache(2, l1_core(*cpus))


def l3s(part, count, cores, sibling=None):
    """Return the L3 caches of one of a machine's equal parts, such as its packages.

    Each part has `count` caches of `cores` cores. Cores are numbered through the machine, and
    core N has CPU N. With `sibling`, it also has CPU N + sibling, as on Linux for x86.
    """
    offsets = [0, sibling] if sibling else [0]
    return [
        cache(3, *(l2_core(*(n + offset for offset in offsets)) for n in range(at, at + cores)))
        for at in range(part * count * cores, (part + 1) * count * cores, cores)
    ]


def cpu_kind(cpus, efficiency=-1, **facts):
    infos = (element("info", name=name, value=value) for name, value in facts.items())
    return element("cpukind", *infos, cpuset=bitmap(mask_of(cpus)), forced_efficiency=efficiency)


def topology(*children, online=None, allowed_cpus=None, allowed_nodes=None, kinds=()):
    """Return the XML file of a machine. By default, everything is online and allowed."""
    root = Object("Machine", *children, os_index=0)
    online = mask_of(online) if online else root.cpus
    root.attributes["allowed_cpuset"] = bitmap(mask_of(allowed_cpus) if allowed_cpus else online)
    root.attributes["allowed_nodeset"] = bitmap(mask_of(allowed_nodes or []) or root.nodes)
    header = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE topology SYSTEM "hwloc2.dtd">\n'
    return header + element("topology", root.xml(online), *kinds, version="2.0")


# ---- Devices

# hwloc's numbers for the types of OS device.
GPU, NETWORK, OPENFABRICS, COPROCESSOR = 1, 2, 3, 5


def os_device(name, kind, *children):
    return element("object", *children, type="OSDev", name=name, osdev_type=kind)


def pci(bus, pci_class, vendor_and_device, *children, function=0):
    return element(
        "object",
        *children,
        type="PCIDev",
        pci_busid=f"0000:{bus:02x}:00.{function}",
        pci_type=f"{pci_class} [{vendor_and_device}] [0000:0000] 00",
    )


def switch(bus, *devices):
    """Return a host bridge and a PCIe switch, for devices on the next 15 buses."""
    inner = element(
        "object",
        *devices,
        type="Bridge",
        bridge_type="1-1",
        depth=1,
        bridge_pci=f"0000:[{bus + 1:02x}-{bus + 15:02x}]",
        pci_busid=f"0000:{bus:02x}:00.0",
        pci_type="0604 [1000:c030] [0000:0000] 00",
    )
    buses = f"0000:[{bus:02x}-{bus + 15:02x}]"
    return element("object", inner, type="Bridge", bridge_type="0-1", depth=0, bridge_pci=buses)


def nvidia_gpu(bus, number=None, listed_by=()):
    """Return a GPU, which each library in listed_by (cuda, nvml, opencl0d) lists as `number`."""
    names = (os_device(f"{it}{number}", GPU if it == "nvml" else COPROCESSOR) for it in listed_by)
    return pci(bus, "0302", "10de:20b0", *names)


def amd_gpu(bus, *numbers, pci_class="0380"):
    """Return one PCI device, which ROCm lists once under each of the numbers."""
    return pci(bus, pci_class, "1002:740c", *(os_device(f"rsmi{n}", GPU) for n in numbers))


def verbs(name, is_up=True):
    state = element("info", name="Port1State", value=4 if is_up else 1)
    return os_device(name, OPENFABRICS, state)


def infiniband(bus, number, is_up=True, function=0):
    return pci(bus, "0207", "15b3:1021", verbs(f"mlx5_{number}", is_up), function=function)


def slingshot(bus, number):
    return pci(bus, "0200", "17db:0501", os_device(f"hsi{number}", NETWORK))


def ethernet(bus):
    return pci(bus, "0200", "8086:1533", os_device("eth0", NETWORK))


def console_vga(bus):
    return pci(bus, "0300", "1a03:2000")


# ---- The machines

MACHINES = []


def machine(real_name=""):
    """Register a function that returns a machine, with the name of the real one of its shape."""

    def register(function):
        MACHINES.append((function.__name__.replace("_", "-"), real_name, function))
        return function

    return register


@machine("eas-tioga")
def eight_gpu_dies():
    """Four NUMA nodes, each with a NIC and two AMD GPUs whose numbers do not follow the nodes'."""

    def domain(i, pair):
        bus = 0xC1 + 8 * pair
        gpus = amd_gpu(bus, 2 * pair), amd_gpu(bus + 5, 2 * pair + 1)
        return group(numa(i), *l3s(i, 2, 8, sibling=64), *gpus, slingshot(bus + 4, pair))

    domains = map(domain, range(4), [2, 1, 3, 0])
    return topology(package(*domains), ethernet(0x90), kinds=[cpu_kind(range(128), 0)])


@machine("tuo.CPX")
def four_apus():
    """Four packages, each with a NIC and one GPU that is split into six compute partitions."""

    def apu(i):
        gpu = amd_gpu(0x10 * i + 2, *range(6 * i, 6 * i + 6), pci_class="1200")
        return package(numa(i), *l3s(i, 3, 8, sibling=96), slingshot(0x10 * i + 1, i), gpu)

    return topology(*map(apu, range(4)))


@machine("turin-4gpu")
def gpus_on_four_of_eight_numa():
    """Eight NUMA nodes, of which four have a switch with a GPU and a NIC. Two NICs are down."""
    nics = {1: (0, False), 2: (3, False), 6: (4, True), 7: (5, True)}

    def domain(i):
        bus = 0x10 * i
        devices = []
        if i in nics:
            devices = [switch(bus, infiniband(bus + 1, *nics[i]), nvidia_gpu(bus + 2))]
        dies = (Object("Die", l3) for l3 in l3s(i, 2, 8, sibling=128))
        return group(numa(i), *dies, *devices)

    return topology(package(*map(domain, range(4))), package(*map(domain, range(4, 8))))


@machine()
def four_gpus_on_one_socket():
    """Four NUMA nodes with one GPU each. The GPUs' PCI order is the reverse of the nodes'."""
    domains = (
        group(numa(i), *l3s(i, 2, 8, sibling=64), nvidia_gpu(0xC1 - 0x40 * i)) for i in range(4)
    )
    return topology(package(*domains))


@machine("coral-lassen")
def four_threads_a_core():
    """Gaps in the numbers of CPUs and NUMA nodes, GPUs that are listed twice, and two-port NICs."""

    def socket(i):
        starts = range(8 + 88 * i, 88 + 88 * i, 8)
        pairs = ([l1_core(*range(n, n + 4)) for n in (at, at + 4)] for at in starts)
        ports = (infiniband(0x40 * i + 1, 2 * i + port, function=port) for port in range(2))
        gpus = (nvidia_gpu(0x40 * i + 2 + n, 2 * i + n, ["cuda", "nvml"]) for n in range(2))
        return package(numa(8 * i), *(cache(3, cache(2, *pair)) for pair in pairs), *ports, *gpus)

    return topology(socket(0), socket(1), console_vga(0x90))


@machine("epyc-corona-p2")
def three_core_l3s():
    """Sixteen L3 caches of three cores, eight AMD GPUs that are not in PCI order, and one NIC."""

    def socket(i, *devices):
        gpus = (amd_gpu(0x80 * i + 1 + at, 4 * i + n) for at, n in enumerate([2, 3, 1, 0]))
        return package(numa(i), *l3s(i, 8, 3, sibling=48), *gpus, *devices)

    return topology(socket(0, console_vga(0x10)), socket(1, infiniband(0x90, 0), ethernet(0x91)))


@machine("g4dnmetal")
def eight_gpus_and_efa():
    """Two sockets with four NVIDIA GPUs each, which three libraries list, and Amazon's NIC."""

    def socket(i, *devices):
        numbers = range(4 * i, 4 * i + 4)
        gpus = (nvidia_gpu(0x10 + n, n, ["cuda", "opencl0d", "nvml"]) for n in numbers)
        return package(numa(i), *l3s(i, 1, 24, sibling=48), *gpus, *devices)

    return topology(socket(0), socket(1, pci(197, "0200", "1d0f:efa0", verbs("rdmap197s0"))))


@machine("nvidiaDGX2")
def more_gpus_than_cpus():
    """Sixteen GPUs on four switches, and only four CPUs."""

    def four_gpus(i):
        bus = 0x20 * i
        return switch(bus, *(nvidia_gpu(bus + 1 + n, 4 * i + n, ["nvml"]) for n in range(4)))

    def socket(i):
        l3 = cache(3, l2_core(24 * i), l2_core(24 * i + 1))
        return package(numa(i), l3, four_gpus(2 * i), four_gpus(2 * i + 1))

    return topology(socket(0), socket(1))


@machine("cts1-quartz-smt1")
def two_plain_sockets():
    """Two sockets of 18 cores with one thread each, and an Omni-Path NIC on the second."""
    nic = pci(0x80, "0208", "8086:24f0", verbs("hfi1_0"))
    return topology(
        package(numa(0), *l3s(0, 1, 18), ethernet(1), console_vga(2)),
        package(numa(1), *l3s(1, 1, 18), nic),
    )


@machine("AMD-19h-Zen4-2xEpyc-9654")
def twelve_dies_a_socket():
    """384 CPUs in two sockets, each of one NUMA node and twelve dies with an L3 cache."""

    def socket(i):
        return package(numa(i), *(Object("Die", l3) for l3 in l3s(i, 12, 8, sibling=192)))

    return topology(socket(0), socket(1))


@machine("192em64t-24n8c2t")
def twenty_four_sockets():
    """384 CPUs in 24 sockets, of which one has a NIC."""
    nics = {6: [pci(1, "0280", "15b3:1003", os_device("mlx4_0", OPENFABRICS))]}
    return topology(
        *(package(numa(i), *l3s(i, 1, 8, sibling=192), *nics.get(i, [])) for i in range(24))
    )


@machine("knl-snc4-flat-hwloc1")
def high_bandwidth_memory():
    """No L3 cache, and four clusters of unequal size with two NUMA nodes over the same CPUs."""

    def cluster(i, first, end):
        pairs = ([l1_core(*range(n, 272, 68)) for n in (at, at + 1)] for at in range(first, end, 2))
        memory = numa(i), numa(4 + i, subtype="MCDRAM")
        nics = [pci(1, "0208", "8086:24f0"), infiniband(2, 0)] if i == 0 else []
        return group(*memory, *(cache(2, *pair) for pair in pairs), *nics)

    return topology(package(*map(cluster, range(4), [0, 18, 36, 52], [18, 36, 52, 68])))


def efficiency_cores(first, count):
    """Return cores of one thread that share an L2 cache."""
    return cache(2, *map(l1_core, range(first, first + count)))


@machine("Intel-RaptorLake-Corei7-1370P")
def two_cpu_kinds():
    """Six performance cores of two threads, and eight efficiency cores of one."""
    fast = (l2_core(n, n + 1) for n in range(0, 12, 2))
    return topology(
        package(numa(0), cache(3, *fast, efficiency_cores(12, 4), efficiency_cores(16, 4))),
        kinds=[
            cpu_kind(range(12, 20), 0, CoreType="IntelAtom"),
            cpu_kind(range(12), 1, CoreType="IntelCore"),
        ],
    )


@machine("Intel-ArrowLake-CoreUltra5-225U")
def three_cpu_kinds():
    """Three kinds of core, of which the slowest is outside the L3 cache."""
    l3 = cache(3, l2_core(0, 1), l2_core(2, 3), efficiency_cores(4, 4), efficiency_cores(8, 4))
    return topology(
        package(numa(0), l3, efficiency_cores(12, 2)),
        kinds=[
            cpu_kind([12, 13], 0, CoreType="IntelLowPower"),
            cpu_kind(range(4, 12), 1, CoreType="IntelAtom"),
            cpu_kind(range(4), 2, CoreType="IntelCore"),
        ],
    )


@machine("fakeheterocpunuma")
def heterogeneous_memory():
    """NUMA nodes inside one another, cores in no NUMA node, and CPU kinds that cannot be ranked."""

    def two_cores(first):
        return bare_core(first, first + 1), bare_core(first + 2, first + 3)

    nested = group(numa(2), group(numa(0), *two_cores(0)), group(numa(1), *two_cores(8)))
    chained = group(numa(4), *two_cores(16), group(numa(3), *two_cores(20)))
    return topology(
        package(nested, *two_cores(4)),
        package(numa(5), *two_cores(12), chained),
        kinds=[
            cpu_kind(range(12, 24), FrequencyMaxMHz=2000, FrequencyBaseMHz=1000, LinuxCapacity=900),
            cpu_kind(range(8), FrequencyMaxMHz=3000, FrequencyBaseMHz=2000, LinuxCapacity=300),
            cpu_kind(range(8, 12), FrequencyMaxMHz=3000, FrequencyBaseMHz=1000, LinuxCapacity=300),
        ],
    )


@machine("16amd64-8n2c-cpusets")
def cpus_and_memory_apart():
    """What a cpuset leaves of eight sockets: CPUs with no NUMA node, and NUMA nodes with no CPU."""

    def socket(cpus, *memory):
        return group(*memory, package(*map(l2_core, cpus)))

    return topology(
        socket([0, 1]),
        socket([2, 3], numa(1)),
        socket([5], numa(2)),
        socket([6], numa(3)),
        socket([12, 13]),
        socket([14, 15]),
        group(numa(5)),
        group(numa(4)),
    )


@machine("16em64t-4s2c2t-offlines")
def offline_cpus():
    """Four sockets whose CPUs are numbered round-robin. Only 7 of the 16 CPUs are online."""
    sockets = (package(cache(3, l2_core(i, i + 8), l2_core(i + 4, i + 12))) for i in range(4))
    return topology(numa(0), *sockets, online=[0, 1, 3, 4, 6, 12, 15])


@machine("64intel64-3g2n+2n-irregulargroups+pci")
def uneven_groups():
    """Eight sockets, of which six are in groups. Two are allowed, and both GPUs are on others."""
    gpus = {4: [pci(0x40, "0300", "10de:11ba")], 7: [pci(0x70, "0300", "10de:11ba")]}
    a, b, c, d, e, f, g, h = (package(numa(i), *l3s(i, 1, 8), *gpus.get(i, [])) for i in range(8))
    return topology(
        group(a, b), group(c, d), e, group(f, g), h, allowed_cpus=range(16), allowed_nodes=[0, 1]
    )


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.xml"):
        old.unlink()
    for name, _, function in MACHINES:
        (folder / f"{name}.xml").write_text(function())
    (folder / "index").write_text("".join(f"{name} {real}\n" for name, real, _ in MACHINES))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
