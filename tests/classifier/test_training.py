"""The compiled passes against plain Python and scikit-learn."""

import math

import numpy as np
import pytest
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from sentifast.classifier._rows import Rows
from sentifast.classifier.calibration import calibrate
from sentifast.classifier.training import CONSTANT, RIDGE, Trainer
from sentifast.text import encode, tokenize
from sentifast.text.ngrams import Ngrams
from sentifast.text.weighting import log_count_ratio


def emphasis_by_term(text):
    tokens, emphasis, scope_end, negated = tokenize(text, punctuation=True), {}, -1, []
    for end, token in enumerate(tokens):
        scope_end = -1 if token == "." else scope_end
        negated.append(end <= scope_end)
        scope_end = end + 3 if token == "not" else scope_end
        terms = [" ".join(tokens[start : end + 1]) for start in range(max(end - 2, 0), end + 1) if not negated[start]]
        value = round(100 + 150 * math.exp((end + 1 - len(tokens)) / 80))
        emphasis.update(dict.fromkeys(terms + [f"(not) {token}"] * negated[end], value))
    return emphasis


def test_scores_follow_the_documented_formula(fitted):
    classifier, texts, _ = fitted
    model, words = classifier.predictor_.model, classifier.vectors_
    weights = dict(zip(model.index.names(np.arange(len(model.terms))), model.terms.astype(float), strict=True))
    for text in [*texts[:10], "unknown " + " ".join(texts[:300])]:
        emphasis = {term: value for term, value in emphasis_by_term(text).items() if term in weights}
        sums = sum(value * weights[term][:-1] for term, value in emphasis.items())
        length = math.sqrt(sum(value**2 * weights[term][-1] for term, value in emphasis.items()))
        vector = sum(value * words[term].astype(float) for term, value in emphasis.items() if term in words)
        expected = sums / length + model.vector_weights @ vector / np.linalg.norm(vector) + model.bias
        assert np.allclose(classifier.decision_function([text]), expected, atol=1e-4)


@pytest.mark.parametrize("classes", [("good", "poor"), ("good", "poor", "so-so")])
def test_the_solvers_agree_with_scikit_learn(reviews, classes, monkeypatch):
    monkeypatch.setattr("sentifast.classifier.training.TOLERANCE", 1e-5)
    texts, names = reviews(301, classes)
    texts[0] = ""
    labels, rng = np.searchsorted(classes, names), np.random.default_rng(0)
    weights, dense = rng.uniform(0.5, 1.5, 301), rng.normal(0, 0.2, (301, 3)).astype(np.float32)
    tokens = encode(texts)
    ngrams, grams = Ngrams.learn(tokens, [1, 2], 1)
    rows = Rows(grams, tokens.offsets, len(ngrams), 1)
    trainer = Trainer(rows, dense, labels, weights, len(classes), {ngrams.first_id(3): 2}, "naive_bayes", 2.0, 0, 1)
    [fit] = trainer.fit([np.arange(301)])
    scores = trainer.scores(fit, fit.rows)

    terms, emphasis = map(np.concatenate, zip(*map(rows.row, range(301)), strict=True))
    values = csr_array((emphasis.astype(float), terms, np.append(0, rows.sizes.cumsum())), (301, len(ngrams)))
    for column, target in enumerate(trainer.targets):
        X = hstack([values * np.sqrt(fit.scales[column]) * fit.factors[:, None], np.full((301, 1), CONSTANT)]).toarray()
        inside = labels == target
        balanced = weights * weights.sum() / (2 * np.where(inside, weights[inside].sum(), weights[~inside].sum()))
        peer = LinearSVC(C=2.0, fit_intercept=False, tol=1e-8, dual=False).fit(X, inside, balanced)
        assert np.allclose(scores[0, :, column], peer.decision_function(X), atol=1e-3)
        by_class = weights * weights.sum() / (len(classes) * np.bincount(labels, weights)[labels])
        ridge = Ridge(RIDGE).fit(dense, 2 * inside - 1, by_class)
        assert np.allclose(scores[2, :, column], ridge.predict(dense) - 2 / len(classes) + 1, atol=1e-4)


@pytest.mark.parametrize("n_targets", [1, 3])
def test_calibration_recovers_planted_slopes(n_targets):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 0.7, (3, 20_000, n_targets))
    logits = 2 * scores[0] + 0.6 * scores[1] + scores[2] + np.arange(n_targets) - 1
    padded = np.pad(logits, ((0, 0), (n_targets == 1, 0)))
    labels = (padded + rng.gumbel(size=padded.shape)).argmax(axis=1)
    found = calibrate(scores, labels, np.ones(len(labels)), np.zeros(n_targets), 50).logits(scores)
    assert np.abs(found - logits).mean() < 0.06


def test_smoothing_keeps_a_small_class():
    """A word that only the small class uses must favour it as much as its twin favours the large class."""
    ratios = log_count_ratio(np.array([1.0, 0, 9]), np.array([0, 100.0, 900]), 10, 1000)
    assert ratios == pytest.approx([-ratios[1], -ratios[0], 0], abs=1e-3)
    assert ratios[0] > 3
