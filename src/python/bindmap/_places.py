"""The places of a rank's threads, and the barrier in which idle ranks sleep."""

from __future__ import annotations

import ctypes

from mpi4py import MPI

from ._c import Closable, Handle, c, text
from ._levels import number_of

_MAX_CPUS = 65536


class Places(Closable):
    """The CPUs of each thread of this rank, from `Map.places`. It can outlive its map."""

    def __init__(
        self, map_handle: Handle, threads: int, level: str, kind: int | None, spread: bool
    ) -> None:
        self._handle = Handle("list of places", c.places_free)
        kind = -1 if kind is None else kind
        c.places_create(map_handle, threads, number_of(level), kind, spread, self._handle.out)

    def __len__(self) -> int:
        """The number of threads."""
        return int(c.places_count(self._handle))

    def cpus(self, thread: int) -> list[int]:
        """The OS numbers of the CPUs in the place of thread."""
        words = (ctypes.c_uint64 * (_MAX_CPUS // 64))()
        c.places_mask(self._handle, thread, ctypes.sizeof(words), words)
        return [64 * i + bit for i, w in enumerate(words) if w for bit in range(64) if w >> bit & 1]

    @property
    def omp(self) -> str:
        """The places as a value of OMP_PLACES."""
        return text(c.places_omp(self._handle))

    def bind(self, thread: int) -> None:
        """Bind the calling thread to the place of thread."""
        c.places_bind(self._handle, thread)


def sleep_barrier(group: MPI.Intracomm) -> None:
    """A barrier in which ranks sleep, so that others can use their cores. Collective."""
    c.sleep_barrier(group)
