"""Tests of the Python map and its queries. Every rank runs each test; see conftest.py."""

import gc
import inspect
import os
import pickle
import re
from pathlib import Path

import bindmap
import numpy
import pytest
from mpi4py import MPI

WORLD = MPI.COMM_WORLD
RANK = WORLD.rank
HEADER = (Path(__file__).parents[2] / "include/bindmap.h").read_text()


def members(group):
    """Return the world ranks of a communicator, and free it."""
    if group == MPI.COMM_NULL:
        return None
    ranks = group.allgather(RANK)
    group.Free()
    return ranks


def test_constants_are_those_of_the_header():
    values = {name: int(value) for name, value in re.findall(r"BINDMAP_(\w+) = (-?\d+)", HEADER)}
    assert [values[level.name] for level in bindmap.Level] == list(range(values["PU"] + 1))
    errors = {name[4:]: value for name, value in values.items() if name.startswith("ERR_")}
    assert {status.name: status for status in bindmap.Status} == errors
    assert (values["SPANS"], values["ABSENT"]) == (bindmap.SPANS, bindmap.ABSENT)


def test_all_that_is_public_has_a_docstring():
    things = [getattr(bindmap, name) for name in bindmap.__all__]
    classes = [thing for thing in things if inspect.isclass(thing)]
    things += [thing for each in classes for name, thing in vars(each).items() if name[0] != "_"]
    assert [thing for thing in things if not thing.__doc__ and callable(thing)] == []


def test_ranks_and_nodes(where):
    assert (where.size, where.rank, where.node_count) == (4, RANK, 1)
    assert (where.node(3), where.local_rank(numpy.int64(3))) == (0, 3)
    assert (where.node_size(0), where.node_leader(0)) == (4, 0)
    assert where.node_name(0) == os.uname().nodename
    assert where.node_ranks(0) == [0, 1, 2, 3]
    assert where.object_ranks(0, "package", 1) == [2]
    assert where.segment_error is None
    assert WORLD.allgather(where.upid(2)) == [(where.upid(0)[0], 2)] * 4


def test_bindings(where):
    assert [where.index(rank, "numa") for rank in range(4)] == [0, 0, 1, bindmap.SPANS]
    assert where.index(0, "l3") == bindmap.ABSENT
    assert [where.locality(0, rank) for rank in range(3)] == ["pu", "core", "node"]
    assert (where.cpus(3), where.cpu_kind(3)) == ([3, 4], 0)


def test_levels_are_strings(where):
    level = where.locality(0, 1)
    assert level is bindmap.Level.CORE
    assert (str(level), f"{level}", {"core": 1}[level]) == ("core", "core", 1)
    for name in ("NUMA", "NUMANode", " numa ", "Socket", bindmap.Level.PACKAGE):
        assert where.index(2, name) == 1
    with pytest.raises(ValueError, match=r"'rack' is not a level; the levels are node, package"):
        where.index(0, "rack")


def test_refresh_updates_an_existing_machine_object(where, monkeypatch):
    machine = where.machine(0)
    assert machine.levels() == ["package", "numa", "core", "pu"]
    assert machine.levels(reduced=True) == ["package", "core", "pu"]
    assert (machine.count("pu"), machine.count_under("package", 1, "core")) == (8, 2)
    assert (machine.index(7, "core"), machine.address(5)) == (3, (1, 0, 1))
    assert machine.is_uniform
    assert [name for _, name in machine.kinds()] == ["unknown"]
    monkeypatch.setenv("BINDMAP_TOPOLOGY", "pack:3 core:4 pu:1")
    where.refresh()
    assert machine.count("pu") == 12


def test_splits(where):
    assert members(where.split("package")) == [[0, 1], [0, 1], [2], None][RANK]
    assert members(where.split_leaders("package")) == [[0, 2], None, [0, 2], None][RANK]
    assert members(where.split_cpu_kind()) == [0, 1, 2, 3]
    level, group = where.split_next()
    assert (level, members(group)) == ("package", [[0, 1], [0, 1], [2], None][RANK])
    with where.derive(MPI.COMM_SELF) as alone:
        assert alone.cpus(0) == where.cpus(RANK)
        assert alone.split_next() == (None, MPI.COMM_NULL)


def test_cart_rank(where):
    assert sorted(where.cart_rank(rank, (2, 2), (True, False)) for rank in range(4)) == [0, 1, 2, 3]
    assert {where.cart_rank(rank, [3]) for rank in range(4)} == {0, 1, 2, None}
    for dims, periods in [([5], None), ([2**32 + 1], None), ([2, 2], [True])]:
        with pytest.raises(bindmap.ArgumentError):
            where.cart_rank(0, dims, periods)


def test_node_bcast(where):
    values = numpy.full((2, 3), RANK + 7)
    where.node_bcast(values)
    assert (values == 7).all()


def test_devices(where):
    (gpu,) = where.gpus()
    assert gpu.pci == ("0000:90:00.0" if RANK < 2 else "0000:10:00.0")
    assert (gpu.vendor, gpu.number, gpu.sharer, gpu.sharers) == (0x10DE, 1 - RANK // 2, RANK % 2, 2)
    assert gpu.slice(2**33) == range(RANK % 2 << 32, RANK % 2 + 1 << 32)
    assert where.gpus(2, collective=True) == [gpu]
    assert (where.nic().pci, where.nic().number) == ("0000:91:00.0", None)
    with pytest.raises(bindmap.Error, match="GPU") as caught:
        where.gpus(ranks_per_gpu=1)
    assert pickle.loads(pickle.dumps(caught.value)).status == bindmap.Status.NO_FIT


def test_threads(where):
    with where.places(level="pu") as places:
        assert [places.cpus(i) for i in range(len(places))] == [[cpu] for cpu in where.cpus(RANK)]
        assert places.omp == ["{0}", "{1}", "{4},{5}", "{3},{4}"][RANK]
        places.bind(0)
    assert where.choose_active("package") == [0, None, 1, None][RANK]
    with where.binding("package", 0):
        assert where.places(2, spread=True).omp == "{0,1},{3}"
    assert where.places(1, "node").cpus(0) == where.cpus(RANK)
    bindmap.sleep_barrier(WORLD)


def test_intercommunicator(where):
    half = WORLD.Split(RANK % 2)
    local = where.derive(half)
    made = bindmap.Inter.create(local, 0, WORLD, 1 - RANK % 2)
    comm, remote = made.comm, made.remote
    del made
    gc.collect()
    assert (remote.rank, remote.cpus(1)) == (bindmap.ABSENT, where.cpus(3 - RANK % 2))

    with bindmap.Inter(local, comm) as inter:
        assert (inter.node(1), inter.locality(0, 0), inter.nearest(0)) == (0, "core", 0)
        assert inter.pair() == ([0, 1], [0, 1])
        merged, whole = inter.merge(high=RANK % 2 == 0)
    assert (members(merged), whole.cpus(0)) == ([1, 3, 0, 2], [1])
    with pytest.raises(ValueError, match="closed"):
        inter.remote.cpus(0)
    comm.Free()
    half.Free()


@pytest.mark.parametrize("number", [-1, 4, 2**32])
def test_a_bad_rank_or_node_is_an_error(where, number):
    queries = [where.node, where.cpus, where.node_name, where.machine, where.upid]
    for query in [*queries, lambda rank: where.locality(0, rank)]:
        with pytest.raises(bindmap.ArgumentError, match=str(number)):
            query(number)


def test_errors_have_the_message_of_the_library(where, monkeypatch):
    with pytest.raises(bindmap.ArgumentError, match="different levels, Package and Core"):
        where.split("core" if RANK else "package")
    with pytest.raises(bindmap.ArgumentError, match="MPI_COMM_NULL"):
        bindmap.Map(MPI.COMM_NULL)
    with pytest.raises(TypeError, match="communicator"):
        bindmap.Map(0)
    monkeypatch.setenv("BINDMAP_CPUS", "0:1:96:3")
    with pytest.raises(bindmap.Error, match="rank 2 asks for CPU 96"):
        bindmap.Map(WORLD)


def test_a_closed_map_is_an_error(where):
    machine = where.machine(0)
    where.close()
    for use in (lambda: where.size, lambda: where.split("node"), lambda: machine.count("pu")):
        with pytest.raises(bindmap.ArgumentError, match="the map has been closed"):
            use()
