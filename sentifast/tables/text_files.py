"""Files of text: unpacked, decoded, and handed out in whole lines."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from sentifast.runtime import StrPath
from sentifast.tables.blocks import BATCH_CHARACTERS

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
MAX_LINE = 135_000_000  # characters; without a limit, a small compressed file could fill the memory
# A block is decoded in pieces that stay in the cache, since one emoji makes a whole string four times as big.
_PIECES = 128
_NOT_TEXT = {
    b"\x1f\x8b": "is compressed with gzip; unpack it, as with zcat, or end its name in .gz",
    b"BZh": "is compressed with bzip2; unpack it, as with bzcat, or end its name in .bz2",
    b"\xfd7zXZ": "is compressed with xz; unpack it, as with xzcat, or end its name in .xz",
    b"\x28\xb5\x2f\xfd": "is compressed with Zstandard; unpack it, as with zstdcat",
    b"PK\x03\x04": "is a ZIP archive; unpack it or, if it is a workbook, end its name in .xlsx",
    b"PAR1": "is a Parquet file; give it as a file whose name ends in .parquet",
}


def source_name(path: StrPath) -> str:
    return "standard input" if path == "-" else str(path)


def count_breaks(content: bytes) -> int:
    """How many line endings of any kind it holds."""
    return content.count(b"\n") + (content.count(b"\r") - content.count(b"\r\n") if b"\r" in content else 0)


class TextFile:
    """Lines keep their endings. It reads no further than it is asked to, so that a live pipe is answered at once."""

    def __init__(self, file: io.TextIOWrapper, source: str) -> None:
        self.source = source
        self.lines_taken = 0
        self._file = file
        self._ahead: deque[str] = deque()
        if first := self._read_line().removeprefix("\ufeff"):
            self._ahead.append(first)
        if 3 * first.count("\0") > len(first):  # UTF-16 with no byte-order mark is valid UTF-8
            raise self._not_text(b"")

    def error(self, number: int, problem: object) -> ValueError:
        return ValueError(f"{self.source}, line {number}: {problem}")

    def peek(self, start: int = 0) -> Iterator[str]:
        """The coming lines, from the one at `start`, which stay to be taken."""
        for index in count(start):
            while index >= len(self._ahead):
                if not (line := self._read_line()):
                    return
                self._ahead.append(line)
            yield self._ahead[index]

    def take_line(self) -> str:
        """The next line, or "" at the end."""
        line = self._ahead.popleft() if self._ahead else self._read_line()
        self.lines_taken += bool(line)
        return line

    def take_block(self, n_lines: int | None = None) -> bytes:
        """The next lines in UTF-8: a batch's worth, and no more than `n_lines`. At the end it is empty."""
        if n_lines:
            lines: list[str] = []
            size = 0
            while len(lines) < n_lines and size < BATCH_CHARACTERS and (line := self.take_line()):
                lines.append(line)
                size += len(line)
            return "".join(lines).encode()
        pieces = [self.take_line().encode() for _ in range(len(self._ahead))]
        for _ in range(_PIECES):
            start = self._read(self._file.read, -(-BATCH_CHARACTERS // _PIECES)).encode()
            self.lines_taken += count_breaks(start)
            pieces += start, self.take_line().encode()  # with the rest of the line that was cut
            if start.endswith(b"\r") and pieces[-1] == b"\n":
                self.lines_taken -= 1
            if not pieces[-1]:
                break
        return b"".join(pieces)

    def _read_line(self) -> str:
        line = self._read(self._file.readline, MAX_LINE + 1)
        if len(line) > MAX_LINE:
            number = self.lines_taken + len(self._ahead) + 1
            raise self.error(number, f"it is longer than the limit of {MAX_LINE:,} characters")
        return line

    def _read(self, read: Callable[[int], str], size: int) -> str:
        try:
            return read(size)
        except UnicodeError as error:
            raise self._not_text(getattr(error, "object", b"")) from error
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{self.source} is truncated or damaged ({error})") from error

    def _not_text(self, content: bytes) -> ValueError:
        problem = f"is not {self._file.encoding} text; save it as UTF-8, or give --encoding (such as cp1252 or utf-16)"
        problem = next((other for start, other in _NOT_TEXT.items() if content.startswith(start)), problem)
        return ValueError(f"{self.source} {problem}")


@contextmanager
def open_text(path: StrPath, encoding: str = "utf-8") -> Iterator[TextFile]:
    """A file, unpacked as its extension says, or standard input for "-"."""
    opener = OPENERS.get(Path(path).suffix.lower(), open)
    file = io.TextIOWrapper(sys.stdin.buffer if path == "-" else opener(path, "rb"), encoding, newline="")
    try:
        yield TextFile(file, source_name(path))
    finally:
        file.detach() if path == "-" else file.close()


def text_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """Each line of a file, with its ending."""
    with open_text(path, encoding) as text:
        yield from iter(text.take_line, "")
