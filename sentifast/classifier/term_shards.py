"""Learn a classifier's terms, and turn each shard of examples into rows of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from sentifast.classifier.examples import Examples, TrainingSet
from sentifast.classifier.inference import FLAT_CURVE, VERDICT_CURVE, TermIndex, TermRows
from sentifast.classifier.members.subset import LabelledTerms, TermShard
from sentifast.text import Language, Tokens, Vocabulary, encode

# In a large corpus rare phrases add nothing, and would push the model out of the processor's cache.
TOKENS_PER_COUNT = 2_000_000
MAX_MIN_COUNT = 5
MAX_MIN_COUNT_FOR_CLASSES = 3  # each class adds a weight to every term, so with many the count rises sooner
LEAST_LONG_COUNT = 2  # for phrases of three words or more

LEAST_TOKENS_FOR_VERDICT = 50  # in the mean text. A sentence or two has no ending that sums it up
SURVEYED_TOKENS = 12_000_000  # of a long stream, from which its terms are learnt
MIN_SURVEYED_COUNT = 3  # the rest of the stream will meet such a phrase again
LEAST_WEIGHT = 1e-20  # of a row, so that the SVM can divide by it


@dataclass(frozen=True)
class Terms:
    index: TermIndex
    labelled: LabelledTerms
    unlabeled: TermRows | None


def learn_terms(
    training: TrainingSet,
    unlabeled: Tokens | None,
    more_words: list[str],
    *,
    language: Language,
    max_ngram: int,
    n_threads: int,
) -> Terms:
    """The terms of the labelled and `unlabeled` texts and `more_words`, and the rows of both kinds of text."""
    n_classes, n_rows, n_tokens, total_weight = len(training.classes), 0, 0, 0.0
    surveyed: list[Tokens] = []
    for examples in training.store.fetch(training.shards):
        if n_tokens < SURVEYED_TOKENS:
            surveyed.append(examples.tokens)
        n_rows += len(examples.labels)
        n_tokens += len(examples.tokens.ids)
        total_weight += examples.weights.sum()

    corpus = reduce(Tokens.extend, surveyed if unlabeled is None else [*surveyed, unlabeled])
    least = _min_count(len(corpus.ids), n_classes) if len(surveyed) == len(training.shards) else MIN_SURVEYED_COUNT
    corpus = _over_own_words(corpus, more_words, n_threads)
    curve = VERDICT_CURVE if n_tokens >= LEAST_TOKENS_FOR_VERDICT * n_rows else FLAT_CURVE
    index, corpus_rows = TermIndex.learn(corpus, _by_length(least, max_ngram), language, n_threads, curve)
    starts = np.cumsum([0, *map(len, surveyed)])

    def shards(all_examples: Iterator[Examples]) -> Iterator[TermShard]:
        for number, examples in enumerate(all_examples):
            if number < len(surveyed):
                rows = _row_range(corpus_rows, starts[number], starts[number + 1])
            else:
                rows = index.rows(examples.tokens, n_threads)
            weights = np.maximum(examples.weights * (n_rows / total_weight), LEAST_WEIGHT).astype(np.float32)
            yield TermShard(rows, examples.labels, weights, examples.folds)

    # Without its fold, a subset must not keep the phrases that only the fold made frequent enough.
    least_rows = np.ones(len(index), np.float32)
    for length, count in enumerate(_by_length(_min_count(n_tokens, n_classes), max_ngram), 2):
        least_rows[index.ngrams.first_id(length) : len(index.ngrams)] = count
    column = training.store.keep(shards(training.store.fetch(training.shards)))
    terms_per_row = float(corpus_rows.offsets[starts[-1]] / starts[-1])
    labelled = LabelledTerms(training.store, column, n_classes, n_rows, index.n_words, terms_per_row, least_rows)
    return Terms(index, labelled, None if unlabeled is None else _row_range(corpus_rows, starts[-1], len(corpus)))


def _min_count(n_tokens: int, n_classes: int) -> int:
    """How often a phrase must occur to be a term."""
    for_size = min(1 + n_tokens // TOKENS_PER_COUNT, MAX_MIN_COUNT)
    for_classes = min(1 + n_tokens * n_classes // (2 * TOKENS_PER_COUNT), MAX_MIN_COUNT_FOR_CLASSES)
    return max(for_size, for_classes)


def _by_length(min_count: int, max_ngram: int) -> list[int]:
    """The least counts of pairs, of triples and so on."""
    return [min_count if length == 2 else max(min_count, LEAST_LONG_COUNT) for length in range(2, max_ngram + 1)]


def _over_own_words(tokens: Tokens, more_words: list[str], n_threads: int) -> Tokens:
    """The same texts over a vocabulary of just the words that they use, and `more_words`."""
    is_used = tokens.frequencies(n_threads) > 0
    if is_used.all() and all(word in tokens.words for word in more_words):
        return tokens
    words = [tokens.words[word] for word in np.flatnonzero(is_used).tolist()]
    return Vocabulary(encode([words, more_words]).words).encode(tokens)


def _row_range(rows: TermRows, first: int, last: int) -> TermRows:
    entries = slice(rows.offsets[first], rows.offsets[last])
    return replace(
        rows,
        offsets=rows.offsets[first : last + 1] - rows.offsets[first],
        terms=rows.terms[entries],
        emphasis=rows.emphasis[entries],
        n_tokens=rows.n_tokens[first:last],
    )
