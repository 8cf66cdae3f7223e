import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax, logsumexp, softmax

from sentifast import kernels
from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import Engine

# Below, at and above the sizes of a vector, a register tile, a task, a chunk and a panel.
SHAPES = [(1, 1, 1), (3, 2, 5), (17, 7, 2), (48, 64, 16), (49, 65, 17), (130, 301, 50), (401, 130, 9), (20, 90, 131)]
SHAPES += [(50, 96, 4), (9, 97, 19), (9, 197, 20), (60, 2100, 50)]  # 5, 4 and 5 odd columns; words that are prefetched


def problem(D, V, K, seed=0, spread=1.0):
    random = np.random.default_rng(seed)
    X = sp.csr_array(random.poisson(0.4, (D, V)).astype(np.float32))
    R, b, theta = (random.normal(size=shape).astype(np.float32) for shape in [(V, K), V, (D, K)])
    return X, R, b, theta * np.float32(spread / np.sqrt(K))


def likelihood(X, R, b, theta):
    return (X.toarray() * log_softmax(theta.astype(float) @ R.T + b, axis=1)).sum()


def reference(X, R, b, theta):
    dense, R, theta = X.toarray().astype(float), R.astype(float), theta.astype(float)
    residual = dense - dense.sum(axis=1, keepdims=True) * softmax(theta @ R.T + b, axis=1)
    return likelihood(X, R, b, theta), residual.T @ theta, residual.sum(axis=0), residual @ R


def assert_matches(found, expected, tolerance=2e-5):
    for ours, theirs in zip(found, expected, strict=True):
        assert_allclose(ours, theirs, atol=tolerance * (1 + np.abs(theirs).max()))


def central_differences(function, arguments, position):
    point, slopes = np.array(arguments[position], float), np.zeros(np.shape(arguments[position]))
    for index in np.ndindex(point.shape):
        for sign in (1, -1):
            moved = point.copy()
            moved[index] += sign * 1e-5
            slopes[index] += sign * function(*arguments[:position], moved, *arguments[position + 1 :]) / 2e-5
    return slopes


@pytest.mark.parametrize("shape", SHAPES)
def test_against_float64(backend, shape):
    X, R, b, theta = problem(*shape)
    log_z = logsumexp(theta.astype(float) @ R.T + b, axis=1)
    assert_allclose(kernels.log_normalizer(R, b, theta, backend=backend), log_z, atol=5e-6)
    assert_matches(kernels.semantic_gradients(X, R, b, theta, backend=backend), reference(X, R, b, theta))


@given(st.integers(1, 110), st.integers(1, 140), st.integers(1, 70), st.sampled_from([0.0, 1.0, 30.0]))
def test_any_shape(D, V, K, spread):
    arguments = problem(D, V, K, spread=spread)
    assert_matches(kernels.semantic_gradients(*arguments), reference(*arguments), 1e-4)


def test_semantic_gradients_against_finite_differences(backend):
    arguments = problem(5, 9, 3)
    found = kernels.semantic_gradients(*arguments, backend=backend)
    assert_matches(found[1:], [central_differences(likelihood, arguments, position) for position in (1, 2, 3)])


@pytest.mark.parametrize("scale", [1, 300])
def test_sentiment_gradients_against_finite_differences(backend, scale):
    def value(positive, negative, R, psi, bias):
        logits = R.astype(float) @ psi + bias
        return positive @ log_expit(logits) + negative @ log_expit(-logits)

    _, R, _, theta = problem(1, 23, 11)
    arguments = (*np.random.default_rng(1).poisson(3, (2, 23)), R, scale * theta[0], 0.3)
    expected = [value(*arguments), *(central_differences(value, arguments, position) for position in (2, 3, 4))]
    assert_matches(kernels.sentiment_gradients(*arguments, backend=backend), expected, 1e-4)


@pytest.mark.parametrize("spread", [20, 1e3, 1e12, 1e36])
@pytest.mark.parametrize("offset", [0, -1e4, 1e4])
def test_any_finite_logits(backend, spread, offset):
    X, R, b, theta = problem(60, 150, 6, spread=spread)
    theta[::2] = 0  # mild and extreme documents share a tile
    b += np.float32(offset)
    expected = logsumexp(theta.astype(float) @ R.T + b, axis=1)
    assert_allclose(kernels.log_normalizer(R, b, theta, backend=backend), expected, rtol=2e-6, atol=1e-4)
    assert_allclose(
        kernels.semantic_gradients(X, R, b, theta, backend=backend).b, reference(X, R, b, theta)[2], atol=0.1
    )


def test_logits_far_below_the_largest_bias(backend):
    R, b, theta = np.array([[-500.0], [-300.0]]), np.zeros(2), np.ones((1, 1))
    assert_allclose(kernels.log_normalizer(R, b, theta, backend=backend), [-300])


def test_logits_past_float32_are_an_error(backend):
    with pytest.raises(OverflowError, match="float32"):
        kernels.log_normalizer([[1e30], [1]], [0, 0], [[1e30]], backend=backend)


@pytest.mark.parametrize(("spread", "doc_reg"), [(1, 2.0), (3, 0.05)])
def test_theta_against_scipy(backend, spread, doc_reg):
    X, R, b, _ = problem(12, 80, 7)
    R *= spread
    X = sp.vstack([X, sp.csr_array(([300.0], ([1], [5])), shape=(2, 80))]).tocsr()  # an empty and a bursty document
    theta = kernels.newton_theta(X, R, b, doc_reg, tol=1e-5, backend=backend)
    for row, found in enumerate(theta):

        def loss(point, x=X[[row]]):
            value, _, _, gradient = reference(x, R, b, point[None])
            return doc_reg * point @ point - value, 2 * doc_reg * point - gradient[0]

        best = minimize(loss, np.zeros(7), jac=True, method="BFGS", options={"gtol": 1e-8})
        assert loss(found.astype(float))[0] == pytest.approx(best.fun, abs=1e-4)
        assert np.linalg.norm(loss(found.astype(float))[1]) <= 2e-5 * max(1, X[[row]].sum())
    assert not theta[-2].any()


def test_theta_from_any_start(backend):
    X, R, b, start = problem(30, 80, 7, spread=20)
    assert_allclose(
        kernels.newton_theta(X, R, b, 1, start, backend=backend), kernels.newton_theta(X, R, b, 1), atol=2e-3
    )


def test_theta_warns_when_it_stops_short():
    with pytest.warns(RuntimeWarning, match="30 of 30 documents"):
        kernels.newton_theta(*problem(30, 80, 7)[:3], 1, max_iter=1)


def test_same_bits_for_any_threads():
    X, R, b, theta = problem(2100, 330, 21)

    def results(n_threads):
        yield kernels.log_normalizer(R, b, theta, n_threads=n_threads)
        yield from kernels.semantic_gradients(X, R, b, theta, n_threads=n_threads)
        yield from kernels.sentiment_gradients(
            *np.ones((2, 4200)), np.tile(theta, (2, 1)), R[0], 0, n_threads=n_threads
        )
        yield kernels.newton_theta(X, R, b, 1, n_threads=n_threads)

    for one, *others in zip(results(1), results(2), results(5), strict=True):
        assert_array_equal(others, [one, one])


def test_a_large_vocabulary_with_its_smaller_panels():
    arguments = problem(250, 33_000, 2)
    one, three = (kernels.semantic_gradients(*arguments, n_threads=n_threads) for n_threads in (1, 3))
    assert_matches(one, reference(*arguments))
    assert_array_equal(one.R, three.R)


def test_a_ceiling_keeps_documents_out_of_the_sums(backend):
    _, R, b, theta = problem(100, 70, 5)
    kept, sums = np.arange(100) % 3 > 0, np.zeros((70, 6))
    ceiling = np.where(kept, np.inf, -np.inf)
    Engine(backend=backend).softmax_pass(R, b, theta, weights=np.ones(100, np.float32), ceiling=ceiling, sums=sums)
    assert_allclose(sums, softmax(theta @ R.T + b, axis=1)[kept].T @ np.c_[theta, np.ones(100)][kept], atol=1e-5)


@pytest.mark.parametrize(("D", "V", "K"), [*SHAPES, (5000, 30, 70)])
def test_products(backend, D, V, K):
    X, R, _, theta = problem(D, V, K)
    engine, rows, dense, weights = (
        Engine(backend=backend),
        SparseRows.of(X),
        X.toarray().astype(float),
        expit(theta[:, 0]),
    )
    found = [engine.sparse_matmul(rows, R, weighting) for weighting in ("raw", "root", "presence")]
    assert_matches(found, [dense @ R, np.sqrt(dense) @ R, np.sign(dense) @ R])
    found = engine.matmul(theta, R.T), engine.gram(theta, dense, weights), engine.row_sums(rows, "root")
    assert_matches(found, [theta.astype(float) @ R.T, theta.T @ (weights[:, None] * dense), np.sqrt(dense).sum(axis=1)])
    found = engine.add_rows(theta, weights, theta), engine.add_rows(theta, -2, R[0]), engine.row_dots(theta, theta)
    assert_matches(found, [theta * (1 + weights[:, None]), theta - 2 * R[0], (theta.astype(float) ** 2).sum(axis=1)])
    assert_allclose(engine.scale_rows(rows, weights).to_scipy().toarray(), weights[:, None] * dense, rtol=1e-6)
    assert_array_equal(engine.transpose(rows).to_scipy().toarray(), dense.T)


def test_newton_rows_solves_its_system(backend):
    random = np.random.default_rng(0)
    (gradient, stiff), counts, variances = random.normal(size=(2, 9, 11)), random.random(9), random.random(11)
    step = Engine(backend=backend).newton_rows(gradient, counts, variances, 0.5, stiff=stiff, stiffness=2, softness=3)
    for row in range(9):
        curvature = counts[row] * (np.diag(variances) + 2 * np.outer(stiff[row], stiff[row])) + 0.5 * np.eye(11)
        exact = np.linalg.solve(curvature, gradient[row])
        length = 3 * np.sqrt(exact**2 @ variances)
        assert_allclose(step[row], exact * np.log1p(length) / length, atol=1e-5)


def read_only(array, _):
    array = array.copy()
    array.flags.writeable = False
    return array


def mapped(array, folder):
    np.save(path := folder / f"{len(list(folder.iterdir()))}.npy", array)
    return np.load(path, mmap_mode="r")


LAYOUTS = {
    "read-only": read_only,
    "memory-mapped": mapped,
    "Fortran": lambda array, _: np.asfortranarray(array),
    "strided": lambda array, _: np.repeat(array, 2, axis=-1)[..., ::2],
    "64 bits": lambda array, _: array.astype(f"{array.dtype.kind}8"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_array_layout_works_and_is_not_changed(backend, layout, tmp_path):
    X, *dense = problem(20, 30, 5)
    originals = [X.data, X.indices, X.indptr, *dense]
    arrays = [LAYOUTS[layout](array, tmp_path) for array in originals]
    other = X.copy()
    other.data, other.indices, other.indptr, R, b, theta = arrays
    assert_matches(kernels.semantic_gradients(other, R, b, theta, backend=backend), reference(X, *dense))
    expected = kernels.newton_theta(X, *dense[:2], 1)
    assert_allclose(kernels.newton_theta(other, R, b, 1, theta, backend=backend), expected, atol=1e-3)
    for array, original in zip(arrays, originals, strict=True):
        assert_array_equal(array, original)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
def test_unsorted_and_repeated_entries_in_any_format(backend, form):
    X = sp.csr_array(([1.0, 2, 3, 4], [2, 0, 2, 1], [0, 3, 4]), shape=(2, 3))
    _, *dense = problem(2, 3, 4)
    found = kernels.semantic_gradients(X.asformat(form, copy=True), *dense, backend=backend)
    assert_matches(found, reference(sp.csr_array([[2, 0, 4], [0, 4, 0]]), *dense))


@pytest.mark.parametrize(("values", "total"), [(np.uint8([200, 100]), 300), ([True, True], 2)])
def test_repeated_entries_do_not_wrap_round(values, total):
    X, (_, *dense) = sp.coo_array((values, ([0, 0], [1, 1])), shape=(1, 2)), problem(1, 2, 3)
    assert_matches(kernels.semantic_gradients(X, *dense), reference(sp.csr_array([[0, total]]), *dense))


def test_totals_past_32_bits(backend):
    X, *dense = problem(40, 30, 5)
    X = X.astype(np.int64) * 2**30
    assert_matches(kernels.semantic_gradients(X, *dense, backend=backend), reference(X, *dense))


def test_no_documents_and_no_entries(backend):
    _, R, b, theta = problem(3, 6, 2)
    assert kernels.log_normalizer(R, b, theta[:0], backend=backend).shape == (0,)
    assert kernels.newton_theta(sp.csr_array((0, 6)), R, b, 1, backend=backend).shape == (0, 2)
    assert not kernels.newton_theta(sp.csr_array((3, 6)), R, b, 1, backend=backend).any()
    assert not any(np.any(part) for part in kernels.semantic_gradients(sp.csr_array((3, 6)), R, b, theta))


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize(
    ("part", "position", "value", "message"),
    [
        ("indices", -1, 99, "malformed.*index 99"),
        ("indices", 0, -1, "malformed.*index -1"),
        ("indptr", 1, 10**6, "malformed.*indptr"),
        ("indptr", -1, 10**6, "malformed.*indptr"),
        ("data", -1, -2, "Negative.*row 3"),
        ("data", -1, np.nan, "NaN.*row 3"),
    ],
)
def test_bad_counts(form, part, position, value, message):
    X = sp.csr_array(np.ones((4, 6))).asformat(form)
    getattr(X, part)[position] = value
    with pytest.raises(ValueError, match=message):
        kernels.semantic_gradients(X, *problem(4, 6, 2)[1:])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"b": np.zeros(5)}, r"b must have shape \(6\)"),
        ({"R": np.zeros((6, 0))}, "R is empty"),
        ({"R": np.full((6, 2), 1e300)}, "R has a value in row 0"),
        ({"start": np.zeros((4, 3))}, "start must have shape"),
        ({"X": np.ones((4, 5))}, "a column for each of the 6 words"),
        ({"doc_reg": 0}, "doc_reg must be"),
        ({"n_threads": 0}, "n_threads must be"),
        ({"backend": "cuda"}, "backend must be"),
    ],
)
def test_bad_arguments(change, message):
    X, R, b, _ = problem(4, 6, 2)
    with pytest.raises(ValueError, match=message):
        kernels.newton_theta(**{"X": X, "R": R, "b": b, "doc_reg": 1, **change})


def wrapped_indptr(X):
    X.indptr = np.int32([0, 2**31 - 1, -5, 9])  # its differences wrap round to positive numbers


def stray_row(X):
    X.row[0] = 10**8


def long_row(X):
    X.data[0] = [1.0] * 100_000


@pytest.mark.parametrize(
    ("form", "damage"), [("csr", wrapped_indptr), ("bsr", wrapped_indptr), ("coo", stray_row), ("lil", long_row)]
)
def test_malformed_matrices_never_reach_compiled_code(form, damage):
    X = sp.csr_array(np.ones((3, 3))).asformat(form)
    damage(X)
    with pytest.raises(ValueError, match="X is a malformed"):
        kernels.semantic_gradients(X, *problem(3, 3, 2)[1:])
    with pytest.raises(ValueError, match="W is a malformed"):
        kernels.mean_field(X, [1, 0, 0], 1.0)
