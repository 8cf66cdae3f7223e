"""From spins, which are tiny beside the seeds', to polarities that can be added up in a text."""

import zlib
from collections.abc import Sequence

import numpy as np

from sentifast.lexicon.spin.problem import Problem

# Half strength is where the strongest 3% of the words begin. Small graphs are mostly made of polar words.
POLAR_SHARE = 0.03
MIN_POLAR_WORDS = 300
MAX_POLAR_SHARE = 0.8
STEEPNESS = 4

SUREST_PRIOR = 0.95  # keeps the log-odds finite, so that enough evidence can overrule any word
N_FOLDS = 8  # one register of problems
STEM_LETTERS = 4
# The log-odds, as atanh, that a pull of the usual size may be worth. The least still gives new words a sign.
TRUSTS = np.geomspace(0.01, 2, 48)


def _half_strength(values: np.ndarray, labels: np.ndarray) -> float:
    sizes = np.abs(values[(labels == 0) & (values != 0)])
    if not len(sizes):
        return 1.0
    return float(np.quantile(sizes, 1 - np.clip(MIN_POLAR_WORDS / len(sizes), POLAR_SHARE, MAX_POLAR_SHARE)))


def capped(spins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Spins among which a seed is no stronger than other polar words. Weak ones stay as they are.

    A pinned seed is hundreds of times stronger, so that any link to it, even by a rare sense, would decide a word.
    """
    limit = np.float32(_half_strength(spins, labels))
    return limit * np.tanh(spins / limit)


def s_curve(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Polar words come near ±1 and most others near 0. Raw, the many neutral words of a text would add up."""
    odds = np.abs(values / _half_strength(values, labels)) ** STEEPNESS
    return np.where(labels * values > 0, labels, np.sign(values) * odds / (1 + odds))


def log_odds(prior: np.ndarray) -> np.ndarray:
    """Half the log-odds that a word is positive: the field that would give a lone spin this polarity."""
    return np.arctanh(SUREST_PRIOR * prior)


def updated_prior(
    problem: Problem, beta: float, words: Sequence[str], prior: np.ndarray, prior_field: np.ndarray, factors: np.ndarray
) -> np.ndarray:
    """The prior's polarities, moved by the graph as far as the graph has earned.

    Each word's spin is solved without the prior's view of it. How well those spins predict the prior sets the trust
    in them, so that the chance links of a small corpus move little.
    """
    # Words that begin alike are held out together: that "loved" predicts "lovely" says nothing about other links.
    folds = np.array([zlib.crc32(word[:STEM_LETTERS].encode("utf-8", "replace")) % N_FOLDS for word in words])
    is_free = problem.seeds.is_free
    withheld = np.where(folds[:, None] == np.arange(N_FOLDS), (prior_field * is_free)[:, None], 0)
    spins = problem.solve(beta, outside=problem.seeds.outside[:, None] - withheld)
    evidence = spins[np.arange(len(words)), folds] * factors * is_free
    if evidence.any():
        evidence /= np.sqrt(np.mean(evidence[evidence != 0] ** 2))
    trust = min(TRUSTS, key=lambda trust: ((np.tanh(trust * evidence) - prior) ** 2).sum())
    return np.where(is_free, np.tanh(log_odds(prior) + trust * evidence), problem.seeds.labels)
