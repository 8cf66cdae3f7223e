"""The texts and labels in a command's files, in batches of bounded size."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sentifast.cli.labels import Key, Labels
from sentifast.cli.output import note, progress
from sentifast.tables import Table, open_table
from sentifast.tables.cells import is_blank

BATCH_ROWS = 4096
CHARACTERS_PER_ROW = 1500  # a batch of long texts ends early


@dataclass
class Batch:
    table: Table
    numbers: list[int]
    rows: list[list[Any]]
    texts: list[str]

    def column(self, name: str) -> list[Any]:
        index = self.table.index(name)
        return [cells[index] for cells in self.rows]


@dataclass
class Examples:
    """Texts, each with its class and its rating, or None for both."""

    texts: list[str]
    classes: list[Key | None]
    ratings: list[Key | None]


@dataclass(frozen=True)
class Source:
    files: Sequence[str]
    text: str = "text"
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None

    def batches(self, *columns: str, size: int = BATCH_ROWS) -> Iterator[Batch]:
        """Every row of every file, or of standard input if there is none. A table with no rows gives an empty batch."""
        with progress("Reading") as advance:
            for path in self.files or ["-"]:
                typed = path == "-" and sys.stdin.isatty()
                if typed:
                    note("Reading standard input; end it with Ctrl-D.")
                wanted = [self.text, *columns]
                with open_table(path, wanted, format=self.format, encoding=self.encoding, sheet=self.sheet) as table:
                    for batch in _batches(table, table.index(self.text), 1 if typed else size):
                        yield batch
                        advance(len(batch.rows))

    def texts(self) -> list[str]:
        return [text for batch in self.batches() for text in batch.texts]

    def examples(self, label: str | None, labels: Labels, size: int = BATCH_ROWS) -> Iterator[Examples]:
        """Rows that have a text. One without can teach nothing, and is often a total or a note below the table."""
        skipped = 0
        for batch in self.batches(*filter(None, [label]), size=size):
            examples = Examples([], [], [])
            cells = batch.column(label) if label else [None] * len(batch.texts)
            for number, text, cell in zip(batch.numbers, batch.texts, cells, strict=True):
                if is_blank(text):
                    skipped += 1
                    continue
                try:
                    key, rating = labels.read(cell)
                except ValueError as error:
                    raise batch.table.error(number, error) from None
                examples.texts.append(text)
                examples.classes.append(key)
                examples.ratings.append(rating)
            if examples.texts:
                yield examples
        if skipped:
            note(f"Note: skipped {skipped:,} row(s) with nothing in the column {self.text!r}")
        if not labels.spellings:
            raise ValueError(f"there are no texts in {', '.join(self.files) or 'standard input'}")


def _batches(table: Table, text_at: int, size: int) -> Iterator[Batch]:
    batch, characters, is_first = Batch(table, [], [], []), 0, True
    for number, cells in table:
        text = cells[text_at]
        if isinstance(text, list | dict | bytes):
            raise table.error(number, f"{table.columns[text_at]!r} holds a {type(text).__name__}, not a text")
        batch.numbers.append(number)
        batch.rows.append(cells)
        batch.texts.append(text := "" if text is None else str(text))
        characters += len(text)
        if len(batch.rows) == size or characters >= CHARACTERS_PER_ROW * size:
            yield batch
            batch, characters, is_first = Batch(table, [], [], []), 0, False
    if batch.rows or is_first:
        yield batch
