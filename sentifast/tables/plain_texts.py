"""Texts with no table around them: one a line, or one a file."""

import re
import warnings
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from sentifast.tables.arrays import column_of
from sentifast.tables.blocks import BATCH_CHARACTERS, BATCH_ROWS, Block
from sentifast.tables.delimited import is_header
from sentifast.tables.header import HEAD
from sentifast.tables.table import Table
from sentifast.tables.text_files import TextFile, text_lines
from sentifast.targets import plain

_UNLABELLED_FOLDERS = ("unsup", "unlabeled", "unlabelled", "unrated")
_SYSTEM_FILES = ("Thumbs.db", "desktop.ini")
_NAMES = re.compile(r'("?\w[\w .-]{0,40}"?)?([,;\t]"?[^\W\d][\w .-]{0,40}"?)+')


def read_lines(text: TextFile, name: str, is_certain: bool, batch_rows: int | None) -> Table:
    """A table of one column. Unless the format `is_certain`, signs of a header in the first lines are an error."""
    seen_text = False

    def refuse_header(lines: list[str], first: int) -> None:
        nonlocal seen_text
        for number, line in enumerate(lines, first):
            if _NAMES.fullmatch(line) and (not seen_text or is_header(line, [name])):
                advice = "name its column with --text, or give --input-format (csv or lines)"
                raise text.error(number, f"{line[:80]!r} looks like a table's header; {advice}")
            seen_text = seen_text or bool(line.strip())

    def blocks() -> Iterator[Block]:
        first = 1
        while content := text.take_block(batch_rows):
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n").removesuffix(b"\n")
            lines = pc.split_pattern(pa.array([content], pa.string()), "\n").flatten()
            if not is_certain and first <= HEAD:
                refuse_header(lines[: HEAD + 1 - first].to_pylist(), first)
            yield [lines], range(first, first + len(lines)).__getitem__
            first += len(lines)

    return Table(text.source, [name], blocks(), has_header=False)


def read_folder(folder: Path, encoding: str, batch_rows: int | None) -> Table:
    """One text a file. Subfolders such as pos/ and neg/ name the labels."""

    def visible(parent: Path) -> list[Path]:
        return sorted(path for path in parent.iterdir() if path.name[0] != "." and path.name not in _SYSTEM_FILES)

    def block(rows: list[tuple[str, str, str]], last: int) -> Block:
        numbers = range(last + 1 - len(rows), last + 1)
        return [column_of(cells) for cells in zip(*rows, strict=True)], numbers.__getitem__

    def blocks(parents: list[Path]) -> Iterator[Block]:
        rows, characters = [], 0
        for number, path in enumerate(chain.from_iterable(map(visible, parents)), 1):
            if path.is_dir():
                raise ValueError(f"{path.parent} holds folders, not texts; name the folder just above pos/ and neg/")
            is_labelled = path.parent != folder and plain(path.parent.name) not in _UNLABELLED_FOLDERS
            text = "".join(text_lines(path, encoding))
            rows.append((str(path.relative_to(folder)), text, path.parent.name if is_labelled else ""))
            characters += len(text)
            if len(rows) == (batch_rows or BATCH_ROWS) or characters >= BATCH_CHARACTERS:
                yield block(rows, number)
                rows, characters = [], 0
        if rows:
            yield block(rows, number)

    entries = visible(folder)
    classes = [path for path in entries if path.is_dir()]
    if classes and len(entries) > len(classes):
        warnings.warn(f"{folder}: skipped {len(entries) - len(classes):,} file(s) outside its subfolders", stacklevel=2)
    return Table(str(folder), ["file", "text", "label"], blocks(classes or [folder]), "file")
