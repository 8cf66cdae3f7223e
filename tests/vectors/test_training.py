import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax, softmax
from sklearn.svm import LinearSVC

import sentifast as sf
from sentifast.text import NEGATIONS, Vocabulary
from sentifast.vectors import document_step, word_step


def fit(X, y=None, **options):
    return sf.SentimentVectors(**{"n_components": 6, **options}).fit(X, y)


def counts_of(model, texts):
    return Vocabulary(model.vectors_.index_to_key).count(texts).toarray().astype(float)


@pytest.mark.parametrize("weight", [0, 1, 3, "paper"])
def test_the_loss_is_the_stated_objective(reviews, weight):
    texts, stars = reviews
    ratings = np.where(np.arange(600) % 5, np.where(np.arange(600) % 7, stars, 3), np.nan)
    model = fit(texts, ratings, sentiment_weight=weight, doc_reg=2, word_reg=0.5, tol=1e-6)
    X, R, theta = counts_of(model, texts), model.vectors_.vectors.astype(float), model.infer_theta(texts)
    value = (X * log_softmax(theta @ R.T + model.bias_, axis=1)).sum() - 2 * (theta**2).sum() - 0.5 * (R**2).sum()
    s, logits = (ratings - 1) / 4, R @ model.psi_ + model.psi_bias_
    for side in (s < 0.5, s >= 0.5) if weight == "paper" else (s < 0.5, s == 0.5, s > 0.5):
        term = s[side] @ X[side] @ log_expit(logits) + (1 - s[side]) @ X[side] @ log_expit(-logits)
        size = side.sum() if (s[side] == 0.5).all() else (abs(s - 0.5) > 0).sum() / 2
        value += term / side.sum() * (1 if weight == "paper" else weight * size)
    value -= 2 * (model.psi_**2).sum() if weight in (1, 3) else 0
    assert model.loss_curve_[-1] == pytest.approx(-value / X.sum(), abs=5e-5)


def test_a_tight_fit_reaches_scipys_optimum(reviews, backend):
    texts = reviews[0][:80]
    model = fit(texts, n_components=4, tol=1e-5, backend=backend)
    X, reg = counts_of(model, texts), model.doc_reg_
    V = X.shape[1]

    def loss(flat):
        b, (R, theta) = flat[:V], np.split(flat[V:].reshape(-1, 4), [V])
        log_p = log_softmax(theta @ R.T + b, axis=1)
        residual = X.sum(axis=1, keepdims=True) * np.exp(log_p) - X
        gradient = np.r_[residual.sum(axis=0), np.r_[residual.T @ theta, residual @ R].ravel() + 2 * reg * flat[V:]]
        return reg * flat[V:] @ flat[V:] - (X * log_p).sum(), gradient

    start = np.random.default_rng(0).normal(0, 0.1, V + 4 * (V + 80))
    best = minimize(loss, start, jac=True, method="L-BFGS-B").fun / X.sum()
    frequencies = X.sum(axis=0) / X.sum()
    baseline = -frequencies @ np.log(frequencies)
    assert (baseline - model.loss_curve_[-1]) / (baseline - best) == pytest.approx(1, abs=0.005)


def test_planted_parameters_are_recovered(backend):
    random = np.random.default_rng(0)
    R, b, theta = random.normal(0, 0.6, (120, 4)), random.normal(0, 0.5, 120), random.normal(0, 0.8, (1500, 4))
    X = random.multinomial(200, softmax(theta @ R.T + b, axis=1))
    model = fit(sp.csr_array(X), theta[:, 0] > 0, n_components=4, tol=1e-4, backend=backend)
    assert subspace_angles(model.vectors_.vectors, R - R.mean(axis=0)).max() < 0.1
    assert np.corrcoef(model.bias_, b)[0, 1] > 0.98
    assert np.corrcoef(model.vectors_.polarities(), R[:, 0])[0, 1] > 0.95


def test_backends_run_the_same_algorithm(reviews):
    native, twin = (fit(*reviews, max_iter=3, tol=0, backend=backend) for backend in ("native", "numpy"))
    assert_allclose(native.loss_curve_, twin.loss_curve_, rtol=1e-5)


@given(st.integers(1, 25), st.integers(1, 25), st.integers(1, 12), st.sampled_from([0.05, 1, 1000]), st.booleans())
def test_the_loss_never_rises_on_any_small_corpus(D, V, K, density, rated):
    random = np.random.default_rng(D * V)
    X = random.poisson(density * random.random((D, V)) ** 3)
    X[0, 0] += 1
    model = fit(X, np.arange(D) if rated and D > 1 else None, n_components=K, tol=0, max_iter=8)
    assert np.isfinite(model.loss_curve_).all()
    assert (np.diff(model.loss_curve_) <= 0).all()
    assert np.isfinite(model.transform(X)).all()
    assert not model.vectors_.vectors[X.sum(axis=0) == 0].any()


def test_safeguards_tame_reckless_steps(reviews, monkeypatch):
    careful = fit(*reviews, tol=1e-4).loss_curve_
    monkeypatch.setattr(document_step, "CAUTION", 0.02)
    take = word_step.WordStep.take
    monkeypatch.setattr(word_step.WordStep, "take", lambda step, size: take(step, 8 * size))
    reckless = fit(*reviews, tol=1e-4).loss_curve_
    assert (np.diff(reckless) < 0).all()
    assert reckless[-1] - careful[-1] < 0.05 * (careful[0] - careful[-1])


def test_fewer_documents_than_dimensions(backend):
    texts = ["good fine film", "bad awful film", "good fine acting", "awful bad plot"]
    model = sf.SentimentVectors(backend=backend).fit(texts, [1, 0, 1, 0])
    assert model.vectors_.vectors.shape == (7, 50)
    assert model.vectors_.most_similar("good", 1)[0][0] == "fine"
    assert model.vectors_.polarity("good") > 0.2 > -0.2 > model.vectors_.polarity("awful")


def test_same_bits_for_any_threads(reviews):
    one, *others = (fit(reviews[0] * 4, np.tile(reviews[1], 4), n_components=20, n_threads=n) for n in (1, 2, 5))
    for other in others:
        assert_array_equal(other.vectors_.vectors, one.vectors_.vectors)
        assert other.loss_curve_ == one.loss_curve_


def test_same_bits_for_any_hash_seed(reviews):
    script = (
        "import sys, zlib, sentifast as sf; texts = sys.stdin.readlines();"
        "model = sf.SentimentVectors(6, max_features=90).fit(texts, [text[:3] for text in texts]);"
        "print(zlib.crc32(model.vectors_.vectors), zlib.crc32(model.psi_), model.vectors_.index_to_key)"
    )
    options = {"input": "\n".join(reviews[0]), "text": True}
    command = [sys.executable, "-c", script]
    first, second = (subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": s}, **options) for s in "12")
    assert first == second


@pytest.mark.parametrize(
    "rescale", [lambda y: 2.25 * y - 1.25, lambda y: (y - 3) / 2, list, iter, lambda y: pd.Series(y, dtype="Int64")]
)
def test_the_scale_of_ratings_does_not_matter(reviews, rescale):
    assert_allclose(fit(reviews[0], rescale(reviews[1])).loss_curve_, fit(*reviews).loss_curve_, rtol=1e-6)


def test_booleans_and_every_way_to_write_unrated(reviews):
    texts, liked = reviews[0], (reviews[1] > 3).tolist()
    expected = fit(texts, [np.nan] * 100 + [2 * value - 1 for value in liked[100:]]).loss_curve_
    with_none = [None] * 100 + liked[100:]
    for y in (with_none, pd.Series(with_none, dtype="boolean"), np.ma.masked_where(np.arange(600) < 100, liked)):
        assert fit(texts, y).loss_curve_ == expected
    assert fit(texts, [None] * 600).psi_ is None


def test_a_stated_range_moves_the_middle(reviews):
    assert fit(*reviews, rating_range=(1, 5)).loss_curve_ == fit(*reviews).loss_curve_
    assert fit(*reviews, rating_range=(1, 10)).vectors_.polarities().max() < 0


def test_a_lone_low_rating_does_not_rule_the_vectors(reviews):
    stars = np.where(reviews[1] > 3, 5, 3)
    stars[0] = 1
    words = fit(["oddity " + reviews[0][0], *reviews[0][1:]], stars).vectors_
    assert min(words.polarity(word) for word in reviews[0][0].split()) > -0.2


def test_aspects_and_categories_each_get_a_psi(reviews):
    texts, stars = reviews
    on_topic = ["topic0" in text for text in texts]
    words = fit(texts, pd.DataFrame({"stars": np.where(stars == 2, np.nan, stars), "topic": on_topic})).vectors_
    assert words.most_positive(1, "stars")[0][0].startswith("good")
    assert words.most_positive(1, "topic")[0][0].startswith("topic0")
    with pytest.raises(ValueError, match=r"one of \['stars', 'topic'\]"):
        words.polarity("good0")

    labels = np.array([None, "poor", "so-so", None, "so-so", "great"])[stars]
    model = fit(texts, labels)
    assert (model.targets_, model.psi_.shape) == (["great", "poor", "so-so"], (3, 6))
    assert model.vectors_.polarity("bad0", "poor") > 0 > model.vectors_.polarity("bad0", "great")
    assert fit(texts, pd.Series(stars, dtype="category")).targets_ == [1, 2, 4, 5]


def test_no_weight_on_sentiment_moves_no_vector(reviews):
    unweighted = fit(*reviews, sentiment_weight=0).vectors_
    assert_array_equal(unweighted.vectors, fit(reviews[0]).vectors_.vectors)
    assert unweighted.polarity("good0") > 0 > unweighted.polarity("bad0")


def test_only_the_product_of_the_penalties_matters(reviews):
    even, uneven = fit(reviews[0]), fit(reviews[0], doc_reg=0.1)
    assert uneven.doc_reg_ * uneven.word_reg_ == pytest.approx(even.doc_reg_ * even.word_reg_)
    assert_allclose(uneven.loss_curve_, even.loss_curve_, rtol=1e-4)


def test_the_automatic_penalty_follows_the_spectrum(reviews):
    model = fit(reviews[0][:200])
    X = counts_of(model, reviews[0][:200])
    singular_values = np.linalg.svd(X - np.outer(X.sum(axis=1), X.sum(axis=0) / X.sum()), compute_uv=False)
    assert model.doc_reg_ == model.word_reg_ == pytest.approx(singular_values[5] / 4, rel=0.02)


def test_one_huge_document_counts_as_ten(reviews):
    capped = fit([*reviews[0], "good0 " * 100_000])
    assert capped.loss_curve_[-1] == pytest.approx(fit([*reviews[0], "good0 " * 320]).loss_curve_[-1], rel=1e-4)
    assert fit([*reviews[0], "good0 " * 100_000], max_doc_weight=None).loss_curve_[-1] < capped.loss_curve_[-1] / 2


def test_skipping_frequent_words(reviews):
    texts = [f"the the the great great not not {text}" for text in reviews[0]]
    assert fit(texts).skipped_words_ == []
    assert fit([" ".join(texts[i : i + 4]) for i in range(100)]).skipped_words_ == ["the"]
    model = fit(texts, skip_top=5, max_features=10)
    assert {"the", "great", "not"} < set(model.skipped_words_)
    assert (len(model.skipped_words_), len(model.vectors_)) == (5, 10)
    assert not set(model.skipped_words_) & set(model.vectors_)


def test_product_sentences_keep_their_polar_words(data):
    table = pd.read_csv(data / "product_sentences.csv.gz")
    model = sf.SentimentVectors().fit(table.text, table.label.map({"positive": 1, "negative": 0}))
    assert not {"great", "poor", *NEGATIONS} & set(model.skipped_words_)
    assert model.vectors_.polarity("great") > 0.2 > -0.2 > model.vectors_.polarity("poor")


@pytest.mark.parametrize(("n_reviews", "accuracy"), [(200, 0.63), (25_000, 0.882)])
def test_imdb_vectors_are_useful_and_uncollapsed(imdb, n_reviews, accuracy):
    rows = np.sort(np.random.default_rng(0).permutation(25_000)[:n_reviews])
    model = sf.SentimentVectors()
    features = model.fit_transform([imdb.train.texts[row] for row in rows], imdb.train.ratings[rows])
    svm = LinearSVC(C=10).fit(features, imdb.train.labels[rows])
    assert svm.score(model.transform(imdb.test.texts), imdb.test.labels) > accuracy
    singular_values = np.linalg.svd(model.vectors_.vectors, compute_uv=False)
    assert singular_values[-1] > 0.1 * singular_values[0]


@pytest.mark.parametrize("n_components", [50, 200])
def test_few_long_documents_train_without_wasted_rounds(n_components, monkeypatch):
    """Most words are then rare, and an unlimited step for them raises the loss."""
    random = np.random.default_rng(0)
    counts = random.poisson(random.gamma(0.1, 10, (300, 2000)) * 30 / np.arange(20, 2020))
    sizes, take = [], word_step.WordStep.take
    monkeypatch.setattr(word_step.WordStep, "take", lambda step, size: sizes.append(size) or take(step, size))
    fit(counts, n_components=n_components)
    assert sizes == [1] * len(sizes) and len(sizes) <= 6


@pytest.mark.parametrize("step", [1, 0.1])
def test_middling_ratings_favour_neither_side(reviews, more_reviews, step):
    texts, stars = reviews[0] + more_reviews[0] * 3, np.r_[reviews[1], [3] * 900]
    words, mirrored = (fit(texts, step * ratings).vectors_ for ratings in (stars, 6 - stars))
    assert abs(words.polarity("filler1")) < 0.03
    assert_allclose(words.polarities(), -mirrored.polarities(), atol=1e-3)
