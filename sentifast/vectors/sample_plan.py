"""Whether to sample the softmax, which words a sample favours, and how far to trust the result."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentifast.kernels.engine import Engine, floats
from sentifast.kernels.sampling import WordSamples, inclusion_chances
from sentifast.vectors.corpus import Totals
from sentifast.vectors.settings import Settings

# A sample's noise must be small beside that of a document's own few words, in each of K dimensions. So it holds
# SIZE_FACTOR × (distinct words in a document × K) ^ SIZE_POWER words. `python -m bench.tune.vectors` shows the trade.
SIZE_FACTOR, SIZE_POWER, MIN_SIZE = 1.25, 0.7, 128
SPREAD = 3.0  # about the mean square of a word's probability in a document, over the square of its mean
ELSEWHERE = 0.85  # about the share of a word's probability that falls on documents that lack it
PLAIN_LENGTH = 0.2  # of the mean vector's length, added to every word's: even a zero vector adds to Z
MAX_SAMPLES = 1024  # in a round; more panels than this take them in turn
OWN_WORD_COST = 3  # of a document's own word, in sampled words
MIN_SAVING = 2  # "auto" samples when the exact pass would cost this many times as much
# `infer_theta` has one sample and no later round to average its noise away, so it takes a larger one.
INFERENCE_SIZE_PER_DIMENSION, MIN_INFERENCE_SIZE, MIN_INFERENCE_SAVING = 32, 2048, 4


def _importance(R: np.ndarray, counts: np.ndarray, engine: Engine) -> np.ndarray:
    """How much each word adds to a document's mean word vector. Sampling in proportion gives the least noise."""
    lengths = np.sqrt(engine.row_dots(R, R))
    mean_length = (lengths * counts).sum() / counts.sum()
    return counts * (lengths + PLAIN_LENGTH * mean_length if mean_length > 0 else 1)


class Draw(NamedTuple):
    """One round's samples."""

    samples: WordSamples
    plain_probabilities: np.ndarray  # float32: each word's in a document that lacks it, or 0 if it is in every sample
    tilts: np.ndarray  # (samples, K) the error of each sample in the mean word vector under those probabilities


@dataclass(frozen=True)
class SamplePlan:
    size: int
    n_samples: int
    counts: np.ndarray  # of each word, with those that a warm start saw before
    totals: Totals
    engine: Engine

    @classmethod
    def of(cls, settings: Settings, totals: Totals, counts: np.ndarray) -> SamplePlan | None:
        """None stands for the exact softmax."""
        V, own_words = len(counts), totals.n_entries / totals.n_documents
        size = max(int(SIZE_FACTOR * (own_words * settings.n_components) ** SIZE_POWER), MIN_SIZE)
        n_samples = min(totals.n_panels, MAX_SAMPLES)
        cost = size + V / n_samples + OWN_WORD_COST * own_words  # every word is in some sample
        if settings.softmax == "exact" or (settings.softmax == "auto" and MIN_SAVING * cost > V):
            return None
        return cls(size, n_samples, counts, totals, settings.engine)

    def _chances(self, R: np.ndarray) -> np.ndarray:
        chances = inclusion_chances(_importance(R, self.counts, self.engine), self.size)
        return np.where(chances > 0, np.maximum(chances, 1 / self.n_samples), 0)

    def draw(self, R: np.ndarray, round_number: int) -> Draw:
        """Each round has its own samples, or the words would learn their noise while the true loss rose."""
        samples = WordSamples.deal(self._chances(R), self.n_samples, np.random.default_rng(round_number))
        shares = self.totals.word_counts / self.totals.word_counts.sum()
        plain, engine = floats(ELSEWHERE * shares * (samples.inclusion < 1)), self.engine
        weights = samples.weigh(plain)
        tilts = engine.add_rows(engine.sparse_matmul(weights, R), -1, engine.weighted_sum(plain, R))
        excess = engine.row_sums(weights) - plain.sum(dtype=float)  # which the softmax divides out
        return Draw(samples, plain, engine.add_rows(tilts, -excess, engine.weighted_sum(shares, R)))

    def trust(self, R: np.ndarray) -> np.ndarray:
        """The share of each word's gradient that is signal: the documents that it met, against its own count."""
        chances = self._chances(R)
        met = chances * self.totals.n_documents
        noise = SPREAD * (1 - chances) * self.totals.word_counts
        return np.divide(met, met + noise, out=np.ones(len(met)), where=met > 0).astype(np.float32)


def inference_sample(R: np.ndarray, counts: np.ndarray, softmax: str, engine: Engine) -> WordSamples | None:
    """One sample for every document, so that a text's θ does not depend on the texts that come with it."""
    V, K = R.shape
    size = max(INFERENCE_SIZE_PER_DIMENSION * K, MIN_INFERENCE_SIZE)
    if softmax == "exact" or (softmax == "auto" and MIN_INFERENCE_SAVING * size > V):
        return None
    return WordSamples.one(inclusion_chances(_importance(R, counts, engine), size))
