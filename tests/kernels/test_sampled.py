import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp

from sentifast import runtime
from sentifast.kernels import engine as engine_module
from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import Engine, floats
from sentifast.kernels.sampling import WordSamples, inclusion_chances

ENGINES = [("numpy", 0), *(("native", isa) for isa in range(len(runtime.supported_instruction_sets())))]


@pytest.fixture(params=ENGINES, ids=str)
def engine(request, monkeypatch):
    monkeypatch.setattr(runtime, "isa", request.param[1])
    return Engine(backend=request.param[0])


def problem(D, V, K, spread=0.5, n_samples=4):
    random = np.random.default_rng(D)
    R, b, theta = (floats(random.normal(0, spread, shape)) for shape in ((V, K), V, (D, K)))
    counts = random.poisson(3 / np.arange(1, V + 1), (D, V))
    counts[0] = 0
    samples = WordSamples.deal(inclusion_chances(1 / np.arange(1.0, V + 1), V // 3 + 1), n_samples, random)
    return R, b, theta, counts, samples


def run(engine, R, b, theta, counts, samples, numbers, ceiling=None):
    X, sums = SparseRows.of(sp.csr_array(counts)), np.zeros((len(R), R.shape[1] + 1), np.float32)
    options = {"with_mean": True, "weights": np.full(len(theta), 2, np.float32), "ceiling": ceiling, "sums": sums}
    log_z, mean = engine.sampled_pass(R, b, theta, X, samples.panels(numbers), **options)
    log_scales = np.where(log_z <= (np.inf if ceiling is None else ceiling), np.log(2) - log_z, -np.inf)
    engine.add_own_sums(R, b, theta, engine.transpose(X), samples.inclusion, log_scales, sums)
    return log_z, mean, sums


@pytest.mark.parametrize(
    ("D", "V", "K", "spread"), [(2, 1, 1, 1), (9, 7, 3, 1), (230, 300, 16, 0.5), (70, 200, 50, 0.3), (60, 90, 21, 3)]
)
def test_the_pass_matches_its_formula_in_float64(engine, D, V, K, spread):
    R, b, theta, counts, samples = problem(D, V, K, spread)
    numbers, ceiling = np.arange(D) * 2 % 6, np.where(np.arange(D) % 4 == 1, -np.inf, np.inf)
    in_sample = (samples.table[numbers % 4][:, :, None] == np.arange(V)).any(axis=1)
    weights = np.where(counts > 0, 1, in_sample / samples.inclusion.astype(float))
    logits = np.where(weights > 0, theta.astype(float) @ R.T + b, -np.inf)
    log_z = logsumexp(logits, axis=1, b=weights)
    p = weights * np.exp(logits - log_z[:, None])
    sums = 2 * p.T @ (np.column_stack([theta, np.ones(D)]) * (ceiling > 0)[:, None])
    found = run(engine, R, b, theta, counts, samples, numbers, ceiling)
    for result, expected in zip(found, (log_z, p @ R, sums), strict=True):
        assert_allclose(result, expected, rtol=1e-4, atol=3e-5 * spread**2 * max(1, abs(expected).max()))


def test_over_all_samples_the_estimate_of_z_is_exact(engine):
    R, b, theta, counts, samples = problem(12, 400, 9, n_samples=7)
    estimates = [np.exp(run(engine, R, b, theta, counts, samples, np.full(12, number))[0]) for number in range(7)]
    assert_allclose(np.mean(estimates, axis=0), np.exp(theta.astype(float) @ R.T + b).sum(axis=1), rtol=1e-5)


def test_threads_and_slices_change_no_bit(monkeypatch):
    arguments = *problem(900, 500, 20, n_samples=11), np.arange(900) % 11
    expected = run(Engine(1), *arguments)
    monkeypatch.setattr(engine_module, "PARALLEL_WORK", 0)
    for n_threads, slice_products in ((2, 2**32), (3, 2**20), (7, 1)):
        monkeypatch.setattr(engine_module, "SLICE_PRODUCTS", slice_products)
        for found, wanted in zip(run(Engine(n_threads), *arguments), expected, strict=True):
            assert_array_equal(found, wanted)


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=60).filter(any), st.integers(1, 70), st.integers(1, 12))
def test_each_word_is_dealt_its_share(weights, size, n_samples):
    weights = np.array(weights, float) ** 2
    chances = inclusion_chances(weights, size)
    assert chances.sum() == pytest.approx(min(size, np.count_nonzero(weights)))
    table, inclusion = WordSamples.deal(chances, n_samples, np.random.default_rng(0))
    assert all(len(set(sample)) == len(sample) for sample in table.tolist())
    assert_allclose(np.bincount(table.ravel(), minlength=len(weights)) / n_samples, inclusion, rtol=1e-6)
    assert_array_equal(inclusion > 0, weights > 0)
    assert (inclusion >= chances - 1 / n_samples - 1e-6).all()
    assert table.shape[1] < np.maximum(chances, 1 / n_samples)[weights > 0].sum() + 1


@pytest.mark.parametrize("K", [1, 16, 33, 64, 100, 150])
def test_products_in_bfloat16_and_in_place(engine, K):
    R, _, _, counts, _ = problem(40, 90, K)
    X, exact = SparseRows.of(sp.csr_array(counts)), np.sqrt(counts) @ R.astype(float)
    halved = engine.sparse_matmul(X, engine.halve(R), "root")
    assert (abs(halved - exact) <= 2**-8 * np.sqrt(counts) @ abs(R)).all()
    total = np.ones((40, K), np.float32)
    assert engine.sparse_matmul(X, R, "root", add_to=total) is total
    assert_allclose(total, exact + 1, atol=1e-5)
    weights = np.arange(90.0)
    assert_allclose(engine.gram(R, R, weights), R.T * weights @ R, atol=1e-3, rtol=1e-5)
    assert_allclose(engine.weighted_sum(weights, R), weights @ R, atol=1e-3)
    assert_allclose(engine.row_dots(R, R, R[0]), R**2 @ R[0], atol=1e-5)
