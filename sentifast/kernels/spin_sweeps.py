"""One pass over the spins of several problems, compiled and in NumPy.

Both update `problems` in place, a stage after the other, with a relaxation factor from `steps` (stages, width). They
return each problem's largest gap between a spin and its update, and the sum of the squared gaps.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentifast import runtime
from sentifast.kernels import _spin
from sentifast.kernels.spin_layout import SpinLayout


def lanes() -> int:
    """The floats in a register: 4, 8 or 16."""
    return 4 << runtime.isa


class RemovedModes(NamedTuple):
    eigenvalues: np.ndarray  # (modes,) float64
    vectors: np.ndarray  # (modes, N) float32, in the layout's order


@dataclass
class Problems:
    """Problems that share each pass over W. The last axis of every array has a column for each."""

    numbers: np.ndarray  # which of the caller's problems the column holds
    pending: np.ndarray  # False once it has converged, and for a column that only fills a register
    field: np.ndarray  # (N, width)
    beta: np.ndarray
    spins: np.ndarray  # (N, width)
    overlaps: np.ndarray  # (modes, width): u·x for each removed mode
    relaxation: np.ndarray  # ω
    residual: np.ndarray  # the length of the last sweep's gaps

    @classmethod
    def of(cls, field: np.ndarray, beta: np.ndarray, start: np.ndarray, modes: RemovedModes) -> Problems:
        n_problems = len(beta)
        distinct_starts = start[:, :1] if start.strides[1] == 0 else start
        overlaps = np.empty((len(modes.vectors), n_problems))
        overlaps[:] = np.einsum("kn,nl->kl", modes.vectors, distinct_starts, dtype=float)
        return cls(
            numbers=np.arange(n_problems),
            pending=np.ones(n_problems, bool),
            field=field,
            beta=beta,
            spins=start,
            overlaps=overlaps,
            relaxation=np.ones(n_problems),
            residual=np.full(n_problems, np.inf),
        )

    def packed(self, width: int) -> Problems:
        """A contiguous copy of the pending problems, repeated to fill `width` columns."""
        live = np.flatnonzero(self.pending)
        columns = live[np.arange(width) % len(live)]
        packed = Problems(**{name: np.ascontiguousarray(array[..., columns]) for name, array in vars(self).items()})
        packed.pending[len(live) :] = False
        return packed


def sweep_native(
    layout: SpinLayout, modes: RemovedModes, problems: Problems, steps: np.ndarray, n_threads: int
) -> tuple[np.ndarray, np.ndarray]:
    largest_gap, squared_gaps = np.zeros(len(problems.beta)), np.zeros(len(problems.beta))
    for first, last in layout.calls:
        _spin.sweep(
            links=layout.links,
            blocks=layout.blocks,
            stages=layout.stages[first : last + 1],
            modes=modes,
            problems=problems,
            steps=steps[first:last],
            block_sums=np.empty(_block_sums_shape(layout, modes, problems), np.float32),
            largest_gap=largest_gap,
            squared_gaps=squared_gaps,
            isa=runtime.isa,
            n_threads=n_threads,
        )
    return largest_gap, squared_gaps


def _block_sums_shape(layout: SpinLayout, modes: RemovedModes, problems: Problems) -> tuple[int, int, int]:
    return layout.longest_stage, _spin.GAP_SUMS + len(modes.vectors), max(len(problems.beta), lanes())


def sweep_numpy(
    layout: SpinLayout, modes: RemovedModes, problems: Problems, steps: np.ndarray, n_threads: int
) -> tuple[np.ndarray, np.ndarray]:
    largest_gap, squared_gaps = np.zeros(len(problems.beta)), np.zeros(len(problems.beta))
    spins = problems.spins
    for (rows, matrix), step in zip(layout.stage_matrices, steps, strict=True):
        pull, vectors = matrix @ spins, modes.vectors[:, rows]
        if len(vectors):
            reaction = (modes.eigenvalues[:, None] * problems.overlaps).astype(np.float32)
            pull -= np.einsum("kn,kl->nl", vectors, reaction)
        target = np.tanh(problems.beta * pull + problems.field[rows])
        gap = target - spins[rows]
        size = np.abs(gap)
        # Overshoot fades as the spins saturate, which keeps them in [-1, 1] and the free energy falling.
        reach = np.minimum(np.abs(target) + size, 1)
        target += np.minimum(step - 1, (step - 1) * (1 - reach * reach)) * gap
        np.maximum(largest_gap, size.max(axis=0), out=largest_gap)
        squared_gaps += np.einsum("nl,nl->l", gap, gap)
        if len(vectors):
            problems.overlaps += np.einsum("kn,nl->kl", vectors, target - spins[rows])
        spins[rows] = target
    return largest_gap, squared_gaps
