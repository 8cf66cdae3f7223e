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

N_FOLDS = 4
MIN_PAIR_COUNT = 5
SOFT_LABEL_SLOPE = 2.0  # log-odds for each standard deviation
TRUST_TOKENS = 1e6


def standardized(scores: np.ndarray, share: float = 0.5) -> np.ndarray:
    """In standard deviations, with this share of the scores above 0."""
    return (scores - np.quantile(scores, 1 - share)) / (scores.std() or 1)


class Ranker:
    """Naive Bayes over words and pairs, which count the more as the lexicon finds them polar."""

    def __init__(self, lexicon: Lexicon, tokens: Tokens, n_threads: int) -> None:
        ngrams, grams = Ngrams.learn(tokens, [MIN_PAIR_COUNT], n_threads)
        self.engine, self.n_tokens = Engine(n_threads), len(tokens.ids)
        self.by_text = SparseRows.of(count_ids(grams, tokens.offsets, None, len(ngrams), n_threads))
        self.by_text.data[:] = 1
        self.by_term = self.engine.transpose(self.by_text)

        n_words = len(tokens.words)
        each_word = Tokens(np.arange(n_words), np.arange(n_words + 1), tokens.words, punctuation=True)
        strengths = lexicon.tally(each_word).strength
        of_prefixes, of_last_words = strengths[ngrams.prefixes], strengths[ngrams.last_words]
        self.strengths = np.append(strengths, np.maximum(of_prefixes, of_last_words))

    def sharpen(self, opinions: np.ndarray, share: float, settings: Ranking) -> np.ndarray:
        """Better scores than `opinions`, of which about `share` belong to positive texts."""
        scores = opinions = standardized(opinions, share)
        trust = settings.trust * (TRUST_TOKENS / self.n_tokens) ** 0.5  # the less text, the less it can correct
        for _ in range(settings.rounds):
            labels = expit(SOFT_LABEL_SLOPE * standardized(scores, share))
            scores = standardized(self._relearn(labels, settings), share) + trust * opinions
        return scores

    def _relearn(self, labels: np.ndarray, settings: Ranking) -> np.ndarray:
        """Each text's score from the soft labels of the other folds."""
        weights = (settings.plain_word_weight + self.strengths)[:, None]
        lengths = self.engine.sparse_matmul(self.by_text, weights)[:, 0] + 1
        share = np.average(labels, weights=lengths)
        rows = np.arange(len(labels))
        teaches_fold = rows[:, None] % N_FOLDS != np.arange(N_FOLDS)
        positive = self.engine.sparse_matmul(self.by_term, teaches_fold * labels[:, None]) / share
        negative = self.engine.sparse_matmul(self.by_term, teaches_fold * (1 - labels[:, None])) / (1 - share)
        ratios = np.log((positive + 1) / (negative + 1))
        totals = self.engine.sparse_matmul(
            self.by_text, np.sign(ratios) * abs(ratios) ** settings.ratio_power * weights
        )
        return totals[rows, rows % N_FOLDS] / lengths
