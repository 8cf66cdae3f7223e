"""Matching a lexicon's entries in texts, and adding them up."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sentifast.columns import Columns
from sentifast.lexicon._tally import Adder
from sentifast.text import ENGLISH, Language, Reader, Tokenizer, Tokens, encode, fold

NEGATION_FACTOR = -0.75  # "not good" is less bad than "bad"

# A lexicon of format 1 holds no language. It was read by these rules, and so keeps its scores.
FORMAT_1_LANGUAGE = Language(
    negations=ENGLISH.negations,
    but_words=("but", "yet"),
    affirming=("only", "just", "merely", "doubt"),
    stop_words=ENGLISH.stop_words,
    inflections=ENGLISH.inflections,
    doubles_consonants=True,
    clause_marks=tuple(',;:()"'),
    negation_reach=4,
    before_but=1,
    after_but=1,
    respell=False,
)


class Tally(Columns):
    """For each text: its score, its numbers of positive matches, negative matches and words, and Σ|polarity|."""

    score: np.ndarray
    positive: np.ndarray
    negative: np.ndarray
    total: np.ndarray
    strength: np.ndarray


def entries_by_spelling(entries: Mapping[str, float]) -> dict[str, str]:
    """Each entry by its folded spelling. Of several, one that is already folded wins, and else the first."""
    by_spelling: dict[str, str] = {}
    for entry in entries:
        if (spelling := fold(entry)) == entry or spelling not in by_spelling:
            by_spelling[spelling] = entry
    return by_spelling


class Scorer:
    """A lexicon's entries, bound to a language. `polarities` and `entries` follow the ids of `reader.words`."""

    def __init__(self, polarities: Mapping[str, float], language: Language) -> None:
        by_spelling = entries_by_spelling(polarities)
        self.entries = list(by_spelling.values())
        self.polarities = np.fromiter(map(polarities.__getitem__, self.entries), float)
        self.reader = Reader(language, by_spelling, dictionary=True)
        self._adder = Adder(self.reader, self.polarities, NEGATION_FACTOR)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scorer, (dict(zip(self.entries, self.polarities.tolist(), strict=True)), self.reader.language)

    def score(self, texts: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> np.ndarray:
        return self._adder.add_up(self.reader.source(texts, tokenizer, n_threads), n_threads)["score"].copy()

    def tally(self, texts: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> Tally:
        sums = self._adder.add_up(self.reader.source(texts, tokenizer, n_threads), n_threads)
        return Tally({name: sums[name].copy() for name in Tally.__annotations__})

    def used(self, texts: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> set[str]:
        """The entries that these texts match, also those inside a longer phrase."""
        tokens = encode(texts, tokenizer=tokenizer, punctuation=True, n_threads=n_threads)
        words = np.flatnonzero(tokens.frequencies(n_threads))
        alone = Tokens(words, np.arange(len(words) + 1), tokens.words)
        counts = sum(self.reader.read(part, n_threads=n_threads).tokens.frequencies() for part in (tokens, alone))
        return {self.entries[word] for word in np.flatnonzero(counts).tolist()}
