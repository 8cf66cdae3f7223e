"""Turn the places of quotes into their words."""

import re

import numpy as np

from sentifast.analysis.report.corpus import Corpus
from sentifast.targets import plain
from sentifast.text import ENGLISH

MAX_QUOTE_CHARACTERS = 280
N_QUOTES = 3  # for each aspect and side

_CONTROLS_AND_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f]|<br ?/?>")
_HALF_CHARACTERS = re.compile("[\ud800-\udfff]")


def whole_characters(text: str) -> str:
    """Replace the half of an emoji that a cut text may hold, since no file can."""
    return _HALF_CHARACTERS.sub("\ufffd", text)


def tidy(text: str, limit: int = MAX_QUOTE_CHARACTERS) -> str:
    """A text on one line, and cut short if it is long."""
    line = " ".join(_CONTROLS_AND_BREAKS.sub(" ", text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _as_quote(clause: str) -> str:
    """Without what tied the clause to the rest of its sentence."""
    line = tidy(clause)
    first, _, rest = line.partition(" ")
    return (rest if rest and first in (*ENGLISH.and_words, *ENGLISH.but_words) else line).rstrip(" ,;:(-–—")


def read_quotes(corpus: Corpus, candidates: np.ndarray) -> dict[tuple[int, int, int], str]:
    """The words of each candidate, by its row, start and end. Only one whole text is held at a time."""
    spans: dict[int, set[tuple[int, int]]] = {}
    for row, start, end in candidates[["row", "start", "end"]].tolist():
        spans.setdefault(row, set()).add((start, end))
    texts = corpus.texts_at(candidates["row"])
    return {(row, start, end): _as_quote(text[start:end]) for row, text in texts for start, end in spans[row]}


def choose_quotes(
    candidates: np.ndarray, words: dict[tuple[int, int, int], str], used: set[str]
) -> list[tuple[int, str]]:
    """The best few as (row, quote), no two alike. Those that `used` holds from other aspects go last."""
    distinct: dict[str, tuple[int, str]] = {}
    for row, start, end in candidates[["row", "start", "end"]].tolist():
        quote = words[row, start, end]
        distinct.setdefault(plain(quote).rstrip(".!"), (row, quote))
    chosen = sorted(distinct, key=used.__contains__)[:N_QUOTES]
    used.update(chosen)
    return [distinct[key] for key in chosen]
