"""The sums over the vocabulary that a shard's documents need: exact, or estimated from samples of the words."""

from typing import Any

import numpy as np

from sentifast.kernels.engine import Engine, Moments, take_rows
from sentifast.kernels.sampling import WordSamples, count_panels
from sentifast.vectors.corpus import Shard
from sentifast.vectors.objective import Parameters


class ExactSoftmax:
    """`expected`, if wanted, gathers Σ_d n_d p(w | θ_d) [θ_d, 1] over the documents that `try_theta` accepts."""

    sums_type: type = np.float64

    def __init__(self, parameters: Parameters, shard: Shard, with_sums: bool, engine: Engine) -> None:
        self.R, self.b, self.shard, self.engine = parameters.R, parameters.b, shard, engine
        V, K = self.R.shape
        self.expected: Any = np.zeros((V, K + 1), self.sums_type) if with_sums else None

    def moments(self, theta: np.ndarray) -> Moments:
        return self.engine.softmax_pass(self.R, self.b, theta, with_mean=True)

    def try_theta(self, theta: np.ndarray, rows: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        """log Z for the θ of some rows. Those that stay under their ceiling are accepted."""
        weights = self.shard.lengths[rows]
        return self.engine.softmax_pass(self.R, self.b, theta, weights=weights, ceiling=ceiling, sums=self.expected)[0]

    def finish(self, theta: np.ndarray, log_z: np.ndarray) -> np.ndarray:
        """`expected`, once every document has been accepted."""
        return self.expected


class SampledSoftmax(ExactSoftmax):
    """A document keeps its sample for the whole round, so that a step's gain is not lost in the samples' noise."""

    sums_type = np.float32

    def __init__(
        self, parameters: Parameters, shard: Shard, with_sums: bool, engine: Engine, samples: WordSamples
    ) -> None:
        super().__init__(parameters, shard, with_sums, engine)
        self.samples = samples

    def _pass(self, theta: np.ndarray, rows: np.ndarray, **options: Any) -> Moments:
        # Neighbouring documents are often alike, so each panel takes its documents from all over the shard.
        numbers = self.shard.first_panel + rows % count_panels(len(self.shard.lengths))
        own_words = take_rows(self.shard.by_document, rows)
        return self.engine.sampled_pass(self.R, self.b, theta, own_words, self.samples.panels(numbers), **options)

    def moments(self, theta: np.ndarray) -> Moments:
        return self._pass(theta, np.arange(len(theta)), with_mean=True)

    def try_theta(self, theta: np.ndarray, rows: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        return self._pass(theta, rows, weights=self.shard.lengths[rows], ceiling=ceiling, sums=self.expected)[0]

    def finish(self, theta: np.ndarray, log_z: np.ndarray) -> np.ndarray:
        by_word, log_scales = self.shard.by_word, np.log(self.shard.lengths) - log_z
        self.engine.add_own_sums(self.R, self.b, theta, by_word, self.samples.inclusion, log_scales, self.expected)
        return self.expected
