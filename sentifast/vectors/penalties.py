"""Choose λ and ν. Only their product matters, and a dimension collapses once its root passes about σ_k / 2.

Here σ_k is the k-th singular value of X − n qᵀ: the counts, less what lengths n and word frequencies q explain.
"""

from functools import partial

import numpy as np

from sentifast.kernels.checks import MAX_PENALTY
from sentifast.kernels.engine import Engine, floats
from sentifast.vectors.corpus import Corpus, Shard
from sentifast.vectors.objective import Penalties
from sentifast.vectors.settings import Settings
from sentifast.vectors.start import Projection, orthonormalise

SHARE_OF_WEAKEST = 0.25
MIN_AUTO_REG, MAX_AUTO_REG = 0.01, 5.0
ENOUGH = (MAX_AUTO_REG / SHARE_OF_WEAKEST) ** 2  # a σ_K² from which the penalty is at its cap
SPECTRUM_SWEEPS = 3
NULL_SQUARE = 1e-5  # of the largest σ²: below this, the corpus lacks that dimension


def _column_squares(shard: Shard, *, words: np.ndarray, frequencies: np.ndarray, engine: Engine) -> np.ndarray:
    """AᵀA, where A is some words' columns of X − n qᵀ."""
    columns = shard.by_word.to_scipy()[words].toarray().T
    centred = engine.add_rows(columns, -shard.lengths, frequencies[words])
    return engine.gram(centred, centred)


def _is_past_cap(corpus: Corpus, frequencies: np.ndarray, K: int, engine: Engine) -> bool:
    """A quick test that large corpora pass. Leaving out rows or columns can only lower σ_K."""
    if len(frequencies) < K:
        return False
    words = np.argsort(-frequencies, kind="stable")[: K + K // 8]
    squares = partial(_column_squares, words=words, frequencies=frequencies, engine=engine)
    total, first, n_shards = 0, 0, len(corpus.shards)
    while first < n_shards:
        last = 2 * first + 1
        total = total + corpus.store.sum(squares, corpus.shards[first:last])
        if np.linalg.eigvalsh(total)[-K] >= ENOUGH:
            return True
        first = last
    return False


def automatic_penalty(corpus: Corpus, basis: np.ndarray, K: int, engine: Engine) -> float:
    """min(5, σ_K / 4). `basis` is a guess at the leading subspace, with some dimensions to spare."""
    frequencies = corpus.totals.word_counts / corpus.totals.word_counts.sum()
    if _is_past_cap(corpus, frequencies, K, engine):
        return MAX_AUTO_REG
    directions = basis * floats(frequencies)[:, None]
    for _ in range(SPECTRUM_SWEEPS):  # of subspace iteration, whose estimates rise towards the truth
        directions = orthonormalise(directions, engine)
        centred = engine.add_rows(directions, -1, engine.weighted_sum(frequencies, directions))
        projection = Projection(centred, np.zeros(basis.shape[1]), 1.0, engine, weighting="raw")
        product = projection.sweep(corpus).observed
        engine.add_rows(product, -frequencies, engine.weighted_sum(np.ones(len(product)), product), out=product)
        squares = np.maximum(np.linalg.eigvalsh(engine.gram(directions, product))[::-1][:K], 0)
        if squares[-1] >= ENOUGH or not product.any():
            break
        directions = product
    weakest = squares[squares >= NULL_SQUARE * squares[0]][-1] ** 0.5
    return float(np.clip(SHARE_OF_WEAKEST * weakest, MIN_AUTO_REG, MAX_AUTO_REG))


def choose_penalties(corpus: Corpus, basis: np.ndarray, settings: Settings) -> Penalties:
    """Those that were given. One that is left to "auto" makes up the automatic product."""
    doc_reg, word_reg = settings.doc_reg, settings.word_reg
    if not (isinstance(doc_reg, str) or isinstance(word_reg, str)):
        return Penalties(float(doc_reg), float(word_reg))
    automatic = automatic_penalty(corpus, basis, settings.n_components, settings.engine)

    def partner(given: float) -> float:
        return float(np.clip(automatic**2 / given, 1 / MAX_PENALTY, MAX_PENALTY))

    if not isinstance(doc_reg, str):
        return Penalties(float(doc_reg), partner(doc_reg))
    if not isinstance(word_reg, str):
        return Penalties(partner(word_reg), float(word_reg))
    return Penalties(automatic, automatic)
