"""Dates as spreadsheets write them, and the weeks, months or years that they fall in."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple, Self

import numpy as np
lazy import pyarrow.compute as pc
lazy from dateutil import parser

from sentifast.missing import is_gap
from sentifast.targets import RowError, one_column, read_column

DATE_ORDERS = ("dmy", "mdy", "ymd")
MOST_DAYS_BY_WEEK, MOST_DAYS_BY_MONTH = 26 * 7, 4 * 365
STRAY_SHARE = 0.01  # of the dates at each end, which do not count towards the span
RECENT_SHARE = 0.25  # the latest periods that hold this share of the texts are "recent"
MAX_QUOTED = 60  # characters of a cell in an error

# What a bare number stands for. The ranges do not overlap, so none is a guess.
YEARS = range(1900, 2200)
SPREADSHEET_DAYS, SPREADSHEET_DAY_ZERO = range(10_000, 80_000), date(1899, 12, 30)
COMPACT_DATES = range(1900_01_01, 2200_01_01)
UNIX_SECONDS, UNIX_MILLISECONDS = range(10**8, 5 * 10**9), range(10**11, 5 * 10**12)

_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
_AFTER_CLOCK = r" ?(?:[a-z.]+|[+-]\d\d?(?::?\d\d)?|\([^()]*\))"  # PM, UTC, +01:00, or a zone's name in brackets
_TIME = re.compile(rf"(?:,? at |,? |T){_CLOCK}(?:{_AFTER_CLOCK})*", re.IGNORECASE)
_NUMBER = re.compile(r"(\d{1,13})(?:[.,]\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?)(?: ?[-/.月] ?(\d\d?))?[.月日]?")
_THREE_NUMBERS = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d\d|\d{4})\.?")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_A_MONDAY = np.datetime64("1970-01-05")
_NO_DATE = np.datetime64("NaT", "D")
# Day zero of Unix, spreadsheets and databases: what their exports show for a date that was never set.
_PLACEHOLDERS = np.array(["1970-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "0001-01-01"], "datetime64[D]")


def _from_number(number: int) -> date:
    if number in YEARS:
        return date(number, 1, 1)
    if number in SPREADSHEET_DAYS:
        return SPREADSHEET_DAY_ZERO + timedelta(number)
    if number in COMPACT_DATES:
        return date.fromisoformat(str(number))
    if number in UNIX_SECONDS:
        return np.datetime64(number, "s").item().date()
    if number in UNIX_MILLISECONDS:
        return np.datetime64(number, "ms").item().date()
    raise ValueError


def _from_words(text: str) -> date:
    """A date with an English month's name. Two different defaults show whether it gives the year and the month."""
    one, other = (parser.parse(text, default=datetime(year, month, 1)) for year, month in ((2000, 1), (2004, 3)))
    if one != other or not re.search("[a-z]{3}", text, re.IGNORECASE):
        raise ValueError
    return one.date()


def _parse(text: str, order: str) -> date | None:
    """The date in a cell whose time of day is gone. `order` matters only to three numbers with no year in front."""
    with suppress(ValueError, OverflowError):
        if found := _YEAR_FIRST.fullmatch(text):
            return date(int(found[1]), int(found[2]), int(found[3] or 1))
        if found := _THREE_NUMBERS.fullmatch(text):
            fields = dict(zip(order, found.groups(), strict=True))
            year = datetime.strptime(fields["y"], "%y" if len(fields["y"]) == 2 else "%Y").year
            return date(year, int(fields["m"]), int(fields["d"]))
        if found := _MONTH_AND_YEAR.fullmatch(text):
            return date(int(found[2]), int(found[1]), 1)
        if found := _NUMBER.fullmatch(text):
            return _from_number(int(found[1]))
        return _from_words(text) if len(text) <= MAX_QUOTED else None
    return None


def _infer_order(texts: list[str]) -> str:
    """Whichever of day first and month first reads more of the cells. The others are then errors."""
    readings = [(text, _parse(text, "dmy"), _parse(text, "mdy")) for text in texts if _THREE_NUMBERS.fullmatch(text)]
    lead = sum((day_first is not None) - (month_first is not None) for _, day_first, month_first in readings)
    for text, day_first, month_first in readings:
        if not lead and day_first and month_first and day_first != month_first:
            raise ValueError(
                f"the date {text!r} may be {day_first.day} {day_first:%B} or {month_first:%B} {month_first.day}; give "
                'date_order="dmy" or "mdy", which is --date-order on the command line'
            )
    return "mdy" if lead < 0 else "dmy"


def read_dates(dates: Any, n_rows: int, order: str | None = None) -> np.ndarray:
    """Each row's day, as its writer's clock had it, or NaT."""
    if order not in (None, *DATE_ORDERS):
        raise ValueError(f"date_order must be None or one of {', '.join(map(repr, DATE_ORDERS))}, not {order!r}")
    dates = one_column(dates, "dates", n_rows)
    if isinstance(getattr(dates, "dtype", None), np.dtype) and dates.dtype.kind == "M":
        return np.asarray(dates).astype("datetime64[D]")
    column = read_column(_in_local_time(dates), "dates")
    if column.values.dtype.kind == "M":
        return column.spread(column.values.astype("datetime64[D]"), _NO_DATE)
    cells = ["" if is_gap(cell) else _TIME.sub("", " ".join(str(cell).split())) for cell in column.values.tolist()]
    distinct = list(dict.fromkeys(filter(None, cells)))
    order = order or _infer_order(distinct)
    days: dict[str, Any] = {"": _NO_DATE}
    for text in distinct:
        if (day := _parse(text, order)) is None:
            hint = f"in the order {order!r}" if _THREE_NUMBERS.fullmatch(text) else "with a year, such as 2024-03-31"
            row = column.first_row(cells.index(text))
            raise RowError(
                row, f"the date {text[:MAX_QUOTED]!r}", f"is not a date {hint}; correct it or leave it empty"
            )
        days[text] = np.datetime64(day)
    return column.spread(np.array([days[cell] for cell in cells], "datetime64[D]"), _NO_DATE)


def _in_local_time(dates: Any) -> Any:
    """Arrow and polars would hand NumPy a zone's times in UTC, which may be on another day."""
    if hasattr(dates, "iloc") or not (hasattr(dates, "to_arrow") or hasattr(dates, "type")):
        return dates
    column = dates.to_arrow() if hasattr(dates, "to_arrow") else dates
    return pc.local_timestamp(column) if getattr(column.type, "tz", None) else dates


def _choose_unit(days: np.ndarray) -> str:
    """The unit that suits the span of these days, and is no finer than they are written."""
    first, last = np.quantile(days.astype(np.int64), [STRAY_SHARE, 1 - STRAY_SHARE], method="nearest")
    if last - first > MOST_DAYS_BY_MONTH or (days == days.astype("datetime64[Y]")).all():
        return "year"
    return "month" if last - first > MOST_DAYS_BY_WEEK or (days == days.astype("datetime64[M]")).all() else "week"


def _first_days(days: np.ndarray, unit: str) -> np.ndarray:
    if unit == "week":
        return days - (days - _A_MONDAY) % np.timedelta64(7, "D")
    return days.astype("datetime64[M]" if unit == "month" else "datetime64[Y]").astype("datetime64[D]")


class Calendar(NamedTuple):
    days: np.ndarray  # each row's, or NaT
    unit: str  # "week", "month" or "year"
    starts: np.ndarray  # the first day of each period that has a row, rising
    periods: np.ndarray  # each row's position in `starts`, or -1
    first_recent: int  # the position at which the recent periods start

    @classmethod
    def of(cls, dates: Any, n_rows: int, order: str | None) -> Self:
        days = read_dates(dates, n_rows, order)
        days[np.isin(days, _PLACEHOLDERS)] = _NO_DATE
        is_dated, periods = ~np.isnat(days), np.full(n_rows, -1, np.int32)
        if not is_dated.any():
            return cls(days, "month", days[:0], periods, 0)
        distinct, codes, sizes = np.unique(days[is_dated].view(np.int64), return_inverse=True, return_counts=True)
        unit = _choose_unit(days[is_dated])
        starts, period_of_day = np.unique(_first_days(distinct.view(days.dtype), unit), return_inverse=True)
        periods[is_dated] = period_of_day[codes]
        from_here_on = np.bincount(period_of_day, sizes)[::-1].cumsum()[::-1]
        first_recent = np.flatnonzero(from_here_on >= RECENT_SHARE * sizes.sum())[-1]
        return cls(days, unit, starts, periods, max(int(first_recent), 1))

    def describe(self) -> dict[str, str]:
        if not len(self.starts):
            return {}
        dated = self.days[self.periods >= 0]
        about = {"first_date": str(dated.min()), "last_date": str(dated.max()), "period": self.unit}
        if len(self.starts) > 1:
            about["recent_since"] = str(self.starts[self.first_recent])
        return about
