"""One covariance that serves as the curvature of every document, or of every word."""

from typing import NamedTuple

import numpy as np

from sentifast.kernels.engine import Engine, eigen, floats


class Curvature(NamedTuple):
    """Steps take one eigendecomposition for all rows, where exact Hessians would take V·K² for each."""

    mean: np.ndarray
    variances: np.ndarray
    axes: np.ndarray

    @classmethod
    def of_words(cls, R: np.ndarray, weights: np.ndarray, engine: Engine) -> "Curvature":
        return cls(*map(floats, engine.principal_axes(R, weights)))

    @classmethod
    def of_documents(cls, word_sums: np.ndarray, squares: np.ndarray, total: float) -> "Curvature":
        """From the shards' Xᵀθ and Σ n θθᵀ, and the sum of n."""
        mean = np.einsum("wk->k", word_sums, dtype=float) / total
        return cls(*map(floats, (mean, *eigen(squares / total - np.outer(mean, mean)))))

    def squared_lengths(self, rows: np.ndarray, engine: Engine) -> np.ndarray:
        """The variance that each row adds to the logits."""
        rotated = engine.matmul(rows, self.axes * np.sqrt(self.variances))
        return floats(engine.row_dots(rotated, rotated))

    def step(
        self,
        gradient: np.ndarray,
        counts: np.ndarray,
        ridge: float | np.ndarray,
        engine: Engine,
        *,
        expected: np.ndarray | None = None,
        stiffness: float = 0.0,
        softness: float = 0.0,
    ) -> np.ndarray:
        """Newton steps. A row whose `expected` partner is far from the mean is stiffer in that direction."""
        stiff = None if expected is None else engine.matmul(engine.add_rows(expected, -1, self.mean), self.axes)
        rotated = engine.matmul(gradient, self.axes)
        step = engine.newton_rows(
            rotated, counts, self.variances, ridge, stiff=stiff, stiffness=stiffness, softness=softness
        )
        return engine.matmul(step, self.axes.T)
