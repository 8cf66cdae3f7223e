"""One graph and its seeds, to be solved at any β."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sentifast.lexicon.spin import couplings
from sentifast.lexicon.spin.seeds import Seeds

BETA_GRID = np.arange(1, 21) / 10  # the paper's
N_SEED_SUBSETS = 16


class Trace(NamedTuple):
    """The state of the spins at each β."""

    beta: Any
    magnetization: Any
    free_energy: Any
    leave_one_out_error: Any


class Problem:
    """The parts of W that the seeds or the field reach. The settings are those of `SpinModel`."""

    def __init__(
        self,
        W: sparse.csr_array,
        seeds: Seeds,
        *,
        alpha: float,
        n_modes: int | str,
        betas: Sequence[float] | None,
        relative_betas: bool,
        scale_parts: bool,
        tol: float,
        n_threads: int,
        backend: str,
    ) -> None:
        self.seeds, self.alpha, self.tol = seeds, alpha, tol
        self.betas, self.relative_betas = betas, relative_betas
        self.parts = couplings.split(W, 2 * alpha * seeds.labels + seeds.outside, n_modes, n_threads, backend)
        # Scaled, each part stays as far from its own transition as the largest.
        self.scales = [part.critical_beta / self.critical_beta if scale_parts else 1 for part in self.parts]

    @property
    def critical_beta(self) -> float:
        return self.parts[0].critical_beta

    def reached(self) -> np.ndarray:
        """Whether each word is a seed, or has a path to one or to the field."""
        reached = ~self.seeds.is_free
        reached[np.concatenate([part.rows for part in self.parts])] = True
        return reached

    def solve(self, beta: Any, labels: np.ndarray | None = None, outside: np.ndarray | None = None) -> np.ndarray:
        """The spins, with a column for each β, or for each column of other `labels` or of another `outside` field."""
        labels = self.seeds.labels[:, None] if labels is None else labels
        outside = self.seeds.outside[:, None] if outside is None else outside
        spins = np.zeros((max(np.size(beta), labels.shape[1], outside.shape[1]), len(labels)), np.float32)
        for part, scale in zip(self.parts, self.scales, strict=True):
            field = 2 * self.alpha * labels[part.rows] + outside[part.rows]
            spins[:, part.rows] = part.system.solve(field, scale * beta, labels[part.rows], self.tol).T
        return spins.T

    def pulls(self, spins: np.ndarray) -> np.ndarray:
        """The field s that the spins put on each other."""
        pulls = np.zeros(len(spins))
        for part, scale in zip(self.parts, self.scales, strict=True):
            pulls[part.rows] = scale * part.product(spins[part.rows])
        return pulls

    def measure(self, beta: float, spins: np.ndarray) -> Trace:
        """One row of the trace."""
        labels, x, pulls = self.seeds.labels, spins.astype(np.float64), self.pulls(spins)
        n_seeds = int(np.count_nonzero(labels))
        seed_penalty = 2 * self.alpha * (n_seeds - (labels * x).sum())
        energy = seed_penalty - ((beta / 2 * pulls + self.seeds.outside) * x).sum()
        shares = np.stack([1 + x, 1 - x]).clip(np.finfo(float).tiny) / 2
        entropy = -(shares * np.log(shares)).sum()
        error = np.count_nonzero(labels * pulls < 0) / max(n_seeds, 1)
        return Trace(float(beta), float(x.mean()), float(energy - entropy), error)

    @cached_property
    def trace(self) -> Trace:
        if self.betas is not None:
            betas = np.array(self.betas, float)
        else:
            betas = BETA_GRID * (self.critical_beta if self.relative_betas else 1)
        rows = [self.measure(beta, spins) for beta, spins in zip(betas, self.solve(betas).T, strict=True)]
        return Trace(*np.array(rows).T)


@dataclass
class Stability:
    """When called, each word's share of solves that keep its sign with a random half of each side's seeds."""

    problem: Problem
    beta: float
    signs: np.ndarray

    def __call__(self) -> np.ndarray:
        labels, random = self.problem.seeds.labels, np.random.default_rng(0)
        subsets = np.zeros((len(labels), N_SEED_SUBSETS), np.float32)
        for label in (1, -1):
            side = np.flatnonzero(labels == label)
            for column in range(N_SEED_SUBSETS):
                subsets[random.permutation(side)[: (len(side) + 1) // 2], column] = label
        return (self.problem.solve(self.beta, subsets) * self.signs[:, None] > 0).mean(axis=1)
