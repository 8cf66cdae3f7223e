"""Every public call gives the same result for every kind of column, or an error that says why not."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp

import sentifast as sf
from sentifast.text import encode


def in_chunks(cells, encode_chunk=lambda chunk: chunk):
    """A sliced chunk, an empty one and a whole one."""
    first = pa.array([cells[-1], *cells[:5]]).slice(1)
    return pa.chunked_array([encode_chunk(chunk) for chunk in (first, first[:0], pa.array(cells[5:]))])


COLUMNS = {
    "tuple": tuple,
    "generator": lambda cells: (cell for cell in cells),
    "numpy": np.array,
    "numpy objects": lambda cells: np.array(cells, object),
    "pandas": lambda cells: pd.Series(cells, index=np.arange(len(cells))[::-1]),
    "pandas objects": lambda cells: pd.Series(cells, dtype=object),
    "pandas frame": lambda cells: pd.DataFrame({"cells": cells}),
    "polars": pl.Series,
    "arrow": pa.array,
    "arrow chunks": in_chunks,
    "arrow dictionaries": lambda cells: in_chunks(cells, pa.Array.dictionary_encode),
    "dask": lambda cells: dd.from_pandas(pd.Series(cells), npartitions=3),
}
TEXT_COLUMNS = {
    **COLUMNS,
    "pandas category": lambda cells: pd.Series(cells, dtype="category"),
    "polars category": lambda cells: pl.Series(cells, dtype=pl.Categorical),
    "tokens": lambda cells: encode(cells, punctuation=True),
}

PRAISE, COMPLAINTS = ["good", "sturdy", "great", "nice"], ["bad", "flimsy", "awful", "poor"]
LEXICON = sf.Lexicon({"good": 1, "great": 1, "bad": -1, "awful": -1})


def make_reviews(n=60):
    rng = np.random.default_rng(0)
    stars = rng.permutation(np.resize([1, 2, 4, 5], n)).tolist()
    texts = []
    for row, rating in enumerate(stars):
        own, other = (
            rng.permutation(words) for words in ((PRAISE, COMPLAINTS) if rating > 3 else (COMPLAINTS, PRAISE))
        )
        part = rng.choice(["battery", "screen", "café"])
        texts.append(f"The {part} is {own[0]} and {own[1]}. Not {other[0]}, {own[2]} item{row}!")
    return texts, stars


TEXTS, STARS = make_reviews()
LABELS = ["positive" if rating > 3 else "negative" for rating in STARS]
GAPPED_STARS = [None if row % 7 == 3 else rating for row, rating in enumerate(STARS)]
GAPPED_LABELS = [None if row % 7 == 3 else label for row, label in enumerate(LABELS)]
GAPPED_TEXTS = [None if row == 7 else text for row, text in enumerate(TEXTS)]
GAPPED_DATES = [rating and f"2024-0{rating}-15" for rating in GAPPED_STARS]
WEIGHTS = [1.0 + row % 3 for row in range(len(TEXTS))]


def classifier():
    return sf.SentimentClassifier(prior=None)


def vectors():
    return sf.SentimentVectors(n_components=3, skip_top=0, max_iter=1)


@pytest.fixture(scope="module")
def models():
    return {
        "classifier": classifier().fit(TEXTS, STARS),
        "vectors": vectors().fit(TEXTS, STARS),
        "counter": sf.TokenCounter().fit(TEXTS),
    }


def logits(model):
    return model.classes_, model.decision_function(TEXTS), model.held_out_accuracy_


def word_vectors(model):
    found = getattr(model, "vectors_", model)
    return list(found.index_to_key), found.vectors


def report(texts=TEXTS, **columns):
    return sf.report(texts, aspects=["battery"], **columns).tables


def lexicon_of(graph):
    return dict(sf.SpinModel().fit(graph, ["good"], ["bad"]).lexicon_)


TEXT_CALLS = {
    "classifier.fit": lambda texts, _: logits(classifier().fit(texts, LABELS)),
    "classifier.fit_stream": lambda texts, _: logits(classifier().fit_stream([(texts, LABELS)])),
    "classifier.from_lexicon": lambda texts, _: logits(sf.SentimentClassifier.from_lexicon(LEXICON, texts, prior=None)),
    "classifier.predict": lambda texts, models: models["classifier"].predict(texts),
    "classifier.predict_proba": lambda texts, models: models["classifier"].predict_proba(texts),
    "classifier.predict_rating": lambda texts, models: models["classifier"].predict_rating(texts),
    "classifier.predict_details": lambda texts, models: models["classifier"].predict_details(texts),
    "classifier.decision_function": lambda texts, models: models["classifier"].decision_function(texts),
    "classifier.score": lambda texts, models: models["classifier"].score(texts, STARS),
    "classifier.top_terms": lambda texts, models: models["classifier"].top_terms(texts, 3),
    "vectors.fit": lambda texts, _: word_vectors(vectors().fit(texts)),
    "vectors.fit_stream": lambda texts, _: word_vectors(vectors().fit_stream([(texts, STARS)])),
    "vectors.sketch": lambda texts, _: word_vectors(vectors().sketch(texts)),
    "vectors.transform": lambda texts, models: models["vectors"].transform(texts),
    "vectors.infer_theta": lambda texts, models: models["vectors"].infer_theta(texts),
    "counter.fit_transform": lambda texts, _: sf.TokenCounter().fit_transform(texts),
    "counter.transform": lambda texts, models: models["counter"].transform(texts),
    "lexicon.score": lambda texts, _: LEXICON.score(texts),
    "lexicon.tally": lambda texts, _: LEXICON.tally(texts),
    "graph.from_corpus": lambda texts, _: lexicon_of(sf.LexicalGraph.from_corpus(texts)),
    "induce_lexicon": lambda texts, _: dict(sf.induce_lexicon(texts, prior=None).lexicon_),
    "analyze": lambda texts, _: sf.analyze(texts),
    "aspects": lambda texts, _: sf.aspects(texts, ["battery", "screen"]),
    "report": lambda texts, _: report(texts),
}
# What a call cannot take, and what its error must then say.
REFUSALS = dict.fromkeys([("aspects", "tokens"), ("aspects", "dask"), ("report", "tokens")], "quotes (the|its) texts")
# Sums over partitions are added in another order.
APPROXIMATE = {("vectors.fit", "dask"), ("vectors.sketch", "dask")}
PASS_MISSING_TEXTS = {"analyze", "aspects", "classifier.predict_details"}

COLUMN_CALLS = {
    "classifier.fit labels": (LABELS, lambda y: logits(classifier().fit(TEXTS, y))),
    "classifier.fit stars": (STARS, lambda y: logits(classifier().fit(TEXTS, y))),
    "classifier.fit weights": (WEIGHTS, lambda weights: logits(classifier().fit(TEXTS, LABELS, weights))),
    "classifier.fit ratings": (
        GAPPED_STARS,
        lambda ratings: logits(classifier().set_params(vectors=vectors()).fit(TEXTS, LABELS, ratings=ratings)),
    ),
    "classifier.fit unlabeled": (
        TEXTS[::-1],
        lambda more: logits(classifier().set_params(vectors=vectors()).fit(TEXTS, LABELS, unlabeled=more)),
    ),
    "classifier.fit_stream": (GAPPED_LABELS, lambda y: logits(classifier().fit_stream([(TEXTS, y)]))),
    "classifier.score": (LABELS[::-1], lambda y: classifier().fit(TEXTS, LABELS).score(TEXTS, y)),
    "vectors.fit ratings": (GAPPED_STARS, lambda y: word_vectors(vectors().fit(TEXTS, y))),
    "vectors.fit categories": (GAPPED_LABELS, lambda y: word_vectors(vectors().fit(TEXTS, y))),
    "vectors.fit on a stream": (GAPPED_STARS, lambda y: word_vectors(vectors().fit(iter(TEXTS), y))),
    "induce_lexicon": (GAPPED_STARS, lambda y: dict(sf.induce_lexicon(TEXTS, ratings=y, prior=None).lexicon_)),
    "report groups": (GAPPED_LABELS, lambda groups: report(by=groups)),
    "report ratings": (GAPPED_STARS, lambda ratings: report(ratings=ratings)),
    "report dates": (GAPPED_DATES, lambda dates: report(dates=dates)),
}


def plain(result):
    """Dicts, lists and arrays, with lazy results computed."""
    result = result.compute() if hasattr(result, "compute") else result
    if isinstance(result, dict | pd.DataFrame):
        return {key: plain(result[key]) for key in result}
    if isinstance(result, tuple | list):
        return [plain(part) for part in result]
    array = np.asarray(result.toarray() if sp.issparse(result) else result)
    return array if array.dtype.kind in "biuf" else np.where(pd.isna(array), None, array.astype(object)).tolist()


@pytest.fixture(scope="module")
def expected():
    """The result for lists, by call."""
    return {}


@pytest.mark.parametrize("kind", TEXT_COLUMNS)
@pytest.mark.parametrize("name", TEXT_CALLS)
def test_texts(name, kind, models, expected):
    call, texts = TEXT_CALLS[name], TEXT_COLUMNS[kind](TEXTS)
    if kind == "tokens" and name.startswith(("vectors", "counter")):
        texts = encode(TEXTS)  # these count every token that they are given, and cut texts without their marks
    if name not in expected:
        expected[name] = plain(call(TEXTS, models))
    if (name, kind) in REFUSALS:
        with pytest.raises((TypeError, ValueError), match=REFUSALS[name, kind]):
            call(texts, models)
    elif (name, kind) in APPROXIMATE:
        words, matrix = plain(call(texts, models))
        assert words == expected[name][0]
        np.testing.assert_allclose(matrix, expected[name][1], atol=1e-3)
    else:
        np.testing.assert_equal(plain(call(texts, models)), expected[name])


@pytest.mark.parametrize("kind", ["generator", "pandas", "polars", "arrow chunks", "arrow dictionaries"])
@pytest.mark.parametrize("name", TEXT_CALLS)
def test_a_missing_text_passes_through_or_is_named(name, kind, models):
    call, texts = TEXT_CALLS[name], TEXT_COLUMNS[kind](GAPPED_TEXTS)
    if name == "report":  # it counts the row as blank
        np.testing.assert_equal(plain(call(texts, models)), plain(call([text or "" for text in GAPPED_TEXTS], models)))
    elif name in PASS_MISSING_TEXTS:
        found, complete = (pd.DataFrame(call(column, models)) for column in (texts, TEXTS))
        found, complete = (table.set_index("row") if "row" in table else table for table in (found, complete))
        assert found["label"][found.index == 7].isna().all()
        np.testing.assert_equal(plain(found[found.index != 7]), plain(complete[complete.index != 7]))
    else:
        with pytest.raises(ValueError, match="row 7 is missing"):
            call(texts, models)


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("name", COLUMN_CALLS)
def test_other_columns(name, kind, expected):
    cells, call = COLUMN_CALLS[name]
    if (name, "column") not in expected:
        expected[name, "column"] = plain(call(cells))
    np.testing.assert_equal(plain(call(COLUMNS[kind](cells))), expected[name, "column"])


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_missing_label_is_named(kind):
    with pytest.raises(ValueError, match="row 3 is missing"):
        classifier().fit(TEXTS, COLUMNS[kind](GAPPED_LABELS))


def test_a_dask_frame_whose_parquet_partitions_are_fused(tmp_path):
    dd.from_pandas(pd.DataFrame({"text": TEXTS, "label": LABELS}), npartitions=5).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    found, wanted = classifier().fit(frame.text, frame.label), classifier().fit(TEXTS, LABELS)
    np.testing.assert_equal(plain(logits(found)), plain(logits(wanted)))
