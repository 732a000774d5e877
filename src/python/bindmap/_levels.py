"""The levels of a machine."""

from __future__ import annotations

import enum

from ._c import ArgumentError, library

SPANS = -1
"""In place of an index: the rank's CPUs lie in more than one such object."""

ABSENT = -2
"""In place of an index: there is no such object."""


class Level(str, enum.Enum):
    """A level of the hardware hierarchy, which compares equal to its string.

    Wherever a level is expected, hwloc's name for it is accepted too, in any letter case.
    """

    # In the order of bindmap_level_t.
    REMOTE = "remote"
    NODE = "node"
    PACKAGE = "package"
    DIE = "die"
    GROUP0 = "group0"
    GROUP1 = "group1"
    GROUP2 = "group2"
    GROUP3 = "group3"
    NUMA = "numa"
    L5 = "l5"
    L4 = "l4"
    L3 = "l3"
    L2 = "l2"
    L1 = "l1"
    CORE = "core"
    PU = "pu"

    def __str__(self) -> str:
        return str(self.value)

    @classmethod
    def _missing_(cls, value: object) -> Level:
        number: int = library.bm_level_parse(str(value).strip().encode())
        if number < 0:
            raise ArgumentError(f"{value!r} is not a level; the levels are {', '.join(LEVELS[1:])}")
        return LEVELS[number]


LEVELS = list(Level)


def number_of(level: str) -> int:
    return LEVELS.index(Level(level))
