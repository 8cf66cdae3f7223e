"""The sampled softmax in whole fits, always judged by the exact objective."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

import sentifast as sf
from sentifast.vectors import document_step, sample_plan, start
from sentifast.vectors.corpus import batches

D, V, K = 2400, 1200, 8


@pytest.fixture(scope="module")
def counts():
    """Documents drawn from the model itself, with frequencies that fall as they do in text."""
    random = np.random.default_rng(0)
    logits = random.normal(size=(D, K)) @ random.normal(0, 0.5, (K, V)) - np.log(np.arange(10, V + 10))
    return sp.csr_array(random.multinomial(random.integers(20, 80, D), softmax(logits, axis=1)).astype(np.float32))


def fit(X, y=None, **options):
    return sf.SentimentVectors(K, **{"softmax": "sampled", **options}).fit(X, y)


def document_values(model, X, theta):
    value = sf.kernels.semantic_gradients(X, model.vectors_.vectors, model.bias_, theta).value
    return value - model.doc_reg_ * np.square(theta, dtype=float).sum()


def exact_loss(model, X):
    R = model.vectors_.vectors
    theta = sf.kernels.newton_theta(X, R, model.bias_, model.doc_reg_, tol=1e-3)
    return (model.word_reg_ * np.square(R, dtype=float).sum() - document_values(model, X, theta)) / X.sum()


def frequency_loss(X):
    shares = X.sum(axis=0)[X.sum(axis=0) > 0] / X.sum()
    return -shares @ np.log(shares)


def test_sampling_keeps_the_exact_fits_gain(counts):
    sampled, exact = fit(counts), fit(counts, softmax="exact")
    assert sampled.loss_curve_ != exact.loss_curve_
    gains = [frequency_loss(counts) - exact_loss(model, counts) for model in (sampled, exact)]
    assert gains[0] > 0.97 * gains[1]


def test_a_falling_estimate_hides_no_rising_truth(counts):
    truths = []
    for max_iter in (1, 3, 40):
        model = fit(counts, max_iter=max_iter, tol=0)
        truths.append(exact_loss(model, counts))
        assert (np.diff(model.loss_curve_) < 0).all()
        assert model.loss_curve_[-1] == pytest.approx(truths[-1], rel=0.005)
    assert truths[2] < truths[1] + 1e-3 < truths[0]


def test_auto_chooses_by_cost(counts):
    assert fit(counts, softmax="auto").loss_curve_ == fit(counts).loss_curve_
    few_words = counts[:, :150]
    assert fit(few_words, softmax="auto").loss_curve_ == fit(few_words, softmax="exact").loss_curve_


def test_a_sample_of_every_word_is_exact(counts):
    sampled, exact = (fit(counts[:, :100], softmax=name, max_iter=2, tol=0) for name in ("sampled", "exact"))
    assert_allclose(sampled.loss_curve_, exact.loss_curve_, rtol=1e-5)


def test_the_twin_runs_the_same_algorithm(counts, monkeypatch):
    monkeypatch.setattr(start, "HALVING_ENTRIES", 0)
    native, twin = (fit(counts, max_iter=2, tol=0, backend=backend) for backend in ("native", "numpy"))
    assert_allclose(native.loss_curve_, twin.loss_curve_, rtol=1e-3)


def test_same_bits_for_any_threads_and_across_a_resume(counts, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "SHARD_DOCUMENTS", 1500)
    monkeypatch.setattr(start, "HALVING_ENTRIES", 0)
    ratings, options = np.arange(D) % 5, {"max_iter": 3, "tol": 0}
    expected = fit(counts, ratings, n_threads=1, **options)
    fit(counts, ratings, max_iter=1, checkpoint=tmp_path)
    for more in ({"n_threads": 2}, {"n_threads": 5}, {"checkpoint": tmp_path}):
        model = fit(counts, ratings, **options, **more)
        assert model.loss_curve_ == expected.loss_curve_
        assert_array_equal(model.vectors_.vectors, expected.vectors_.vectors)
    with pytest.raises(ValueError, match="other softmax"):
        fit(counts, ratings, softmax="exact", checkpoint=tmp_path)


def test_unused_words_and_a_warm_start(counts):
    padded = sp.hstack([counts, sp.csr_array((D, 50))], format="csr")
    model = fit(padded[:1200], warm_start=True)
    assert not model.vectors_.vectors[V:].any()
    before = exact_loss(model, padded[1200:])
    assert exact_loss(model.fit(padded[1200:]), padded[1200:]) < before


def test_inference_from_a_sample(counts, monkeypatch, backend):
    monkeypatch.setattr(sample_plan, "MIN_INFERENCE_SIZE", 1)
    model, X = fit(counts).set_params(backend=backend), sp.vstack([counts[:300], sp.csr_array((1, V))], format="csr")
    sampled = model.infer_theta(X)
    assert not sampled[-1].any()
    assert_allclose(model.infer_theta(X[[7, 3]]), sampled[[7, 3]], atol=2e-3)
    exact = model.set_params(softmax="exact").infer_theta(X)
    assert not np.array_equal(sampled, exact)
    at_zero, *found = (document_values(model, X, theta) for theta in (0 * exact, sampled, exact))
    assert found[0] - at_zero > 0.97 * (found[1] - at_zero)


def test_shards_that_are_empty_or_of_very_uneven_sizes(counts):
    documents = [[f"w{word}" for word in row.indices.repeat(row.data.astype(int))] for row in counts[:900]]
    pairs = [(part, None) for part in ([[], []], documents[:1], documents[1:4], documents[4:])]
    streamed, whole = sf.SentimentVectors(K, softmax="sampled").fit_stream(pairs), fit(documents)
    assert streamed.loss_curve_[-1] == pytest.approx(whole.loss_curve_[-1], rel=0.005)


@pytest.mark.parametrize("name", ["doc_reg", "word_reg", "sentiment_weight"])
@pytest.mark.parametrize("value", [1e-9, 1e9])
def test_the_ends_of_each_range_give_finite_results(counts, name, value):
    model = fit(counts[:600], np.arange(600) % 2, max_iter=3, **{name: value})
    assert np.isfinite(model.loss_curve_).all() and np.isfinite(model.infer_theta(counts[:5], tol=0.01)).all()


def test_a_second_step_brings_theta_nearer_its_optimum(counts, monkeypatch):
    losses = []
    for most in (np.inf, 0):
        monkeypatch.setattr(document_step, "MAX_HELD_BACK", most)
        losses.append(fit(counts, max_iter=1).loss_curve_[-1])
    assert losses[1] < losses[0]
