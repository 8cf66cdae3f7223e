"""Seed words and an outside field, matched to a graph's words."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from sentifast.lexicon.scope import word_list

SeedWords = Iterable[str] | Mapping[str, float]


@dataclass(frozen=True)
class Seeds:
    labels: np.ndarray  # ±1 for a seed and 0 for other words
    strengths: np.ndarray  # the factor on a word's links: a seed's weight over the largest, and 0 if it is neutral
    outside: np.ndarray
    missing: list[str]


def _weighted(words: SeedWords, name: str) -> dict[str, float]:
    # A pandas Series of words is a list; one of numbers, indexed by word, gives weights.
    if not hasattr(words, "items") or (not isinstance(words, Mapping) and all(isinstance(x, str) for x in words)):
        return dict.fromkeys(word_list(words, name), 1.0)
    weights = {}
    for word, weight in words.items():
        if not (isinstance(weight, Real) and math.isfinite(weight)) or (name != "field" and weight <= 0):
            raise ValueError(f"{name} gives {word!r} the weight {weight!r}; it must be finite and, for a seed, above 0")
        weights[word_list([word], name)[0]] = float(weight)
    return weights


def _named(words: Iterable[str]) -> str:
    listed = list(words)
    return ", ".join(map(repr, listed[:20])) + (f" and {len(listed) - 20:,} more" if len(listed) > 20 else "")


def match_seeds(
    numbers: Mapping[str, int],
    positive: SeedWords,
    negative: SeedWords,
    neutral: Iterable[str],
    field: Mapping[str, float] | None,
) -> Seeds:
    if field is not None and not hasattr(field, "items"):
        raise TypeError("field must be a mapping from words to numbers")
    lists = {
        "positive": _weighted(positive, "positive"),
        "negative": _weighted(negative, "negative"),
        "neutral": dict.fromkeys(word_list(neutral, "neutral"), 0.0),
    }
    for first, second in (("positive", "negative"), ("positive", "neutral"), ("negative", "neutral")):
        if shared := sorted(lists[first].keys() & lists[second].keys()):
            raise ValueError(f"these seeds are in both the {first} and the {second} list: {_named(shared)}")

    labels, outside, strengths = np.zeros(len(numbers), np.float32), np.zeros(len(numbers)), np.ones(len(numbers))
    for word, value in _weighted({} if field is None else field, "field").items():
        if word in numbers:
            outside[numbers[word]] = value
    for (name, seeds), label in zip(lists.items(), (1, -1, 0), strict=True):
        rows = [numbers[word] for word in seeds if word in numbers]
        if label and not rows and not (label * outside > 0).any():
            raise ValueError(
                f"no {name} seed is in the graph: "
                + (f"it lacks {_named(seeds)}" if seeds else "none of that sign was given or found")
            )
        labels[rows], outside[rows] = label, 0
        strengths[rows] = [weight for word, weight in seeds.items() if word in numbers]
    strengths[labels != 0] /= strengths[labels != 0].max(initial=0)
    if missing := [word for seeds in lists.values() for word in seeds if word not in numbers]:
        warnings.warn(f"these seeds are not in the graph: {_named(missing)}", stacklevel=3)
    return Seeds(labels, strengths, outside.astype(np.float32), missing)
