"""`aspects`: each mention of a thing, with the sentiment of its own clause."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from sentifast.analysis.aspects.discovery import find_aspects
from sentifast.analysis.aspects.terms import TermFinder, as_groups, term_finder
from sentifast.analysis.sides import LABELS, NEUTRAL, Sides, sides_of
from sentifast.columns import Columns, nullable
from sentifast.shards import is_dask
from sentifast.text import Reading, Tokens, fill_missing

TEXTS_AT_ONCE = 10_000
TOKENS_BEFORE, TOKENS_AFTER = 4, 5  # of its clause, those that speak of a mention itself
# `python -m bench.tune.aspects` refits these three.
CLAUSE_SHARE = 0.6  # of a mention's score; the rest comes from its statement
LEANING = 0.05  # what people mention with no complaint, they more often like
LEAST_SIDED = 0.15  # a score nearer to 0 is neutral


class Mentions(Columns):
    """A row for each mention, in the order of the texts.

    row: The text's position among the texts.
    aspect: The name of the thing that it mentions.
    label, score: What the text says of it, as in `analyze`.
    start, end: The place of the quote that says so: `texts[row][start:end]`.
    """


class Passages(NamedTuple):
    """For each mention, the first and the last of some tokens around it."""

    first: np.ndarray
    last: np.ndarray

    def places(self, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
        assert reading.starts is not None and reading.ends is not None
        return reading.starts[self.first], reading.ends[self.last]


class Verdicts(NamedTuple):
    score: np.ndarray
    is_known: np.ndarray
    is_opinion: np.ndarray


def aspects(
    texts: Any,
    aspects: Iterable[str] | Mapping[str, Iterable[str]] | None = None,
    model: Any = None,
    *,
    n_threads: int | None = None,
) -> Mentions:
    """What the texts are about, and whether each mention is praise or a complaint.

    `aspects` is None to find them in English texts, a list of terms, or {name: terms}. `model` is as in `analyze`.
    """
    if is_dask(texts) or isinstance(texts, Tokens):
        raise TypeError("aspects quotes the texts by their row, so it needs them as strings in memory")
    sides, texts = sides_of(model), fill_missing(texts)[0]
    if aspects is None:
        aspects = find_aspects(texts, model, n_threads=n_threads)
    finder = term_finder(as_groups(aspects), sides.language)
    firsts = range(0, max(len(texts), 1), TEXTS_AT_ONCE)
    parts = [_mentions(texts[first : first + TEXTS_AT_ONCE], first, finder, sides, n_threads) for first in firsts]
    whole = Mentions({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    whole.update(aspect=nullable(whole.aspect), label=nullable(whole.label, are_strings=True))
    return whole


def _mentions(texts: list[Any], first_row: int, finder: TermFinder, sides: Sides, n_threads: int | None) -> Mentions:
    texts = [text if isinstance(text, str) else " ".join(text) for text in texts]
    reading = finder.reader.read(texts, n_threads=n_threads, locate=True)
    aspect_of_token = finder.aspect_of_word[reading.tokens.ids]
    at = np.flatnonzero(aspect_of_token >= 0)
    rows = reading.tokens.offsets.searchsorted(at, side="right") - 1
    clause, statement = _around(at, reading.clauses), _around(at, _statements(reading, finder))
    nearby = Passages(np.maximum(clause.first, at - TOKENS_BEFORE), np.minimum(clause.last, at + TOKENS_AFTER))

    near, far = (_judge(texts, rows, reading, passages, sides, n_threads) for passages in (nearby, statement))
    is_known = near.is_known | far.is_known
    score = np.minimum(CLAUSE_SHARE * near.score + (1 - CLAUSE_SHARE) * far.score + LEANING * is_known, 1)
    side = NEUTRAL + np.sign(score).astype(int) * (np.abs(score) >= LEAST_SIDED)
    # In "the pasta, the wine and the view were superb", the first clause is no quote for anything.
    quote = Passages(*np.where(near.is_opinion | (side == NEUTRAL), clause, statement))
    start, end = quote.places(reading)
    return Mentions(
        row=first_row + rows,
        aspect=finder.names[aspect_of_token[at]],
        label=np.where(is_known, np.array(LABELS, object)[side], np.array(None)),
        score=score,
        start=start,
        end=end,
    )


def _statements(reading: Reading, finder: TermFinder) -> np.ndarray:
    """Each token's statement: its sentence, cut where "but" or "although" sets one part against another."""
    clauses, ids = reading.clauses, reading.tokens.ids
    first_tokens = np.flatnonzero(np.diff(clauses, prepend=-1))
    concedes = finder.is_although[ids[first_tokens]]
    is_new = finder.is_but[ids[first_tokens]] | concedes | (np.diff(reading.sentences[first_tokens], prepend=-1) > 0)
    is_new[1:] |= concedes[:-1]
    return np.cumsum(is_new)[clauses]


def _around(at: np.ndarray, passage_of_token: np.ndarray) -> Passages:
    """The whole passages that hold the tokens `at`."""
    own = passage_of_token[at]
    return Passages(passage_of_token.searchsorted(own), passage_of_token.searchsorted(own, side="right") - 1)


def _judge(
    texts: list[str], rows: np.ndarray, reading: Reading, passages: Passages, sides: Sides, n_threads: int | None
) -> Verdicts:
    """Each passage is read once, however many mentions it holds."""
    is_new = (np.diff(passages.first, prepend=-1) != 0) | (np.diff(passages.last, prepend=-1) != 0)
    places = zip(*(column[is_new].tolist() for column in (rows, *passages.places(reading))), strict=True)
    score, by_side, is_known = sides.judge([texts[row][start:end] for row, start, end in places], n_threads)
    is_opinion = is_known & (by_side.argmax(axis=0) != NEUTRAL)
    passage_of_mention = np.cumsum(is_new) - 1
    return Verdicts(score[passage_of_mention], is_known[passage_of_mention], is_opinion[passage_of_mention])
