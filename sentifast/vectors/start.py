"""A start from sparse products alone, which closes about three quarters of the loss gap before any dense pass.

A randomised SVD finds the subspace. Then documents and words take turns at the step that would be exact if the other
side were Gaussian. Both use square roots of the counts, so that a word repeated in one document does not rule it.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sentifast.kernels.engine import Engine, Halved, Weighting, eigen, empty_floats, floats
from sentifast.vectors.corpus import Corpus, Shard
from sentifast.vectors.curvature import Curvature
from sentifast.vectors.objective import Penalties
from sentifast.vectors.sums import Sums

SVD_SWEEPS = 2
MATCHING_SWEEPS = 4
HALVING_ENTRIES = 500_000  # from this many counts, sweeps wait on memory, and their sums average out rounding
OVERSAMPLING = 14  # dimensions that the SVD keeps beyond those asked for
LOGIT_VARIANCE = 6.0  # sets the scale of the first vectors
# A softmax grows faster than its Gaussian model, so long steps are shortened; see `Engine.newton_rows`.
DOCUMENT_SOFTNESS, WORD_SOFTNESS = 0.5, 1.8
WORD_BOLDNESS = 1.4  # lengthens the words' short steps
UNSEEN_COUNT = 1e-6  # of a word in no document, as a share of the rarest word's
NULL_EIGENVALUE = 1e-6  # of the largest: below this, float32 has left only rounding


@dataclass(frozen=True)
class Projection:
    """θ = weighting(X) basis / (root length × variances + ridge), softened."""

    basis: np.ndarray | Halved
    variances: np.ndarray
    ridge: float
    engine: Engine
    softness: float = 0.0
    weighting: Weighting = "root"

    @classmethod
    def onto(cls, rotated_words: np.ndarray, curvature: Curvature, doc_reg: float, engine: Engine) -> Projection:
        """The documents' Gaussian step, for word vectors that `curvature` has centred and rotated."""
        return cls(rotated_words, curvature.variances, 2 * doc_reg, engine, DOCUMENT_SOFTNESS)

    def theta(self, shard: Shard) -> np.ndarray:
        engine = self.engine
        sums = engine.sparse_matmul(shard.by_document, self.basis, self.weighting)
        return engine.newton_rows(
            sums, shard.root_lengths, self.variances, self.ridge, softness=self.softness, out=sums
        )

    def _add_shard(self, sums: Sums, shard: Shard, *, with_squares: bool) -> None:
        theta = self.theta(shard)
        factor = self.engine.halve(theta) if isinstance(self.basis, Halved) else theta
        self.engine.sparse_matmul(shard.by_word, factor, self.weighting, add_to=sums.observed)
        if with_squares:
            sums.token_squares += self.engine.gram(theta, theta, shard.root_lengths)

    def sweep(self, corpus: Corpus, *, with_squares: bool = False) -> Sums:
        """Project every document, and sum the results by word."""
        projection = self
        if corpus.totals.n_entries >= HALVING_ENTRIES and isinstance(self.basis, np.ndarray):
            projection = replace(self, basis=self.engine.halve(self.basis))
        zero = partial(Sums.zero, *self.basis.shape, observed=True)
        add_shard = partial(projection._add_shard, with_squares=with_squares)
        return corpus.store.accumulate(add_shard, zero, corpus.shards)[1]


def orthonormalise(A: np.ndarray, engine: Engine) -> np.ndarray:
    """Replace A by its left singular vectors, which are zero beyond its rank."""
    squares = engine.gram(A, A)
    if not 1e-20 < np.trace(squares) < 1e30:  # float32 has overflowed, or nearly underflowed
        A /= max(A.max(), -A.min()) or 1
        squares = engine.gram(A, A)
    values, axes = eigen(squares)
    scales = np.divide(1, np.sqrt(values), out=np.zeros_like(values), where=values > NULL_EIGENVALUE * values[0])
    return engine.matmul(A, axes * scales, out=A)


def subspace(corpus: Corpus, n_components: int, random: np.random.Generator, engine: Engine) -> np.ndarray:
    """Leading right singular vectors of the root counts, with rows and columns scaled by their smoothed sums."""
    roots, width = corpus.totals.root_counts, n_components + OVERSAMPLING
    scales = floats((roots + roots[roots > 0].mean()) ** -0.5)[:, None]
    mean_length = roots.sum() / corpus.totals.n_documents
    basis = random.random(dtype=np.float32, out=empty_floats(len(roots), width))
    basis -= np.float32(0.5)
    basis *= scales
    for _ in range(SVD_SWEEPS):
        # Centring drops the first component, which is only word frequency.
        engine.add_rows(basis, -1, engine.weighted_sum(roots / roots.sum(), basis), out=basis)
        basis = Projection(basis, np.ones(width), mean_length, engine).sweep(corpus).observed
        basis *= scales
        basis = orthonormalise(basis, engine)
        basis *= scales
    return basis


def match(corpus: Corpus, R: np.ndarray, penalties: Penalties, engine: Engine) -> tuple[np.ndarray, np.ndarray]:
    """The word vectors and biases, from a basis R of the subspace, which is overwritten."""
    roots, counts = corpus.totals.root_counts, corpus.totals.word_counts
    spread = max((engine.row_dots(R, R) * roots).sum() / roots.sum(), 1e-30)
    R *= np.float32((penalties.doc_reg / penalties.word_reg) ** 0.25 * np.sqrt(LOGIT_VARIANCE / spread))
    for _ in range(MATCHING_SWEEPS):
        words = Curvature.of_words(R, roots, engine)
        projection = Projection.onto(words.centre_and_rotate(R, 1, engine, out=R), words, penalties.doc_reg, engine)
        sums = projection.sweep(corpus, with_squares=True)

        # A rotation of all the vectors changes nothing, so they stay in the documents' axes.
        documents = Curvature.of_documents(sums, roots.sum(), engine)
        gradient = documents.centre_and_rotate(sums.observed, roots, engine, out=R)
        variances = documents.variances / WORD_BOLDNESS
        R = engine.newton_rows(gradient, roots, variances, 2 * penalties.word_reg, softness=WORD_SOFTNESS, out=R)
        del sums  # before the next sweep makes its own
    floored = np.where(counts > 0, counts, UNSEEN_COUNT * counts[counts > 0].min())
    return R, floats(np.log(floored / counts.sum()) - documents.squared_lengths(R, engine) / 2)
