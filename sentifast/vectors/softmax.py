"""The sums over the vocabulary that a shard's documents need: exact, or estimated from samples of the words."""

from typing import Any

import numpy as np

from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import Engine, Moments, take_rows
from sentifast.kernels.sampling import Panels, WordSamples, count_panels
from sentifast.vectors.corpus import Shard
from sentifast.vectors.objective import Parameters
from sentifast.vectors.sample_plan import Draw


class ExactSoftmax:
    """`expected`, if wanted, gathers Σ_d n_d p(w | θ_d) [θ_d, 1] over the documents that `try_theta` accepts."""

    sums_type: type = np.float64

    def __init__(self, parameters: Parameters, shard: Shard, with_sums: bool, engine: Engine) -> None:
        self.R, self.b, self.shard, self.engine = parameters.R, parameters.b, shard, engine
        V, K = self.R.shape
        self.expected: Any = np.zeros((V, K + 1), self.sums_type) if with_sums else None

    def observed(self) -> np.ndarray:
        """X R, which a document's gradient sets against its length times its mean word vector."""
        return self.engine.sparse_matmul(self.shard.by_document, self.R)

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

    def __init__(self, parameters: Parameters, shard: Shard, with_sums: bool, engine: Engine, draw: Draw) -> None:
        super().__init__(parameters, shard, with_sums, engine)
        self.draw = draw

    def _panel_numbers(self, rows: np.ndarray) -> np.ndarray:
        # Neighbouring documents are often alike, so each panel takes its documents from all over the shard.
        return self.shard.first_panel + rows % count_panels(len(self.shard.lengths))

    def _panels(self, rows: np.ndarray) -> Panels:
        return self.draw.samples.panels(self._panel_numbers(rows))

    def observed(self) -> np.ndarray:
        """With the known error of each document's sample added, so that it cancels in the gradient."""
        lengths, tilts = self.shard.lengths, self.draw.tilts
        numbers = self._panel_numbers(np.arange(len(lengths), dtype=np.int32)) % len(tilts)
        own_sample = SparseRows(lengths, numbers, np.arange(len(lengths) + 1), len(tilts))
        return self.engine.sparse_matmul(own_sample, tilts, add_to=super().observed())

    def _pass(self, theta: np.ndarray, rows: np.ndarray, **options: Any) -> Moments:
        own_words = take_rows(self.shard.by_document, rows)
        return self.engine.sampled_pass(self.R, self.b, theta, own_words, self._panels(rows), **options)

    def moments(self, theta: np.ndarray) -> Moments:
        return self._pass(theta, np.arange(len(theta)), with_mean=True)

    def try_theta(self, theta: np.ndarray, rows: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
        return self._pass(theta, rows, weights=self.shard.lengths[rows], ceiling=ceiling, sums=self.expected)[0]

    def finish(self, theta: np.ndarray, log_z: np.ndarray) -> np.ndarray:
        shard, inclusion = self.shard, self.draw.samples.inclusion
        log_scales = np.log(shard.lengths) - log_z
        self.engine.add_own_sums(self.R, self.b, theta, shard.by_word, inclusion, log_scales, self.expected)
        self._remove_known_noise(theta)
        return self.expected

    def _remove_known_noise(self, theta: np.ndarray) -> None:
        """Correct each word's sums for how the documents that it met differ from the whole shard.

        For a word with one probability in every document, both the sampled sum and the true one are known. Their
        difference is zero on average, and is much of the real word's error. This is a control variate.
        """
        if not len(theta):
            return
        engine, panels, plain = self.engine, self._panels(np.arange(len(theta))), self.draw.plain_probabilities
        lengths = self.shard.lengths[panels.documents]
        members = SparseRows(lengths, panels.documents.astype(np.int32), panels.starts, len(theta))
        panel_sums = np.column_stack([engine.sparse_matmul(members, theta), engine.row_sums(members)])
        weights_by_word = engine.transpose(WordSamples(panels.samples, panels.inclusion).weigh(plain))
        engine.sparse_matmul(weights_by_word, -panel_sums, add_to=self.expected)
        engine.add_rows(self.expected, plain, panel_sums.sum(axis=0), out=self.expected)
