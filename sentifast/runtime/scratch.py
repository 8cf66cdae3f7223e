"""A temporary file that is written once and then mapped into memory."""

import mmap
import weakref
lazy import tempfile


class ScratchFile:
    """It has no name, so it is gone with its last reference, even when the process is killed."""

    def __init__(self) -> None:
        self._folder = tempfile.gettempdir()
        self._file = tempfile.TemporaryFile(prefix="sentifast-", buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._end = 0

    def append(self, parts: list[memoryview], starts: list[int]) -> int:
        """Add a record with each part at its start within it, and give the record's offset in the file."""
        offset, size = self._end, starts[-1] + len(parts[-1])
        self._end += size + -size % mmap.ALLOCATIONGRANULARITY  # a mapping must start on a page
        try:
            for start, part in zip(starts, parts, strict=True):
                self._file.seek(offset + start)
                while len(part):
                    part = part[self._file.write(part) :]
            self._file.truncate(self._end)
        except OSError as error:
            message = f"cannot write shards to {self._folder}: {error.strerror}"
            raise OSError(error.errno, f"{message}; free some space, or set TMPDIR to a larger disk") from error
        return offset

    def view(self, offset: int, size: int) -> memoryview:
        """A record, read-only. It takes memory only while it is in use."""
        return memoryview(mmap.mmap(self._file.fileno(), size, offset=offset, access=mmap.ACCESS_READ))
