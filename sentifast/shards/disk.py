"""Shards in memory-mapped temporary files."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple, Self

from sentifast.runtime.scratch import ScratchFile
from sentifast.shards.memory import Column, Store

ALIGNMENT = 64


class _Handle(NamedTuple):
    file: ScratchFile
    offset: int
    parts: list[slice]  # of the record: the pickle, and then each of its arrays

    @classmethod
    def save(cls, item: Any, file: ScratchFile) -> Self:
        buffers: list[pickle.PickleBuffer] = []
        head = pickle.dumps(item, protocol=5, buffer_callback=buffers.append)
        parts = [memoryview(head), *(buffer.raw() for buffer in buffers)]
        starts = list(accumulate((len(part) + -len(part) % ALIGNMENT for part in parts[:-1]), initial=0))
        places = [slice(start, start + len(part)) for start, part in zip(starts, parts, strict=True)]
        return cls(file, file.append(parts, starts), places)

    def load(self) -> Any:
        """The item, with its arrays mapped read-only. Only this process can have written the pickle."""
        record = self.file.view(self.offset, self.parts[-1].stop)
        head, *buffers = (record[part] for part in self.parts)
        return pickle.loads(head, buffers=buffers)


class DiskStore(Store):
    def keep(self, items: Iterable[Any]) -> Column:
        file = ScratchFile()
        return [_Handle.save(item, file) for item in items]

    def fetch(self, column: Column) -> Iterator[Any]:
        return (handle.load() for handle in column)
