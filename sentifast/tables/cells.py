"""The meaning of one cell: names, numbers, gaps, and text that a spreadsheet would run."""

import math
import re
import unicodedata
from typing import Any

_NUMBER = re.compile(r"[+\-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+\-]?\d+)?")
_THOUSANDS = re.compile(r"[+\-]?[1-9]\d{0,2},\d{3}")
_GAPS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null"})
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def plain(cell: Any) -> str:
    """A cell with no regard to case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(cell)).casefold().split())


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def is_gap(cell: Any) -> bool:
    """Whether a cell is empty or says so, as R, pandas, SQL and spreadsheets do."""
    return cell is None or plain(cell) in _GAPS


def number(cell: Any) -> float | None:
    """The finite number in a cell, with a decimal point or comma, or None."""
    text = plain(cell).replace("−", "-")
    if not _NUMBER.fullmatch(text):
        return None
    if _THOUSANDS.fullmatch(text):
        raise ValueError(f"the comma in {text!r} may mark decimals or thousands; write a decimal point or no mark")
    value = float(text.replace(",", "."))
    return value if math.isfinite(value) else None


def escape_word(word: str) -> str:
    """Put an apostrophe before a word that a spreadsheet would run. `unescape_word` undoes it for every word."""
    return "'" + word if word.lstrip("'").startswith(FORMULA_STARTS) else word


def unescape_word(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULA_STARTS) else cell
