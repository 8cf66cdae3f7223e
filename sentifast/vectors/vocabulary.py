"""Choose the words to model, in memory that does not grow with the corpus."""

from collections import Counter
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sentifast.shards.memory import Column, Store
from sentifast.text import Tokenizer, Vocabulary, fold
from sentifast.vectors.batches import Batch

PAPER_SKIP = 50
LONG_DOCUMENT = 100  # mean tokens from which function words cost more time than they add meaning
NOMINEES = 4  # each batch nominates this many words for each place in the vocabulary
# Frequency cannot tell "the" from "great" or "not", so skip_top="auto" drops only these.
FUNCTION_WORDS = frozenset(
    "a an the this that these those i me my we us our you your he him his she her it its it's they them their "  # noqa: SIM905
    "who which what when there am is are was were be been have has had do does did and or so as of to in on at by for "
    "from with about into out up one some all".split()
)


@dataclass
class _Tally:
    """Counts of the frequent words. Adding trims the rarest, so a tally stays within `limit` words."""

    counts: Counter[str]
    limit: int
    n_documents: int
    n_tokens: int

    def __add__(self, other: "_Tally") -> "_Tally":
        counts = self.counts + other.counts
        if len(counts) > self.limit:
            counts = Counter(dict(counts.most_common(self.limit // 2)))
        return _Tally(counts, self.limit, self.n_documents + other.n_documents, self.n_tokens + other.n_tokens)


def _nominate(batch: Batch, *, n_words: int, n_threads: int | None) -> _Tally:
    tokens = batch.documents
    frequencies = tokens.frequencies(n_threads)
    least = np.partition(frequencies, -n_words)[-n_words] if n_words < len(frequencies) else 1
    ids = np.flatnonzero(frequencies >= max(least, 1)).tolist()
    counts = Counter(dict(zip(map(tokens.words.__getitem__, ids), frequencies[ids].tolist(), strict=True)))
    return _Tally(counts, max(8 * n_words, 500_000), len(tokens), len(tokens.ids))


def _recount(batch: Batch, *, candidates: Vocabulary, n_threads: int | None) -> np.ndarray:
    columns = candidates.columns(batch.documents) + 1
    return np.bincount(columns, batch.documents.frequencies(n_threads), len(candidates) + 1)[1:]


def _ranked(counts: Mapping[str, float]) -> list[str]:
    return sorted(sorted(counts), key=counts.__getitem__, reverse=True)


def choose_words(
    store: Store, batches: Column, max_features: int | None, skip_top: int | str, n_threads: int | None
) -> tuple[list[str], list[str]]:
    """The words to keep and the words skipped, most frequent first and ties in alphabetical order."""
    n_top = PAPER_SKIP if isinstance(skip_top, str) else skip_top
    places, several = (max_features or 2**31) + n_top, len(batches) > 1
    nominate = partial(_nominate, n_words=NOMINEES * places if several else places, n_threads=n_threads)
    tally = store.sum(nominate, batches)
    ranked = _ranked(tally.counts)
    if several:  # the tally misses a word's count in each batch that did not nominate it
        ranked = ranked[: NOMINEES * places]
        exact = store.sum(partial(_recount, candidates=Vocabulary(ranked), n_threads=n_threads), batches)
        ranked = _ranked(dict(zip(ranked, exact.tolist(), strict=True)))

    skipped = ranked[:n_top]
    if skip_top == "auto":
        is_long = tally.n_tokens >= LONG_DOCUMENT * tally.n_documents and len(ranked) > 2 * n_top
        skipped = [word for word in skipped if is_long and word in FUNCTION_WORDS]
    dropped = set(skipped)
    words = [word for word in ranked[:places] if word not in dropped][:max_features]
    if not words:
        cause = f"skip_top={skip_top} skips all {len(ranked)} words" if ranked else "the documents hold no token"
        raise ValueError(f"empty vocabulary: {cause}")
    return words, skipped


def given_words(vocabulary: Any) -> list[str]:
    """A user's vocabulary as a list: from a sequence, a set, or a mapping of word to column."""
    if isinstance(vocabulary, str) or not isinstance(vocabulary, Collection):
        raise ValueError(f"vocabulary must be a list of words or a mapping of word to column, not {vocabulary!r}")
    if isinstance(vocabulary, Mapping):
        if set(vocabulary.values()) != set(range(len(vocabulary))):
            raise ValueError("vocabulary must map its words to the columns 0, 1, 2, … with no gap or repeat")
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    words = list(vocabulary)
    for position, word in enumerate(words):
        if not isinstance(word, str):
            raise ValueError(f"vocabulary must hold strings, but position {position} has {word!r}")
    if not words:
        raise ValueError("empty vocabulary: the vocabulary parameter holds no word")
    if len(set(words)) < len(words):
        raise ValueError(f"vocabulary repeats the word {Counter(words).most_common(1)[0][0]!r}")
    return (
        sorted(words) if isinstance(vocabulary, Set) and not hasattr(vocabulary, "mapping") else list(map(str, words))
    )


def _refuse_text(word: str, text: str) -> list[str]:
    raise ValueError(
        f"the vocabulary has {word!r}, which the built-in tokenizer never gives, since it ignores case; "
        "use lower-case words, or pass token lists or your own tokenizer="
    )


def matching_tokenizer(words: list[str], tokenizer: Tokenizer | None) -> Tokenizer | None:
    """`tokenizer`, or one that refuses raw text if the built-in one would miss some of `words` in silence."""
    cased = next((word for word in words if word.lower() != word and fold(word) != word), None)
    return partial(_refuse_text, cased) if cased and tokenizer is None else tokenizer
