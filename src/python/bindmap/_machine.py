"""The hardware of a node."""

from __future__ import annotations

import ctypes

from ._c import ArgumentError, Handle, c, int_list
from ._levels import LEVELS, Level, number_of


class Machine:
    """The hardware of one node, from `Map.machine`. It can be used until that map is closed."""

    def __init__(self, map_handle: Handle, node: int) -> None:
        if not c.machine(map_handle, node):
            raise ArgumentError(f"there is no node {node}")
        self._map_handle = map_handle
        self._node = node

    @property
    def _pointer(self) -> ctypes.c_void_p:
        """The C machine. It is looked up at each use, because `Map.refresh` moves it."""
        return ctypes.c_void_p(c.machine(self._map_handle, self._node))

    def levels(self, *, reduced: bool = False) -> list[Level]:
        """The levels below the node, outermost first.

        If reduced, omit each level that divides the CPUs no further than the levels outside it.
        """
        return [LEVELS[level] for level in int_list(c.machine_levels, self._pointer, reduced)]

    def count(self, level: str) -> int:
        """The number of objects at level."""
        return int(c.machine_count(self._pointer, number_of(level)))

    def count_under(self, outer: str, index: int, inner: str) -> int:
        """The number of objects at inner that share a CPU with object index of outer."""
        return int(c.machine_count_under(self._pointer, number_of(outer), index, number_of(inner)))

    @property
    def is_uniform(self) -> bool:
        """Whether every CPU has every level, and all objects of a level hold as many CPUs."""
        return bool(c.machine_is_uniform(self._pointer))

    def index(self, cpu: int, level: str) -> int:
        """The index of the object at level that holds the CPU with that OS number, or ABSENT."""
        return int(c.machine_index(self._pointer, cpu, number_of(level)))

    def address(self, cpu: int) -> tuple[int, int, int]:
        """A CPU's package, its core in that package and its thread in that core."""
        package, core, thread = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        c.machine_address(self._pointer, cpu, *map(ctypes.byref, (package, core, thread)))
        return package.value, core.value, thread.value

    def kinds(self) -> list[tuple[int, str]]:
        """For each CPU kind, its efficiency ranking in hwloc (or -1), and its type of core.

        The type is "performance", "efficiency" or "unknown".
        """
        kinds = []
        rank, core_type = ctypes.c_int(), ctypes.c_int()
        for kind in range(c.machine_kind_count(self._pointer)):
            c.machine_kind(self._pointer, kind, ctypes.byref(rank), ctypes.byref(core_type))
            kinds.append((rank.value, ("unknown", "performance", "efficiency")[core_type.value]))
        return kinds
