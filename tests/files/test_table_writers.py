import csv
import io
import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentifast.tables import open_table, open_writer
from sentifast.tables.arrays import column_of

TYPED = pa.record_batch(
    {
        "text": pa.array(["=1+1", None], pa.large_string()),
        "group": pa.array(["a", None]).dictionary_encode(),
        "id": [2**60 + 1, None],
        "stars": pa.array([4.1, float("nan")], pa.float32()),
        "price": [Decimal("-1.50"), None],
        "is_new": [True, None],
        "day": [date(2024, 5, 1), None],
        "at": pa.array([datetime(2024, 5, 1, 9, 30), None], pa.timestamp("ns")),
        "utc": [datetime(2024, 5, 1, 9, 30, tzinfo=UTC), None],
        "tags": [["x", "é"], None],
    }
)
AS_TEXT = ["'=1+1", "a", "1152921504606846977", "4.1", "-1.50", "True", "2024-05-01", "2024-05-01 09:30:00"]


def written(*batches, format="csv", **options):
    with open_writer(stream := io.BytesIO(), format, **options) as write:
        for batch in batches:
            write(batch)
    return stream.getvalue()


def rows_of(content, **dialect):
    return list(csv.reader(io.StringIO(content.decode(), newline=""), **dialect))


@given(st.lists(st.tuples(*[st.text('aé,\t"\n\r =')] * 2), min_size=1, max_size=5), st.sampled_from(["csv", "tsv"]))
def test_the_csv_module_reads_back_what_is_written(rows, format):
    batch = pa.record_batch(list(zip(*rows, strict=True)), names=["a,b", "c"])
    content = written(batch[:1], batch[1:], format=format, raw=True)
    assert rows_of(content, delimiter="," if format == "csv" else "\t") == [["a,b", "c"], *map(list, rows)]


def test_only_cells_that_need_quotes_get_them():
    assert (
        written(pa.record_batch({"id": ["007", "8"], "text": ["fine", "so, so"]})) == b'id,text\n007,fine\n8,"so, so"\n'
    )


def test_numbers_pass_and_formulas_stay_text():
    numbers = ["-5", "-0012", "-1,234.50", "-5%", "+4,5", "-1 234,5", "-$3", "-.5e-3"]
    formulas = [
        "=1+1",
        "-1+1",
        "- great value",
        "+cmd|' /C calc'!A0",
        "@SUM(1)",
        "-A1",
        "\t=1",
        "-5\n=1",
        "+1-555-0100",
    ]
    content = written(pa.record_batch({"cell": numbers + formulas}))
    assert [cell for [cell] in rows_of(content)[1:]] == numbers + ["'" + formula for formula in formulas]


def test_parquet_keeps_every_type(tmp_path):
    pq.write_table(pa.table(TYPED), tmp_path / "in.parquet")
    with open_table(tmp_path / "in.parquet", ["text"], batch_rows=1) as table:
        content = written(*(batch.data for batch in table.batches()), format="parquet")
    expected, result = pq.read_table(tmp_path / "in.parquet"), pq.read_table(pa.BufferReader(content))
    assert result.schema == expected.schema and repr(result.to_pylist()) == repr(expected.to_pylist())


def test_typed_columns_as_text():
    assert written(pa.record_batch({"at": [time(3, 4)]})) == b"at\n03:04:00\n"
    assert rows_of(written(TYPED))[1] == [*AS_TEXT, "2024-05-01 09:30:00Z", '["x", "é"]']
    first, second = map(json.loads, written(TYPED, format="jsonl").splitlines())
    assert [first[name] for name in ("id", "stars", "is_new", "tags")] == [2**60 + 1, 4.1, True, ["x", "é"]]
    assert set(second.values()) == {None}


def test_a_parquet_column_cannot_change_its_values_to_fit():
    batches = [pa.record_batch({"a": column_of(values)}) for values in ([None], [1], ["x", 2.5])]
    assert pq.read_table(pa.BufferReader(written(*batches, format="parquet")))["a"].to_pylist() == [
        None,
        "1",
        "x",
        "2.5",
    ]
    halves = written(pa.record_batch({"a": column_of([5, 4.5])}), batches[1], format="parquet")
    assert pq.read_table(pa.BufferReader(halves))["a"].to_pylist() == [5, 4.5, 1]
    for later in (4.5, "007"):
        with pytest.raises(ValueError, match="'a' starts as int64"):
            written(batches[1], pa.record_batch({"a": [later]}), format="parquet")


def test_a_workbook_holds_text_as_text(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    header, first, *_ = openpyxl.load_workbook(io.BytesIO(written(TYPED, format="xlsx"))).active.rows
    assert [cell.value for cell in header] == TYPED.schema.names
    assert [(cell.value, cell.data_type) for cell in first[:6]] == [
        ("=1+1", "s"),
        ("a", "s"),
        ("1152921504606846977", "s"),
        (4.1, "n"),
        (-1.5, "n"),
        (True, "b"),
    ]
    assert first[7].value == datetime(2024, 5, 1, 9, 30)
    texts = ["bell \x07", "_x0041_", "a\r\nb", " 007 ", "#N/A", "<r>x</r>"]
    (tmp_path / "out.xlsx").write_bytes(written(pa.record_batch({"text": texts}), format="xlsx"))
    with open_table(tmp_path / "out.xlsx", ["text"]) as table:
        assert [cells[0] for _, cells in table] == texts
    with pytest.raises(ValueError, match=r"row 2 .*32,767 characters"):
        written(pa.record_batch({"text": ["a" * 40_000]}), format="xlsx")
