"""Fixtures for the tests that python.sh runs on the four ranks of test/support/gpu_node.sh.

The ranks' masks are 0, 1, 4-5 and 3-4, on "pack:2 numa:1 core:2 pu:2".
"""

import bindmap
import pytest
from mpi4py import MPI


@pytest.fixture
def where():
    with bindmap.Map(MPI.COMM_WORLD) as made:
        yield made
