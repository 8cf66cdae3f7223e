"""From a corpus and settings to trained parameters: the penalties, the start, checkpoints and warm starts."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from sentifast.kernels.checks import MAX_PENALTY
from sentifast.kernels.engine import Engine, floats
from sentifast.runtime import require_memory
from sentifast.vectors import start
from sentifast.vectors.checkpoint import Checkpoint
from sentifast.vectors.corpus import Corpus, Shard, Totals
from sentifast.vectors.loop import Trainer
from sentifast.vectors.objective import Objective, Parameters, Prior, sentiment_counts

BYTES_PER_PARAMETER = 100  # the vectors, their sums in float64 and the steps' temporaries


@dataclass(frozen=True)
class Settings:
    """`SentimentVectors`' parameters of the same names."""

    n_components: int
    sentiment_weight: float | str
    doc_reg: float | str
    word_reg: float | str
    random_state: Any
    max_iter: int
    tol: float | str
    checkpoint: Any

    @classmethod
    def of(cls, estimator: Any) -> "Settings":
        return cls(*(getattr(estimator, field.name) for field in fields(cls)))


class Trained(NamedTuple):
    parameters: Parameters
    doc_reg: float
    word_reg: float
    losses: list[float]
    # What a warm start needs to know of the documents so far:
    word_counts: np.ndarray
    precision: np.ndarray  # (V,) the mean curvature of the log-likelihood in each word's vector
    sentiment: np.ndarray


def _penalties(settings: Settings, automatic: Callable[[], float]) -> tuple[float, float]:
    """λ and ν. Only their product matters, so one that is left to "auto" makes up the automatic product."""
    doc_reg, word_reg = settings.doc_reg, settings.word_reg

    def partner(given: float) -> float:
        return float(np.clip(automatic() ** 2 / given, 1 / MAX_PENALTY, MAX_PENALTY))

    if isinstance(doc_reg, str):
        return (auto := automatic(), auto) if isinstance(word_reg, str) else (partner(word_reg), float(word_reg))
    return float(doc_reg), partner(doc_reg) if isinstance(word_reg, str) else float(word_reg)


def _tolerance(settings: Settings, totals: Totals) -> float:
    """With little data for each parameter, rounds gain slowly but cost little, so "auto" asks for more of them."""
    if not isinstance(settings.tol, str):
        return settings.tol
    n_parameters = np.count_nonzero(totals.word_counts) * settings.n_components
    return float(np.clip(0.005 * totals.n_entries / n_parameters, 0.02, 0.12))


def _warm_prior(earlier: Trained, weight: float, engine: Engine) -> Prior:
    """A quadratic stand-in for the earlier documents, whose pull cancels that of their ratings at the old vectors."""
    R, b, psi = earlier.parameters
    ridge, pull = earlier.word_reg + earlier.precision / 2, np.zeros_like(R)
    for sides, row in zip(weight * earlier.sentiment, psi, strict=True):
        pull += engine.logistic_rows(sides[0], sides[1], R, row[:-1], row[-1])[1][:, None] * floats(row[:-1])
    return Prior(ridge, R - pull / floats(2 * ridge)[:, None], earlier.word_counts, b)


def _checksum(shard: Shard) -> list[int]:
    return [zlib.crc32(array.data) for array in shard.by_document[:3]]


def _identity(corpus: Corpus, settings: Settings, earlier: Trained | None) -> dict[str, Any]:
    names = ("n_components", "sentiment_weight", "doc_reg", "word_reg")
    return {
        "documents, ratings or vocabulary": [
            *corpus.store.sum(_checksum, corpus.shards),
            zlib.crc32(corpus.totals.rated_counts.tobytes()),
        ],
        "vectors to warm-start from": earlier and zlib.crc32(earlier.parameters.R.tobytes()),
        "random_state": settings.random_state if isinstance(settings.random_state, Integral) else None,
        **{name: getattr(settings, name) for name in names},
    }


def _cold_start(
    corpus: Corpus, settings: Settings, engine: Engine
) -> tuple[np.ndarray, np.ndarray, tuple[float, float]]:
    seed, K = settings.random_state, settings.n_components
    random = np.random.default_rng(seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed)
    basis = start.subspace(corpus, K, random, engine)
    penalties = _penalties(settings, lambda: start.auto_regularisation(corpus, basis, K, engine))
    return *start.match(corpus, basis[:, :K], *penalties, engine), penalties


def _objective(
    corpus: Corpus, settings: Settings, penalties: tuple[float, float], engine: Engine, earlier: Trained | None = None
) -> Objective:
    (doc_reg, word_reg), counts = penalties, corpus.totals.word_counts
    literal = isinstance(settings.sentiment_weight, str)
    weight, sentiment = 1.0 if literal else float(settings.sentiment_weight), sentiment_counts(corpus, literal)
    if earlier and len(earlier.sentiment):
        sentiment += earlier.sentiment
    prior = _warm_prior(earlier, weight, engine) if earlier else Prior(np.full(len(counts), word_reg))
    return Objective(counts, sentiment, weight, doc_reg, 0.0 if literal else doc_reg, prior, engine)


def _require_memory(corpus: Corpus, K: int) -> None:
    counts = corpus.totals.word_counts
    needed = BYTES_PER_PARAMETER * K * (len(counts) + K) + 40 * K * corpus.totals.n_documents // len(corpus.shards)
    require_memory(needed, f"Training {len(counts):,} words in {K:,} dimensions")


def sketch(corpus: Corpus, settings: Settings, engine: Engine) -> Parameters:
    """The start alone."""
    _require_memory(corpus, settings.n_components)
    R, b, penalties = _cold_start(corpus, settings, engine)
    return Parameters(R, b, _objective(corpus, settings, penalties, engine).fit_psi(R))


def train(
    corpus: Corpus, settings: Settings, engine: Engine, earlier: Trained | None, report: Callable[[list[float]], None]
) -> Trained:
    """Fit afresh, or go on from `earlier`. `report` gets the losses after the start and after each round."""
    counts, K = corpus.totals.word_counts, settings.n_components
    _require_memory(corpus, K)
    checkpoint = None
    if settings.checkpoint is not None:
        checkpoint = Checkpoint(settings.checkpoint, _identity(corpus, settings, earlier), corpus.store)

    resumed = checkpoint.load() if checkpoint else None
    if resumed:
        state, penalties = resumed
    elif earlier:
        (R, b, _), penalties = earlier.parameters, (earlier.doc_reg, earlier.word_reg)
    else:
        R, b, penalties = _cold_start(corpus, settings, engine)
    objective = _objective(corpus, settings, penalties, engine, earlier)
    trainer = Trainer(corpus, objective)
    if not resumed:
        state = trainer.start(Parameters(R, b, objective.fit_psi(R)))
        if checkpoint:
            checkpoint.save(state, penalties)
    report(state.losses)
    rounds = trainer.rounds(
        state, settings.max_iter, _tolerance(settings, corpus.totals), resumable=checkpoint is not None
    )
    for state in rounds:
        if checkpoint:
            checkpoint.save(state, penalties)
        report(state.losses)

    precision = counts * np.trace(state.sums.token_squares) / (K * counts.sum())
    if earlier:
        counts, precision = counts + earlier.word_counts, precision + earlier.precision
    return Trained(state.parameters, *penalties, state.losses, counts, precision, objective.sentiment)
