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

Modes = tuple[ArrayLike, ArrayLike]
MIN_TOL = 5e-7  # float32 rounding alone moves a spin by a few times 1e-7
MAX_RELAXATION = 1.8
MAX_MAGNITUDE = 1e30  # keeps β s + field finite in float32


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


def _finite(values: ArrayLike, name: str) -> np.ndarray:
    array = np.asarray(values)
    if (
        array.dtype.kind not in "biuf"
        or not -MAX_MAGNITUDE < float(array.min(initial=0)) <= float(array.max(initial=0)) < MAX_MAGNITUDE
    ):
        raise ValueError(f"{name} must hold finite real numbers, below {MAX_MAGNITUDE:g} in size")
    return array.astype(np.float32, copy=False)


class SpinSystem:
    """A matrix and the modes removed from it, ready for any number of solves."""

    def __init__(self, layout: SpinLayout, modes: Modes | np.ndarray | None, n_threads: int, backend: str) -> None:
        self.layout, self.n_threads, self.backend = layout, layout.threads(n_threads), backend
        values, vectors = modes if isinstance(modes, tuple | list) and len(modes) == 2 else (None, modes)
        self.modes = np.zeros((0, layout.n), np.float32)
        if vectors is not None:
            self.modes = np.ascontiguousarray(self._columns(vectors, "modes")[layout.order].T)
        if values is None:
            values = [(u * layout.product(u, n_threads, backend)).sum(dtype=np.float64) for u in self.modes]
        self.eigenvalues = _finite(values, "modes").astype(np.float64).reshape(-1)
        if len(self.eigenvalues) != len(self.modes):
            raise ValueError(f"modes has {len(self.eigenvalues)} eigenvalues but {len(self.modes)} vectors")
        self.curvature = np.full(len(layout.stages) - 1, layout.negative_diagonal)
        if self.modes.size:
            scaled = self.modes * np.sqrt(self.eigenvalues.clip(0))[:, None]
            parts = (scaled[:, first:last] for first, last in pairwise(layout.stage_rows))
            self.curvature += np.linalg.eigvalsh([np.einsum("in,jn->ij", part, part) for part in parts])[:, -1]

    def _columns(self, values: ArrayLike, name: str) -> np.ndarray:
        array = _finite(values, name)
        if array.ndim not in (1, 2) or len(array) != self.layout.n:
            raise ValueError(f"{name} must have one row for each of W's {self.layout.n}, not the shape {array.shape}")
        return array[:, None] if array.ndim == 1 else array

    def solve(
        self,
        field: ArrayLike,
        beta: ArrayLike,
        start: ArrayLike | None = None,
        tol: float = 1e-6,
        max_iter: int = 10_000,
    ) -> np.ndarray:
        """See `mean_field`."""
        fields, betas = self._columns(field, "field"), _finite(beta, "beta")
        if betas.ndim > 1 or (betas < 0).any():
            raise ValueError("beta must be a number or a list of numbers, none of them negative")
        check_number("tol", tol, 0)
        check_number("max_iter", max_iter, 1, integer=True)
        lengths = np.abs(self.modes).max(axis=1, initial=0).astype(np.float64) ** 2 * self.layout.n
        strength = (self.layout.norm + (np.abs(self.eigenvalues) * (1 + lengths)).sum()) * self.layout.n**0.5
        if strength * float(betas.max(initial=1)) > MAX_MAGNITUDE:
            raise ValueError("beta times the weights is too large for float32")
        starts = np.tanh(fields) if start is None else self._columns(start, "start")
        if np.abs(starts).max(initial=0) > 1:
            raise ValueError("start must lie in [-1, 1]")
        counts = {fields.shape[1], betas.size, starts.shape[1]} - {1}
        if len(counts) > 1:
            raise ValueError(f"field, beta and start disagree on the number of problems: {sorted(counts)}")
        shape = (self.layout.n, counts.pop() if counts else 1)
        runtime.require_memory(8 * shape[0] * shape[1], f"Solving {shape[1]:,} problems of {shape[0]:,} spins")

        result = np.empty(shape[::-1], np.float32)
        fields, starts = (np.broadcast_to(array.take(self.layout.order, axis=0), shape) for array in (fields, starts))
        betas = np.broadcast_to(betas, shape[1])
        most = _spin.MAX_REGISTERS * self._lanes()
        for first in range(0, shape[1] if shape[0] else 0, most):
            batch = slice(first, first + most)
            if not self._iterate(fields[:, batch], betas[batch], starts[:, batch], result[batch], tol, max_iter):
                warnings.warn(f"the spins have not converged after max_iter={max_iter} sweeps", RuntimeWarning, 3)
        return (
            result[0]
            if np.ndim(field) == 1 and np.ndim(beta) == 0 and (start is None or np.ndim(start) == 1)
            else result.T
        )

    def _lanes(self) -> int:
        return 4 << runtime.isa

    def _width(self, n_problems: int) -> int:
        """Columns to store: whole registers, unless there is only one problem."""
        return n_problems if n_problems == 1 or self.backend == "numpy" else n_problems + -n_problems % self._lanes()

    def _iterate(
        self, field: np.ndarray, beta: np.ndarray, spins: np.ndarray, out: np.ndarray, tol: float, max_iter: int
    ) -> bool:
        """Sweep until every problem has converged, packing the rest into fewer registers as they do."""
        problems: np.ndarray = np.arange(len(beta))  # the problem in each column; spare columns repeat one
        pending = np.ones(len(beta), bool)
        relaxation: np.ndarray = np.ones(len(beta))
        previous: np.ndarray = np.full(len(beta), np.inf)
        overlaps = np.einsum("kn,nl->kl", self.modes, spins[:, :1] if spins.strides[1] == 0 else spins, dtype=float)
        totals = np.zeros((2 + len(self.modes), len(beta)))
        totals[2:] = overlaps
        sweep = self._sweep_numpy if self.backend == "numpy" else self._sweep_native
        for n_sweeps in range(max_iter):
            live = np.flatnonzero(pending)
            width = self._width(len(live))
            if n_sweeps == 0 or width < len(pending):
                keep = np.resize(live, width)
                field, spins, totals = (np.ascontiguousarray(array[:, keep]) for array in (field, spins, totals))
                problems, beta, relaxation, previous = (row[keep] for row in (problems, beta, relaxation, previous))
                pending = np.arange(width) < len(live)
                limits = MAX_RELAXATION / (1 + self.curvature[:, None] * beta)
                # A stiff problem takes short steps, which rounding swallows sooner.
                tolerances = np.maximum(tol, np.minimum(MIN_TOL * (1 + self.curvature.max() * beta), 1e-3))
            totals[:2] = 0
            sweep(field, beta, spins, np.minimum(relaxation, limits).astype(np.float32), totals)
            converged = totals[0] <= tolerances
            for column in np.flatnonzero(pending & (converged | (n_sweeps + 1 == max_iter))):
                spins[:, column].take(self.layout.position, out=out[problems[column]], mode="clip")
            pending &= ~converged
            if not pending.any():
                return True
            residual = np.sqrt(totals[1]) + 1e-30
            if n_sweeps:
                relaxation = _next_relaxation(relaxation, residual / previous)
            previous = residual
        return False

    def _sweep_native(
        self, field: np.ndarray, beta: np.ndarray, spins: np.ndarray, steps: np.ndarray, totals: np.ndarray
    ) -> None:
        layout = self.layout
        reaction = np.empty((len(self.modes), len(beta)), np.float32)
        sums = np.empty((layout.longest_stage, len(totals), max(len(beta), self._lanes())), np.float32)
        for first, last in layout.calls:
            _spin.sweep(
                *(layout.indptr, layout.indices, layout.weights, layout.blocks, layout.stages[first : last + 1]),
                *(steps[first:last], self.modes, self.eigenvalues, field, beta, spins, totals, reaction, sums),
                *(runtime.isa, self.n_threads),
            )

    def _sweep_numpy(
        self, field: np.ndarray, beta: np.ndarray, spins: np.ndarray, steps: np.ndarray, totals: np.ndarray
    ) -> None:
        for (rows, matrix), step in zip(self.layout.stage_matrices, steps, strict=True):
            s, modes = matrix @ spins, self.modes[:, rows]
            if len(modes):
                s -= np.einsum("kn,kl->nl", modes, (self.eigenvalues[:, None] * totals[2:]).astype(np.float32))
            target = np.tanh(beta * s + field[rows])
            gap = target - spins[rows]
            size = np.abs(gap)
            reach = np.minimum(np.abs(target) + size, 1)
            target += np.minimum(step - 1, (step - 1) * (1 - reach * reach)) * gap
            np.maximum(totals[0], size.max(axis=0), out=totals[0])
            totals[1] += np.einsum("nl,nl->l", gap, gap)
            if len(modes):
                totals[2:] += np.einsum("kn,nl->kl", modes, target - spins[rows])
            spins[rows] = target


def _next_relaxation(relaxation: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """Young's best over-relaxation for the Jacobi rate that the last sweep's rate implies."""
    rate = np.minimum(rate, 1)
    jacobi_squared = np.minimum((rate + relaxation - 1) ** 2 / (rate * relaxation**2), 1)
    best = np.minimum(2 / (1 + np.sqrt(1 - jacobi_squared)), MAX_RELAXATION)
    # A rate near ω − 1 only says that ω is too large, not by how much.
    return np.where(rate > (relaxation - 1) ** 0.7, (relaxation + best) / 2, 1 + 0.9 * (relaxation - 1))
