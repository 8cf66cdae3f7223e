"""What a set of texts praises and complains about."""

import string
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from sentifast.classifier.inference.contributions import Contributions
from sentifast.classifier.inference.term_index import NEGATED_PREFIX
from sentifast.text import Vocabulary

MIN_PHRASE_TEXTS = 2  # a phrase of one text is that writer's wording, not a theme
FUNCTION_WORDS = (  # the lists of a Language that hold them
    "function_words",
    "stop_words",
    "light_words",
    "fillers",
    "affirming",
    "and_words",
    "or_words",
    "but_words",
    "although_words",
    "clause_words",
)


class Term(NamedTuple):
    term: str
    weight: float  # what it adds to the class's log-odds, summed over the texts
    n_texts: int


class TopTerms(dict[Any, list[Term]]):
    """For each class, the terms that pull the texts towards it most."""

    def __init__(self, by_class: dict[Any, list[Term]], positive: int | None, negative: int | None) -> None:
        super().__init__(by_class)
        self._sides = {"pos_label": positive, "neg_label": negative}

    def _side(self, name: str) -> list[Term]:
        position = self._sides[name]
        if position is None:
            raise ValueError(f"labels such as {list(self)} do not tell praise from complaint; fit with {name}=")
        return list(self.values())[position]

    @property
    def praise(self) -> list[Term]:
        return self._side("pos_label")

    @property
    def complaints(self) -> list[Term]:
        return self._side("neg_label")


def _is_among(word_ids: np.ndarray, words: Iterable[str], vocabulary: Vocabulary) -> np.ndarray:
    return np.isin(word_ids, [vocabulary.words.find(word) for word in words if word in vocabulary])


def _can_stand_alone(part: Contributions) -> np.ndarray:
    """Which terms say something by themselves: "very small" and "not work" do; "it had" and "waste of" do not."""
    index = part.model.index
    language, vocabulary = index.language, index.ngrams.vocabulary
    words = index.word_ids(part.terms)
    n_words = (words >= 0).sum(axis=1)
    first, last = words[np.arange(len(words)), -n_words], words[:, -1]
    modifiers = {*language.negations, *language.degree_words}
    function_words = {word for kind in FUNCTION_WORDS for word in getattr(language, kind)}
    return (
        ((n_words == 1) | (part.n_texts >= MIN_PHRASE_TEXTS))
        & ~_is_among(words, [*string.punctuation, "<url>", "<user>"], vocabulary).any(axis=1)
        & ~_is_among(first, function_words - modifiers, vocabulary)
        & ~_is_among(last, function_words | modifiers, vocabulary)
    )


def _best_distinct(names: list[str], merits: np.ndarray, n: int) -> list[int]:
    """The positions of up to `n` terms by falling merit, none of which has all the words of another."""
    favourable = np.flatnonzero(merits > 0)
    chosen: dict[int, set[str]] = {}
    for position in favourable[np.argsort(-merits[favourable], kind="stable")].tolist():
        words = set(names[position].removeprefix(NEGATED_PREFIX).split(" "))
        if not any(words <= other or other <= words for other in chosen.values()):
            chosen[position] = words
        if len(chosen) == n:
            break
    return list(chosen)


def best_terms(parts: list[Contributions], n: int) -> list[list[Term]]:
    """For each class its `n` best terms. A term that a prior knows too is counted once, with both weights."""
    positions: dict[str, int] = {}
    listed = []
    for part in parts:
        rows = np.flatnonzero(_can_stand_alone(part))
        names = part.model.index.names(part.terms[rows])
        places = np.array([positions.setdefault(name, len(positions)) for name in names], np.intp)
        listed.append((part, rows, places))

    logits = np.zeros((len(positions), len(parts[0].baseline)))
    n_texts, strengths = np.zeros(len(positions), np.int64), np.zeros(len(positions))
    for part, rows, places in listed:
        logits[places] += part.logits[rows]
        n_texts[places] = np.maximum(n_texts[places], part.n_texts[rows])
        scales = part.model.scales[part.terms[rows]].astype(np.float64)
        strengths[places] = np.maximum(strengths[places], np.sqrt(np.abs(scales)))

    # By its total alone a common, plain word would win: a term must also weigh much each time that it is used.
    merits = logits * np.abs(logits) * (strengths / n_texts)[:, None]
    names = list(positions)
    return [
        [Term(names[i], float(weights[i]), int(n_texts[i])) for i in _best_distinct(names, class_merits, n)]
        for weights, class_merits in zip(logits.T, merits.T, strict=True)
    ]
