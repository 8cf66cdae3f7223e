"""Samples of the vocabulary, on which the softmax's sums over all words are estimated."""

from typing import NamedTuple

import numpy as np

from sentifast.kernels.checks import SparseRows

PANEL_DOCUMENTS = 192  # documents that share a sample: enough to repay gathering its vectors
ROUNDING = 1e-9


class Panels(NamedTuple):
    """Groups of documents, each with its sample of words."""

    documents: np.ndarray  # int64 rows, panel after panel
    starts: np.ndarray  # int64 (panels + 1,) where each panel begins in `documents`
    samples: np.ndarray  # int32 (panels, S), with no word twice in a row
    inclusion: np.ndarray  # float32 (V,) the chance that a sample holds each word


def count_panels(n_documents: int) -> int:
    return -(-n_documents // PANEL_DOCUMENTS)


def inclusion_chances(weights: np.ndarray, size: int) -> np.ndarray:
    """min(1, c · weight) for each word, with c such that they add up to `size`, or to all that have a weight."""
    descending = np.sort(weights[weights > 0])[::-1]
    if size >= len(descending):
        return (weights > 0).astype(float)
    # With the first i words certain, the others share size − i places. Take the least i that leaves no chance above 1.
    scales = (size - np.arange(size)) / np.cumsum(descending[::-1])[::-1][:size]
    return np.minimum(weights * scales[np.argmax(scales * descending[:size] <= 1)], 1)


class WordSamples(NamedTuple):
    """Samples of one size, which the panels take in turn."""

    table: np.ndarray  # int32 (samples, S)
    inclusion: np.ndarray

    @classmethod
    def deal(cls, chances: np.ndarray, n_samples: int, random: np.random.Generator) -> WordSamples:
        """Deal the words like cards, so that each is in just its share of the samples, and in one at least.

        Independent draws would leave some rare words out altogether, and give others twice their share.
        """
        wanted = np.where(chances > 0, np.maximum(chances * n_samples, 1), 0)
        copies = wanted.astype(np.int64)
        size = int(np.ceil(wanted.sum() / n_samples - ROUNDING))
        while missing := size * n_samples - copies.sum():  # the largest fractions make up whole hands
            open_words = np.flatnonzero((copies > 0) & (copies < n_samples))
            copies[open_words[np.argsort((copies - wanted)[open_words], kind="stable")[:missing]]] += 1
        words = random.permutation(len(chances)).astype(np.int32)
        table = words.repeat(copies[words]).reshape(size, n_samples).T[random.permutation(n_samples)]
        return cls(np.ascontiguousarray(table), (copies / n_samples).astype(np.float32))

    @classmethod
    def one(cls, chances: np.ndarray) -> WordSamples:
        """A single sample, of words at even steps along the running sum of their chances."""
        steps = np.floor(np.cumsum(chances) + 0.5)
        words = np.flatnonzero(np.diff(steps, prepend=0))
        return cls(words.astype(np.int32)[None], chances.astype(np.float32))

    def weigh(self, values: np.ndarray) -> SparseRows:
        """A row for each sample, whose sum estimates that of `values`: each of its words' value over its chance."""
        words, (n_samples, size) = self.table.ravel(), self.table.shape
        return SparseRows(values[words] / self.inclusion[words], words, size * np.arange(n_samples + 1), len(values))

    def panels(self, numbers: np.ndarray) -> Panels:
        """The panels of documents that have these panel numbers."""
        documents = np.argsort(numbers, kind="stable")
        used, starts = np.unique(numbers[documents], return_index=True)
        return Panels(documents, np.append(starts, len(numbers)), self.table[used % len(self.table)], self.inclusion)
