"""Where the ranks of an mpi4py job are, and arrays that the ranks of a node share.

    with bindmap.Map(MPI.COMM_WORLD) as where:
        table = where.shared_array((rows, 1000), numpy.float64, level="node")

Each function or method calls the C function of the corresponding name, which bindmap(3) describes
in full. If the library fails a collective call on one rank, all ranks raise the same `Error`.
"""

from ._arrays import bcast, sharer, sharers, sync
from ._c import ArgumentError, Error, OutOfMemoryError, Status, c
from ._devices import Device
from ._inter import Inter
from ._levels import ABSENT, SPANS, Level
from ._machine import Machine
from ._map import Map
from ._places import Places, sleep_barrier

__version__: str = c.version().decode()
del c

__all__ = [
    "ABSENT",
    "SPANS",
    "ArgumentError",
    "Device",
    "Error",
    "Inter",
    "Level",
    "Machine",
    "Map",
    "OutOfMemoryError",
    "Places",
    "Status",
    "bcast",
    "sharer",
    "sharers",
    "sleep_barrier",
    "sync",
]
