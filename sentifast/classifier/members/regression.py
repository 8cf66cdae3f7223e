"""Ridge regression on a text's summed vectors, folded into one weight for each term that has a vector."""

import numpy as np

from sentifast.classifier.calibration import Expectation
from sentifast.classifier.inference import TermRows
from sentifast.classifier.members.member import Member, TermWeights
from sentifast.classifier.members.subset import Subset
from sentifast.classifier.members.sums import sum_vectors
from sentifast.kernels.engine import Engine

RIDGE = 1.0  # for features whose mean squared length is 1
MAX_ROWS = 50_000  # are plenty for so few features


class VectorRegression(Member):
    """Vectors get a model of their own. Beside the terms they would be drowned, as those fit the training rows alone.

    Args:
        rows: Those of the first shard, which is all that this member learns from.
        terms: The ids of the terms that have a vector.
        vectors: A row for each of those.
    """

    def __init__(self, rows: TermRows, terms: np.ndarray, vectors: np.ndarray, n_threads: int) -> None:
        self.vector_terms, self.vectors = terms, np.ascontiguousarray(vectors, np.float32)
        self.rows = np.arange(0, len(rows), len(rows) // MAX_ROWS + 1)
        self.sums = sum_vectors(rows, self.rows, terms, self.vectors, n_threads)

    def expectation(self, subset: Subset) -> Expectation:
        return Expectation(0.5, spread=0.7)

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        shard, factors = next(iter(subset))
        is_used = np.isin(self.rows, shard.outside(subset.fold), kind="table")
        rows = self.rows[is_used]
        labels = shard.labels[rows]
        weights = shard.weights[rows] * (subset.class_sizes.mean() / subset.class_sizes)[labels]
        signs = np.where(labels[:, None] == targets, 1, -1)
        slopes, bias = _ridge(self.sums[is_used] * factors[rows, None], signs, weights)
        return TermWeights(Engine(1).matmul(self.vectors, slopes).T, bias, self.vector_terms)


def _ridge(features: np.ndarray, signs: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slopes (features, targets), and the biases that give the average row a score of 0."""
    engine = Engine(1)
    centre = engine.weighted_sum(weights / weights.sum(), features)
    centred = features - centre.astype(np.float32)
    gram = engine.gram(centred, centred, weights)
    mean_square = np.trace(gram) / weights.sum() + centre @ centre or 1.0
    penalty = RIDGE * mean_square * np.eye(len(centre))
    slopes = np.linalg.solve(gram + penalty, engine.gram(centred, signs, weights))
    return slopes, -centre @ slopes
