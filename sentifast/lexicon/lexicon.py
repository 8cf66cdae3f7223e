"""A mapping from words to polarities that can score texts."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from sentifast import formats
from sentifast.arguments import check_number
from sentifast.lexicon.evidence import Evidence
from sentifast.lexicon.scoring import FORMAT_1_LANGUAGE, Scorer, Tally, entries_by_spelling
from sentifast.runtime import even_slices
from sentifast.shards.partitioned import is_dask, map_texts
from sentifast.storage import PathOrFile, Saveable
from sentifast.text import ENGLISH, Language, Tokenizer, as_language, fold

WORD_WORK = 128  # steps that adding a word to a dict is worth


class Lexicon(Saveable, Mapping[str, float]):
    """Words and their polarities in [-1, 1]. Look-ups ignore case.

    It reads texts by the rules of its `language`, English by default, and saves them with its words.
    """

    _kind: ClassVar[str] = "lexicon"
    _evidence: Evidence | None = None
    _last_other_scorer: Scorer | None = None

    def __init__(self, mapping: Mapping[str, float], language: Language | str | None = None) -> None:
        self._language = (
            mapping.language if language is None and isinstance(mapping, Lexicon) else as_language(language)
        )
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
    def _of(cls, words: list[str], polarities: Any, evidence: Evidence | None, language: Language = ENGLISH) -> Self:
        lexicon = cls({}, language)
        for first, last in even_slices(len(words), WORD_WORK):
            part = slice(first, last)
            lexicon._polarities.update(zip(words[part], np.asarray(polarities[part]).tolist(), strict=True))
        lexicon._evidence = evidence
        return lexicon

    @property
    def language(self) -> Language:
        return self._language

    @cached_property
    def scorer(self) -> Scorer:
        """The entries bound to the language, for code that scores parts of texts."""
        return Scorer(self._polarities, self._language)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return entries_by_spelling(self._polarities)

    def _scorer_for(self, negations: Iterable[str] | None, but_words: Iterable[str] | None) -> Scorer:
        if negations is None and but_words is None:
            return self.scorer
        own = None if self._language == ENGLISH else self._language
        language = as_language(own, negations=negations, but_words=but_words)
        if (scorer := self._last_other_scorer) is None or scorer.reader.language != language:
            scorer = self._last_other_scorer = Scorer(self._polarities, language)
        return scorer

    def _entry(self, word: str) -> str:
        if word in self._polarities:
            return word
        if isinstance(word, str) and fold(word) in self._by_spelling:
            return self._by_spelling[fold(word)]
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
        used = self.scorer.used(texts, tokenizer, n_threads)
        words = [word for word in self if word in used]
        return self._of(words, [self._polarities[word] for word in words], self._evidence, self._language)

    def tally(
        self,
        texts: Any,
        *,
        negations: Iterable[str] | None = None,
        but_words: Iterable[str] | None = None,
        tokenizer: Tokenizer | None = None,
        n_threads: int | None = None,
    ) -> Tally:
        """Each text's `score`, with its counts of `positive` and `negative` matches and its `total` of words.

        Each match has a value v: its polarity, times the weight that degree words and contrasts give it, times -0.75
        if a negation governs it. `strength` is Σ|v| and the score Σv / (Σ|v| + 1). `negations` and `but_words` replace
        those of the lexicon's language. For a Dask collection the result is lazy.
        """
        scorer = self._scorer_for(negations, but_words)
        if is_dask(texts):
            return map_texts(partial(scorer.tally, tokenizer=tokenizer, n_threads=n_threads), texts)
        return scorer.tally(texts, tokenizer, n_threads)

    def score(
        self,
        texts: Any,
        *,
        negations: Iterable[str] | None = None,
        but_words: Iterable[str] | None = None,
        tokenizer: Tokenizer | None = None,
        n_threads: int | None = None,
    ) -> np.ndarray:
        """Each text's score in (-1, 1). `tally` has the formula, and tells no match from a balance."""
        scorer = self._scorer_for(negations, but_words)
        if is_dask(texts):
            return map_texts(partial(scorer.score, tokenizer=tokenizer, n_threads=n_threads), texts)
        return scorer.score(texts, tokenizer, n_threads)

    def save_tsv(self, path: PathOrFile) -> None:
        formats.write_lexicon(path, self._polarities, "tsv")

    def save_vader(self, path: PathOrFile) -> None:
        """Write a lexicon file for VADER, whose scale runs from -4 to 4."""
        formats.write_lexicon(path, self._polarities, "vader")

    @classmethod
    def load_tsv(cls, path: PathOrFile, language: Language | str | None = None) -> Self:
        return cls(formats.read_lexicon(path, "tsv"), language)

    @classmethod
    def load_vader(cls, path: PathOrFile, language: Language | str | None = None) -> Self:
        return cls(formats.read_lexicon(path, "vader"), language)

    def _state(self) -> dict[str, Any]:
        return {
            "words": list(self),
            "polarities": np.fromiter(self._polarities.values(), float),
            "evidence": None if self._evidence is None else self._evidence.state(self),
            "language": self._language.state(),
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        language = Language.from_state(state["language"]) if "language" in state else FORMAT_1_LANGUAGE
        lexicon = cls(dict(zip(state["words"], state["polarities"].tolist(), strict=True)), language)
        if state["evidence"] is not None:
            lexicon._evidence = Evidence.from_state(state["evidence"], lexicon)
        return lexicon
