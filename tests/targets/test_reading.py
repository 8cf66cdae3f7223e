import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sentifast.missing import is_gap, is_missing, is_null
from sentifast.targets import (
    LabelReader,
    RowError,
    Scale,
    class_polarities,
    class_ratings,
    orient,
    read_column,
    read_labels,
    read_numbers,
    read_ratings,
)

CONTAINERS = {
    "list": list,
    "generator": iter,
    "numpy": lambda cells: np.array(cells, object),
    "matrix": lambda cells: [[cell] for cell in cells],
    "pandas": pd.Series,
    "pandas frame": lambda cells: pd.DataFrame({"y": cells}),
    "pandas nullable": lambda cells: pd.Series(cells).convert_dtypes(),
    "pandas on arrow": lambda cells: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(cells).dictionary_encode())),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow table": lambda cells: pa.table({"y": cells}),
    "dictionary": lambda cells: pa.array(cells).dictionary_encode(),
    "null in dictionary": lambda cells: pa.array(cells).dictionary_encode(null_encoding="encode"),
    "chunks": lambda cells: pa.chunked_array([pa.array(part).dictionary_encode() for part in (cells[:2], cells[2:])]),
}


def cells_of(column):
    return [None if code < 0 else column.values[code] for code in column.codes]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("cells", [["b", None, "a", "b"], [5, None, 1, 5], [4.5, None, 1.0, 4.5], [True, None, False]])
def test_every_container_reads_alike(container, cells):
    assert cells_of(read_column(CONTAINERS[container](cells), "y")) == cells


def test_categoricals_and_masks():
    cells = ["b", None, "a"]
    for column in (pd.Categorical(cells, ["z", "b", "a"]), pl.Series(cells, dtype=pl.Categorical)):
        assert cells_of(read_column(column, "y")) == cells
    assert cells_of(read_column(np.ma.array([1, 2, 3], mask=[0, 1, 0]), "y")) == [1, None, 3]
    assert cells_of(read_column(pa.nulls(2), "y")) == [None, None]


def test_dates_stay_dates():
    days = np.array(["2024-05-01", "NaT"], "datetime64[ns]")
    for column in (days, pd.Series(days), pa.array(days)):
        assert cells_of(read_column(column, "by")) == [days[0], None]


def test_texts_given_as_labels_are_refused_without_padding_them():
    texts = ["x" * 10**5, *map("text {}".format, range(2000))]
    assert read_column(texts, "y").values.dtype == object
    with pytest.raises(ValueError, match="right column"):
        read_labels(texts, len(texts))


def test_what_is_missing():
    assert all(map(is_null, [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, pa.scalar(None), np.ma.masked]))
    assert is_missing(" ") and not is_null(" ") and is_gap(" N/A") and not is_missing("N/A")
    assert not any(map(is_gap, ["none", 0, False, "0"]))


def test_ratings_in_words():
    cells = ["5.0 out of 5 stars", "1 star", "4/5", "2 stars", "★★★☆☆", "4,5", "N/A", 3]
    np.testing.assert_array_equal(read_numbers(cells), [5, 1, 4, 2, 3, 4.5, np.nan, 3])
    assert not read_ratings(cells[:4]).categorical and read_ratings(["1", "two"]).categorical
    for cells, message in [(["4/5", "8/10"], "row 1.*one scale"), (["1", "1,000"], "row 1.*comma"), (["x"], "number")]:
        with pytest.raises(RowError, match=message):
            read_numbers(cells)


def test_a_table_of_aspects():
    aspects = {"food": [1, None, 5], "service": [2.5, 3.0, None]}
    for table in (aspects, pa.table(aspects), pa.record_batch(aspects), pl.DataFrame(aspects), pd.DataFrame(aspects)):
        ratings = read_ratings(table, 3)
        assert ratings.names == ["food", "service"]
        np.testing.assert_array_equal(ratings.values, [[1, 2.5], [np.nan, 3], [5, np.nan]])


def test_sided_names_as_ratings():
    assert read_ratings(["Pos", "neutral", "neg "], sides=True).values[:, 0].tolist() == [1, 0.5, 0]
    assert read_ratings(["pos", "neg"]).categorical and read_ratings(["pos", "sports"], sides=True).categorical


def scale_of(values, rating_range=None, batch=700):
    ratings = read_ratings(values)
    starts = range(0, len(values), batch)
    return Scale.of([ratings.between(start, start + batch).extremes(start) for start in starts], rating_range)


@pytest.mark.parametrize("strays", [[10], [-99], [55, 10], [7] * 20, [-99] * 800, [99, -99] * 300])
@pytest.mark.parametrize("continuous", [False, True])
def test_a_stray_rating_is_named(strays, continuous):
    rng = np.random.default_rng(0)
    values = rng.uniform(1, 5, 5000) if continuous else rng.integers(1, 6, 5000).astype(float)
    values[3000 : 3000 + len(strays)] = strays
    with pytest.raises(RowError, match=f"{strays[0]} at row 3000 .*rating_range") as caught:
        scale_of(values)
    assert pickle.loads(pickle.dumps(caught.value)).row == 3000
    assert scale_of(values, (-99, 99)).bounds.ravel().tolist() == [-99, 99]


@pytest.mark.parametrize(
    "values",
    [
        [4, 5] * 500 + [1],
        [4, 5] * 500 + [3],
        [7, 8, 9, 10] * 200 + [1],
        [1, 2, 3, 4, 7, 8, 9, 10] * 9,
        [0] * 999 + [1],
        [1, 2, 9],
        np.random.default_rng(0).normal(size=5000),
    ],
)
def test_skewed_scales_pass(values):
    assert scale_of(values).bounds.ravel().tolist() == [min(values), max(values)]


def test_a_float32_meets_its_threshold():
    batch = LabelReader(threshold=4.1).read(pa.array([4.1, 4.0, None], pa.float32()))
    assert [batch.reader.names()[code] for code in batch.codes[:2]] == ["positive", "negative"]
    assert batch.codes[2] == -1 and batch.ratings[0] == 4.1


def test_tidy_labels_across_batches():
    reader = LabelReader(tidy=True)
    first, second = reader.read(pa.array([" Pos", "neg", "NA"])), reader.read(["NEG.", "pos", "pos", "neg", None])
    positions, classes = reader.classes()
    assert classes[positions[first.codes[:2]]].tolist() == ["pos", "neg"] and second.codes[0] == first.codes[1]
    assert reader.counts() == {"neg": 3, "pos": 3} and reader.n_unlabeled == 2
    with pytest.raises(RowError, match=r"row 1 .*mix numbers and words"):
        reader.read(["pos", "4"])
    reader = LabelReader(tidy=True)
    reader.read(["4", "4,0", "4 stars", "1"])
    assert reader.counts() == {1: 1, 4: 3}


def test_continuous_labels_are_refused():
    for reader in (LabelReader(), LabelReader(tidy=True)):
        with pytest.raises(ValueError, match=r"ratings.*predict_rating.*--threshold"):
            reader.read(np.linspace(1, 5, 100))
    assert len(read_labels(np.arange(21) / 2, 21)[0]) == 21 and len(read_labels(np.arange(600.0), 600)[0]) == 600


@pytest.mark.parametrize("stray", [10, 999, -99])
def test_a_stray_among_stars_is_no_class(stray):
    with pytest.raises(RowError, match=f"label {stray} at row 500 is far from the others"):
        read_labels([1, 2, 3, 4, 5] * 100 + [stray], 501)
    assert stray in read_labels([1, 2, 3, 4, 5, stray] * 100, 600)[0]
    assert stray in read_labels([0, 1] * 100 + [stray], 201)[0]


def test_labels_that_look_alike_get_a_warning():
    with pytest.warns(UserWarning, match="'Pos' and 'pos '"):
        classes, labels = read_labels(["pos ", "Pos", "NEG"], 3)
    assert classes[labels].tolist() == ["pos ", "Pos", "NEG"] and class_polarities(classes).tolist() == [-1, 1, 1]


@pytest.mark.parametrize(
    ("classes", "given", "polarities"),
    [
        (["negative", "neutral", "positive"], {}, [-1, 0, 1]),
        (["NEG", "Pos"], {}, [-1, 1]),
        ([False, True], {}, [-1, 1]),
        ([1, 2, 3, 4, 5], {}, [-1, -0.5, 0, 0.5, 1]),
        ([-99, 1, 2, 3, 4, 5], {}, [-1, -1, -0.5, 0, 0.5, 1]),
        ([1, 2, 5], {}, [-1, -0.5, 1]),
        ([1, 2, 3], {"pos_label": 1}, [1, 0, -1]),
        (["1 star", "5 stars"], {}, [-1, 1]),
        (["bad", "good", "superb"], {}, None),
        (["bad", "good", "superb"], {"pos_label": "Superb", "neg_label": "bad"}, [-1, 0, 1]),
        (["down", "up"], {"neg_label": "down"}, [-1, 1]),
    ],
)
def test_sides(classes, given, polarities):
    classes = np.array(classes)
    ends = orient(classes, **given)
    found = class_polarities(classes, *ends)
    if polarities is None:
        assert found is None and ends == (None, None)
    else:
        assert found.tolist() == polarities and found[list(ends)].tolist() == [1, -1]


def test_class_ratings():
    assert class_ratings(np.array(["1 star", "4/5"])).tolist() == [1, 4] and class_ratings(np.array(["a"])) is None


def test_prediction_can_use_sides_without_heavy_imports():
    code = "import sys, sentifast.targets; assert not {'scipy', 'sklearn', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
