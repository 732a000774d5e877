"""Locality across an intercommunicator."""

from __future__ import annotations

import ctypes

from mpi4py import MPI

from ._c import Closable, Handle, c, comm_out
from ._levels import LEVELS, Level
from ._map import Map, map_of


class _RemoteHandle(Handle):
    """The handle of the remote group's map. It keeps alive the handle that owns that map."""

    def __init__(self, owner: Handle) -> None:
        super().__init__("map")
        self._owner = owner
        self.pointer.value = c.inter_remote(owner)


class Inter(Closable):
    """Where the ranks of both groups of an intercommunicator are.

    comm is an intercommunicator from a spawn, a connect or an accept, and local is the map of its
    local group. Creating an Inter is collective over both groups.
    """

    comm: MPI.Intercomm
    """The intercommunicator, which the caller frees."""
    remote: Map
    """The map of the remote group. It can be queried until this object is closed."""

    def __init__(self, local: Map, comm: MPI.Intercomm) -> None:
        handle = Handle("intercommunicator's map", c.inter_free)
        c.inter_attach(local._handle, comm, handle.out)
        self._adopt(handle, comm)

    @classmethod
    def create(
        cls, local: Map, local_leader: int, peer: MPI.Comm, remote_leader: int, tag: int = 0
    ) -> Inter:
        """Make an intercommunicator, like `Intracomm.Create_intercomm`, and map it. Collective."""
        handle, comm = Handle("intercommunicator's map", c.inter_free), MPI.Intercomm()
        c.inter_create(
            local._handle, local_leader, peer, remote_leader, tag, comm_out(comm), handle.out
        )
        made = cls.__new__(cls)
        made._adopt(handle, comm)
        return made

    def _adopt(self, handle: Handle, comm: MPI.Intercomm) -> None:
        self._handle = handle
        self._sizes = comm.Get_size(), comm.Get_remote_size()
        self._remote_handle = _RemoteHandle(handle)
        self.comm = comm
        self.remote = map_of(self._remote_handle)

    def close(self) -> None:
        """Free this object and `remote`, but not `comm`. Not collective."""
        self._remote_handle.close()
        super().close()

    def node(self, remote_rank: int) -> int:
        """The node of remote_rank in the local map's numbering; remote-only nodes come last."""
        return int(c.inter_node(self._handle, remote_rank))

    def locality(self, rank: int, remote_rank: int) -> Level:
        """The innermost level that a local and a remote rank share, or "remote"."""
        return LEVELS[int(c.inter_locality(self._handle, rank, remote_rank))]

    def nearest(self, rank: int) -> int:
        """The lowest of the remote ranks that are nearest to rank."""
        return int(c.inter_nearest(self._handle, rank))

    def pair(self) -> tuple[list[int], list[int]]:
        """Pair the groups evenly, preferring near ranks.

        Returns the remote partner of each local rank, and the local partner of each remote rank.
        """
        local, remote = ((ctypes.c_int * size)() for size in self._sizes)
        c.inter_pair(self._handle, local, remote)
        return list(local), list(remote)

    def merge(self, high: bool = False) -> tuple[MPI.Intracomm, Map]:
        """Return the merged communicator, which the caller frees, and its map. Collective."""
        merged, handle = MPI.Intracomm(), Handle("map", c.free)
        c.inter_merge(self._handle, high, comm_out(merged), handle.out)
        return merged, map_of(handle)
