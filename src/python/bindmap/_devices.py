"""Choosing GPUs and NICs for the calling rank."""

from __future__ import annotations

import ctypes
import dataclasses

from ._c import Handle, c, text

_MAX_GPUS = 128


class _Record(ctypes.Structure):
    """The layout of bindmap_device_t."""

    _fields_ = (
        ("pci", ctypes.c_char * 24),
        ("name", ctypes.c_char * 48),
        ("uuid", ctypes.c_char * 64),
        *((name, ctypes.c_int) for name in ("vendor", "number", "is_near", "sharer", "sharers")),
        ("reserved", ctypes.c_int * 9),
    )


@dataclasses.dataclass(frozen=True)
class Device:
    """A GPU or NIC that was chosen for the calling rank."""

    pci: str
    """The PCI address, such as "0000:d1:00.0"."""
    name: str
    """A GPU's model or vendor; a NIC's interface."""
    uuid: str
    """The UUID, or an empty string if it is unknown."""
    vendor: int
    """The PCI vendor id."""
    number: int | None
    """The GPU's number in this process's GPU runtime; None for a NIC, or if it is unknown."""
    is_near: bool
    """Whether the device is local to one of the rank's CPUs."""
    sharer: int
    """The rank's position, from 0, among the ranks that use this device."""
    sharers: int
    """The number of ranks that use this device."""

    def slice(self, units: int) -> range:
        """The caller's part when units, such as bytes, are divided among the device's ranks."""
        offset, count = ctypes.c_int64(), ctypes.c_int64()
        record = _Record(sharer=self.sharer, sharers=self.sharers)
        c.device_slice(ctypes.byref(record), units, ctypes.byref(offset), ctypes.byref(count))
        return range(offset.value, offset.value + count.value)


def _device(record: _Record) -> Device:
    return Device(
        pci=text(record.pci),
        name=text(record.name),
        uuid=text(record.uuid),
        vendor=record.vendor,
        number=record.number if record.number >= 0 else None,
        is_near=bool(record.is_near),
        sharer=record.sharer,
        sharers=record.sharers,
    )


def gpus(map_handle: Handle, ranks_per_gpu: int, max_ranks: int, collective: bool) -> list[Device]:
    records, count = (_Record * _MAX_GPUS)(), ctypes.c_int()
    choose = c.gpus_collective if collective else c.gpus
    choose(map_handle, ranks_per_gpu, max_ranks, records, len(records), ctypes.byref(count))
    return [_device(record) for record in records[: count.value]]


def nic(map_handle: Handle) -> Device:
    record = _Record()
    c.nic(map_handle, ctypes.byref(record))
    return _device(record)
