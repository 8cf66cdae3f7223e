"""What counts as missing, for texts, labels, ratings and the cells of files."""

from typing import Any

GAP_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null"})
_NULLS = frozenset({"None", "nan", "NaN", "<NA>", "NaT", "--"})  # as Python, NumPy, pandas and Arrow print theirs


def is_null(value: Any) -> bool:
    """Whether this is None, NaN, or another library's value for "no value". No string is."""
    return value is None or (not isinstance(value, str) and str(value) in _NULLS)


def is_missing(value: Any) -> bool:
    """Whether a label or rating is null or blank."""
    return not value.strip() if isinstance(value, str) else is_null(value)


def is_gap(cell: Any) -> bool:
    """Whether a file's cell is missing or says so in a word, as R, pandas, SQL and spreadsheets write a null."""
    return cell.strip().casefold() in GAP_WORDS if isinstance(cell, str) else is_null(cell)
