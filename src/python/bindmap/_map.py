"""The map of a communicator."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, SupportsIndex

from mpi4py import MPI
from numpy.typing import DTypeLike, NDArray

from . import _arrays, _devices
from ._c import ArgumentError, Closable, Handle, c, comm_out, int_array, int_list, text
from ._devices import Device
from ._levels import LEVELS, Level, number_of
from ._machine import Machine
from ._places import Places


def map_of(handle: Handle) -> Map:
    """Wrap the handle of an existing C map."""
    made = Map.__new__(Map)
    made._handle = handle
    return made


class Map(Closable):
    """Where every rank of an intracommunicator is. Making one is collective; queries are not.

    Keep the communicator for as long as you make collective calls on the map or its arrays. The
    caller frees each communicator that a method returns.
    """

    def __init__(self, comm: MPI.Intracomm) -> None:
        self._handle = Handle("map", c.free)
        c.create(comm, 0, self._handle.out)

    def derive(self, comm: MPI.Intracomm) -> Map:
        """The map of a communicator whose processes this map knows. Not collective."""
        handle = Handle("map", c.free)
        c.derive(self._handle, comm, handle.out)
        return map_of(handle)

    def refresh(self) -> None:
        """Read every rank's CPUs again, after rebinding. Collective."""
        c.refresh(self._handle)

    # Ranks and nodes

    @property
    def size(self) -> int:
        """The number of ranks."""
        return int(c.size(self._handle))

    @property
    def rank(self) -> int:
        """The caller's rank; ABSENT in the map of a remote group."""
        return int(c.rank(self._handle))

    @property
    def node_count(self) -> int:
        """The number of nodes, which are numbered from 0 in order of their lowest rank."""
        return int(c.node_count(self._handle))

    @property
    def segment_error(self) -> str | None:
        """Why the map was made without shared memory, or None."""
        cause = c.segment_error(self._handle)
        return text(cause) if cause else None

    def node(self, rank: int) -> int:
        """The node that rank is on."""
        return int(c.node(self._handle, rank))

    def local_rank(self, rank: int) -> int:
        """The position of rank among the ranks of its node."""
        return int(c.local_rank(self._handle, rank))

    def node_size(self, node: int) -> int:
        """The number of ranks on node."""
        return int(c.node_size(self._handle, node))

    def node_leader(self, node: int) -> int:
        """The lowest rank on node."""
        return int(c.node_leader(self._handle, node))

    def node_name(self, node: int) -> str:
        """The host name of node. Two nodes can have the same name."""
        name = c.node_name(self._handle, node)
        if name is None:
            raise ArgumentError(f"there is no node {node}")
        return text(name)

    def node_ranks(self, node: int) -> list[int]:
        """The ranks on node."""
        return int_list(c.node_ranks, self._handle, node)

    def object_ranks(self, node: int, level: str, index: int) -> list[int]:
        """The ranks of node that lie wholly in object index of level."""
        return int_list(c.object_ranks, self._handle, node, number_of(level), index)

    def machine(self, node: int) -> Machine:
        """The hardware of node."""
        return Machine(self._handle, node)

    def upid(self, rank: int) -> tuple[int, int]:
        """The id of rank's job and its rank in that job. Every process gets the same pair."""
        words = (ctypes.c_uint64 * 3)()
        c.upid(self._handle, rank, words)
        return words[0] << 64 | words[1], words[2]

    # Bindings

    def index(self, rank: int, level: str) -> int:
        """hwloc's logical index of the object at level that holds rank, or SPANS or ABSENT."""
        return int(c.index(self._handle, rank, number_of(level)))

    def locality(self, rank: int, other: int) -> Level:
        """The innermost level that the two ranks share: at least "node", or else "remote"."""
        return LEVELS[int(c.locality(self._handle, rank, other))]

    def cpus(self, rank: int) -> list[int]:
        """The OS numbers of the CPUs of rank."""
        return int_list(c.cpus, self._handle, rank)

    def cpu_kind(self, rank: int) -> int:
        """The kind of the CPUs of rank, as a position in `Machine.kinds`, or SPANS."""
        return int(c.cpu_kind(self._handle, rank))

    def cart_rank(
        self, rank: int, dims: Sequence[int], periods: Sequence[bool] | None = None
    ) -> int | None:
        """The rank that rank should have in a Cartesian grid, so that neighbours are near.

        None for a rank that the grid has no room for. Use it as the key of `Comm.Split`.
        """
        if periods is not None and len(periods) != len(dims):
            raise ArgumentError(f"there are {len(dims)} dimensions, but {len(periods)} periods")
        wraps = None if periods is None else int_array([bool(period) for period in periods])
        found = ctypes.c_int()
        c.cart_rank(self._handle, rank, len(dims), int_array(dims), wraps, 0, ctypes.byref(found))
        return found.value if found.value >= 0 else None

    # Splits, which are collective. A rank that is in no group gets MPI.COMM_NULL.

    def split(self, level: str) -> MPI.Intracomm:
        """The ranks in the caller's object of level; COMM_NULL if it spans several. Collective."""
        group = MPI.Intracomm()
        c.split(self._handle, number_of(level), comm_out(group))
        return group

    def split_leaders(self, level: str) -> MPI.Intracomm:
        """The lowest rank of each group of `split`; COMM_NULL for the others. Collective."""
        leaders = MPI.Intracomm()
        c.split_leaders(self._handle, number_of(level), comm_out(leaders))
        return leaders

    def split_cpu_kind(self) -> MPI.Intracomm:
        """The node's ranks on the caller's kind of CPU; COMM_NULL if it has several. Collective."""
        group = MPI.Intracomm()
        c.split_cpu_kind(self._handle, comm_out(group))
        return group

    def split_next(self) -> tuple[Level | None, MPI.Intracomm]:
        """Split at the outermost level that divides the ranks. Collective.

        Returns that level and the caller's group, or None and COMM_NULL if no level divides them.
        """
        level, group = ctypes.c_int(), MPI.Intracomm()
        c.split_next(self._handle, ctypes.byref(level), comm_out(group))
        return LEVELS[level.value] if level.value >= 0 else None, group

    def node_bcast(self, buffer: bytearray | memoryview | NDArray[Any]) -> None:
        """Copy a writable, contiguous buffer from each node's leader to its node. Collective."""
        view = memoryview(buffer)  # type: ignore[arg-type]
        c.node_bcast(self._handle, (ctypes.c_char * view.nbytes).from_buffer(view), view.nbytes)

    def shared_array(
        self,
        shape: SupportsIndex | Iterable[SupportsIndex],
        dtype: DTypeLike = float,
        level: str = "node",
        *,
        order: Literal["C", "F"] = "C",
    ) -> NDArray[Any]:
        """A zeroed array of which the ranks in each object of level share one copy. Collective.

        A rank that spans several such objects shares a copy at the next level outwards at which it
        is in one object. The memory stays for as long as something refers to the array, also after
        this map is closed. See `bcast` and `sync`.
        """
        return _arrays.create(self._handle, shape, dtype, level, order)

    # Devices and threads

    def gpus(
        self, ranks_per_gpu: int = 0, max_ranks: int = 0, *, collective: bool = False
    ) -> list[Device]:
        """The caller's GPUs, nearest first. By default all GPUs of the node are used evenly.

        If ranks_per_gpu is set, each rank gets one GPU, which at most that many ranks share. If
        max_ranks is set, only that many ranks of each node get a GPU. If the ranks do not see the
        same GPUs, all of them must call this with collective=True.
        """
        return _devices.gpus(self._handle, ranks_per_gpu, max_ranks, collective)

    def nic(self) -> Device:
        """The caller's fabric NIC. Raises Error, with Status.NO_FIT, if the node has none."""
        return _devices.nic(self._handle)

    def places(
        self,
        threads: int = 0,
        level: str = "core",
        *,
        kind: int | None = None,
        spread: bool = False,
    ) -> Places:
        """Place threads on the objects of level in the caller's CPUs; by default one on each."""
        return Places(self._handle, threads, level, kind, spread)

    def choose_active(self, level: str, per_object: int = 1) -> int | None:
        """Choose up to per_object ranks to stay active in each object of level.

        Returns the index of the object that the caller is chosen for, or None if it is to be idle.
        """
        index = ctypes.c_int()
        c.choose_active(self._handle, number_of(level), per_object, ctypes.byref(index))
        return index.value if index.value >= 0 else None

    @contextlib.contextmanager
    def binding(self, level: str, index: int) -> Iterator[None]:
        """Bind all threads of this process to object index of level, inside a `with` block."""
        c.push_binding(self._handle, number_of(level), index)
        try:
            yield
        finally:
            c.pop_binding()
