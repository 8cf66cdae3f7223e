"""The rows of a CSV or TSV file, which Arrow parses a block at a time.

Arrow takes any quote as it comes, so one that is left open would swallow rows in silence, and it cannot tell a row's
line. So a block's quotes are checked before Arrow sees it, and its lines are counted if an error needs them.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate

import numpy as np
import pyarrow as pa
from pyarrow import csv

from sentifast.tables._quotes import first_faulty_cell
from sentifast.tables.arrays import blank_cells, keep_rows, note_skipped, without_fillers
from sentifast.tables.blocks import Block
from sentifast.tables.delimited import Layout
from sentifast.tables.table import Table
from sentifast.tables.text_files import MAX_LINE, TextFile, count_breaks

_OPEN_CELL = r'"[^"]*+(?:""[^"]*+)*+'  # a quoted cell, short of its closing quote
_LINE_BREAK = r"\r\n?|\n"


def _pattern(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())


def _are_empty(cells: list[str]) -> bool:
    return all(cell.strip() in ("", '""') for cell in cells)


def read_rows(text: TextFile, layout: Layout, format: str | None, batch_rows: int | None) -> Table:
    blocks = _RowReader(text, layout, format).blocks(batch_rows)
    rows = without_fillers(text.source, layout.names, blocks)
    return Table(text.source, layout.names, rows, has_header=layout.has_header)


class _RowReader:
    def __init__(self, text: TextFile, layout: Layout, format: str | None) -> None:
        self.text, self.layout, self.separator = text, layout, layout.separator
        self.has_quotes = format != "unquoted"
        # Many programs write TSV with no quoting at all, so there a quote may be just text.
        self.quotes_in_doubt = layout.separator == "\t" and format is None
        cell_start = rf"(?<![^{re.escape(layout.separator)}\r\n])"
        self.leading_spaces = _pattern(rf'{cell_start} *+({_OPEN_CELL}"?)?')
        self.record = _pattern(rf'(?!\Z)(?:[^"\r\n]++|{cell_start}{_OPEN_CELL}"|")*+(?:{_LINE_BREAK}|\Z)')

    def blocks(self, batch_rows: int | None) -> Iterator[Block]:
        empty_lines = 0
        while True:
            first_line = self.text.lines_taken + 1
            if not (content := self.text.take_block(batch_rows)):
                break
            content = self._unspaced(content) or b"\n"
            if self.has_quotes:
                content = self._close_quotes(content, first_line)
            block = self._parse(content, first_line)
            if len(self.layout.names) == 1 and blank_cells(block[0][0]).any():
                # Of an empty line and "", which Arrow reads alike, only the second is a row.
                is_row = np.array([bool(record.strip(b"\r\n")) for record in self._records(content, self.has_quotes)])
                empty_lines += int((~is_row).sum())
                block = keep_rows(block, is_row)
            yield block
        note_skipped(self.text.source, empty_lines)

    def _unspaced(self, content: bytes) -> bytes:
        return self.leading_spaces.sub(rb"\1", content) if self.layout.is_spaced else content

    def _close_quotes(self, content: bytes, first_line: int) -> bytes:
        """The block, with the further lines of a quoted cell that it ends in."""
        position = 0
        while True:
            position, is_open = first_faulty_cell(content, position, ord(self.separator))
            if position == len(content):
                return content
            room = MAX_LINE - len(content[position:].decode())
            if is_open and (more := self._rest_of_cell(room)):
                content = content[:position] + self._unspaced(content[position:] + more.encode())
                continue
            line = first_line + count_breaks(content[:position])
            if self.quotes_in_doubt:
                message = f"{self.text.source}: double quotes are read as text, since line {line} has a stray one"
                warnings.warn(message, stacklevel=2)
                self.has_quotes = False
                return content
            limit = f" within {MAX_LINE:,} characters" if room < 0 else " or not doubled"
            advice = "if quotes are just text in this file, give --input-format unquoted"
            raise self.text.error(line, f"a double quote is not closed{limit}; {advice}")

    def _rest_of_cell(self, room: int) -> str:
        """Lines up to one that can close a quoted cell, inside which quotes come in pairs."""
        lines = []
        while room >= 0 and (line := self.text.take_line()):
            lines.append(line)
            room -= len(line)
            if '"' in line.replace('""', ""):
                break
        return "".join(lines)

    def _records(self, content: bytes, has_quotes: bool) -> list[bytes]:
        pattern = self.record if has_quotes else _pattern(rf"(?!\Z)[^\r\n]*+(?:{_LINE_BREAK}|\Z)")
        return pattern.findall(content)

    def _parse(self, content: bytes, first_line: int) -> Block:
        has_quotes = self.has_quotes

        @cache
        def lines() -> list[int]:
            return list(accumulate(map(count_breaks, self._records(content, has_quotes)), initial=first_line))

        uneven: list[csv.InvalidRow] = []
        table = self._read(content, lambda row: uneven.append(row) or "skip")  # type: ignore[func-returns-value]
        if uneven:
            records = self._records(content, has_quotes)
            for row in uneven:
                at = row.number - 1
                records[at] = self._evened(row.text, row.actual_columns, lines()[at]).encode()
            table = self._read(b"".join(records), None)
        if self.quotes_in_doubt and table.num_rows <= self.text.lines_taken - first_line:
            self._refuse_swallowed_rows(content, first_line)
        return [column.chunk(0) for column in table.combine_chunks().columns], lambda row: lines()[row]

    def _read(self, content: bytes, on_uneven_row: Callable[[csv.InvalidRow], str] | None) -> pa.Table:
        names = [str(at) for at in range(len(self.layout.names))]
        return csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(column_names=names, block_size=len(content) + 1, use_threads=False),
            csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.has_quotes and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven_row,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )

    def _evened(self, record: str, n_cells: int, line: int) -> str:
        """A row with as many cells as the header. Only separators at the end of either may differ."""
        names, separator = self.layout.names, self.separator
        if _are_empty(record.split(separator)):
            return separator * (len(names) - 1) + " \n"
        if n_cells < len(names) and not any(names[n_cells:]):
            return record + separator * (len(names) - n_cells) + "\n"
        advice = ""
        if n_cells > len(names):
            kept, *extra = record.rsplit(separator, n_cells - len(names))
            if _are_empty(extra):
                return kept + "\n"
            advice = "; a cell that holds the separator needs double quotes around it"
        raise self.text.error(line, f"{n_cells} cell(s) where the table has {len(names)} columns{advice}")

    def _refuse_swallowed_rows(self, content: bytes, first_line: int) -> None:
        """Two stray quotes look just like one quoted cell, and reading them so would lose the rows between them."""
        line, n_tabs = first_line, len(self.layout.names) - 1
        for record in self._records(content, self.has_quotes):
            parts = record.splitlines()
            if len(parts) > 1 and all(part.count(b"\t") == n_tabs for part in parts if part):
                raise self.text.error(
                    line,
                    f"double quotes enclose {len(parts)} lines that could each be a row; give --input-format csv "
                    "if they are one quoted cell, or --input-format unquoted if the quotes are just text",
                )
            line += len(parts)
