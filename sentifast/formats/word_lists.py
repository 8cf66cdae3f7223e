"""Lexicons, seed lists and edge lists. Each is a table, with a header or without one."""

import csv
import io
import math
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sentifast.formats import vader
from sentifast.missing import is_missing
from sentifast.runtime import StrPath
from sentifast.storage import PathOrFile, name_of, reading, writing
from sentifast.tables import Table, open_table
from sentifast.tables.cells import escape_word, number, unescape_word
from sentifast.targets import plain

_WORD = ("word", "term", "token", "seed")
_POLARITY = ("polarity", "score", "valence", "weight", "label", "sentiment", "sign")
_SOURCE = ("source", "from", "word1")
_TARGET = ("target", "to", "word2")
_WEIGHT = ("weight", "sign")
_SIGNS = {"positive": 1, "pos": 1, "+": 1, "same": 1, "negative": -1, "neg": -1, "-": -1, "opposite": -1, "neutral": 0}
# Names of columns that a thesaurus also lists as words, so that recurring does not prove them to be a link.
_COLUMN_NAMES = {*_WORD, *_SOURCE, *_TARGET, "lemma", "synonym", "antonym", "head", "node", "first", "left"}
_TOTALS = {"total", "totals", "subtotal", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "合计", "合計"}
_MEANS = {"average", "avg", "mean"}
_ROUNDING = 0.005  # a spreadsheet shows a sum to two decimals


def _check_format(format: str) -> None:
    if format not in ("tsv", "vader"):
        raise ValueError(f"format must be 'tsv' or 'vader', not {format!r}")


def write_lexicon(path: PathOrFile, mapping: Mapping[str, float], format: str = "tsv") -> None:
    """Write scores in [-1, 1] as a table for spreadsheets (with commas if `path` ends in .csv), or for VADER."""
    _check_format(format)
    text = io.StringIO()
    if format == "vader":
        text.writelines(vader.vader_lines(mapping))
    else:
        writer = csv.writer(text, delimiter="," if name_of(path).lower().endswith(".csv") else "\t")
        writer.writerow(["word", "polarity"])
        writer.writerows((escape_word(word), float(score)) for word, score in mapping.items())
    with writing(path) as file:
        file.write(text.getvalue().encode())


def read_lexicon(path: PathOrFile, format: str = "tsv", *, encoding: str = "utf-8") -> dict[str, float]:
    """Words and their scores in [-1, 1], from a table of words and polarities or from a file of VADER's."""
    _check_format(format)
    with _on_disk(path) as file:
        if format == "tsv":
            return _read_scores(file, encoding, limit=1.0)
        rows = list(vader.vader_rows(file, encoding))
        _refuse_totals(rows, lambda line, problem: ValueError(f"{file}, line {line}: {problem}"))
    # VADER's own file lists some words twice, and there too the last counts.
    return {word: valence / vader.SCALE for _, word, valence in rows}


@contextmanager
def _on_disk(source: PathOrFile) -> Iterator[StrPath]:
    """Tables are read from paths, so an open file is copied to one."""
    if isinstance(source, str | os.PathLike):
        yield source
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "lexicon.tsv")
        copy.write_bytes(reading(source).read())
        try:
            yield copy
        except ValueError as error:
            raise ValueError(str(error).replace(str(copy), name_of(source))) from None


def read_seeds(path: StrPath, *, encoding: str = "utf-8") -> dict[str, float]:
    """Seed words and their polarities: positive, negative, neutral or a signed weight."""
    return _read_scores(path, encoding, limit=math.inf)


def _read_scores(path: StrPath, encoding: str, limit: float) -> dict[str, float]:
    def namer(cells: list[str]) -> tuple[str, ...] | None:
        return ("word", "polarity") if len(cells) == 2 and _signed(cells[1]) is not None else None

    with open_table(path, [_WORD, _POLARITY], encoding=encoding, namer=namer) as table:
        word_at, score_at = table.index(_WORD), table.index(_POLARITY)
        rows = [(line, _word(table, line, row[word_at]), _value(table, line, row[score_at])) for line, row in table]
    _refuse_totals(rows, table.error)
    scores: dict[str, float] = {}
    for line, word, score in rows:
        if abs(score) > limit:
            raise table.error(line, f"{score:g} is outside -{limit:g} to {limit:g}")
        if scores.setdefault(word, score) != score:
            raise table.error(line, f"{word!r} already has the polarity {scores[word]:g}")
    return scores


def _is_total(word: str) -> bool:
    return word.casefold().rstrip(" :") in _TOTALS


def _refuse_totals(rows: list[tuple[int, str, float]], error: Callable[[int, str], ValueError]) -> None:
    """Total and average are also words. Such a row is a summary if two of its place, value and capitals say so."""
    total = 0.0
    for n_above, (line, word, score) in enumerate(rows):
        if n_above > 1:
            is_last = n_above == len(rows) - 1
            stands_out = not word.islower() and rows[0][1].islower()
            adds_up = abs(score - total) <= _ROUNDING or score == n_above
            if _is_total(word):
                is_summary = is_last + stands_out + adds_up >= 2
            elif is_last and stands_out:  # a name that is more often an entry, as in "total disaster", needs all three
                name = word.casefold().partition(" ")[0].rstrip(":")
                is_mean = abs(score - total / n_above) <= _ROUNDING
                is_summary = (name in _TOTALS and adds_up) or (name in _MEANS and is_mean)
            else:
                is_summary = False
            if is_summary:
                raise error(line, f"{word!r} is a row of totals; delete it, or if it is a word, move it to the top")
        total += score


def read_edges(path: StrPath, *, encoding: str = "utf-8") -> Iterator[tuple[str, str, float]]:
    """Links as (source, target, weight). A negative weight joins opposites; with no such column all weigh 1."""
    is_headerless = False

    def namer(cells: list[str]) -> tuple[str, ...] | None:
        nonlocal is_headerless
        is_headerless = True
        is_link = len(cells) == 2 or (len(cells) == 3 and _signed(cells[2]) is not None)
        return ("source", "target", "weight")[: len(cells)] if is_link else None

    edges, first_line = [], 0
    with open_table(path, [_SOURCE, _TARGET], encoding=encoding, namer=namer) as table:
        source_at, target_at, weight_at = table.index(_SOURCE), table.index(_TARGET), table.find(_WEIGHT)
        if weight_at is None and sum(map(bool, table.columns)) > 2:
            table.index(_WEIGHT)  # raises: under another name, the signs would be lost in silence
        for line, cells in table:
            source, target = _word(table, line, cells[source_at]), cells[target_at]
            if _is_total(source) and (is_missing(target) or str(target).strip().isdigit() or _is_total(str(target))):
                raise table.error(line, f"{source!r} is a row of totals; delete it")
            weight = 1.0 if weight_at is None else _value(table, line, cells[weight_at])
            edges.append((source, _word(table, line, target), weight))
            first_line = first_line or line
    if is_headerless and weight_at is None and _may_be_header(edges):
        problem = f"{edges[0][0]!r} and {edges[0][1]!r} may be the names of the columns or a link"
        raise table.error(first_line, f"{problem}; start the file with the header source and target")
    return iter(edges)


def _may_be_header(edges: list[tuple[str, str, float]]) -> bool:
    """With no weights, only this tells a first link from a header: one of its words is in another link too."""
    if len(edges) < 2:
        return False
    first = {plain(word) for word in edges[0][:2]}
    recurs = any(plain(source) in first or plain(target) in first for source, target, _ in edges[1:])
    return not recurs or bool(first & _COLUMN_NAMES)


def _word(table: Table, line: int, cell: Any) -> str:
    if is_missing(cell):
        raise table.error(line, "a word is missing")
    return unescape_word(str(cell).strip())


def _signed(cell: Any) -> float | None:
    value = number(cell)
    return _SIGNS.get(plain(cell)) if value is None else value


def _value(table: Table, line: int, cell: Any) -> float:
    try:
        value = _signed(cell)
    except ValueError as error:
        raise table.error(line, error) from None
    if value is None:
        raise table.error(line, f"{cell!r} is not a number, 'positive', 'negative' or 'neutral'")
    return float(value)
