"""Solve -u'' = 1 on (0, 1) by conjugate gradients, with mpi4py's buffer and object collectives."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
points = world.bcast(1199 if world.rank == 0 else None)
first, end = (points * r // world.size for r in (world.rank, world.rank + 1))


def dot(a: list[float], b: list[float]) -> float:
    total = array("d", [sum(x * y for x, y in zip(a, b))])
    world.Allreduce(MPI.IN_PLACE, total)
    return total[0]


def stencil(v: list[float]) -> list[float]:
    edges = array("d", [0.0] * 2 * world.size)
    world.Allgather(array("d", [v[0], v[-1]]), edges)
    around = [0.0, *edges, 0.0]
    w = [around[2 * world.rank], *v, around[2 * world.rank + 3]]
    return [2 * b - a - c for a, b, c in zip(w, w[1:], w[2:])]


u = [0.0] * (end - first)
residual = direction = [(points + 1) ** -2] * len(u)
norm = dot(residual, residual)
while norm > 1e-30:
    image = stencil(direction)
    step = norm / dot(direction, image)
    u = [x + step * d for x, d in zip(u, direction)]
    residual = [r - step * i for r, i in zip(residual, image)]
    previous, norm = norm, dot(residual, residual)
    direction = [r + norm / previous * d for r, d in zip(residual, direction)]

peaks = world.gather(max(u))
if world.rank == 0:
    assert abs(max(peaks) - 1 / 8) < 1e-9
    print("peak", max(peaks))
