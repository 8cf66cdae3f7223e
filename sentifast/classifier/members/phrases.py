"""Vectors for words and phrases, from unlabelled texts.

Maas et al.'s model is fitted to the frequent terms, which gives each text a direction. Every term, however rare, then
gets the mean direction of its texts. So a phrase that no label has met is judged by the company it keeps.
"""

import numpy as np

from sentifast.classifier.inference import TermRows
from sentifast.classifier.members.regression import VectorRegression
from sentifast.classifier.members.sums import sum_vectors
from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import Engine
from sentifast.runtime import require_memory
from sentifast.text import Tokens
from sentifast.vectors import sketch_counts

MIN_TEXTS = 1500
MAX_TOKENS = 20_000_000  # more texts are sampled, to bound the memory
SIZE = 64
N_FREQUENT = 60_000  # more terms give the texts no better directions
SMOOTHING = 8  # texts with no direction that are added to each term's
RARITY_POWER = 1.5  # of a term's inverse document frequency, which scales its vector


def usable_texts(unlabeled: Tokens | None) -> Tokens | None:
    """The texts to learn phrase vectors from, if there are enough."""
    if unlabeled is None or np.count_nonzero(np.diff(unlabeled.offsets)) < MIN_TEXTS:
        return None
    return unlabeled.take(slice(None, None, len(unlabeled.ids) // MAX_TOKENS + 1))


def phrase_member(labelled: TermRows, unlabeled: TermRows, seed: int, n_threads: int) -> VectorRegression:
    require_memory(4 * SIZE * unlabeled.n_terms, f"vectors for {unlabeled.n_terms:,} words and phrases")
    engine = Engine(n_threads)
    presence = SparseRows(
        np.ones(len(unlabeled.terms), np.float32), unlabeled.terms, unlabeled.offsets, unlabeled.n_terms
    )
    texts_of_terms = engine.transpose(presence)
    n_texts = np.diff(texts_of_terms.indptr)
    rarity = np.log((len(unlabeled) + 2) / (n_texts + 1)).astype(np.float32)

    frequent = np.argsort(-n_texts, kind="stable")[: min(N_FREQUENT, np.count_nonzero(n_texts))]
    counts = engine.transpose(SparseRows.of(texts_of_terms.to_scipy()[frequent]))
    frequent_vectors = sketch_counts(counts, SIZE, random_state=seed, n_threads=n_threads) * rarity[frequent, None]
    directions = sum_vectors(unlabeled, np.arange(len(unlabeled)), frequent, frequent_vectors, n_threads)
    lengths = np.sqrt(engine.row_dots(directions, directions))
    directions /= np.where(lengths > 0, lengths, 1)[:, None]
    directions -= engine.weighted_sum(np.diff(unlabeled.offsets) / len(unlabeled.terms), directions)

    terms = np.flatnonzero(n_texts)
    without_empty_rows = texts_of_terms._replace(indptr=np.append(0, texts_of_terms.indptr[terms + 1]))
    vectors = engine.sparse_matmul(without_empty_rows, directions)
    vectors *= (rarity**RARITY_POWER / (n_texts + SMOOTHING)).astype(np.float32)[terms, None]
    return VectorRegression(labelled, terms, vectors, n_threads)
