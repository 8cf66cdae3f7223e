"""Lexicons, seed lists and edge lists. Each is a table, with a header or without one."""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sentifast.storage import StrPath, atomic_write
from sentifast.tables import Table, open_table
from sentifast.tables.cells import escape_word, is_blank, number, plain, unescape_word
from sentifast.tables.sources import text_lines

VADER_SCALE = 4.0
_WORD = ("word", "term", "token", "seed")
_POLARITY = ("polarity", "score", "valence", "weight", "label", "sentiment", "sign")
_SOURCE = ("source", "from", "word1")
_TARGET = ("target", "to", "word2")
_WEIGHT = ("weight", "sign")
_SIGNS = {"positive": 1, "pos": 1, "+": 1, "same": 1, "negative": -1, "neg": -1, "-": -1, "opposite": -1, "neutral": 0}
# VADER lets a word negate or grade its neighbours only while that word is absent from its lexicon.
_VADER_MODIFIERS = """
    not never neither nor none nope nothing nowhere cannot without rarely seldom despite aint cant dont wont least but
    absolutely almost amazingly awfully barely completely considerable considerably decidedly deeply enormous enormously
    entirely especially exceptional exceptionally extreme extremely fabulously fully greatly hardly highly hugely
    incredible incredibly intensely kinda less little major marginal marginally more most occasional occasionally
    particularly partly purely quite really remarkably scarce scarcely slight slightly so somewhat substantially
    thoroughly total totally tremendous tremendously unbelievably unusually utter utterly very
"""


def _check_format(format: str) -> None:
    if format not in ("tsv", "vader"):
        raise ValueError(f"format must be 'tsv' or 'vader', not {format!r}")


def write_lexicon(path: StrPath, mapping: Mapping[str, float], format: str = "tsv") -> None:
    """Write scores in [-1, 1] as a table for spreadsheets (with commas if `path` ends in .csv), or for VADER.

    VADER's file has no header and runs from -4 to 4. It leaves out the negations and degree words that VADER has
    its own rules for, and phrases, which it never looks up.
    """
    _check_format(format)
    with atomic_write(path, "w") as file:
        if format == "tsv":
            writer = csv.writer(file, delimiter="," if Path(path).suffix.lower() == ".csv" else "\t")
            writer.writerow(["word", "polarity"])
            writer.writerows((escape_word(word), float(score)) for word, score in mapping.items())
        else:
            modifiers = set(_VADER_MODIFIERS.split())
            file.writelines(
                f"{word}\t{VADER_SCALE * float(score)}\n"
                for word, score in mapping.items()
                if word.split() == [word] and word not in modifiers and not word.endswith("n't")
            )


def read_lexicon(path: StrPath, format: str = "tsv", *, encoding: str = "utf-8") -> dict[str, float]:
    """Words and their scores in [-1, 1], from a table of words and polarities or from a file of VADER's."""
    _check_format(format)
    if format == "tsv":
        return _read_scores(path, encoding, limit=1.0)
    lines = (line.strip().split("\t") for line in text_lines(path, encoding))
    table = Table(str(path), ["word", "valence"], enumerate((cells[:2] for cells in lines), 1))
    return {word.strip(): _value(table, line, score, VADER_SCALE) / VADER_SCALE for line, (word, score) in table}


def read_seeds(path: StrPath, *, encoding: str = "utf-8") -> dict[str, float]:
    """Seed words and their polarities: positive, negative, neutral or a signed weight."""
    return _read_scores(path, encoding, limit=float("inf"))


def _read_scores(path: StrPath, encoding: str, limit: float) -> dict[str, float]:
    def namer(cells: list[str]) -> tuple[str, ...] | None:
        return ("word", "polarity") if len(cells) == 2 and _signed(cells[1]) is not None else None

    scores: dict[str, float] = {}
    with open_table(path, [_WORD, _POLARITY], encoding=encoding, namer=namer) as table:
        word_at, score_at = table.index(_WORD), table.index(_POLARITY)
        for line, cells in table:
            word, score = _word(table, line, cells[word_at]), _value(table, line, cells[score_at], limit)
            if scores.setdefault(word, score) != score:
                raise table.error(line, f"{word!r} already has the polarity {scores[word]:g}")
    return scores


def read_edges(path: StrPath, *, encoding: str = "utf-8") -> Iterator[tuple[str, str, float]]:
    """Links as (source, target, weight). A negative weight joins opposites; with no such column all weigh 1."""

    def namer(cells: list[str]) -> tuple[str, ...] | None:
        is_link = len(cells) == 2 or (len(cells) == 3 and _signed(cells[2]) is not None)
        return ("source", "target", "weight")[: len(cells)] if is_link else None

    with open_table(path, [_SOURCE, _TARGET], encoding=encoding, namer=namer) as table:
        source_at, target_at, weight_at = table.index(_SOURCE), table.index(_TARGET), table.find(_WEIGHT)
        if weight_at is None and sum(map(bool, table.columns)) > 2:
            table.index(_WEIGHT)  # raises: under another name, the signs would be lost in silence
        for line, cells in table:
            weight = 1.0 if weight_at is None else _value(table, line, cells[weight_at], float("inf"))
            yield _word(table, line, cells[source_at]), _word(table, line, cells[target_at]), weight


def _word(table: Table, line: int, cell: Any) -> str:
    if is_blank(cell):
        raise table.error(line, "a word is missing")
    return unescape_word(str(cell).strip())


def _signed(cell: Any) -> float | None:
    value = number(cell)
    return _SIGNS.get(plain(cell)) if value is None else value


def _value(table: Table, line: int, cell: Any, limit: float) -> float:
    try:
        value = _signed(cell)
    except ValueError as error:
        raise table.error(line, error) from None
    if value is None:
        raise table.error(line, f"{cell!r} is not a number, 'positive', 'negative' or 'neutral'")
    if abs(value) > limit:
        raise table.error(line, f"{value:g} is outside -{limit:g} to {limit:g}")
    return float(value)
