import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import sentifast as sf
from sentifast.text import encode
from sentifast.vectors import sketch_counts
from sentifast.vectors.corpus import vocabulary


@pytest.fixture(scope="module")
def model(reviews):
    return sf.SentimentVectors(6).fit(*reviews)


@parametrize_with_checks([sf.SentimentVectors(3, max_iter=2)])
def test_scikit_learn_checks_on_counts(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "convert",
    [tuple, iter, np.array, pd.Series, lambda texts: pd.DataFrame({"text": texts}), lambda ts: [t.split() for t in ts]],
)
def test_any_collection_of_documents(model, reviews, convert):
    other = sf.SentimentVectors(6)
    assert_array_equal(other.fit_transform(convert(reviews[0]), reviews[1]), model.transform(convert(reviews[0])))
    assert other.fit(convert(reviews[0]), reviews[1]).loss_curve_ == model.loss_curve_


def test_a_count_matrix_keeps_its_columns(model, reviews):
    counter = CountVectorizer(vocabulary=model.vectors_.index_to_key)
    X = counter.fit_transform(reviews[0])
    other = sf.SentimentVectors(6, max_features=3, skip_top=2, vocabulary=counter.vocabulary_).fit(X, reviews[1])
    assert_array_equal(other.transform(reviews[0]), model.transform(X))
    with pytest.raises(ValueError, match="takes counts and not texts"):
        sf.SentimentVectors(6).fit(X).transform(["good0"])


def test_repeated_and_zero_entries_give_the_clean_result_and_stay_as_they_are():
    untidy = sp.csr_array(([1.0, 2, 3, 0, 0, 4, 1], [2, 0, 2, 1, 0, 1, 0], [0, 4, 5, 7]), shape=(3, 3))
    clean = sp.csr_array([[2, 0, 4], [0, 0, 0], [1, 4, 0]])
    assert_allclose(
        sf.SentimentVectors(2).fit_transform(untidy), sf.SentimentVectors(2).fit_transform(clean), atol=1e-6
    )
    assert untidy.indices.tolist() == [2, 0, 2, 1, 0, 1, 0]


def test_features_are_unit_sums_of_distinct_words(model):
    features = model.transform(["good0 GOOD0 bad1 unheard", "", "unheard"])
    total = model.vectors_["good0"] + model.vectors_["bad1"]
    assert_allclose(features[0], total / np.linalg.norm(total), atol=1e-6)
    assert not features[1:].any()
    assert not model.infer_theta(["", "unheard"]).any()
    assert model.transform([]).shape == (0, 6)


def test_in_a_pipeline(reviews, more_reviews):
    pipeline = make_pipeline(sf.SentimentVectors(6), LogisticRegression()).set_output(transform="pandas")
    pipeline.fit(pd.Series(reviews[0]), reviews[1] > 3)
    assert pipeline.score(more_reviews[0], more_reviews[1] > 3) > 0.8
    assert pipeline[-1].feature_names_in_[-1] == "sentimentvectors5"


def test_pandas_output_keeps_the_index(reviews):
    texts = pd.Series(reviews[0][:40], index=range(100, 140))
    assert sf.SentimentVectors(2).set_output(transform="pandas").fit_transform(texts).index.equals(texts.index)


def test_files_work_wherever_texts_do(model, reviews, tmp_path):
    (path := tmp_path / "reviews.txt").write_text("\n".join(reviews[0]))
    assert_array_equal(sf.SentimentVectors(6).fit_transform(path, reviews[1]), model.transform(path))


def test_words_with_capitals_are_never_missed_in_silence():
    model = sf.SentimentVectors(2).fit([["Fine", "film"], ["Dull", "plot"]])
    assert model.transform([["Fine"]]).any()
    for call in (model.transform, sf.SentimentVectors(vocabulary=["Dull", "film"]).fit):
        with pytest.raises(ValueError, match="'Dull', which the built-in tokenizer never gives"):
            call(["Dull film"])


def test_a_sketch_is_the_start(reviews):
    estimator = sf.SentimentVectors(6, max_iter=0)
    sketch = estimator.sketch(*reviews)
    assert not hasattr(estimator, "vectors_")
    assert_array_equal(sketch.polarities(), estimator.fit(*reviews).vectors_.polarities())


def test_progress_only_on_request(reviews, capsys):
    sf.SentimentVectors(6).fit(*reviews)
    assert capsys.readouterr() == ("", "")
    model = sf.SentimentVectors(6, verbose=True).fit(*reviews)
    assert f"loss {model.loss_curve_[-1]:.4f}" in capsys.readouterr().err


def test_saving_and_pickling(model, reviews, tmp_path):
    model.save(tmp_path / "model")
    for copy in (sf.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.transform(reviews[0]), model.transform(reviews[0]))
        assert_array_equal(copy.infer_theta(reviews[0]), model.infer_theta(reviews[0]))
        assert_array_equal(copy.vectors_.polarities(), model.vectors_.polarities())
        assert (copy.get_params(), copy.loss_curve_) == (model.get_params(), model.loss_curve_)
    model.vectors_.save(tmp_path / "words")
    assert sf.load(tmp_path / "words").most_negative() == model.vectors_.most_negative()


def test_an_own_tokenizer_must_be_given_again(tmp_path):
    model = sf.SentimentVectors(2, tokenizer=str.split).fit(["A b.", "b. c", "c A"])
    assert sorted(model.vectors_) == ["A", "b.", "c"]
    model.save(tmp_path / "model")
    with pytest.raises(ValueError, match="your own tokenizer"):
        sf.load(tmp_path / "model")
    assert_array_equal(sf.load(tmp_path / "model", str.split).transform(["A b."]), model.transform(["A b."]))


def test_word_vectors():
    words = sf.WordVectors(["east", "west", "northeast", "north"], [[2, 0], [-1, 0], [3, 3], [0, 1]], [1, 0], -1)
    assert words.most_similar("East", topn=2) == [("northeast", pytest.approx(0.5**0.5)), ("north", 0)]
    assert words.most_similar(["northeast"], 1, negative="east")[0][0] == "north"
    assert words.most_similar(np.array([-5.0, 0]), 1) == [("west", 1)]
    assert words.similarity("east", "west") == -1
    assert words.polarity("east") == pytest.approx(2 / (1 + np.exp(-1)) - 1)
    assert [word for word, _ in words.most_negative(9)] == ["west", "north", "east", "northeast"]
    assert ("north" in words, "south" in words, words[["west"]].tolist()) == (True, False, [[-1, 0]])
    with pytest.raises(KeyError, match="south"):
        words["south"]
    with pytest.raises(ValueError, match="without ratings"):
        sf.WordVectors(["east"], [[1]]).polarity("east")


TEXTS = ["good film", "bad film", "dull plot"]


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ("good film", None, {}, "single string"),
        (["good", None], None, {}, "row 1 is missing"),
        (pd.Series(["good", np.nan]), None, {}, "row 1 is missing"),
        ([], None, {}, "X is empty"),
        (["", " "], None, {}, "empty vocabulary"),
        (TEXTS, None, {"skip_top": 50}, "empty vocabulary: skip_top=50"),
        (TEXTS, None, {"vocabulary": ["other"]}, "empty vocabulary"),
        (TEXTS, None, {"vocabulary": ["film", "film"]}, "'film' is listed twice"),
        (np.eye(3), None, {"vocabulary": ["a", "b"]}, "3 columns, but the vocabulary has 2"),
        (sp.csr_array([[1, 0], [0, -1]]), None, {}, "Negative.*row 1"),
        (sp.csr_array(([1.0], [7], [0, 1]), shape=(1, 2)), None, {}, "malformed"),
        (np.full((2, 2), 1e30), None, {}, "row 0 pass the limit"),
        (TEXTS, [1, 0], {}, "3 documents but y has 2"),
        (TEXTS, {"plot": [1, 2, 3], "cast": [1]}, {}, "each aspect to 3 ratings"),
        (TEXTS, None, {"doc_reg": 1e38}, "doc_reg must be from"),
        (TEXTS, [1, np.inf, 0], {}, "row 1 is infinite"),
        (TEXTS, [3, 3, None], {}, "constant"),
        (TEXTS, ["pos"] * 3, {}, "constant"),
        (TEXTS, [1, "two", 3], {}, "row 1 must be a number, but is 'two'"),
        (TEXTS, [[1, None], [2, None], [3, None]], {}, "column 1 of y has no rating"),
        (TEXTS, [1, 2, 9], {"rating_range": (1, 5)}, "9 at row 2 is outside"),
        (TEXTS, [1, 2, 3], {"rating_range": (5, 1)}, "rating_range must be"),
        (TEXTS * 100, [f"id{row}" for row in range(300)], {}, "300 categories.*limit is 256"),
    ],
)
def test_bad_input(X, y, options, message):
    with pytest.raises(ValueError, match=message):
        sf.SentimentVectors(**options).fit(X, y)


@pytest.mark.parametrize(
    "name", sorted(sf.SentimentVectors().get_params().keys() - {"rating_range", "verbose", "warm_start"})
)
@pytest.mark.parametrize("value", [-2, np.nan])
def test_bad_parameters(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        sf.SentimentVectors(**{name: value}).fit(TEXTS)


@pytest.mark.parametrize("name", ["doc_reg", "word_reg", "sentiment_weight"])
@pytest.mark.parametrize("value", [1e-9, 1e9])
def test_the_ends_of_each_range_give_finite_results(name, value):
    assert np.isfinite(sf.SentimentVectors(**{name: value}).fit_transform(TEXTS, [5, 1, 2])).all()


def test_a_size_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match="limit is"):
        sf.SentimentVectors(10**7).fit(TEXTS)


def test_use_before_fit():
    with pytest.raises(NotFittedError):
        sf.SentimentVectors().transform(TEXTS)


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=40), st.integers(0, 45))
def test_rankings_match_a_full_sort_with_ties_in_order(values, topn):
    words = sf.WordVectors([f"w{i}" for i in range(len(values))], np.array(values)[:, None], psi=[1])
    expected = sorted(range(len(values)), key=lambda i: -values[i])[:topn]
    assert [word for word, _ in words.most_positive(topn)] == [f"w{i}" for i in expected]


def test_phrases_get_vectors_and_polarities(tmp_path):
    texts, stars = ["good film", "not good film", "bad plot", "not bad plot", "once only"], [5, 1, 1, 5, None]
    model = sf.SentimentVectors(6, ngram_range=(1, 2)).fit(texts[:4] * 20 + texts[4:], stars[:4] * 20 + stars[4:])
    words = model.vectors_
    assert words.polarity("not bad") > 0.2 > -0.2 > words.polarity("Not good")
    assert ("once" in words, "once only" in words) == (True, False)
    total = words[["not", "good", "not good"]].sum(axis=0)
    model.save(tmp_path / "model")
    for copy in (model, sf.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_allclose(copy.transform(["not good"])[0], total / np.linalg.norm(total), atol=1e-6)
    assert list(sf.SentimentVectors(2, ngram_range=(2, 2)).fit(texts).vectors_) == ["bad plot", "good film"]


def test_the_automatic_vocabulary_follows_the_corpus(monkeypatch, small_shards):
    monkeypatch.setattr(vocabulary, "AUTO_MIN_TERMS", 25)
    monkeypatch.setattr(vocabulary, "AUTO_MAX_TERMS", 70)
    for top_count, n_kept in ((10, 10), (30, 25), (60, 41), (100, 70)):
        documents = [[f"w{count}"] for count in range(top_count, 0, -1) for _ in range(count)]
        for X in (documents, iter(documents)):
            words = sf.SentimentVectors(2).sketch(X).index_to_key
            assert words == [f"w{top_count - rank}" for rank in range(n_kept)]


def test_words_in_a_dicts_keys_keep_their_order():
    rows = {"west": [-1.0], "east": [1.0]}
    assert sf.WordVectors(rows.keys(), list(rows.values()))["east"] == 1


def test_a_sketch_of_bare_counts(reviews):
    X = sf.TokenCounter().fit_transform(reviews[0])
    assert_array_equal(sketch_counts(X, 6, random_state=3), sf.SentimentVectors(6, random_state=3).sketch(X).vectors)


def test_vectors_know_the_texts_whose_ratings_they_saw(reviews, more_reviews, tmp_path, small_shards):
    texts, rated = reviews[0], np.arange(600) % 3 > 0
    model = sf.SentimentVectors(6).fit(iter(texts), np.where(rated, reviews[1], np.nan))
    model.save(tmp_path / "model")
    model.vectors_.save(tmp_path / "words")
    for words in (model.vectors_, sf.load(tmp_path / "model").vectors_, sf.load(tmp_path / "words")):
        assert_array_equal(words.fingerprints.check(encode(texts))[0], rated)
    seen, _ = model.set_params(warm_start=True).fit(*more_reviews).vectors_.fingerprints.check(encode(texts))
    assert_array_equal(seen, rated)
    assert model.vectors_.fingerprints.check(encode(more_reviews[0]))[0].all()


@pytest.mark.parametrize("stray", [10, -99])
def test_a_mistyped_rating_is_named(reviews, stray, small_shards):
    stars = np.where(np.arange(600) == 432, stray, np.where(np.arange(600) % 9, reviews[1], 3))
    with pytest.raises(ValueError, match=f"{stray} at row 432 .*rating_range"):
        sf.SentimentVectors(6).fit(reviews[0], stars)


def test_arrow_ratings_with_nulls_and_tables(reviews):
    pa = pytest.importorskip("pyarrow")
    texts, stars = reviews[0], [None if row % 4 == 0 else int(rating) for row, rating in enumerate(reviews[1])]
    aspects = {"plot": stars, "cast": stars[::-1]}
    for y, same in ((pa.array(stars).dictionary_encode(), stars), (pa.table(aspects), aspects)):
        expected = sf.SentimentVectors(6).fit(texts, same)
        for X in (pa.chunked_array([texts[:100], texts[100:]]), iter(texts)):
            found = sf.SentimentVectors(6).fit(X, y)
            assert (found.loss_curve_, found.targets_) == (expected.loss_curve_, expected.targets_)
