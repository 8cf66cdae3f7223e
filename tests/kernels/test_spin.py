import itertools
import os
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import logsumexp, xlogy

from sentifast.kernels import mean_field, spin_layout


def random_problem(n, degree=6, seed=0, negative=0.2):
    random = np.random.default_rng(seed)
    ends = random.integers(0, n, (2, n * degree // 2))
    A = sparse.coo_array((np.where(random.random(ends.shape[1]) < negative, -1.0, 1.0), ends), shape=(n, n))
    A = sparse.triu(A, 1) + sparse.triu(A, 1).T
    scale = sparse.diags_array(abs(A).sum(axis=1).clip(1) ** -0.5)
    field = np.zeros(n)
    field[: max(2, n // 20)] = 20 * (-1) ** np.arange(max(2, n // 20))
    return (scale @ A @ scale).tocsr(), field


def leading_modes(W, k):
    values, vectors = np.linalg.eigh(W.toarray())
    return values[len(values) - k :], vectors[:, len(values) - k :]


def without(W, modes):
    return W.toarray() - (modes[1] * modes[0]) @ modes[1].T


def free_energy(J, field, beta, x):
    q = np.stack([1 + x.astype(float), 1 - x.astype(float)]) / 2
    return -beta / 2 * x @ J @ x - field @ x + xlogy(q, q).sum()


@pytest.mark.parametrize("n_modes", [0, 3])
def test_below_the_transition_it_finds_the_one_fixed_point(backend, n_modes):
    W, field = random_problem(301)
    modes = leading_modes(W, n_modes)
    J, expected = without(W, modes), np.zeros(301)
    for _ in range(400):
        expected = np.tanh(0.9 * J @ expected + field)
    spins = mean_field(W, field, 0.9, modes, backend=backend)
    assert spins.dtype == np.float32
    np.testing.assert_allclose(spins, expected, atol=1e-5)


def test_unlinked_spins_are_the_tanh_of_their_field(backend):
    field = np.concatenate([np.linspace(-30, 30, 2001), np.logspace(-20, 20, 500)])
    spins = mean_field(sparse.csr_array((2501, 2501)), field, 1.0, start=np.zeros(2501), backend=backend)
    np.testing.assert_allclose(spins, np.tanh(field), rtol=5e-7)
    assert np.abs(spins).max() <= 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("beta", [1.5, 5.0, 1000.0])
@pytest.mark.parametrize("n_modes", [0, 2])
def test_it_converges_past_the_transition(backend, beta, n_modes):
    W, field = random_problem(60, negative=0.5)
    modes = leading_modes(W, n_modes)
    spins = mean_field(W, field, beta, modes, backend=backend)
    np.testing.assert_allclose(spins, np.tanh(beta * without(W, modes) @ spins + field), atol=2e-6 * (1 + beta))


def test_two_opposed_spins_do_not_oscillate(backend):
    spins = mean_field([[0, -1], [-1, 0]], [0, 0], 3.0, start=[1, 1], backend=backend)
    assert spins[0] == pytest.approx(-spins[1], abs=1e-5)
    assert abs(spins[0]) > 0.99


@given(st.integers(0, 10**6), st.floats(0, 3))
def test_the_free_energy_bounds_the_exact_one(seed, beta):
    W, _ = random_problem(9, degree=4, seed=seed)
    field, J = np.random.default_rng(seed).normal(size=9), W.toarray()
    states = np.array(list(itertools.product([-1, 1], repeat=9)))
    exact = -logsumexp(beta / 2 * np.einsum("si,ij,sj->s", states, J, states) + states @ field)
    gap = free_energy(J, field, beta, mean_field(W, field, beta)) - exact
    assert gap >= -1e-9
    if beta < 0.5:  # what the mean field misses is of second order in β
        assert gap <= beta**2 / 2 * (J**2).sum() + 1e-9


@pytest.mark.filterwarnings("ignore:the spins have not converged")
@pytest.mark.parametrize("beta", [0.9, 1.4, 8.0])
@pytest.mark.parametrize(("n_modes", "diagonal"), [(0, 0), (4, 0), (0, 2)])
def test_the_free_energy_never_rises(backend, beta, n_modes, diagonal):
    W, field = random_problem(40, degree=3, seed=1)
    random = np.random.default_rng(0)
    W = W + sparse.diags_array(diagonal * random.uniform(-1, 0.2, 40))
    modes, start = leading_modes(W, n_modes), random.uniform(-1, 1, 40)
    path = [start] + [mean_field(W, field, beta, modes, start, max_iter=n, backend=backend) for n in range(1, 16)]
    energies = [free_energy(without(W, modes), field, beta, x) for x in path]
    assert np.diff(energies).max() < 1e-5
    assert energies[-1] < energies[1] < energies[0]


def test_flipping_the_field_flips_every_bit_of_sign(backend):
    W, field = random_problem(200)
    modes = leading_modes(W, 1)
    first, second = (mean_field(W, sign * field, 1.6, modes, backend=backend) for sign in (1, -1))
    np.testing.assert_array_equal(first, -second)


@pytest.mark.parametrize("n_problems", [1, 3, 20, 70])
def test_problems_solved_together_match_those_solved_alone(backend, n_problems):
    W, _ = random_problem(101)
    modes = leading_modes(W, 2)
    fields, betas = np.random.default_rng(0).normal(size=(101, n_problems)), np.linspace(0, 1, n_problems)
    together = mean_field(W, fields, betas, modes, backend=backend)
    alone = [mean_field(W, field, beta, modes) for field, beta in zip(fields.T, betas, strict=True)]
    np.testing.assert_allclose(together, np.transpose(alone), atol=1e-5)
    assert mean_field(W, fields[:, 0], betas, backend=backend).shape == (101, n_problems)


@pytest.mark.parametrize("beta", [1.3, [0.5, 1.0, 1.3]])
def test_the_bits_do_not_depend_on_the_threads(backend, beta):
    W, field = random_problem(12_000)
    modes = ([0.6], np.full(12_000, 12_000**-0.5))
    results = [mean_field(W, field, beta, modes, tol=1e-2, n_threads=n, backend=backend) for n in (1, 2, 5)]
    assert results[0].tobytes() == results[1].tobytes() == results[2].tobytes()


def test_a_pass_in_several_slices_gives_the_same_answer(backend, monkeypatch):
    W, field = random_problem(300)
    modes = leading_modes(W, 1)[1]
    expected = mean_field(W, field, 0.9, leading_modes(W, 1))
    monkeypatch.setattr(spin_layout, "CALL_WORK", 200)
    monkeypatch.setattr(spin_layout, "BLOCK_WORK", 30)
    np.testing.assert_allclose(mean_field(W, field, 0.9, modes, backend=backend), expected, atol=1e-5)


def test_odd_arrays_work_and_stay_unchanged(backend):
    W, field = random_problem(50)
    expected = mean_field(W, field, 0.8)
    flipped = np.concatenate([np.arange(a, b)[::-1].repeat(2) for a, b in itertools.pairwise(W.indptr)])
    messy = sparse.csr_array(W.shape)  # unsorted, with each entry in two halves
    messy.data, messy.indices, messy.indptr = W.data[flipped] / 2, W.indices[flipped].astype(np.int64), 2 * W.indptr
    strided, start = np.repeat(field, 2)[::2], np.zeros(50, np.float32)
    for array in (messy.data, messy.indices, messy.indptr, strided, start):
        array.flags.writeable = False
    for matrix in (messy, W.tocsc(), W.tocoo(), sparse.lil_matrix(W), np.asfortranarray(W.toarray())):
        np.testing.assert_allclose(mean_field(matrix, strided, 0.8, start=start, backend=backend), expected, atol=1e-5)


@given(st.integers(2, 200), st.integers(0, 3))
def test_components_match_scipys(n, degree):
    W, _ = random_problem(n, degree, seed=n)
    labels = connected_components(abs(W))[1]
    np.testing.assert_array_equal(spin_layout.components(W), np.unique(labels, return_index=True)[1][labels])


def test_nothing_to_solve(backend):
    assert mean_field(sparse.csr_array((0, 0)), [], 1.0, backend=backend).shape == (0,)
    assert mean_field(np.zeros((3, 3)), np.ones(3), [], backend=backend).shape == (3, 0)


def damaged(**arrays):
    W = sparse.csr_array(np.array([[0.0, 1], [1, 0]]))
    for name, values in arrays.items():
        setattr(W, name, np.array(values))
    return W


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"W": [[0, 1], [0.5, 0]]}, "not symmetric"),
        ({"W": np.roll(np.eye(3), 1, axis=0), "field": [1, 0, 0]}, "not symmetric"),
        ({"W": [[0, np.nan], [np.nan, 0]]}, "NaN"),
        ({"W": [[0, 1e300], [1e300, 0]]}, "infinite"),
        ({"W": np.ones((2, 3))}, "square"),
        ({"W": damaged(indices=[1, 2**32])}, "out of range"),
        ({"W": damaged(indices=np.array([-1, 0], np.int32))}, "out of range"),
        ({"W": damaged(indptr=[0, 5, 2])}, "indptr"),
        ({"field": [1, np.inf]}, "field"),
        ({"field": [1, 2, 3]}, "field must have one row"),
        ({"field": np.ones((2, 2)), "beta": [1, 2, 3]}, "number of problems"),
        ({"beta": -1}, "beta"),
        ({"beta": 1e29, "W": [[0, 1e20], [1e20, 0]]}, "too large"),
        ({"start": [2, 0]}, "start"),
        ({"modes": ([1, 2], np.ones((2, 1)))}, "eigenvalues"),
        ({"tol": np.nan}, "tol"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        mean_field(**{"W": [[0, 1], [1, 0]], "field": [1, 0], "beta": 1.0, **changes})


def test_running_out_of_sweeps_warns():
    with pytest.warns(RuntimeWarning, match="max_iter=2"):
        mean_field(*random_problem(100), 1.0, max_iter=2)


def test_python_threads_can_share_the_inputs():
    W, field = random_problem(8000)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: mean_field(W, field, 0.8, n_threads=2).tobytes(), range(6)))
    assert set(results) == {mean_field(W, field, 0.8).tobytes()}


def test_ctrl_c_stops_a_long_solve_and_the_next_one_works():
    W, field = random_problem(50_000, negative=0.5)
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), warnings.catch_warnings(action="ignore"):
            timer.start()
            mean_field(W, field, np.linspace(2, 4, 400), tol=0)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert np.sign(mean_field(W, field, 0.5)[:2]).tolist() == [1, -1]
