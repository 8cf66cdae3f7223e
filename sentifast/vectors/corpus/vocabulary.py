"""Choose the words and phrases to model, in memory that does not grow with the corpus."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from sentifast.runtime import resolve_threads
from sentifast.shards.memory import Column, Store
from sentifast.text.ngrams import Ngrams
from sentifast.vectors.corpus.batches import DocumentBatch
from sentifast.vectors.corpus.terms import Terms
from sentifast.vectors.settings import Settings

PAPER_SKIP = 50
LONG_DOCUMENT = 100  # mean tokens from which function words cost more time than they add meaning
NOMINEES = 4  # each batch nominates this many terms for each place in the vocabulary
MIN_TALLY_LIMIT = 500_000
MIN_PHRASE_COUNT = 2  # in one batch
# max_features="auto" keeps the terms that occur this often, within these bounds on their number.
AUTO_MIN_COUNT, AUTO_MIN_TERMS, AUTO_MAX_TERMS = 20, 5000, 100_000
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


def _nominate(batch: DocumentBatch, *, n_terms: int, least: int, settings: Settings) -> _Tally:
    """A batch's `n_terms` most frequent terms and those that tie with them, as far as `least` allows."""
    tokens, (shortest, longest) = batch.documents, settings.ngram_range
    if longest == 1:
        frequencies = tokens.frequencies(settings.n_threads)
    else:
        ngrams, grams = Ngrams.learn(tokens, [MIN_PHRASE_COUNT] * (longest - 1), resolve_threads(settings.n_threads))
        frequencies = np.bincount(grams[grams >= ngrams.first_id(shortest)], minlength=len(ngrams))
    least = max(
        _least_of_top(frequencies, n_terms), min(least, _least_of_top(frequencies, AUTO_MIN_TERMS + PAPER_SKIP))
    )
    ids = np.flatnonzero(frequencies >= least)
    names = map(tokens.words.__getitem__, ids.tolist()) if longest == 1 else ngrams.names(ids)
    counts = Counter(dict(zip(names, frequencies[ids].tolist(), strict=True)))
    return _Tally(counts, max(8 * n_terms, MIN_TALLY_LIMIT), len(tokens), len(tokens.ids))


def _least_of_top(frequencies: np.ndarray, n: int) -> int:
    return max(int(np.partition(frequencies, -n)[-n]), 1) if n < len(frequencies) else 1


def _recount(batch: DocumentBatch, *, candidates: Terms, n_threads: int | None) -> np.ndarray:
    counts = candidates.count(batch.documents, None, n_threads)
    return np.bincount(counts.indices, counts.data, counts.n_columns)


def _ranked(counts: Mapping[str, float]) -> list[str]:
    return sorted(sorted(counts), key=counts.__getitem__, reverse=True)


def choose_terms(store: Store, batches: Column, settings: Settings) -> tuple[Terms, list[str]]:
    """The terms to keep and the words skipped, most frequent first and ties in alphabetical order."""
    is_auto = isinstance(settings.max_features, str)
    max_terms = AUTO_MAX_TERMS if isinstance(settings.max_features, str) else settings.max_features or 2**31
    n_top = PAPER_SKIP if isinstance(settings.skip_top, str) else settings.skip_top
    places = max_terms + n_top
    if len(batches) == 1:
        least = AUTO_MIN_COUNT if is_auto and n_top <= PAPER_SKIP else 1
        tally = store.sum(partial(_nominate, n_terms=places, least=least, settings=settings), batches)
        counts: Mapping[str, float] = tally.counts
    else:  # the tally misses a term's count in each batch that did not nominate it
        tally = store.sum(partial(_nominate, n_terms=NOMINEES * places, least=1, settings=settings), batches)
        candidates = Terms(_ranked(tally.counts)[: NOMINEES * places], settings.ngram_range)
        counts = {}
        if candidates.names:
            exact = store.sum(partial(_recount, candidates=candidates, n_threads=settings.n_threads), batches)
            counts = dict(zip(candidates.names, exact.tolist(), strict=True))
    ranked = _ranked(counts)

    skipped = ranked[:n_top]
    if settings.skip_top == "auto":
        is_long = tally.n_tokens >= LONG_DOCUMENT * tally.n_documents and len(ranked) > 2 * n_top
        skipped = [word for word in skipped if is_long and word in FUNCTION_WORDS]
    dropped = set(skipped)
    names = [name for name in ranked[:places] if name not in dropped][:max_terms]
    if is_auto:
        names[AUTO_MIN_TERMS:] = [name for name in names[AUTO_MIN_TERMS:] if counts[name] >= AUTO_MIN_COUNT]
    if not names:
        cause = "the documents hold no token" if settings.ngram_range[0] == 1 else "no phrase occurs twice"
        if ranked:
            cause = f"skip_top={settings.skip_top} skips all {len(ranked)} words"
        raise ValueError(f"empty vocabulary: {cause}")
    return Terms(names, settings.ngram_range), skipped
