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
MIN_NOMINEE_COUNT = 2  # for the places that max_features="auto" may or may not fill
NO_LIMIT = 2**31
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

    def __add__(self, other: _Tally) -> _Tally:
        counts = self.counts.copy()
        counts.update(other.counts)
        if len(counts) > self.limit:
            counts = Counter(dict(counts.most_common(self.limit // 2)))
        return _Tally(counts, self.limit, self.n_documents + other.n_documents, self.n_tokens + other.n_tokens)


@dataclass(frozen=True)
class _Quota:
    """Take the terms that occur `min_count` times, but at least `fewest` and at most `most`, and all that tie."""

    fewest: int
    most: int
    min_count: int

    def choose(self, frequencies: np.ndarray) -> np.ndarray:
        def count_at(rank: int) -> int:
            return int(np.partition(frequencies, -rank)[-rank]) if rank < len(frequencies) else 0

        least = max(count_at(self.most), min(self.min_count, count_at(self.fewest)), 1)
        return np.flatnonzero(frequencies >= least)


def _nominate(batch: DocumentBatch, *, quota: _Quota, settings: Settings) -> _Tally:
    tokens, (shortest, longest) = batch.documents, settings.ngram_range
    if longest == 1:
        frequencies = tokens.frequencies(settings.n_threads)
        ids = quota.choose(frequencies)
        names = [tokens.words[word] for word in ids.tolist()]
    else:
        ngrams, grams = Ngrams.learn(tokens, [MIN_PHRASE_COUNT] * (longest - 1), resolve_threads(settings.n_threads))
        frequencies = np.bincount(grams[grams >= ngrams.first_id(shortest)], minlength=len(ngrams))
        ids = quota.choose(frequencies)
        names = ngrams.names(ids)
    counts = Counter(dict(zip(names, frequencies[ids].tolist(), strict=True)))
    return _Tally(counts, max(2 * quota.most, MIN_TALLY_LIMIT), len(tokens), len(tokens.ids))


def _recount(batch: DocumentBatch, *, candidates: Terms, n_threads: int | None) -> np.ndarray:
    counts = candidates.count(batch.documents, None, n_threads)
    return np.bincount(counts.indices, counts.data, counts.n_columns)


def _ranked(counts: Mapping[str, float]) -> list[str]:
    return sorted(sorted(counts), key=counts.__getitem__, reverse=True)


def _tally(store: Store, batches: Column, quota: _Quota, settings: Settings) -> _Tally:
    """Exact counts of the terms that the quota takes, and perhaps of others."""
    if len(batches) == 1:
        return store.sum(partial(_nominate, quota=quota, settings=settings), batches)
    wider = _Quota(NOMINEES * quota.fewest, NOMINEES * quota.most, MIN_NOMINEE_COUNT)
    tally = store.sum(partial(_nominate, quota=wider, settings=settings), batches)
    if tally.counts:  # it misses a term's count in each batch that did not nominate it
        candidates = Terms(_ranked(tally.counts)[: wider.most], settings.ngram_range)
        exact = store.sum(partial(_recount, candidates=candidates, n_threads=settings.n_threads), batches)
        tally.counts = Counter(dict(zip(candidates.names, exact.tolist(), strict=True)))
    return tally


def choose_terms(store: Store, batches: Column, settings: Settings) -> tuple[Terms, list[str]]:
    """The terms to keep and the words skipped, most frequent first and ties in alphabetical order."""
    if isinstance(settings.max_features, str):
        fewest, most = AUTO_MIN_TERMS, AUTO_MAX_TERMS
    else:
        fewest = most = settings.max_features or NO_LIMIT
    n_top = PAPER_SKIP if isinstance(settings.skip_top, str) else settings.skip_top
    tally = _tally(store, batches, _Quota(fewest + n_top, most + n_top, AUTO_MIN_COUNT), settings)
    ranked = _ranked(tally.counts)

    skipped = ranked[:n_top]
    if settings.skip_top == "auto":
        is_long = tally.n_tokens >= LONG_DOCUMENT * tally.n_documents and len(ranked) > 2 * n_top
        skipped = [word for word in skipped if is_long and word in FUNCTION_WORDS]
    dropped = set(skipped)
    names = [name for name in ranked[: most + n_top] if name not in dropped]
    names[fewest:] = [name for name in names[fewest:most] if tally.counts[name] >= AUTO_MIN_COUNT]
    if not names:
        cause = "the documents hold no token" if settings.ngram_range[0] == 1 else "no phrase occurs twice"
        if ranked:
            cause = f"skip_top={settings.skip_top} skips all {len(ranked)} words"
        raise ValueError(f"empty vocabulary: {cause}")
    return Terms(names, settings.ngram_range), skipped
