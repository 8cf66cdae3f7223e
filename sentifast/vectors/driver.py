"""A fit from top to bottom: a start, the objective, then rounds until they stop gaining."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import empty_floats
from sentifast.runtime import require_memory
from sentifast.shards.memory import Store
from sentifast.vectors import start
from sentifast.vectors.checkpoint import Checkpoint
from sentifast.vectors.corpus import Corpus, Totals, build_corpus
from sentifast.vectors.corpus.batches import DocumentBatch
from sentifast.vectors.objective import Objective, Parameters, Penalties, Prior, sentiment_counts
from sentifast.vectors.penalties import choose_penalties
from sentifast.vectors.rounds import Alternation
from sentifast.vectors.sample_plan import SamplePlan
from sentifast.vectors.settings import Settings
from sentifast.vectors.trained import Trained

BYTES_PER_PARAMETER = 50  # the vectors, their sums and the steps' temporaries
BYTES_PER_THETA = 40  # of the shard in hand
TOL_PER_ENTRY, MIN_AUTO_TOL, MAX_AUTO_TOL = 0.005, 0.06, 0.12


def train(
    corpus: Corpus, settings: Settings, earlier: Trained | None, report: Callable[[list[float]], None]
) -> Trained:
    """Fit afresh, or go on from `earlier`. `report` gets the losses after the start and after each round."""
    _require_memory(corpus, settings.n_components)
    checkpoint = None if settings.checkpoint is None else Checkpoint(corpus, settings, earlier)
    resumed = checkpoint.load() if checkpoint else None
    if resumed:
        state, penalties = resumed
    elif earlier:
        (R, b, _), penalties = earlier.parameters, earlier.penalties
    else:
        R, b, penalties = _cold_start(corpus, settings)

    objective = _objective(corpus, settings, penalties, earlier)
    plan = SamplePlan.of(settings, corpus.totals, objective.word_counts + objective.prior.counts)
    alternation = Alternation(corpus, objective, plan)
    if not resumed:
        parameters = Parameters(R, b, objective.fit_psi(R))
        state = alternation.begin(parameters, with_sums=bool(checkpoint or settings.max_iter))
        del R, parameters  # so that the first round frees them
        if checkpoint:
            checkpoint.save(state, penalties)
    report(state.losses)

    rounds = alternation.rounds(state, settings.max_iter, _tolerance(settings, corpus.totals), bool(checkpoint))
    for state in rounds:
        if checkpoint:
            checkpoint.save(state, penalties)
        report(state.losses)

    counts = corpus.totals.word_counts
    precision = counts * np.trace(state.sums.token_squares) / (settings.n_components * counts.sum())
    if earlier:
        counts, precision = counts + earlier.word_counts, precision + earlier.precision
    return Trained(state.parameters, penalties, state.losses, counts, precision, objective.sentiment)


def sketch(corpus: Corpus, settings: Settings) -> Parameters:
    """The start alone."""
    _require_memory(corpus, settings.n_components)
    R, b, penalties = _cold_start(corpus, settings)
    return Parameters(R, b, _objective(corpus, settings, penalties, None).fit_psi(R))


def sketch_counts(counts: Any, n_components: int, *, random_state: Any = 0, n_threads: int | None = None) -> np.ndarray:
    """`SentimentVectors.sketch` with no names or ratings: a float32 vector for each column of a matrix of counts.

    It is trusted to be `SparseRows` or a sound SciPy CSR matrix, and to repeat no column in a row.
    """
    settings = Settings(n_components, random_state=random_state, n_threads=n_threads)
    batch = DocumentBatch(counts if isinstance(counts, SparseRows) else SparseRows.of(counts), None)
    with settings.engine.blas():
        return sketch(build_corpus(Store(), [batch], None, settings), settings).R


def _cold_start(corpus: Corpus, settings: Settings) -> tuple[np.ndarray, np.ndarray, Penalties]:
    K, engine = settings.n_components, settings.engine
    basis = start.subspace(corpus, K, settings.random(), engine)
    penalties = choose_penalties(corpus, basis, settings)
    leading = empty_floats(len(basis), K)
    leading[:] = basis[:, :K]
    del basis
    return *start.match(corpus, leading, penalties, engine), penalties


def _objective(corpus: Corpus, settings: Settings, penalties: Penalties, earlier: Trained | None) -> Objective:
    counts, as_printed = corpus.totals.word_counts, isinstance(settings.sentiment_weight, str)
    weight = 1.0 if as_printed else float(settings.sentiment_weight)
    sentiment = sentiment_counts(corpus, as_printed)
    if earlier and len(earlier.sentiment):
        sentiment += earlier.sentiment
    prior = earlier.as_prior(weight, settings.engine) if earlier else Prior(np.full(len(counts), penalties.word_reg))
    psi_reg = 0.0 if as_printed else penalties.doc_reg
    return Objective(counts, sentiment, weight, penalties.doc_reg, psi_reg, prior, settings.engine)


def _tolerance(settings: Settings, totals: Totals) -> float:
    """With little data for each parameter, rounds gain slowly but cost little, so "auto" asks for more of them."""
    if not isinstance(settings.tol, str):
        return settings.tol
    n_parameters = np.count_nonzero(totals.word_counts) * settings.n_components
    return float(np.clip(TOL_PER_ENTRY * totals.n_entries / n_parameters, MIN_AUTO_TOL, MAX_AUTO_TOL))


def _require_memory(corpus: Corpus, K: int) -> None:
    V, shard_size = len(corpus.totals.word_counts), corpus.totals.n_documents // len(corpus.shards)
    needed = BYTES_PER_PARAMETER * K * (V + 2 * K) + BYTES_PER_THETA * K * shard_size
    require_memory(needed, f"Training {V:,} words in {K:,} dimensions")
