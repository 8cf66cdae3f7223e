"""A classifier from a lexicon and unlabelled texts.

The lexicon ranks the texts. Naive Bayes and the word vectors each learn that ranking and, by pooling all texts, give
it back with less noise. The clearer texts of the joint ranking then train the classifier.
"""

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from sentifast.classifier.members.words import MAX_ROUNDS, MIN_TEXTS, given_vectors
from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import Engine
from sentifast.lexicon import Lexicon
from sentifast.lexicon.scoring import Tally
from sentifast.runtime import resolve_threads
from sentifast.text import Tokens, encode
from sentifast.text.ngrams import Ngrams
from sentifast.text.tokens import count_ids
from sentifast.vectors import SentimentVectors

if TYPE_CHECKING:
    from sentifast.classifier.estimator import SentimentClassifier

# A text's balance is Σv / Σ|v| over its words' polarities. People favour kind words, so on IMDB's training reviews,
# whole or cut short and under several lexicons, negative texts average about 0 and positive ones about 0.45.
NEUTRAL_BALANCE = 0.22
STRONGEST_TOKENS = 0.005
LEAST_CLASS_GAP = 0.46
GAP_PER_SPREAD = 1.4
LEAST_SHARE = 0.05
SHARE_ERROR = 0.1

UNCLEAR_SHARE = 0.2  # of each class, nearest the threshold, left unlabelled
N_FOLDS = 4
SMOOTHING = 4.0  # texts added to each term's counts


def from_lexicon(
    classifier: "SentimentClassifier", lexicon: Mapping[str, float], texts: Any, class_prior: Any
) -> "SentimentClassifier":
    """Fit `classifier` to the classes 0 and 1. `class_prior` is the share of 1, or the shares of both."""
    given_share = _positive_share(class_prior)
    lexicon = lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon)
    threads = resolve_threads(classifier.n_threads)
    tokens = encode(texts, tokenizer=classifier.tokenizer, punctuation=True, n_threads=threads)
    tally = lexicon.tally(tokens)
    if not (tally.positive.any() and tally.negative.any() and np.ptp(tally.score) > 0):
        raise ValueError("the lexicon cannot tell these texts apart: they need positive and negative words of it")
    polarities = _polarities(lexicon, tokens)
    share = given_share or _estimate_share(lexicon, tokens, tally, polarities)

    opinions = tally.score - _evidence(tally) * _mean_balance(tally)  # a text with no match is an average one
    scores = _refine(polarities, tokens, opinions, share, threads)
    share = given_share or _share_at_gap(scores, share)
    positive = scores > _threshold(scores, share)
    low, high = np.quantile(scores[~positive], 1 - UNCLEAR_SHARE), np.quantile(scores[positive], UNCLEAR_SHARE)
    clear = (scores <= low) | (scores >= high)
    trains_vectors = classifier.vectors is not None and given_vectors(classifier.vectors) is None
    unclear = tokens.take(~clear) if trains_vectors and len(tokens) >= MIN_TEXTS else None
    classifier.fit(tokens.take(clear), positive[clear].astype(int), unlabeled=unclear)
    return classifier.shift(-_threshold(classifier.decision_function(tokens), share))


def _positive_share(class_prior: Any) -> float | None:
    if class_prior is None:
        return None
    shares = np.array([1 - float(class_prior), class_prior] if isinstance(class_prior, Real) else class_prior)
    if shares.shape != (2,) or shares.dtype.kind != "f" or not ((shares > 0).all() and abs(shares.sum() - 1) < 1e-6):
        raise ValueError(
            "class_prior must be the share of positive texts, between 0 and 1, or the shares of negative and "
            f"positive ones, not {class_prior!r}"
        )
    return float(shares[1])


def _polarities(lexicon: Lexicon, tokens: Tokens) -> np.ndarray:
    """The polarity that each id matches."""
    alone = lexicon.tally(Tokens(np.arange(len(tokens.words)), np.arange(len(tokens.words) + 1), tokens.words))
    return np.sign(alone.score) * alone.strength


def _evidence(tally: Tally) -> np.ndarray:
    """A text's score is its balance times this."""
    return tally.strength / (tally.strength + 1)


def _mean_balance(tally: Tally) -> float:
    return float(tally.score.sum() / (_evidence(tally).sum() or 1))


def _estimate_share(lexicon: Lexicon, tokens: Tokens, tally: Tally, polarities: np.ndarray) -> float:
    """The share of positive texts. The whole lexicon covers the domain; its strongest words vary less by lexicon."""
    order, frequencies = np.argsort(-np.abs(polarities), kind="stable"), tokens.frequencies(1)
    last = order[np.searchsorted(np.cumsum(frequencies[order]), STRONGEST_TOKENS * len(tokens.ids))]
    used = polarities[frequencies > 0]
    least = max(min(abs(polarities[last]), used.max(), -used.min()), 1e-9)
    strongest = np.flatnonzero(np.abs(polarities) >= least).tolist()
    core = Lexicon({tokens.words[at]: np.sign(polarities[at]) for at in strongest})
    balances = np.array([_mean_balance(tally), _mean_balance(core.tally(tokens))])
    gaps = np.array([_class_gap(lexicon, tokens, tally), LEAST_CLASS_GAP])
    share = np.average(np.clip(0.5 + (balances - NEUTRAL_BALANCE) / gaps, 0, 1), weights=[2, 1])
    # Counting already leans to the positive, so what it finds negative is a floor on the negative share.
    counted = np.average(tally.score > 0, weights=_evidence(tally))
    return float(np.clip(min(share, counted + 0.02), LEAST_SHARE, 1 - LEAST_SHARE))


def _class_gap(lexicon: Lexicon, tokens: Tokens, whole: Tally) -> float:
    """How far apart the classes' balances are, going by the variance that a text's two halves share."""
    bounds = np.column_stack([tokens.offsets[:-1], (tokens.offsets[:-1] + tokens.offsets[1:]) // 2])
    halves = lexicon.tally(Tokens(tokens.ids, np.append(bounds, len(tokens.ids)), tokens.words))
    sizes = halves.strength.reshape(-1, 2)
    excess = halves.score.reshape(-1, 2) * (sizes + 1) - _mean_balance(whole) * sizes
    weights = (whole.strength + 1) ** -2
    variance = (weights * excess.prod(axis=1)).sum() / ((weights * sizes.prod(axis=1)).sum() + 1e-9)
    return float(np.clip(GAP_PER_SPREAD * max(variance, 0) ** 0.5, LEAST_CLASS_GAP, 2))


def _refine(polarities: np.ndarray, tokens: Tokens, opinions: np.ndarray, share: float, n_threads: int) -> np.ndarray:
    def standard(scores: np.ndarray) -> np.ndarray:
        return (scores - np.quantile(scores, 1 - share)) / (scores.std() or 1)

    def labels(scores: np.ndarray) -> np.ndarray:
        return expit(2 * standard(scores))

    engine, opinions = Engine(n_threads), standard(opinions)
    bayes = _NaiveBayes(polarities, tokens, engine, n_threads)
    trust = 250 / len(tokens.ids) ** 0.5  # the less text, the less it can correct the lexicon
    scores = standard(bayes.scores(labels(opinions))) + (trust + 0.2) * opinions
    scores = standard(bayes.scores(labels(scores))) + trust * opinions  # a third round would drift to topics
    if len(tokens) >= MIN_TEXTS:
        features = SentimentVectors(max_iter=MAX_ROUNDS, n_threads=n_threads).fit_transform(tokens)
        features -= features.mean(axis=0)
        direction = engine.weighted_sum(labels(scores), features)
        scores += 0.4 * standard(engine.matmul(features, direction[:, None])[:, 0])
    return scores


class _NaiveBayes:
    """Over words and pairs, which count the more as the lexicon finds them polar and the less as they name a topic."""

    def __init__(self, polarities: np.ndarray, tokens: Tokens, engine: Engine, n_threads: int) -> None:
        ngrams, grams = Ngrams.learn(tokens, [5], n_threads)
        self.engine, self.terms = engine, SparseRows.of(count_ids(grams, tokens.offsets, None, len(ngrams), n_threads))
        self.terms.data[:] = 1
        self.texts = engine.transpose(self.terms)
        n_words = len(tokens.words)
        polar = 0.3 + np.abs(polarities)
        # A topic's words recur within a text: they are more frequent than their share of the texts would have them.
        expected = -len(tokens) * np.log1p(-np.minimum(np.diff(self.texts.indptr)[:n_words] / len(tokens), 0.99))
        even = np.minimum((expected + 5) / (tokens.frequencies(n_threads) + 5), 1) ** 3
        pairs = np.stack([ngrams.prefixes, ngrams.last_words])
        self.weights = np.append(polar * even, polar[pairs].max(axis=0) * even[pairs].min(axis=0))[:, None]
        self.sizes = engine.sparse_matmul(self.terms, self.weights)[:, 0] + 1

    def scores(self, labels: np.ndarray) -> np.ndarray:
        """Each text's score from the soft labels of the other folds."""
        rows = np.arange(len(labels))
        others = rows[:, None] % N_FOLDS != np.arange(N_FOLDS)
        counts = self.engine.sparse_matmul(
            self.texts, np.hstack([labels[:, None] * others, (1 - labels[:, None]) * others])
        )
        share = np.average(labels, weights=self.sizes)
        ratios = np.log((counts[:, :N_FOLDS] / share + SMOOTHING) / (counts[:, N_FOLDS:] / (1 - share) + SMOOTHING))
        totals = self.engine.sparse_matmul(self.terms, ratios * np.abs(ratios) ** 0.5 * self.weights)
        return totals[rows, rows % N_FOLDS] / self.sizes**0.75


def _share_at_gap(scores: np.ndarray, share: float) -> float:
    """The estimate, moved to a valley between two crowds of scores if there is a deep or near one."""
    counts = np.histogram(scores.clip(*np.quantile(scores, [0.002, 0.998])), 200)[0]
    density = gaussian_filter1d(counts.astype(float), 30 / len(scores) ** 0.2, mode="constant")
    peaks = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    shares = 1 - np.cumsum(counts) / len(scores)
    costs = (shares - share) ** 2 / (2 * SHARE_ERROR**2) + 3 * np.log(density / peaks + 0.01)
    costs[(shares < LEAST_SHARE / 2) | (shares > 1 - LEAST_SHARE / 2)] = np.inf
    return float(shares[costs.argmin()]) if np.isfinite(costs.min()) else share


def _threshold(scores: np.ndarray, share: float) -> float:
    """Midway between the two neighbouring scores that leave nearest to this share above."""
    values, counts = np.unique(scores, return_counts=True)
    if len(values) == 1:
        return 0.0
    at = np.abs(np.cumsum(counts[:-1]) / len(scores) - (1 - share)).argmin()
    return float(values[at : at + 2].mean())
