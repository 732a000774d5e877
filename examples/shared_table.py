"""Keep one copy of a table on each node. Rank 0 fills it, and every rank reads it.

Run it with: mpiexec -n 4 python3 shared_table.py
"""

import bindmap
import numpy
from mpi4py import MPI

with bindmap.Map(MPI.COMM_WORLD) as where:
    rank = where.rank
    table = where.shared_array((1000, 1000), numpy.float64, level="node")

if rank == 0:
    table.flat = numpy.arange(table.size)
bindmap.bcast(table, root=0)

print(f"rank {rank}: sum {table.sum():.0f}, sharers {bindmap.sharers(table)}")
