"""Shards in memory-mapped temporary files."""

import mmap
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from sentifast.shards.memory import Column, Store

ALIGNMENT = 64


class _Spool:
    """One column's file. It has no name, so it is gone with its last handle, even when the process is killed."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile(prefix="sentifast-", buffering=0)  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        self.end = 0

    def append(self, item: Any) -> "_Handle":
        buffers: list[pickle.PickleBuffer] = []
        head = pickle.dumps(item, protocol=5, buffer_callback=buffers.append)
        parts = [memoryview(head), *(buffer.raw() for buffer in buffers)]
        starts = list(accumulate((_round_up(len(part), ALIGNMENT) for part in parts), initial=0))
        handle = _Handle(self, self.end, [slice(at, at + len(part)) for at, part in zip(starts, parts, strict=False)])
        for start, part in zip(starts, parts, strict=False):
            self.file.seek(self.end + start)
            while len(part):
                part = part[self.file.write(part) :]
        self.end = _round_up(self.end + starts[-1], mmap.ALLOCATIONGRANULARITY)
        self.file.truncate(self.end)
        return handle


class _Handle(NamedTuple):
    spool: _Spool
    offset: int
    parts: list[slice]

    def load(self) -> Any:
        """The item, with its arrays mapped read-only. Only this process can have written the pickle."""
        mapped = mmap.mmap(self.spool.file.fileno(), self.parts[-1].stop, offset=self.offset, access=mmap.ACCESS_READ)
        head, *buffers = (memoryview(mapped)[part] for part in self.parts)
        return pickle.loads(head, buffers=buffers)


def _round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


class DiskStore(Store):
    def keep(self, items: Iterable[Any]) -> Column:
        spool, column = _Spool(), []
        for item in items:
            try:
                column.append(spool.append(item))
            except OSError as error:
                message = f"cannot write shards to {tempfile.gettempdir()}: {error.strerror}"
                raise OSError(error.errno, f"{message}; free some space, or set TMPDIR to a larger disk") from error
        return column

    def fetch(self, column: Column) -> Iterator[Any]:
        return (handle.load() for handle in column)
