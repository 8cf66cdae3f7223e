"""Seed words and an outside field, matched to a graph's words."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from numbers import Real

import numpy as np

from sentifast.text import tokenize, word_list

SeedWords = Iterable[str] | Mapping[str, float]
MAX_NAMED = 20  # words that a message lists


@dataclass(frozen=True)
class Seeds:
    """Each array has an entry for every word of the graph."""

    labels: np.ndarray  # ±1 for a seed and 0 for other words
    strengths: np.ndarray  # the factor on a word's links: a seed's weight over the largest, and 0 if it is neutral
    outside: np.ndarray  # the outside field, which is 0 on every kind of seed
    missing: list[str]

    @property
    def is_free(self) -> np.ndarray:
        """Whether each word is no seed of any kind."""
        return (self.labels == 0) & (self.strengths != 0)


def weighted_words(words: SeedWords, name: str, *, signed: bool = False) -> dict[str, float]:
    """A list of words, which weigh 1 each, or a mapping to weights, with the words in lower case."""
    # A pandas Series of words is a list; one of numbers, indexed by word, gives weights.
    if not hasattr(words, "items") or (not isinstance(words, Mapping) and all(isinstance(x, str) for x in words)):
        return dict.fromkeys(word_list(words, name), 1.0)
    weights = {}
    for word, weight in words.items():
        if not (isinstance(weight, Real) and math.isfinite(weight) and (signed or float(weight) > 0)):
            raise ValueError(f"{name} gives {word!r} the weight {weight!r}; it must be finite and, for a seed, above 0")
        weights[word_list([word], name)[0]] = float(weight)
    return weights


def values_by_word(numbers: Mapping[str, int], mapping: Mapping[str, float] | None, name: str) -> np.ndarray:
    """The mapping's value for each word of a graph, or 0."""
    values = np.zeros(len(numbers))
    if mapping is None:
        return values
    if not hasattr(mapping, "items"):
        raise TypeError(f"{name} must be a mapping from words to numbers")
    for word, value in weighted_words(mapping, name, signed=True).items():
        if word in numbers:
            values[numbers[word]] = value
    return values


def as_token(word: str) -> str:
    """The tokenizer's spelling of a word that it keeps whole, and otherwise the word."""
    tokens = tokenize(word, punctuation=True)
    return tokens[0] if len(tokens) == 1 else word


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MAX_NAMED]) + (f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else "")


def _describe_missing(words: Iterable[str]) -> str:
    """A graph from texts cannot hold a word that the tokenizer cuts up, so say where it does."""
    pieces = {word: tokenize(word, punctuation=True) for word in words}
    message = _listed(list(map(repr, pieces)))
    if cut := [f"{word!r} into {tokens}" for word, tokens in pieces.items() if len(tokens) > 1]:
        message += f". The built-in tokenizer cuts {_listed(cut)}: give single tokens, or your own tokenizer="
    return message


def match_seeds(
    numbers: Mapping[str, int], positive: SeedWords, negative: SeedWords, neutral: Iterable[str], outside: np.ndarray
) -> Seeds:
    """Find the seeds among a graph's words. A side may go without them if the `outside` field has its sign."""
    given = {
        "positive": weighted_words(positive, "positive"),
        "negative": weighted_words(negative, "negative"),
        "neutral": dict.fromkeys(word_list(neutral, "neutral"), 0.0),
    }
    sides = {
        name: {word if word in numbers else as_token(word): weight for word, weight in seeds.items()}
        for name, seeds in given.items()
    }
    for first, second in combinations(sides, 2):
        if shared := sorted(sides[first].keys() & sides[second].keys()):
            listed = _listed(list(map(repr, shared)))
            raise ValueError(f"these seeds are in both the {first} and the {second} list: {listed}")

    labels, strengths, outside = np.zeros(len(numbers), np.float32), np.ones(len(numbers)), outside.astype(np.float32)
    for name, label in (("positive", 1), ("negative", -1), ("neutral", 0)):
        found = {numbers[word]: weight for word, weight in sides[name].items() if word in numbers}
        if label and not found and not (label * outside > 0).any():
            cause = f"it lacks {_describe_missing(sides[name])}" if sides[name] else "none was given or found"
            raise ValueError(f"no {name} seed is in the graph: {cause}")
        rows = list(found)
        labels[rows], strengths[rows], outside[rows] = label, list(found.values()), 0
    strengths[labels != 0] /= strengths[labels != 0].max(initial=0)
    if missing := [word for seeds in sides.values() for word in seeds if word not in numbers]:
        warnings.warn(f"these seeds are not in the graph: {_describe_missing(missing)}", stacklevel=3)
    return Seeds(labels, strengths, outside, missing)
