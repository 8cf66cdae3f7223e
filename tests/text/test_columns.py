"""Columns of texts from Arrow and other libraries, and the rows of a table."""

import gc
import random
import sqlite3

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sentifast.text import ENGLISH, Reader, encode, fill_missing
from sentifast.text._texts import Texts
from sentifast.text.documents import as_column

TEXTS = ["Not good", "", "Très bien &amp; well beyond twelve bytes 😍", "x" * 70, "Not good", "twelve bytes"]
TYPES = [pa.string(), pa.large_string(), pa.string_view()]
INDEX_TYPES = [pa.int8(), pa.uint8(), pa.int16(), pa.uint16(), pa.int32(), pa.uint32(), pa.int64(), pa.uint64()]


def dictionary(texts, index_type):
    values = sorted(set(texts), key=str)  # a null is a value too
    return pa.DictionaryArray.from_arrays(pa.array(map(values.index, texts), index_type), pa.array(values))


def from_duckdb(texts):
    connection = pytest.importorskip("duckdb").connect()
    return connection, connection.from_arrow(pa.table({"text": texts}))


COLUMNS = {
    **{str(kind): lambda texts, kind=kind: pa.array(texts, kind) for kind in TYPES},
    **{f"sliced {kind}": lambda texts, kind=kind: pa.array([None] * 9 + texts + ["z"], kind)[9:-1] for kind in TYPES},
    **{f"dictionary {kind}": lambda texts, kind=kind: dictionary(texts, kind) for kind in INDEX_TYPES},
    "encoded": lambda texts: pa.array(["z", *texts]).dictionary_encode()[1:],
    "chunked": lambda texts: pa.chunked_array([texts[:2], [], texts[2:]], pa.string()),
    "table": lambda texts: pa.table({"text": texts}),
    "sliced struct": lambda texts: pa.StructArray.from_arrays([pa.array(["z", *texts])], ["text"])[1:],
    "pandas": lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    "pandas frame": lambda texts: pd.DataFrame({"text": texts}, dtype=pd.ArrowDtype(pa.string())),
    "polars": lambda texts: pytest.importorskip("polars").Series(texts),
    "polars frame": lambda texts: pytest.importorskip("polars").DataFrame({"text": texts}),
    "duckdb": lambda texts: from_duckdb(texts)[1],
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_arrow_strings_are_read_in_place(kind):
    make = COLUMNS[kind]
    assert isinstance(as_column(make(TEXTS)), Texts)
    assert encode(make(TEXTS)).to_lists() == encode(TEXTS).to_lists()
    with pytest.raises(ValueError, match="row 3 is missing"):
        encode(make([*TEXTS[:3], None]))
    texts, missing = fill_missing(make([None, *TEXTS, None]))
    gc.collect()
    assert missing.tolist() == [True, *[False] * len(TEXTS), True]
    assert encode(texts).to_lists() == encode(["", *TEXTS, ""]).to_lists()
    assert list(texts) == ["", *TEXTS, ""]


def test_other_columns_go_through_python():
    assert encode(pa.array([["A", "b"], []])).to_lists() == [["A", "b"], []]
    assert encode(pa.array(["A b"]), tokenizer=str.split).to_lists() == [["A", "b"]]
    assert fill_missing(pa.nulls(2))[1].all()
    texts, missing = fill_missing(iter(["a", np.nan, ["b"], pd.NA]))
    assert (texts, missing.tolist()) == (["a", "", ["b"], ""], [False, True, False, True])
    with pytest.raises(ValueError, match="select the column"):
        encode(pa.table({"a": ["x"], "b": ["y"]}))


def test_places_count_characters_and_not_bytes():
    reading = Reader(ENGLISH, ["good"]).read(pa.array(["é😍 good"]), locate=True)
    assert (reading.starts.tolist(), reading.ends.tolist()) == ([0, 1, 3], [1, 2, 7])


def test_fuzz_utf8_is_refused_exactly_when_python_refuses_it():
    rng, reader = random.Random(0), Reader(ENGLISH, ["a"])
    parts = [b"a", b" not good ", b"&", b"&#x", *(c.encode() for c in "é€😍\ud7ff\U0010ffff")] * 8
    parts += [bytes([byte]) for byte in (0x80, 0xBF, 0xC0, 0xC2, 0xE0, 0xED, 0xF0, 0xF4, 0xF8, 0xFF)]
    parts += [b"\xc0\x80", b"\xe0\x9f\xbf", b"\xed\xa0\x80", b"\xf0\x8f\xbf\xbf", b"\xf4\x90\x80\x80"]
    for _ in range(600):
        raw = b"".join(rng.choices(parts, k=rng.randrange(8)))
        column = pa.array([b"fine", raw], pa.binary()).view(pa.string())
        try:
            expected = encode(["fine", raw.decode()]).to_lists()
        except UnicodeDecodeError:
            with pytest.raises(ValueError, match="row 1 is not valid UTF-8"):
                reader.read(column)
        else:
            assert encode(column).to_lists() == expected


@pytest.mark.parametrize("kind", ["string", "large_string", "string_view", "dictionary int8", "dictionary int64"])
def test_fuzz_damaged_positions_are_refused_or_stay_in_their_buffers(kind):
    rng, n_refused = random.Random(0), 0
    for _ in range(300):
        sound = COLUMNS[kind](TEXTS)
        validity, positions, *rest = sound.buffers()
        positions = bytearray(positions)
        if pa.types.is_dictionary(sound.type):
            column = pa.DictionaryArray.from_buffers(
                sound.type, len(sound), [validity, pa.py_buffer(positions)], sound.dictionary
            )
        else:
            rest = [pa.py_buffer(np.frombuffer(buffer, np.uint8).copy()) for buffer in rest]  # with no slack
            column = pa.Array.from_buffers(sound.type, len(sound), [validity, pa.py_buffer(positions), *rest])
        positions[rng.randrange(len(positions))] = rng.choice([0, 1, 13, 127, 128, 255, rng.randrange(256)])
        try:
            tokens = encode(column)
        except ValueError:
            n_refused += 1
            with pytest.raises((ValueError, IndexError)):
                column.validate(full=True)
        else:
            assert len(tokens) == len(TEXTS)
    assert n_refused > 20


def test_the_rows_of_a_table_are_texts_or_an_error():
    texts = ["It was not good at all", "Fine"]
    with sqlite3.connect(":memory:") as database:
        query = "select ? union all select ?"
        fetched, cursor = database.execute(query, texts).fetchall(), database.execute(query, texts)
        for rows in (fetched, cursor, pd.DataFrame({"text": texts}).values.tolist()):
            assert encode(rows).to_lists() == encode(texts).to_lists()
    database.close()
    assert Reader(ENGLISH, ["good"]).read([["not good"]]).negated.tolist() == [False, True]
    with pytest.raises(ValueError, match="rows of 2 values"):
        encode([("Title", text) for text in texts])
    with pytest.raises(ValueError, match="rows of 2 values"):
        encode([("Great title", "a fine film"), ("Bad", "an awful film")])


def test_a_dask_column_whose_partitions_merge_is_read_whole(tmp_path):
    frames = pytest.importorskip("dask.dataframe")
    frames.from_pandas(pd.DataFrame({"text": TEXTS, "a": 1, "b": 2}), npartitions=5).to_parquet(tmp_path)
    assert encode(frames.read_parquet(tmp_path).text).to_lists() == encode(TEXTS).to_lists()
