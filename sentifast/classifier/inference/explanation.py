"""Why one text got its label."""

import os
import sys
from collections import defaultdict
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from sentifast import highlight
from sentifast.classifier.inference.contributions import contributions
from sentifast.classifier.inference.model import LinearModel
from sentifast.text import Tokenizer, encode

TERMS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Explanation:
    """`baseline` plus the weights of `terms` is `score`, the log-odds of the class `toward`.

    With more than two classes, `score` is that class's logit less the mean of the others'.
    """

    text: str
    label: Any  # the prediction, or None for a blank or unknown text
    probability: float  # of the likeliest class
    toward: Any  # the class that positive weights favour
    score: float
    baseline: float
    terms: list[tuple[str, float]]  # each word and phrase with its weight, strongest first
    spans: list[highlight.Span]  # start and end in `text` of each token, with its share of those weights

    def _heading(self) -> str:
        if self.label is None:
            return "no label: too few of the text's words are known"
        return f"{self.label} ({self.probability:.0%}); positive weights favour {self.toward}"

    def __repr__(self) -> str:
        parts, rest = self.terms[:TERMS_SHOWN], self.terms[TERMS_SHOWN:]
        if rest:
            parts.append((f"({len(rest)} more)", sum(weight for _, weight in rest)))
        lines = (f"{weight:+8.3f}  {term}" for term, weight in [*parts, ("(baseline)", self.baseline)])
        return highlight.printable("\n".join([self._heading(), *lines]))

    def to_ansi(self) -> str:
        """The text in colour, for a terminal."""
        return highlight.to_ansi(self.text, self.spans)

    def __str__(self) -> str:
        return f"{self.to_ansi()}\n{self!r}" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else repr(self)

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self._heading())}</b></p>{highlight.to_html(self.text, self.spans)}"


def _token_shares(uses: np.ndarray, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Share each term's weight equally among its uses, and among the tokens of each use."""
    shares = np.zeros(uses.shape[1])
    for length, column in enumerate(uses, 1):
        ends = np.flatnonzero(np.isin(column, terms))
        used = terms.searchsorted(column[ends])
        for back in range(length):
            shares[ends - back] += weights[used] / (np.bincount(used)[used] * length)
    return shares


def split_score(
    model: LinearModel, text: str | list[str], toward: int, tokenizer: Tokenizer | None
) -> tuple[float, list[tuple[str, float]], list[highlight.Span]]:
    """The `baseline`, `terms` and `spans` of an Explanation. A term that a prior knows too is listed once."""
    baseline = 0.0
    by_term: defaultdict[str, float] = defaultdict(float)
    by_place: defaultdict[tuple[int, int], float] = defaultdict(float)
    texts = [text] if tokenizer is None else encode([text], tokenizer=tokenizer, punctuation=True)
    for part in contributions(model, texts, 1):
        index, weights = part.model.index, part.logits[:, toward]
        baseline += float(part.baseline[toward])
        for name, weight in zip(index.names(part.terms), weights.tolist(), strict=True):
            by_term[name] += weight
        reading = index.reader.read([text], tokenizer=tokenizer, n_threads=1, locate=True)
        assert reading.starts is not None and reading.ends is not None
        shares = _token_shares(index.uses(reading), part.terms, weights)
        for start, end, share in zip(reading.starts.tolist(), reading.ends.tolist(), shares.tolist(), strict=True):
            by_place[start, end] += share
    terms = sorted(by_term.items(), key=lambda term: -abs(term[1]))
    spans = [(start, end, weight) for (start, end), weight in sorted(by_place.items()) if start < end and weight]
    return baseline, terms, spans
