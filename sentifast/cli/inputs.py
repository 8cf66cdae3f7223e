"""The texts and labels in a command's files, in batches of bounded size."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
lazy import json
lazy import tomllib

lazy import pyarrow as pa

from sentifast.cli.output import note, progress
from sentifast.tables import Batch, open_table
lazy from sentifast.tables.arrays import blank_cells
lazy from sentifast.targets import RowError


@dataclass(frozen=True)
class Source:
    files: Sequence[str]
    text: Sequence[str] = ("text",)
    format: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    may_be_lines: bool = False  # whether a file with no header is one text a line, whatever `text` names

    def batches(self, *columns: str | None, size: int | None = None) -> Iterator[Batch]:
        """Every row of every file, or of standard input if there is none. Each file must have these `columns` too."""
        wanted = [*self.text, *filter(None, columns)]
        options: dict[str, Any] = {"format": self.format, "encoding": self.encoding, "sheet": self.sheet}
        with progress("Reading") as advance:
            for path in self.files or ["-"]:
                is_typed = path == "-" and sys.stdin.isatty()
                if is_typed:
                    note("Reading standard input; end it with Ctrl-D.")
                rows = 1 if is_typed else size
                with open_table(path, wanted, **options, may_be_lines=self.may_be_lines, batch_rows=rows) as table:
                    for batch in table.batches():
                        yield batch
                        advance(len(batch))

    def texts_of(self, batch: Batch) -> pa.StringArray:
        return batch.text(*(self.text if batch.table.has_header else batch.table.columns)).fill_null("")

    def with_text(self, *columns: str | None) -> Iterator[Batch]:
        """The rows that have a text. One without can teach nothing, and is often a total or a note below the table."""
        n_kept = n_skipped = 0
        for batch in self.batches(*columns):
            kept = batch.filter(~blank_cells(self.texts_of(batch)))
            n_kept, n_skipped = n_kept + len(kept), n_skipped + len(batch) - len(kept)
            if len(kept):
                yield kept
        if n_skipped:
            note(f"Note: skipped {n_skipped:,} row(s) with nothing in the column {' or '.join(map(repr, self.text))}")
        if not n_kept:
            raise ValueError(f"there are no texts in {', '.join(self.files) or 'standard input'}")


@contextmanager
def naming_the_line(batch: Batch) -> Iterator[None]:
    """The library's errors count rows from the start of a batch; a user needs the line of the file."""
    try:
        yield
    except RowError as error:
        raise batch.error(error.row, error.problem) from None


def read_settings(path: str) -> Any:
    """The contents of a JSON or TOML file."""
    with open(path, encoding="utf-8-sig") as file:
        return (json.loads if path.lower().endswith(".json") else tomllib.loads)(file.read())
