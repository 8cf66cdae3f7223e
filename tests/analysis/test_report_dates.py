from datetime import date, datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentifast.analysis.report.dates import Calendar, read_dates
from sentifast.targets import RowError

FORMATS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT23:30:00-08:00", "%Y-%m-%d 07:05:00.123 UTC", "%Y年%m月%d日"),
    *("%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d.%m.%y 14:05", "%m/%d/%Y 2:05:00 PM", " %d-%m-%Y "),
    *("%d-%b-%y", "%d %B %Y", "%B %d, %Y", "%A, %B %d, %Y", "%b %d, %Y at 2:05 PM", "%a %b %d 22:19:45 +0000 %Y"),
]


def read(cells, order=None):
    return read_dates(cells, len(cells), order).tolist()


@given(st.lists(st.dates(date(1995, 1, 1), date(2035, 1, 1)), max_size=4), st.sampled_from(FORMATS))
def test_written_dates_come_back(days, format):
    days = [*days, date(2018, 7, 31)]  # which tells the day from the month
    assert read([day.strftime(format) for day in days]) == days


@pytest.mark.parametrize("format", FORMATS)
def test_each_format(format):
    days = [date(2003, 2, 1), date(2018, 7, 31)]
    assert read([day.strftime(format) for day in days]) == days


@pytest.mark.parametrize("cell", [43312, "43312", 43312.75, "43312,75", 1533038400, 1533038400000, 20180731])
def test_numbers(cell):
    assert read([cell, None]) == [date(2018, 7, 31), None]


@pytest.mark.parametrize("cell", ["2018-07", "07/2018", "July 2018", "Jul-2018"])
def test_months(cell):
    assert read([cell, "", "N/A"]) == [date(2018, 7, 1), None, None]


@pytest.mark.parametrize("zone", [None, timezone(timedelta(hours=-8))])
def test_typed_columns_keep_the_writers_day(zone):
    pd = pytest.importorskip("pandas")
    cells = [datetime(2018, 7, 31, 23, 30, tzinfo=zone), None]
    for column in (cells, pd.Series(cells), pa.array(cells), pa.chunked_array([cells]), [date(2018, 7, 31), None]):
        assert read(column) == [date(2018, 7, 31), None]


def test_an_ambiguous_day_and_month_is_an_error_that_names_the_option():
    cells = ["01/01/2024", "03/04/2024"]
    with pytest.raises(ValueError, match=r"'03/04/2024' may be 3 April or March 4.*date_order.*--date-order"):
        read(cells)
    assert (read(cells, "dmy")[1], read(cells, "mdy")[1]) == (date(2024, 4, 3), date(2024, 3, 4))
    assert read(["24/03/04"], "ymd") == [date(2024, 3, 4)]
    assert read(cells[:1]) == [date(2024, 1, 1)]


@pytest.mark.parametrize("cell", ["yesterday", "Jul-18", "31 July", "2024-02-30", "12/31/2024", "7", "Monday", "1/2"])
def test_what_is_no_date_names_its_row(cell):
    with pytest.raises(RowError, match="at row 2 is not a date"):
        read(["30/12/2024", "31/12/2024", cell])


@pytest.mark.parametrize(("n_days", "unit"), [(60, "week"), (700, "month"), (3000, "year")])
def test_the_unit_suits_the_span_whatever_one_stray_date_says(n_days, unit):
    days = np.datetime64("2020-01-15") + np.linspace(0, n_days, 400).astype("timedelta64[D]")
    days[0] = np.datetime64("1902-03-04")
    calendar = Calendar.of(days, len(days), None)
    assert calendar.unit == unit
    starts = calendar.starts[calendar.periods]
    assert (starts <= days).all() and (np.diff(calendar.starts).astype(int) > 0).all()
    assert unit != "week" or {start.weekday() for start in starts.tolist()} == {0}


def test_a_placeholder_is_no_date():
    assert Calendar.of(["1970-01-01", "2024-02-05"], 2, None).periods.tolist() == [-1, 0]


def test_months_are_not_cut_into_weeks():
    assert Calendar.of(["2024-01", "2024-02"], 2, None).unit == "month"
