"""Word polarity as the mean of a spin that seed words pull on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, Self

import numpy as np

from sentifast import runtime
from sentifast.arguments import check_number
from sentifast.kernels.checks import as_floats
from sentifast.lexicon import fitted
from sentifast.lexicon.evidence import Evidence
from sentifast.lexicon.graph import LexicalGraph, links
from sentifast.lexicon.lexicon import Lexicon
from sentifast.lexicon.spin import couplings
from sentifast.lexicon.spin.polarities import capped, log_odds, s_curve, updated_prior
from sentifast.lexicon.spin.problem import Problem, Stability, Trace
from sentifast.lexicon.spin.seeds import SeedWords, match_seeds, values_by_word
from sentifast.text import ENGLISH

BETA_RULES = ("auto", "magnetization", "leave_one_out")
NEAR_TRANSITION = 0.96  # the share of the critical β that "auto" takes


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

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings by name, as scikit-learn's estimators give theirs."""
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        if unknown := sorted(settings.keys() - self.get_params().keys()):
            raise ValueError(f"SpinModel has no parameter {unknown[0]!r}; it has {', '.join(self.get_params())}")
        vars(self).update(settings)
        return self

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
        prior: Mapping[str, float] | None = None,
    ) -> Self:
        """Find every word's polarity.

        positive, negative: seed words, or mappings to weights; a seed of half the weight pulls half as hard.
        neutral: words held at 0, which pass no polarity on.
        field: outside evidence on any words, added inside the tanh. With it, seeds are optional.
        prior: a lexicon to start from. Its words pull on their neighbours, and keep their polarities unless the
            graph, judged on words that are held out, is surer. With it, seeds are optional.
        """
        self._check_settings()
        if not isinstance(graph, LexicalGraph):
            raise TypeError(f"expected a LexicalGraph, not a {type(graph).__name__}; see LexicalGraph.from_edges")
        numbers = {word: number for number, word in enumerate(graph.words)}
        known = values_by_word(numbers, prior, "prior")
        if np.abs(known).max(initial=0) > 1:
            raise ValueError("the polarities of prior must lie in [-1, 1]")
        prior_field = fitted.PRIOR_FIELD * log_odds(known)
        seeds = match_seeds(numbers, positive, negative, neutral, values_by_word(numbers, field, "field") + prior_field)

        factors = couplings.normalizers(graph.adjacency, self.regularization)
        W = links.scaled(graph.adjacency, factors * seeds.strengths)
        if not seeds.strengths.all():
            W = links.without_loops(W.copy())
        problem = Problem(
            W,
            seeds,
            alpha=float(self.alpha),
            n_modes="auto" if self.n_modes == "auto" else int(self.n_modes),
            betas=self.betas,
            relative_betas=self.regularization > 0,
            scale_parts=self.beta == "auto",
            tol=self.tol,
            n_threads=runtime.resolve_threads(self.n_threads),
            backend=self.backend,
        )
        beta = self._choose_beta(problem)
        spins = problem.solve(beta)[:, 0]
        voters = spins.copy()
        # A spin grows with the root of its word's degree, which says nothing about polarity; `factors` undo that.
        if known.any():
            polarities = updated_prior(problem, beta, graph.words, known, prior_field, factors)
        elif self.regularization:
            voters = capped(spins, seeds.labels)
            votes = np.where(seeds.is_free, beta * problem.pulls(voters) + seeds.outside, spins)
            polarities = s_curve(votes * factors, seeds.labels)
        else:  # as published, each word has the sign of its own spin
            polarities = s_curve(spins * factors, seeds.labels)

        self._problem, self.words_, self.spins_, self.missing_seeds_ = problem, graph.words, spins, seeds.missing
        self.beta_, self.magnetization_, self.free_energy_, self.leave_one_out_error_ = problem.measure(beta, spins)
        self.removed_eigenvalues_ = np.array([value for value, _ in problem.parts[0].removed])
        stability = Stability(problem, beta, np.sign(polarities))
        evidence = Evidence(numbers, W, voters, problem.reached(), stability)
        self.lexicon_ = Lexicon._of(graph.words, polarities, evidence, graph.language or ENGLISH)
        return self

    def _choose_beta(self, problem: Problem) -> float:
        if self.beta == "auto":
            return float(NEAR_TRANSITION * problem.critical_beta)
        if self.beta == "leave_one_out":
            return float(problem.trace.beta[problem.trace.leave_one_out_error.argmin()])
        if self.beta == "magnetization":
            sizes = np.abs(problem.trace.magnetization)
            calm = problem.trace.beta[sizes < self.max_magnetization]
            return float(calm.max() if len(calm) else problem.trace.beta[sizes.argmin()])
        return float(self.beta)

    @property
    def trace_(self) -> Trace:
        """Arrays over `betas`, solved on first use."""
        return self._problem.trace

    @property
    def critical_beta_(self) -> float:
        return self._problem.critical_beta

    def __getattr__(self, name: str) -> Any:
        if name.endswith("_") and not name.startswith("_") and "spins_" not in vars(self):
            raise AttributeError(f"this SpinModel is not fitted yet; call fit before using {name}")
        raise AttributeError(f"'SpinModel' object has no attribute {name!r}")
