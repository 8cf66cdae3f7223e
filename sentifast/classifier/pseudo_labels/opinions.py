"""A first opinion of each text, from the lexicon and the classifier's prior, and the share of positive texts."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, logsumexp

from sentifast.classifier.priors import PriorModel
from sentifast.classifier.pseudo_labels.constants import ERRORS, LEXICON_WEIGHT, SEEDS_WEIGHT
from sentifast.lexicon import Lexicon
from sentifast.text import Tokens

LEAST_AGREEMENT = 0.25  # a correlation: below it, the lexicon is about something that the prior is not
LEAST_SEEDED_TEXTS = 100
LEAST_SHARE = 0.05
MIDDLE_LENGTH = 300  # words in a text whose longness is one half
MAX_LONGNESS = 0.75  # the constants were fitted on no longer texts

# The search for a valley between two crowds of scores.
N_BINS, TRIMMED_SHARE = 200, 0.002
BANDWIDTH = 30  # bins, which shrinks with the fifth root of the number of texts, as in Silverman's rule
SHARE_ERROR = 0.1  # the standard deviation of a first estimate
VALLEY_WEIGHT, DEEPEST_VALLEY = 3, 0.01


class Opinions(NamedTuple):
    scores: np.ndarray
    called_negative: dict[str, float]  # a share, by each count in `ERRORS` that applies
    longness: float  # from 0 for the shortest texts to 1 for the longest

    @property
    def has_prior(self) -> bool:
        return "prior" in self.called_negative

    def adjusted(self, count: str) -> float:
        """The share of positive texts by one count, corrected for its errors as in Forman's adjusted count."""
        hits, false_alarms = (rate.at(self.longness) for rate in ERRORS[count])
        return float(np.clip((hits - self.called_negative[count]) / (hits - false_alarms), 0, 1))

    def positive_share(self) -> float:
        """Lexicons differ in how kind they find plain words, which long texts add up. Seeds have no such lean."""
        share = self.adjusted("prior" if self.has_prior else "lexicon")
        if "seeds" in self.called_negative:
            share += np.clip(SEEDS_WEIGHT.at(self.longness), 0, 1) * (self.adjusted("seeds") - share)
        return float(np.clip(share, LEAST_SHARE, 1 - LEAST_SHARE))


def first_opinions(
    lexicon: Lexicon, prior: PriorModel | None, tokens: Tokens, n_threads: int, lexicon_weight: float = LEXICON_WEIGHT
) -> Opinions:
    tally = lexicon.tally(tokens, n_threads=n_threads)
    if not (tally.positive.any() and tally.negative.any() and np.ptp(tally.score) > 0):
        raise ValueError("the lexicon cannot tell these texts apart: they need positive and negative words of it")
    evidence = tally.strength / (tally.strength + 1)  # a text's score is this times the balance of its words
    scores = tally.score - evidence * tally.score.sum() / evidence.sum()  # a text with no match is an average one
    longness = min(float(np.mean(tally.total / (tally.total + MIDDLE_LENGTH))), MAX_LONGNESS)

    log_odds = None if prior is None else _log_odds(prior, tokens, n_threads)
    if log_odds is not None and _correlation(scores, log_odds, evidence) >= LEAST_AGREEMENT:
        both = log_odds / log_odds.std() + lexicon_weight * scores / scores.std()
        return Opinions(both, {"prior": float(expit(-log_odds).mean())}, longness)

    called_negative = {"lexicon": float(np.average(tally.score < 0, weights=evidence))}
    language = lexicon.language
    seeds = dict.fromkeys(language.positive_seeds, 1) | dict.fromkeys(language.negative_seeds, -1)
    by_seeds = Lexicon(seeds, language).tally(tokens, n_threads=n_threads)
    seeded = by_seeds.strength / (by_seeds.strength + 1)
    if np.count_nonzero(seeded) >= LEAST_SEEDED_TEXTS and _correlation(scores, by_seeds.score, seeded) > 0:
        called_negative["seeds"] = float(1 - by_seeds.score.sum() / seeded.sum()) / 2
    return Opinions(scores, called_negative, longness)


def _log_odds(prior: PriorModel, tokens: Tokens, n_threads: int) -> np.ndarray | None:
    """Of praise against complaint. None if the prior has no probabilities for those, or does not know the texts."""
    sides = prior.polarities
    if prior.classes is None or sides is None or not sides.min() < 0 < sides.max():
        return None
    scores = prior.model.score(tokens, n_threads)
    if scores.is_known.mean() < prior.least_known_texts:
        return None
    logits = scores.logits @ np.eye(len(sides))[-scores.logits.shape[1] :]  # the first of two classes has logit 0
    log_odds = logsumexp(logits[:, sides > 0], axis=1) - logsumexp(logits[:, sides < 0], axis=1)
    return np.where(scores.is_known, log_odds, 0)


def _correlation(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> float:
    first, second = (values - np.average(values, weights=weights) for values in (first, second))
    spread = np.sqrt((weights * first**2).sum() * (weights * second**2).sum())
    return float((weights * first * second).sum() / (spread or 1))


def share_at_valley(scores: np.ndarray, share: float) -> float:
    """The estimated share, moved to a valley between two crowds of scores if there is a deep or near one."""
    counts = np.histogram(scores.clip(*np.quantile(scores, [TRIMMED_SHARE, 1 - TRIMMED_SHARE])), N_BINS)[0]
    density = gaussian_filter1d(counts.astype(float), BANDWIDTH / len(scores) ** (1 / 5), mode="constant")
    lower_peak = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    shares = 1 - np.cumsum(counts) / len(scores)
    costs = ((shares - share) / SHARE_ERROR) ** 2 / 2 + VALLEY_WEIGHT * np.log(density / lower_peak + DEEPEST_VALLEY)
    costs[(shares < LEAST_SHARE / 2) | (shares > 1 - LEAST_SHARE / 2)] = np.inf
    return float(shares[costs.argmin()]) if np.isfinite(costs.min()) else share
