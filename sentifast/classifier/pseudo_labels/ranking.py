"""Sharpen a first ranking of texts: naive Bayes learns it and, by pooling all texts, gives it back with less noise."""

import numpy as np
from scipy.special import expit

from sentifast.classifier.pseudo_labels.constants import Ranking
from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import Engine
from sentifast.lexicon import Lexicon
from sentifast.text import Tokens
from sentifast.text.ngrams import Ngrams
from sentifast.text.tokens import count_ids
from sentifast.vectors import SentimentVectors

N_FOLDS = 4
MIN_PAIR_COUNT = 5
TOPIC_SMOOTHING = 5  # uses added to a word's, so that a rare one is not taken for a topic
SOFT_LABEL_SLOPE = 2.0  # log-odds for each standard deviation
TRUST_TOKENS = 1e6
VECTOR_TEXTS = range(1500, 20_000)  # fewer give poor vectors, and with more naive Bayes needs no help
VECTOR_WORDS = 5000


def standardized(scores: np.ndarray, share: float = 0.5) -> np.ndarray:
    """In standard deviations, with this share of the scores above 0."""
    return (scores - np.quantile(scores, 1 - share)) / (scores.std() or 1)


def _soft_labels(scores: np.ndarray, share: float) -> np.ndarray:
    return expit(SOFT_LABEL_SLOPE * standardized(scores, share))


class Ranker:
    """Naive Bayes over words and pairs, which count the more as they are polar and the less as they name a topic."""

    def __init__(self, lexicon: Lexicon, tokens: Tokens, n_threads: int, with_vectors: bool) -> None:
        ngrams, grams = Ngrams.learn(tokens, [MIN_PAIR_COUNT], n_threads)
        self.engine, self.n_tokens = Engine(n_threads), len(tokens.ids)
        self.by_text = SparseRows.of(count_ids(grams, tokens.offsets, None, len(ngrams), n_threads))
        self.by_text.data[:] = 1
        self.by_term = self.engine.transpose(self.by_text)

        n_words = len(tokens.words)
        each_word = Tokens(np.arange(n_words), np.arange(n_words + 1), tokens.words, punctuation=True)
        strengths = lexicon.tally(each_word).strength
        # A topic's words recur within a text: they are more frequent than their share of the texts would have them.
        share_of_texts = np.diff(self.by_term.indptr)[:n_words] / (len(tokens) + 1)
        expected = -len(tokens) * np.log1p(-share_of_texts)
        evenness = np.minimum((expected + TOPIC_SMOOTHING) / (tokens.frequencies(n_threads) + TOPIC_SMOOTHING), 1)
        pairs = np.stack([ngrams.prefixes, ngrams.last_words])
        self.strengths = np.append(strengths, strengths[pairs].max(axis=0))
        self.evenness = np.append(evenness, evenness[pairs].min(axis=0))

        self.features = None
        if with_vectors and len(tokens) in VECTOR_TEXTS:
            vectors = SentimentVectors(max_features=VECTOR_WORDS, max_iter=1, n_threads=n_threads)
            self.features = vectors.fit_transform(tokens)
            self.features -= self.features.mean(axis=0)

    def sharpen(self, opinions: np.ndarray, share: float, settings: Ranking) -> np.ndarray:
        """Better scores than `opinions`, of which about `share` belong to positive texts."""
        scores = opinions = standardized(opinions, share)
        trust = settings.trust * (TRUST_TOKENS / self.n_tokens) ** 0.5  # the less text, the less it can correct
        for _ in range(settings.rounds):
            scores = standardized(self._relearn(_soft_labels(scores, share), settings), share) + trust * opinions
        if self.features is not None:
            direction = self.engine.weighted_sum(_soft_labels(scores, share), self.features)
            scores += settings.vector_weight * standardized(self.engine.matmul(self.features, direction[:, None])[:, 0])
        return scores

    def _relearn(self, labels: np.ndarray, settings: Ranking) -> np.ndarray:
        """Each text's score from the soft labels of the other folds."""
        weights = ((settings.plain_word_weight + self.strengths) * self.evenness**settings.topic_power)[:, None]
        lengths = self.engine.sparse_matmul(self.by_text, weights)[:, 0] + 1
        share = np.average(labels, weights=lengths)
        rows = np.arange(len(labels))
        teaches_fold = rows[:, None] % N_FOLDS != np.arange(N_FOLDS)
        positive = self.engine.sparse_matmul(self.by_term, teaches_fold * labels[:, None]) / share
        negative = self.engine.sparse_matmul(self.by_term, teaches_fold * (1 - labels[:, None])) / (1 - share)
        ratios = np.log((positive + settings.smoothing) / (negative + settings.smoothing))
        totals = self.engine.sparse_matmul(
            self.by_text, np.sign(ratios) * abs(ratios) ** settings.ratio_power * weights
        )
        return totals[rows, rows % N_FOLDS] / lengths**settings.length_power
