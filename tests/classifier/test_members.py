"""The compiled passes and each member against plain Python and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from sentifast import runtime
from sentifast.classifier.calibration import Expectation, HeldOut, calibrate
from sentifast.classifier.inference import EMPHASIS_UNIT, TermRows
from sentifast.classifier.members import svm
from sentifast.classifier.members.member import TermWeights
from sentifast.classifier.members.regression import RIDGE, VectorRegression
from sentifast.classifier.members.subset import LEAST_SCALE, LENGTH_FLOOR, LabelledTerms, Subset, TermShard
from sentifast.shards.disk import DiskStore
from sentifast.text.weighting import log_count_ratio

N_ROWS, N_TERMS, FOLD = 150, 40, 0


class Problem:
    """Random rows in three shards on disk, and the same as dense float64 arrays."""

    def __init__(self, n_classes):
        rng = np.random.default_rng(n_classes)
        self.labels = rng.permutation(N_ROWS) % n_classes
        chances = 0.1 + 0.4 * (np.arange(N_TERMS) % n_classes == self.labels[:, None])
        stored = rng.integers(1, 256, chances.shape) * (rng.random(chances.shape) < chances)
        stored[3] = 0
        self.emphasis = stored / EMPHASIS_UNIT
        self.weights = rng.uniform(0.5, 1.5, N_ROWS).astype(np.float32)
        folds = np.where(np.arange(N_ROWS) % 9 == 0, FOLD, -1).astype(np.int8)
        self.kept = folds != FOLD
        shards = []
        for part in (slice(100), slice(100, 101), slice(101, None)):
            rows = csr_array(stored[part].astype(np.uint8))
            offsets = rows.indptr.astype(np.int64)
            terms = TermRows(offsets, rows.indices.astype(np.int32), rows.data, N_TERMS, np.diff(offsets))
            shards.append(TermShard(terms, self.labels[part], self.weights[part], folds[part]))
        store = DiskStore()
        labelled = LabelledTerms(store, store.keep(shards), n_classes, N_ROWS, 10, 8.0, np.ones(N_TERMS, np.float32))
        self.subset = Subset(labelled, FOLD, "naive_bayes", np.zeros(N_TERMS, bool), n_threads=2)
        self.features = self.emphasis / np.sqrt(LENGTH_FLOOR + self.emphasis**2 @ self.subset.length_scales)[:, None]

    def scores(self, member):
        groups = member.share_out(self.subset.labelled.targets)
        fit = TermWeights.join([member.fit(self.subset, targets) for targets in groups])
        sums = [fit.sums(shard.rows, np.arange(len(factors)), 1) * factors[:, None] for shard, factors in self.subset]
        return np.vstack(sums) + fit.bias


@pytest.mark.parametrize("n_classes", [2, 5])
def test_terms_are_weighed_on_the_rows_outside_the_fold(n_classes):
    problem = Problem(n_classes)
    weighted = (problem.emphasis > 0) * (problem.weights * problem.kept)[:, None]
    for position, target in enumerate(problem.subset.labelled.targets):
        inside = problem.labels == target
        expected = log_count_ratio(weighted[inside].sum(axis=0), weighted[~inside].sum(axis=0), 1, 1)
        assert np.allclose(problem.subset.ratios[position], expected, atol=1e-5)
        assert np.allclose(problem.subset.scales[position], expected**2 + LEAST_SCALE**2, atol=1e-4)


def test_a_term_needs_enough_rows_outside_the_fold_whatever_their_weight():
    problem = Problem(2)
    n_rows = (problem.emphasis[problem.kept] > 0).sum(axis=0)
    is_enough = np.arange(N_TERMS) % 2 == 0
    labelled = replace(problem.subset.labelled, least_rows=np.where(is_enough, n_rows, n_rows + 1))
    subset = Subset(labelled, FOLD, "naive_bayes", np.zeros(N_TERMS, bool), n_threads=1)
    assert np.array_equal(subset.length_scales > 0, is_enough)


@pytest.mark.parametrize("isa", range(len(runtime.supported_instruction_sets())))
@pytest.mark.parametrize("n_classes", [2, 3, 8, 19])
def test_every_lane_of_the_svm_agrees_with_scikit_learn(n_classes, isa, monkeypatch):
    monkeypatch.setattr(svm, "TOLERANCE", 1e-5)
    monkeypatch.setattr(svm, "MAX_EPOCHS", 1000)
    monkeypatch.setattr(runtime, "isa", isa)
    problem = Problem(n_classes)
    scores, kept = problem.scores(svm.Svm(cost=0.7, seed=0)), problem.kept
    for position, target in enumerate(problem.subset.labelled.targets):
        scaled = problem.features * np.sqrt(problem.subset.scales[position])
        X = np.column_stack([scaled, np.full(N_ROWS, svm.CONSTANT)])
        inside, weights = problem.labels[kept] == target, problem.weights[kept]
        balanced = weights * weights.sum() / (2 * np.where(inside, weights[inside].sum(), weights[~inside].sum()))
        peer = LinearSVC(C=0.7, fit_intercept=False, tol=1e-10, dual=False).fit(X[kept], inside, balanced)
        assert np.allclose(scores[:, position], peer.decision_function(X), atol=2e-3)


@pytest.mark.parametrize("size", [3, 20])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_folded_vectors_agree_with_a_ridge_regression(n_classes, size):
    problem, rng = Problem(n_classes), np.random.default_rng(0)
    terms, vectors = rng.permutation(N_TERMS - 5)[:25], rng.normal(size=(25, size))
    first = next(iter(problem.subset.labelled))
    scores = problem.scores(VectorRegression(first.rows, terms, vectors, 1))

    X, rows, sizes = problem.features[:, terms] @ vectors, first.outside(FOLD), problem.subset.class_sizes
    weights = problem.weights[rows] * (sizes.mean() / sizes)[problem.labels[rows]]
    penalty = RIDGE * np.average((X[rows] ** 2).sum(axis=1), weights=weights)
    for position, target in enumerate(problem.subset.labelled.targets):
        signs = np.where(problem.labels[rows] == target, 1, -1)
        expected = Ridge(penalty).fit(X[rows], signs, weights).predict(X) - np.average(signs, weights=weights)
        assert np.allclose(scores[:, position], expected, atol=1e-4)


@pytest.mark.parametrize("n_members", [1, 5])
@pytest.mark.parametrize("n_logits", [1, 3])
def test_calibration_recovers_a_planted_mix_of_any_number_of_members(n_logits, n_members):
    rng, n_rows = np.random.default_rng(0), 20_000
    scores = [*rng.normal(0, 0.7, (n_members, n_rows, n_logits)), rng.normal(size=(n_rows, 2))]
    mixings = [*np.linspace(2, 0.2, n_members), rng.normal(0, 0.5, (2, n_logits))]
    logits = sum(map(np.dot, scores, mixings, strict=True)) + np.arange(n_logits) - 1
    padded = np.pad(logits, ((0, 0), (n_logits == 1, 0)))
    labels = (padded + rng.gumbel(size=padded.shape)).argmax(axis=1)
    plain = Expectation(1.0, spread=2.0)
    expectations = [*[plain] * n_members, replace(plain, cross_spread=1.0, direction=np.zeros((2, n_logits)))]
    errors = (
        calibrate(HeldOut(scores, expectations, labels, np.ones(n_rows)), np.zeros(n_logits)).logits(scores) - logits
    )
    assert np.abs(errors - (errors.mean(axis=1, keepdims=True) if n_logits > 1 else 0)).mean() < 0.06


def test_calibration_keeps_to_its_expectations_with_no_rows_and_to_its_bounds_with_many():
    scores = np.random.default_rng(0).normal(size=(500, 1))
    labels, expectations = (scores[:, 0] < 0).astype(int), [Expectation(3.0, spread=1.5, least=0.25)]
    for n_rows, slope in ((0, 3.0), (500, 0.25)):
        held_out = HeldOut([scores[:n_rows]], expectations, labels[:n_rows], np.ones(n_rows))
        assert calibrate(held_out, np.zeros(1)).mixings == pytest.approx([slope])


def test_smoothing_keeps_a_small_class():
    """A word that only the small class uses must favour it as much as its twin favours the large class."""
    ratios = log_count_ratio(np.array([1.0, 0, 9]), np.array([0, 100.0, 900]), 10, 1000)
    assert ratios == pytest.approx([-ratios[1], -ratios[0], 0], abs=1e-3)
    assert ratios[0] > 3
