"""One covariance that serves as the curvature of every document, or of every word."""

from typing import NamedTuple

import numpy as np

from sentifast.kernels.engine import Engine, eigen, floats
from sentifast.vectors.sums import Sums


class Curvature(NamedTuple):
    """Steps take one eigendecomposition for all rows, where exact Hessians would take V·K² for each."""

    mean: np.ndarray
    variances: np.ndarray
    axes: np.ndarray | None  # in which the covariance is diagonal, as columns; None if it already is

    @classmethod
    def _of_moments(cls, sums: np.ndarray, squares: np.ndarray, total: float) -> Curvature:
        mean = sums / total
        return cls(*map(floats, (mean, *eigen(squares / total - np.outer(mean, mean)))))

    @classmethod
    def of_words(cls, R: np.ndarray, counts: np.ndarray, engine: Engine) -> Curvature:
        """The covariance of the word vectors, over all tokens."""
        shares = counts / counts.sum()
        return cls._of_moments(engine.weighted_sum(shares, R), engine.gram(R, R, shares), 1)

    @classmethod
    def of_documents(cls, sums: Sums, n_tokens: float, engine: Engine) -> Curvature:
        """The covariance of θ, over all tokens."""
        token_sums = engine.weighted_sum(np.ones(len(sums.observed), np.float32), sums.observed)
        return cls._of_moments(token_sums, sums.token_squares, n_tokens)

    def centre_and_rotate(
        self, rows: np.ndarray, counts: float | np.ndarray, engine: Engine, *, out: np.ndarray | None = None
    ) -> np.ndarray:
        """rows − counts · mean, in the axes."""
        return self.rotate(engine.add_rows(rows, -counts, self.mean, out=out), engine)

    def rotate(self, rows: np.ndarray, engine: Engine) -> np.ndarray:
        """Turn rows into the axes, in place."""
        return rows if self.axes is None else engine.matmul(rows, self.axes, out=rows)

    def rotate_back(self, rows: np.ndarray, engine: Engine) -> np.ndarray:
        return rows if self.axes is None else engine.matmul(rows, self.axes.T, out=rows)

    def squared_lengths(self, rotated: np.ndarray, engine: Engine) -> np.ndarray:
        """The variance that each row, given in the axes, adds to the logits."""
        return floats(engine.row_dots(rotated, rotated, self.variances))
