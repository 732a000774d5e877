"""The ctypes binding of the C library: its functions, its errors and its handles."""

from __future__ import annotations

import ctypes
import enum
import operator
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, TypeVar

from mpi4py import MPI

from ._load import load

library = load()

INVALID = -3


class Status(enum.IntEnum):
    """Why a call failed: the values of bindmap_status_t."""

    ARGUMENT = 1
    MEMORY = 2
    SYSTEM = 3
    INPUT = 4
    MPI = 5
    LAUNCHER = 6
    PROTOCOL = 7
    NO_FIT = 8


class Error(Exception):
    """A failure, with the library's message and its `status`."""

    def __init__(self, message: str, status: Status = Status.ARGUMENT) -> None:
        super().__init__(message)
        self.status = status


class ArgumentError(Error, ValueError):
    """An argument is out of range, or an object has been closed."""


class OutOfMemoryError(Error, MemoryError):
    """There is not enough memory, or not enough space in /dev/shm."""


class Handle:
    """A pointer from the library. Freeing one is never collective, so `__del__` can do it."""

    def __init__(self, what: str, free: Callable[[Any], None] | None = None) -> None:
        self.what = what
        self.pointer = ctypes.c_void_p()
        self.out = ctypes.byref(self.pointer)
        self._free = free

    def close(self) -> None:
        if self._free:
            self._free(self.out)
        self.pointer.value = None

    __del__ = close


Self = TypeVar("Self", bound="Closable")


class Closable:
    """The base of classes that own a handle until they are closed or garbage-collected."""

    _handle: Handle

    def close(self) -> None:
        """Free the object. Not collective; closing twice does no harm."""
        self._handle.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def text(string: bytes) -> str:
    return string.decode(errors="replace")


def comm_out(comm: MPI.Comm) -> ctypes.c_void_p:
    """The address of the MPI handle inside comm, to pass as an output argument."""
    return ctypes.c_void_p(MPI._addressof(comm))


def int_list(count_and_fill: Callable[..., int], *arguments: object) -> list[int]:
    """Call a C function that ends with an array and its capacity, and return all its values."""
    values = (ctypes.c_int * count_and_fill(*arguments, None, 0))()
    count_and_fill(*arguments, values, len(values))
    return list(values)


def int_array(values: Sequence[int]) -> object:
    return (ctypes.c_int * len(values))(*map(_ARGUMENTS["i"], values))


def _integer(kind: Any, lowest: int, highest: int) -> Callable[[Any], Any]:
    """A converter to a C integer that checks the range, as ctypes silently drops high bits."""

    def convert(value: Any) -> Any:
        if not lowest <= operator.index(value) <= highest:
            raise ArgumentError(f"{value} is out of range")
        return kind(operator.index(value))

    return convert


def _comm(comm: MPI.Comm) -> object:
    if not isinstance(comm, MPI.Comm):
        raise TypeError(f"a communicator of mpi4py is needed, not {type(comm).__name__}")
    is_integer = MPI._sizeof(comm) == ctypes.sizeof(ctypes.c_int)
    return (ctypes.c_int if is_integer else ctypes.c_void_p).from_address(MPI._addressof(comm))


def _handle(handle: Handle) -> ctypes.c_void_p:
    if not handle.pointer:
        raise ArgumentError(f"the {handle.what} has been closed")
    return handle.pointer


# The converter for each letter in _FUNCTIONS: communicator, handle, int, int64_t, size_t, pointer.
_ARGUMENTS: dict[str, Callable[[Any], Any]] = {
    "c": _comm,
    "h": _handle,
    "i": _integer(ctypes.c_int, -(2**31), 2**31 - 1),
    "l": _integer(ctypes.c_int64, -(2**63), 2**63 - 1),
    "z": _integer(ctypes.c_size_t, 0, 2**64 - 1),
    "p": lambda pointer: pointer,
}

_RESULTS: dict[str, Any] = {
    "status": ctypes.c_int,
    "number": ctypes.c_int,
    "level": ctypes.c_int,
    "pointer": ctypes.c_void_p,
    "string": ctypes.c_char_p,
    "nothing": None,
}

# The C functions, grouped by the kind of their result. Each is written as NAME:ARGUMENTS, where
# NAME lacks the prefix "bindmap_" and ARGUMENTS has a letter of _ARGUMENTS for each argument.
_FUNCTIONS = {
    "status": """
        create:cip derive:hcp refresh:h split:hip split_cpu_kind:hp split_next:hpp
        split_leaders:hip node_bcast:hpz upid:hip cart_rank:hiippip
        array_create:hizip array_sync:h array_bcast:hi
        gpus:hiipip gpus_collective:hiipip nic:hp device_slice:plpp
        places_create:hiiiip places_mask:hizp places_bind:hi choose_active:hiip
        push_binding:hii pop_binding: sleep_barrier:c
        inter_create:hiciipp inter_attach:hcp inter_merge:hipp inter_pair:hpp
        machine_address:pippp machine_kind:pipp""",
    "number": """
        size:h rank:h node_count:h node:hi local_rank:hi node_size:hi node_leader:hi
        node_ranks:hipi object_ranks:hiiipi index:hii cpu_kind:hi cpus:hipi
        array_sharer:h array_sharers:h places_count:h inter_node:hi inter_nearest:hi
        machine_levels:pipi machine_count:pi machine_count_under:piii machine_is_uniform:p
        machine_index:pii machine_kind_count:p""",
    "level": "locality:hii inter_locality:hii",
    "pointer": "array_data:h inter_remote:h machine:hi",
    "string": "version: last_error: node_name:hi segment_error:h places_omp:h",
    "nothing": "free:p array_free:p places_free:p inter_free:p",
}

_ERRORS = {Status.ARGUMENT: ArgumentError, Status.MEMORY: OutOfMemoryError}


def _bind(name: str, letters: str, result: str) -> Callable[..., Any]:
    """Wrap a C function so that it converts its arguments, and raises `Error` if it fails."""
    function = library[f"bindmap_{name}"]
    function.restype = _RESULTS[result]
    converters = [_ARGUMENTS[letter] for letter in letters]
    refusal = {"number": INVALID, "level": -1}.get(result, NotImplemented)

    def call(*arguments: object) -> Any:
        answer = function(*[convert(value) for convert, value in zip(converters, arguments)])
        if result == "status" and answer:
            raise _ERRORS.get(answer, Error)(text(c.last_error()), Status(answer))
        if answer == refusal:
            numbers = [str(value) for letter, value in zip(letters, arguments) if letter == "i"]
            raise ArgumentError(
                f"bindmap_{name}: an argument is out of range: {', '.join(numbers)}"
            )
        return answer

    return call


# The wrapped functions: c.size calls bindmap_size, and so on.
c = SimpleNamespace(
    **{
        name: _bind(name, letters, result)
        for result, functions in _FUNCTIONS.items()
        for name, letters in (function.split(":") for function in functions.split())
    }
)
