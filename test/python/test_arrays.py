"""Tests of shared NumPy arrays. Every rank runs each test; conftest.py describes the ranks."""

import gc
from pathlib import Path

import bindmap
import numpy
import pytest
from mpi4py import MPI

WORLD = MPI.COMM_WORLD
RANK = WORLD.rank


def is_mapped(address):
    lines = Path("/proc/self/maps").read_text().splitlines()
    ranges = [line.split()[0].split("-") for line in lines if "/bindmap-" in line]
    return any(int(start, 16) <= address < int(end, 16) for start, end in ranges)


def test_sharers_see_one_another(where):
    marks = where.shared_array(4, bool, level="package")
    marks[RANK] = True
    bindmap.sync(marks[1:])
    ranks = [[0, 1], [0, 1], [2], [3]][RANK]
    assert list(numpy.flatnonzero(marks)) == ranks
    assert (bindmap.sharer(marks), bindmap.sharers(marks)) == (ranks.index(RANK), len(ranks))


@pytest.mark.parametrize("shape", [(), 0, (3, 0), 5, (300, 1000), numpy.array([2, 3])])
@pytest.mark.parametrize(("dtype", "order"), [(numpy.float64, "C"), ("i1,>c8", "F")])
def test_bcast_works_on_any_shape_and_dtype(where, shape, dtype, order):
    table = where.shared_array(shape, dtype, "numa", order=order)
    expected = numpy.zeros(shape, dtype, order)
    assert type(table) is numpy.ndarray
    assert (table.shape, table.dtype) == (expected.shape, expected.dtype)
    assert table.flags.f_contiguous == expected.flags.f_contiguous
    assert (table == expected).all()
    bindmap.sync(table)
    expected[...] = numpy.arange(1, expected.size + 1).reshape(expected.shape)
    if RANK == 1:
        table[...] = expected
    bindmap.bcast(table, root=1)
    assert (table == expected).all()


def test_a_view_keeps_the_memory_after_the_map_is_closed(where):
    table = where.shared_array((10, 1000))
    where.close()
    table[RANK] = RANK
    bindmap.sync(table)
    row, address = table[3], table.ctypes.data
    del table
    gc.collect()
    assert row.sum() == 3000
    assert is_mapped(address)
    del row
    assert not is_mapped(address)


def test_collection_needs_no_other_rank():
    """Each rank collects its garbage while the others wait in a call of their own."""
    where = bindmap.Map(WORLD)
    cycle = [where, where.shared_array(1000, level="numa"), where.places()]
    cycle.append(cycle)
    address = cycle[1].ctypes.data
    del where
    for turn in range(WORLD.size):
        if turn == RANK:
            cycle = None
            gc.collect()
        assert WORLD.bcast(is_mapped(address), root=turn) is False


def test_refusals(where):
    with pytest.raises(MemoryError, match="no shared array of 35184372088832 bytes"):
        where.shared_array((2**21, 2**21))
    with pytest.raises(bindmap.ArgumentError, match="out of range"):
        where.shared_array((2**40, 2**40))
    with pytest.raises(bindmap.ArgumentError, match="different sizes"):
        where.shared_array(RANK)
    with pytest.raises(bindmap.ArgumentError, match="negative"):
        where.shared_array((-1, -1))
    with pytest.raises(bindmap.ArgumentError, match="Python objects"):
        where.shared_array(1, object)
    table = where.shared_array(4)
    with pytest.raises(bindmap.ArgumentError, match="a part"):
        bindmap.bcast(table[:2])
    with pytest.raises(bindmap.ArgumentError, match="neither"):
        bindmap.sync(table.copy())
