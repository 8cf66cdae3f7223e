"""A mapping from words to polarities that can score texts."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from sentifast import formats
from sentifast.arguments import check_number
from sentifast.lexicon import english, scoring
from sentifast.lexicon.evidence import Evidence
from sentifast.lexicon.scope import word_list
from sentifast.storage import Saveable, StrPath
from sentifast.text import NEGATIONS, Tokenizer, encode, fold


class Lexicon(Saveable, Mapping[str, float]):
    """Words and their polarities in [-1, 1]. Look-ups ignore case."""

    _kind: ClassVar[str] = "lexicon"
    _evidence: Evidence | None = None

    def __init__(self, mapping: Mapping[str, float]) -> None:
        self._polarities: dict[str, float] = {}
        for word, polarity in dict(mapping).items():
            try:
                is_sound = isinstance(word, str) and -1 <= polarity <= 1
            except TypeError:
                is_sound = False
            if not is_sound:
                raise ValueError(f"a lexicon maps words to numbers in [-1, 1], but has {word!r}: {polarity!r}")
            self._polarities[str(word)] = float(polarity)

    @classmethod
    def _of(cls, words: list[str], polarities: Any, evidence: Evidence | None) -> Self:
        lexicon = cls({})
        for first in range(0, len(words), 1 << 18):  # in slices, for Ctrl-C
            part = slice(first, first + (1 << 18))
            lexicon._polarities.update(zip(words[part], np.asarray(polarities[part]).tolist(), strict=True))
        lexicon._evidence = evidence
        return lexicon

    @cached_property
    def _matcher(self) -> scoring.Matcher:
        return scoring.Matcher(self._polarities)

    def _entry(self, word: str) -> str:
        if word in self._polarities:
            return word
        if isinstance(word, str) and fold(word) in self._matcher.spellings:
            return self._matcher.spellings[fold(word)]
        raise KeyError(word)

    def __getitem__(self, word: str) -> float:
        return self._polarities[self._entry(word)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._polarities)

    def __len__(self) -> int:
        return len(self._polarities)

    def __repr__(self) -> str:
        return f"<Lexicon: {len(self):,} words>"

    def _strongest(self, sign: int, topn: int) -> list[tuple[str, float]]:
        check_number("topn", topn, 0, integer=True)
        words, sizes = list(self), sign * np.fromiter(self._polarities.values(), float)
        return [(words[at], self[words[at]]) for at in np.argsort(-sizes, kind="stable")[:topn] if sizes[at] > 0]

    def most_positive(self, topn: int = 10) -> list[tuple[str, float]]:
        return self._strongest(1, topn)

    def most_negative(self, topn: int = 10) -> list[tuple[str, float]]:
        return self._strongest(-1, topn)

    @property
    def unreached(self) -> list[str]:
        """The words that score 0 because no path leads to them from a seed."""
        if self._evidence is None:
            return []
        reached = self._evidence.reached[self._evidence.rows(self)]
        return [word for word, is_reached in zip(self, reached.tolist(), strict=True) if not is_reached]

    def explain(self, word: str, topn: int | None = 10) -> list[tuple[str, float]]:
        """The neighbours that gave a word its sign, each with its signed share of the pull on it."""
        if self._evidence is None:
            raise ValueError("only a lexicon that a SpinModel induced knows its words' neighbours")
        check_number("topn", topn, 0, integer=True, others=(None,))
        return self._evidence.pulls(self._entry(word))[:topn]

    def table(self) -> dict[str, np.ndarray]:
        """Columns for `pandas.DataFrame`, from the most positive word down: `word` and `polarity`.

        An induced lexicon adds `reached`, and `stability`: the share of 16 random halves of the seeds that give the
        word the same sign.
        """
        columns = {"word": np.array(list(self), object), "polarity": np.fromiter(self._polarities.values(), float)}
        if self._evidence is not None:
            rows = self._evidence.rows(self)
            columns |= {"stability": self._evidence.stability[rows], "reached": self._evidence.reached[rows]}
        order = np.argsort(-columns["polarity"], kind="stable")
        return {name: column[order] for name, column in columns.items()}

    def restrict(self, texts: Any, *, tokenizer: Tokenizer | None = None, n_threads: int | None = None) -> Self:
        """The entries that occur in these texts, inflected or not."""
        used = self._matcher.used(encode(texts, tokenizer=tokenizer, punctuation=True, n_threads=n_threads))
        words = [word for word in self if word in used]
        return self._of(words, [self._polarities[word] for word in words], self._evidence)

    def tally(
        self,
        texts: Any,
        *,
        negations: Iterable[str] = NEGATIONS,
        but_words: Iterable[str] = english.BUT_WORDS,
        tokenizer: Tokenizer | None = None,
        n_threads: int | None = None,
    ) -> scoring.Tally:
        """Each text's `score`, with its counts of `positive` and `negative` matches and its `total` of words.

        Over the matched polarities v, `strength` is Σ|v| and the score Σv / (Σ|v| + 1). A negation multiplies those
        of the next four tokens, within its clause, by -0.75.
        """
        tokens = encode(texts, tokenizer=tokenizer, punctuation=True, n_threads=n_threads)
        rules = word_list(negations, "negations"), word_list(but_words, "but_words")
        return scoring.tally(tokens, self._matcher.match(tokens), self._polarities, *rules)

    def score(self, texts: Any, **options: Any) -> np.ndarray:
        """Each text's score in (-1, 1). `tally` has the formula and the options, and tells no match from a balance."""
        return self.tally(texts, **options).score

    def save_tsv(self, path: StrPath) -> None:
        formats.write_lexicon(path, self._polarities, "tsv")

    def save_vader(self, path: StrPath) -> None:
        """Write a lexicon file for VADER, whose scale runs from -4 to 4."""
        formats.write_lexicon(path, self._polarities, "vader")

    @classmethod
    def load_tsv(cls, path: StrPath) -> Self:
        return cls(formats.read_lexicon(path, "tsv"))

    @classmethod
    def load_vader(cls, path: StrPath) -> Self:
        return cls(formats.read_lexicon(path, "vader"))

    def _state(self) -> dict[str, Any]:
        return {
            "words": list(self),
            "polarities": np.fromiter(self._polarities.values(), float),
            "evidence": None if self._evidence is None else self._evidence.state(self),
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        lexicon = cls(dict(zip(state["words"], state["polarities"].tolist(), strict=True)))
        if state["evidence"] is not None:
            lexicon._evidence = Evidence.from_state(state["evidence"], lexicon)
        return lexicon
