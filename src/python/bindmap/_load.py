"""Loads the C library, and checks that it was built on the same MPI as mpi4py."""

from __future__ import annotations

import ctypes
import os
from pathlib import Path

from mpi4py import MPI


def _mpi_file(library: ctypes.CDLL) -> str:
    """The path of the MPI library that library is linked to."""
    found = (ctypes.c_char_p * 4)()  # a Dl_info, which starts with the file's name
    ctypes.CDLL(None).dladdr(library.PMPI_Comm_rank, found)
    return os.fsdecode(found[0] or b"")


def load() -> ctypes.CDLL:
    """Load the library. Raises ImportError unless it uses the same MPI library as mpi4py."""
    theirs = _mpi_file(ctypes.CDLL(MPI.__file__))
    mpi4py = f"mpi4py runs on {MPI.get_vendor()[0]} ({theirs})"
    try:
        library = ctypes.CDLL(str(Path(__file__).with_name("libbindmap-python.so")))
    except OSError as error:
        raise ImportError(f"{error}; {mpi4py}, and bindmap must be installed for it") from None
    ours = _mpi_file(library)
    if ours != theirs:
        raise ImportError(
            f"{mpi4py}, but bindmap was built on another MPI ({ours}); install one of them again, "
            "with MPICC set to the compiler wrapper of the other's MPI"
        )
    return library
