"""Why one text got its label."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from sentifast import highlight
from sentifast.classifier.contributions import against_the_rest, contributions
from sentifast.classifier.labels import class_position
from sentifast.text import Tokenizer, encode, fold

if TYPE_CHECKING:
    from sentifast.classifier.predictor import Predictor

PIECE = re.compile(r"<[^<>]*>|<?[^\s<]+|<")  # no built-in token crosses from one of these into the next
NEARBY = 12


@dataclass(frozen=True, repr=False)
class Explanation:
    """`baseline` plus the weights of `terms` is `score`, the log-odds of the class `toward`.

    With more than two classes, `score` is that class's logit less the mean of the others'.
    """

    text: str
    label: Any  # the prediction
    probability: float  # of `label`
    toward: Any  # the class that positive weights favour
    score: float
    baseline: float
    terms: list[tuple[str, float]]  # each word and phrase with its weight, strongest first
    spans: list[tuple[int, int, float]]  # start and end in `text` of each token, with its share of those weights

    def _heading(self) -> str:
        return f"{self.label} ({self.probability:.0%}); positive weights favour {self.toward}"

    def __repr__(self) -> str:
        rest = sum(weight for _, weight in self.terms[10:])
        parts = [*self.terms[:10], *([(f"({len(self.terms) - 10} more)", rest)] if self.terms[10:] else [])]
        lines = (f"{weight:+8.3f}  {term}" for term, weight in [*parts, ("(baseline)", self.baseline)])
        return "\n".join([self._heading(), *lines])

    def to_ansi(self) -> str:
        """The text in colour, for a terminal."""
        return highlight.to_ansi(self.text, self.spans)

    def __str__(self) -> str:
        return f"{self.to_ansi()}\n{self!r}" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else repr(self)

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self._heading())}</b></p>{highlight.to_html(self.text, self.spans)}"


def _locate(text: str, tokens: list[str], tokenizer: Tokenizer | None, punctuation: bool) -> Iterator[tuple[int, ...]]:
    """The number, start and end of each token that can be placed in the text.

    The tokenizer keeps no positions, so the text is tokenised again piece by piece.
    """
    pieces = list(PIECE.finditer(text))
    by_piece = encode([piece[0] for piece in pieces], tokenizer=tokenizer, punctuation=punctuation, n_threads=1)
    found, places = [], []
    for piece, words in zip(pieces, by_piece.to_lists(), strict=True):
        plain = fold(piece[0]) if piece[0].isascii() else "".join(fold(letter)[:1] or letter for letter in piece[0])
        cursor = 0
        for word in words:
            start = plain.find(word, cursor, cursor + len(word) + NEARBY)
            if start >= 0:
                cursor = end = start + len(word)
            else:  # spelt otherwise in the text, like an entity or a URL
                start, end = cursor, len(plain) if len(words) <= NEARBY else cursor
            found.append(word)
            places.append((piece.start() + start, piece.start() + end))
    cursor = 0
    for number, token in enumerate(tokens):
        if token in found[cursor : cursor + NEARBY]:
            cursor = found.index(token, cursor) + 1
            yield number, *places[cursor - 1]


def _token_weights(grams: np.ndarray, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Share each term's weight equally among its uses, and among the tokens of each use."""
    shares = np.zeros(len(grams))
    for length, column in enumerate(grams.T, 1):
        ends = np.flatnonzero(np.isin(column, terms))
        used = terms.searchsorted(column[ends])
        for back in range(length):
            shares[ends - back] += weights[used] / (np.bincount(used)[used] * length)
    return shares


def explain(predictor: "Predictor", text: str | list[str], label: Any) -> Explanation:
    model, classes = predictor.model, predictor.classes.tolist()
    own = encode([text], tokenizer=predictor.tokenizer, punctuation=model.punctuation, n_threads=1)
    tokens = predictor.encode(own)
    details = predictor.predict_details(tokens, n_threads=1)
    if label is not None:
        toward = class_position(predictor.classes, label, "label")
    elif len(classes) == 2 and predictor.positive is not None:
        toward = predictor.positive
    else:
        toward = classes.index(details.labels[0])

    is_known = details.known_share[0] > 0
    ids, _, logits = contributions(model, tokens if is_known else predictor.encode([[]]), 1)
    weights = logits[:, toward]
    baseline = float(against_the_rest(model.bias if is_known else model.prior)[toward])
    order = np.argsort(-np.abs(weights), kind="stable")
    terms = list(zip(model.index.names(ids[order]), weights[order].tolist(), strict=True))

    words = own.to_lists()[0]
    shares = _token_weights(model.index.find(tokens, 1), ids, weights).tolist()
    if isinstance(text, str):
        places = _locate(text, words, predictor.tokenizer, model.punctuation)
    else:
        text = " ".join(words)
        ends = np.cumsum([len(word) + 1 for word in words]).tolist()
        places = ((number, end - len(words[number]) - 1, end - 1) for number, end in enumerate(ends))
    spans = [(start, end, shares[number]) for number, start, end in places if start < end and shares[number]]
    score = baseline + float(weights.sum())
    return Explanation(
        text, details.labels[0], float(details.confidence[0]), classes[toward], score, baseline, terms, spans
    )
