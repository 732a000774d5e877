"""Shared arrays, as plain NumPy arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex

import numpy
from numpy.typing import DTypeLike, NDArray

from ._c import ArgumentError, Handle, c
from ._levels import number_of


class _Copy:
    """Owns this rank's copy. Every NumPy view of the copy keeps this object alive."""

    def __init__(self, map_handle: Handle, level: str, size: int) -> None:
        self.size = size
        self.handle = Handle("shared array", c.array_free)
        c.array_create(map_handle, number_of(level), size, 0, self.handle.out)
        self.__array_interface__ = {
            "version": 3,
            "shape": (size,),
            "typestr": "|u1",
            "data": (c.array_data(self.handle), False),
        }


def create(
    map_handle: Handle,
    shape: SupportsIndex | Iterable[SupportsIndex],
    dtype: DTypeLike,
    level: str,
    order: Literal["C", "F"],
) -> NDArray[Any]:
    lengths = [operator.index(n) for n in (shape if isinstance(shape, Iterable) else [shape])]
    element = numpy.dtype(dtype)
    if min(lengths, default=0) < 0:
        raise ArgumentError(f"the shape {shape} has a negative length")
    if element.hasobject:
        raise ArgumentError(f"{element} refers to Python objects, which ranks cannot share")
    copy = _Copy(map_handle, level, math.prod(lengths) * element.itemsize)
    return numpy.ndarray(lengths, element, numpy.asarray(copy).data, order=order)


def _copy_of(array: object) -> _Copy:
    """Follow a view back to the copy that owns its memory."""
    while isinstance(array, (numpy.ndarray, memoryview)):
        array = array.obj if isinstance(array, memoryview) else array.base
    if not isinstance(array, _Copy):
        raise ArgumentError("this is neither an array from Map.shared_array nor a view of one")
    return array


def bcast(array: NDArray[Any], root: int = 0) -> None:
    """Fill every other copy of a shared array from root's. Collective over its communicator."""
    copy = _copy_of(array)
    if array.nbytes != copy.size:
        raise ArgumentError("bcast fills a whole shared array, and this is a part of one")
    c.array_bcast(copy.handle, root)


def sync(array: NDArray[Any]) -> None:
    """Wait for all ranks that share this copy, and make their writes visible.

    Collective over those ranks only.
    """
    c.array_sync(_copy_of(array).handle)


def sharer(array: NDArray[Any]) -> int:
    """This rank's position, from 0, among the ranks that share its copy."""
    return int(c.array_sharer(_copy_of(array).handle))


def sharers(array: NDArray[Any]) -> int:
    """How many ranks share this rank's copy."""
    return int(c.array_sharers(_copy_of(array).handle))
