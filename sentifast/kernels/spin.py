"""Mean-field iterations for spins on a sparse graph.

Spins of one colour share no link, so they move together: x ← x + ω (tanh(β s + field) − x). The free energy is
convex in each spin with curvature at least 1, so it falls for any ω < 2 / (1 + ρ), where ρ bounds the curvature that
removed modes and a negative diagonal add within the colour. It never has to be computed.
"""

import warnings
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sentifast import runtime
from sentifast.arguments import check_number
from sentifast.kernels import _spin
from sentifast.kernels.spin_layout import SpinLayout
from sentifast.kernels.spin_sweeps import Problems, RemovedModes, lanes, sweep_native, sweep_numpy

Modes = tuple[ArrayLike, ArrayLike]
MIN_TOL = 5e-7  # float32 rounding alone moves a spin by a few times 1e-7
MAX_STIFF_TOL = 1e-3  # however stiff a problem is, it is solved at least this well
MAX_MAGNITUDE = 1e30  # keeps β s + field finite in float32
MAX_RELAXATION = 1.8
# A rate of convergence under (ω − 1) to this power is a sign that ω is too large.
OVERSHOOT_POWER = 0.7
BACK_OFF = 0.9  # the share of ω − 1 that is then kept


def mean_field(
    W: Any,
    field: ArrayLike,
    beta: ArrayLike,
    modes: Modes | np.ndarray | None = None,
    start: ArrayLike | None = None,
    tol: float = 1e-6,
    *,
    max_iter: int = 10_000,
    n_threads: int | None = None,
    backend: str = "native",
) -> np.ndarray:
    """Solve x = tanh(β s + field), where s = W x − Σ_k λ_k u_k (u_k·x), by lowering the free energy.

    W: (N, N), symmetric, sparse or dense.
    field: (N,), which is 2αa for seed labels a; or (N, L) for L problems that share each pass over W.
    beta: a number, or (L,).
    modes: the modes to remove, as the pair (λ (k,), u (N, k)) that `eigsh` returns, or unit vectors u alone.
    start: (N,) or (N, L) in [-1, 1]; by default tanh(field).
    tol: stop once no spin is further than this from its update. Float32 allows no less than 5e-7, and
        with modes or a negative diagonal that floor rises with β, up to 1e-3.

    Returns the float32 means, (N,) or (N, L). Warns if `max_iter` sweeps were not enough.
    """
    n_threads = runtime.resolve_threads(n_threads)
    system = SpinSystem(SpinLayout(W, n_threads), modes, n_threads, runtime.check_backend(backend))
    return system.solve(field, beta, start, tol, max_iter)


class SpinSystem:
    """A matrix and the modes removed from it, ready for any number of solves."""

    def __init__(self, layout: SpinLayout, modes: Modes | np.ndarray | None, n_threads: int, backend: str) -> None:
        self.layout, self.n_threads, self.backend = layout, layout.threads(n_threads), backend
        self.modes = self._removed_modes(modes)
        self.curvature = self._curvature()

    def _removed_modes(self, modes: Any) -> RemovedModes:
        is_pair = isinstance(modes, tuple | list) and len(modes) == 2
        values, given_vectors = modes if is_pair else (None, modes)
        vectors = np.zeros((0, self.layout.n), np.float32)
        if given_vectors is not None:
            vectors = np.ascontiguousarray(self._columns(given_vectors, "modes")[self.layout.order].T)
        if values is None:  # λ = u·W u
            values = [(u * self.layout.product(u, self.n_threads, self.backend)).sum(dtype=float) for u in vectors]
        eigenvalues = _finite(values, "modes").astype(np.float64).reshape(-1)
        if len(eigenvalues) != len(vectors):
            raise ValueError(f"modes has {len(eigenvalues)} eigenvalues but {len(vectors)} vectors")
        return RemovedModes(eigenvalues, vectors)

    def _curvature(self) -> np.ndarray:
        """ρ / β for each stage: the largest eigenvalue of Σ λ u uᵀ on its rows, and what a negative diagonal adds."""
        curvature = np.full(len(self.layout.stages) - 1, self.layout.negative_diagonal)
        if self.modes.vectors.size:
            scaled = self.modes.vectors * np.sqrt(self.modes.eigenvalues.clip(0))[:, None]
            parts = (scaled[:, first:last] for first, last in pairwise(self.layout.stage_rows))
            curvature += np.linalg.eigvalsh([np.einsum("in,jn->ij", part, part) for part in parts])[:, -1]
        return curvature

    def _columns(self, values: ArrayLike, name: str) -> np.ndarray:
        array = _finite(values, name)
        if array.ndim not in (1, 2) or len(array) != self.layout.n:
            raise ValueError(f"{name} must have one row for each of W's {self.layout.n}, not the shape {array.shape}")
        return array[:, None] if array.ndim == 1 else array

    def _largest_pull(self) -> float:
        """A bound on |s| for any spins in [-1, 1]."""
        n_spins = self.layout.n
        squared_lengths = n_spins * np.abs(self.modes.vectors).max(axis=1, initial=0).astype(np.float64) ** 2
        return (self.layout.norm + (np.abs(self.modes.eigenvalues) * (1 + squared_lengths)).sum()) * n_spins**0.5

    def _checked(
        self, field: ArrayLike, beta: ArrayLike, start: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The fields (N, L), β (L,) and starts (N, L) of the L problems, with their rows in the layout's order."""
        fields, betas = self._columns(field, "field"), _finite(beta, "beta")
        if betas.ndim > 1 or (betas < 0).any():
            raise ValueError("beta must be a number or a list of numbers, none of them negative")
        if self._largest_pull() * float(betas.max(initial=1)) > MAX_MAGNITUDE:
            raise ValueError("beta times the weights is too large for float32")
        starts = np.tanh(fields) if start is None else self._columns(start, "start")
        if np.abs(starts).max(initial=0) > 1:
            raise ValueError("start must lie in [-1, 1]")
        counts = {fields.shape[1], betas.size, starts.shape[1]} - {1}
        if len(counts) > 1:
            raise ValueError(f"field, beta and start disagree on the number of problems: {sorted(counts)}")
        n_spins, n_problems = self.layout.n, counts.pop() if counts else 1
        runtime.require_memory(8 * n_spins * n_problems, f"Solving {n_problems:,} problems of {n_spins:,} spins")

        def spread(columns: np.ndarray) -> np.ndarray:
            return np.broadcast_to(columns.take(self.layout.order, axis=0), (n_spins, n_problems))

        return spread(fields), np.broadcast_to(betas, n_problems), spread(starts)

    def solve(
        self,
        field: ArrayLike,
        beta: ArrayLike,
        start: ArrayLike | None = None,
        tol: float = 1e-6,
        max_iter: int = 10_000,
    ) -> np.ndarray:
        """See `mean_field`."""
        check_number("tol", tol, 0)
        check_number("max_iter", max_iter, 1, integer=True)
        fields, betas, starts = self._checked(field, beta, start)
        result = np.empty((len(betas), self.layout.n), np.float32)
        batch_size = _spin.MAX_REGISTERS * lanes()
        for first in range(0, len(betas) if result.size else 0, batch_size):
            batch = slice(first, first + batch_size)
            problems = Problems.of(fields[:, batch], betas[batch], starts[:, batch], self.modes)
            if not self._iterate(problems, result[batch], tol, max_iter):
                warnings.warn(f"the spins have not converged after max_iter={max_iter} sweeps", RuntimeWarning, 3)
        is_single = np.ndim(field) == 1 and np.ndim(beta) == 0 and (start is None or np.ndim(start) == 1)
        return result[0] if is_single else result.T

    def _width(self, n_problems: int) -> int:
        """Columns to store: whole registers, unless there is only one problem."""
        return n_problems if n_problems == 1 or self.backend == "numpy" else n_problems + -n_problems % lanes()

    def _iterate(self, problems: Problems, out: np.ndarray, tol: float, max_iter: int) -> bool:
        """Sweep until every problem has converged, packing the rest into fewer registers as they do."""
        sweep = sweep_numpy if self.backend == "numpy" else sweep_native
        for n_sweeps in range(max_iter):
            width = self._width(int(np.count_nonzero(problems.pending)))
            if n_sweeps == 0 or width < len(problems.pending):
                problems = problems.packed(width)
                stiffness = 1 + self.curvature[:, None] * problems.beta  # 1 + ρ, (stages, width)
                longest_steps = MAX_RELAXATION / stiffness
                # A stiff problem takes short steps, which rounding swallows sooner.
                tolerances = np.maximum(tol, np.minimum(MIN_TOL * stiffness.max(axis=0), MAX_STIFF_TOL))

            steps = np.minimum(problems.relaxation, longest_steps).astype(np.float32)
            largest_gap, squared_gaps = sweep(self.layout, self.modes, problems, steps, self.n_threads)

            converged = largest_gap <= tolerances
            for column in np.flatnonzero(problems.pending & (converged | (n_sweeps + 1 == max_iter))):
                destination = out[problems.numbers[column]]
                problems.spins[:, column].take(self.layout.position, out=destination, mode="clip")
            problems.pending &= ~converged
            if not problems.pending.any():
                return True
            residual = np.sqrt(squared_gaps) + 1 / MAX_MAGNITUDE
            if n_sweeps:
                problems.relaxation = _next_relaxation(problems.relaxation, residual / problems.residual)
            problems.residual = residual
        return False


def _finite(values: ArrayLike, name: str) -> np.ndarray:
    array = np.asarray(values)
    is_real = array.dtype.kind in "biuf"
    if not (is_real and -MAX_MAGNITUDE < float(array.min(initial=0)) <= float(array.max(initial=0)) < MAX_MAGNITUDE):
        raise ValueError(f"{name} must hold finite real numbers, below {MAX_MAGNITUDE:g} in size")
    return array.astype(np.float32, copy=False)


def _next_relaxation(relaxation: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """Young's best over-relaxation for the Jacobi rate that the last sweep's rate implies."""
    rate, excess = np.minimum(rate, 1), relaxation - 1
    jacobi_squared = np.minimum((rate + relaxation - 1) ** 2 / (rate * relaxation**2), 1)
    best = np.minimum(2 / (1 + np.sqrt(1 - jacobi_squared)), MAX_RELAXATION)
    # A rate near ω − 1 only says that ω is too large, not by how much.
    return np.where(rate > excess**OVERSHOOT_POWER, (relaxation + best) / 2, 1 + BACK_OFF * excess)
