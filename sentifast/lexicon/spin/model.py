"""Word polarity as the mean of a spin that seed words pull on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from sentifast import runtime
from sentifast.arguments import check_number
from sentifast.kernels.checks import as_floats
from sentifast.lexicon.evidence import Evidence
from sentifast.lexicon.graph import LexicalGraph, links
from sentifast.lexicon.lexicon import Lexicon
from sentifast.lexicon.spin import couplings
from sentifast.lexicon.spin.seeds import Seeds, SeedWords, match_seeds

BETA_RULES = ("auto", "magnetization", "leave_one_out")
BETA_GRID = np.arange(1, 21) / 10
NEAR_TRANSITION = 0.96  # the share of the critical β that "auto" takes
N_SUBSETS = 16


class Trace(NamedTuple):
    """The state of the spins at each β."""

    beta: np.ndarray
    magnetization: np.ndarray
    free_energy: np.ndarray
    leave_one_out_error: np.ndarray


@dataclass(eq=False)
class SpinModel:
    """Spreads polarity from seed words through a `LexicalGraph` (Takamura, Inui and Okumura, 2005).

    beta: a number; "auto", just under the phase transition; or one of the paper's rules over `betas`:
        "magnetization", the largest with |m| under `max_magnetization`, or "leave_one_out", the least error.
    alpha: the penalty for a seed that leaves its label.
    n_modes: leading modes to remove. "auto" removes a component's first, unless that is the polarity itself.
    regularization: times the mean degree, added to each degree before the weights are normalised.
    betas: by default 0.1, 0.2 … 2.0, which unless `regularization` is 0 are multiples of the critical β.

    `SpinModel.paper()` is the paper's model. After `fit`: `lexicon_`, the raw means `spins_` in the order of
    `words_`, `beta_`, `critical_beta_`, `free_energy_`, `magnetization_`, `leave_one_out_error_`, `trace_`,
    `removed_eigenvalues_` and `missing_seeds_`.
    """

    beta: float | str = "auto"
    _: KW_ONLY
    alpha: float = 10.0
    n_modes: int | str = "auto"
    regularization: float = 1.5
    betas: Sequence[float] | None = None
    max_magnetization: float = 1e-5
    tol: float = 1e-6
    n_threads: int | None = None
    backend: str = "native"

    @classmethod
    def paper(cls, beta: float | str = "magnetization", **settings: Any) -> Self:
        """The model as published: weights ±1/√(d_i d_j) on an unweighted graph, and no mode removed."""
        return cls(beta, n_modes=0, regularization=0.0, **settings)

    def __sklearn_clone__(self) -> Self:
        return replace(self)

    def _check_settings(self) -> None:
        check_number("beta", self.beta, 0, others=BETA_RULES)
        check_number("n_modes", self.n_modes, 0, integer=True, others=("auto",))
        check_number("alpha", self.alpha, 0, above=True)
        for name in ("regularization", "max_magnetization", "tol"):
            check_number(name, getattr(self, name), 0)
        if self.betas is not None and (as_floats("betas", self.betas, (None,), empty=False) < 0).any():
            raise ValueError("betas must not be negative")
        runtime.check_backend(self.backend)

    def fit(
        self,
        graph: LexicalGraph,
        positive: SeedWords = (),
        negative: SeedWords = (),
        neutral: Iterable[str] = (),
        *,
        field: Mapping[str, float] | None = None,
    ) -> Self:
        """Find every word's polarity.

        positive, negative: seed words, or mappings to weights; a seed of half the weight pulls half as hard.
        neutral: words held at 0, which pass no polarity on.
        field: outside evidence on any words, added inside the tanh. With it, seeds are optional.
        """
        self._check_settings()
        if not isinstance(graph, LexicalGraph):
            raise TypeError(f"expected a LexicalGraph, not a {type(graph).__name__}; see LexicalGraph.from_edges")
        numbers = {word: number for number, word in enumerate(graph.words)}
        seeds = match_seeds(numbers, positive, negative, neutral, field)
        factors = couplings.normalizers(graph.adjacency, self.regularization)
        W = links.scaled(graph.adjacency, factors * seeds.strengths)
        if not seeds.strengths.all():
            W = links.without_loops(W.copy())
        problem = _Problem(self, W, seeds)

        if self.beta == "auto":
            beta = NEAR_TRANSITION * problem.parts[0].critical_beta
        elif self.beta == "leave_one_out":
            beta = problem.trace.beta[problem.trace.leave_one_out_error.argmin()]
        elif self.beta == "magnetization":
            sizes = np.abs(problem.trace.magnetization)
            calm = problem.trace.beta[sizes < self.max_magnetization]
            beta = calm.max() if len(calm) else problem.trace.beta[sizes.argmin()]
        else:
            beta = float(self.beta)
        spins = problem.solve(float(beta), seeds.labels[:, None])[:, 0]

        self._problem, self.words_, self.spins_, self.missing_seeds_ = problem, graph.words, spins, seeds.missing
        self.beta_, self.magnetization_, self.free_energy_, self.leave_one_out_error_ = problem.measure(beta, spins)
        self.removed_eigenvalues_ = np.array([value for value, _ in problem.parts[0].removed])
        reached = seeds.strengths == 0
        reached[np.concatenate([part.rows for part in problem.parts])] = True
        evidence = Evidence(numbers, W, spins.copy(), reached, _Stability(problem, self.beta_, np.sign(spins)))
        # A spin grows with the root of its word's degree, which says nothing about polarity.
        self.lexicon_ = Lexicon._of(graph.words, _scores(spins * factors, seeds.labels), evidence)
        return self

    @property
    def trace_(self) -> Trace:
        """Arrays over `betas`, solved on first use."""
        return self._problem.trace

    @property
    def critical_beta_(self) -> float:
        return self._problem.parts[0].critical_beta

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_") and "spins_" not in vars(self):
            raise AttributeError(f"this SpinModel is not fitted yet; call fit before using {name}")
        raise AttributeError(f"'SpinModel' object has no attribute {name!r}")


class _Problem:
    """One graph and its seeds, to be solved at any β."""

    def __init__(self, model: SpinModel, W: Any, seeds: Seeds) -> None:
        self.seeds, self.alpha, self.tol = seeds, float(model.alpha), model.tol
        self.betas, self.is_relative = model.betas, model.regularization > 0
        n_modes = "auto" if model.n_modes == "auto" else int(model.n_modes)
        field = 2 * self.alpha * seeds.labels + seeds.outside
        self.parts = couplings.split(W, field, n_modes, runtime.resolve_threads(model.n_threads), model.backend)
        # Under "auto" each part stays as far from its own transition as the largest.
        is_auto = model.beta == "auto"
        self.scales = [part.critical_beta / self.parts[0].critical_beta if is_auto else 1 for part in self.parts]

    def solve(self, beta: float | np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The spins, with a column for each β or for each column of labels."""
        spins = np.zeros((max(np.size(beta), labels.shape[1]), len(labels)), np.float32)
        for part, scale in zip(self.parts, self.scales, strict=True):
            field = 2 * self.alpha * labels[part.rows] + self.seeds.outside[part.rows, None]
            spins[:, part.rows] = part.system.solve(field, scale * beta, labels[part.rows], self.tol).T
        return spins.T

    def measure(self, beta: Any, spins: np.ndarray) -> tuple[float, float, float, float]:
        """One row of a `Trace`."""
        labels, x, pull = self.seeds.labels, spins.astype(np.float64), np.zeros(len(spins))
        for part, scale in zip(self.parts, self.scales, strict=True):
            pull[part.rows] = scale * part.product(spins[part.rows])
        shares = np.stack([1 + x, 1 - x]).clip(1e-300) / 2
        n_seeds = int(np.count_nonzero(labels))
        energy = 2 * self.alpha * (n_seeds - (labels * x).sum()) - ((beta / 2 * pull + self.seeds.outside) * x).sum()
        error = np.count_nonzero(labels * pull < 0) / max(n_seeds, 1)
        return float(beta), float(x.mean()), float(energy + (shares * np.log(shares)).sum()), error

    @cached_property
    def trace(self) -> Trace:
        if self.betas is not None:
            betas = np.array(self.betas, float)
        else:
            betas = BETA_GRID * (self.parts[0].critical_beta if self.is_relative else 1)
        spins = self.solve(betas, self.seeds.labels[:, None])
        return Trace(*np.array([self.measure(beta, column) for beta, column in zip(betas, spins.T, strict=True)]).T)


@dataclass
class _Stability:
    """When called, each word's share of solves that keep its sign with a random half of each side's seeds."""

    problem: _Problem
    beta: float
    signs: np.ndarray

    def __call__(self) -> np.ndarray:
        labels, random = self.problem.seeds.labels, np.random.default_rng(0)
        subsets = np.zeros((len(labels), N_SUBSETS), np.float32)
        for label in (1, -1):
            side = np.flatnonzero(labels == label)
            for column in range(N_SUBSETS):
                subsets[random.permutation(side)[: (len(side) + 1) // 2], column] = label
        return (self.problem.solve(self.beta, subsets) * self.signs[:, None] > 0).mean(axis=1)


def _scores(spins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An S-curve of the spins. Raw, the pinned seeds drown other polar words, and the many neutral ones add up."""
    sizes = np.abs(spins[(labels == 0) & (spins != 0)])
    # Half strength is where the strongest 3% begin. Small graphs are mostly made of polar words.
    knee = np.quantile(sizes, 1 - np.clip(300 / len(sizes), 0.03, 0.8)) if len(sizes) else 1
    cubes = (spins / knee) ** 3
    return np.where(labels * spins > 0, labels, cubes / (1 + np.abs(cubes)))
