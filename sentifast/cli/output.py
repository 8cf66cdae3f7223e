"""Results go to standard output or a file; notes and progress go to standard error."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click
lazy from tqdm import tqdm

from sentifast.highlight import printable


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def on_terminal() -> bool:
    return sys.stderr.isatty()


@contextmanager
def progress(description: str) -> Iterator[Callable[[int], object]]:
    """A function that adds to a running count of rows, shown only on a terminal."""
    if not on_terminal():
        yield lambda count: None
        return
    with tqdm(desc=description, unit=" rows", unit_scale=True, leave=False, delay=0.5) as bar:
        yield bar.update


def _strict(value: Any) -> Any:
    """`value` in the types of strict JSON, which has no NaN."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def show_json(value: Any) -> None:
    click.echo(json.dumps(_strict(value), default=str))


def show(line: str = "") -> None:
    click.echo(printable(line))


def show_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns for people: text to the left, numbers to the right."""
    rows = list(rows)
    numeric = [any(isinstance(row[i], int | float) for row in rows) for i in range(len(header))]
    lines = [list(map(_shown, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        show("  ".join(cell.rjust(width) if right else cell.ljust(width) for cell, width, right in cells).rstrip())


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:z.3f}"
    return " ".join(str(cell).split())
