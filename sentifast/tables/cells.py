"""The meaning of one cell of a word list: its number, or a word that a spreadsheet would run."""

from typing import Any

from sentifast.targets.cells import parse_rating

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def number(cell: Any) -> float | None:
    """The finite number in a cell, with a decimal point or comma, or None."""
    rating = parse_rating(str(cell))
    return None if rating is None or rating.out_of else rating.value


def escape_word(word: str) -> str:
    """Put an apostrophe before a word that a spreadsheet would run. `unescape_word` undoes it for every word."""
    return "'" + word if word.lstrip("'").startswith(FORMULA_STARTS) else word


def unescape_word(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULA_STARTS) else cell
