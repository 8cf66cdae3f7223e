"""The links between a corpus's own words, with no dictionary."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from sentifast.lexicon import english, formation, links
from sentifast.lexicon.conjunctions import Grammar, joined_pairs
from sentifast.lexicon.scope import flags
from sentifast.text import Tokens, fold

TOKENS_PER_COUNT = 2_000_000  # by default a word must occur once in so many tokens
K = dict(form=.6, comma=.15, fm=-.28, fr=-.12, orr=.66, neg=.7, inn=1)


def content_words(tokens: Tokens, grammar: Grammar, min_count: int | None) -> tuple[list[str], np.ndarray]:
    """The words that may carry polarity, commonest first, and each id's number among them or -1."""
    counts = tokens.frequencies()
    counts[flags(tokens, (*grammar.function_words(), *grammar.fillers))[:-1]] = 0
    least = max(1, round(len(tokens.ids) / TOKENS_PER_COUNT) if min_count is None else min_count)
    numbers = np.full(len(counts), -1)
    words: dict[str, int] = {}
    for at in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= least)].tolist():
        if (word := tokens.words[at])[:1].isalpha() and "'" not in word:
            numbers[at] = words.setdefault(fold(word), len(words))
    return list(words), numbers


def corpus_links(tokens: Tokens, grammar: Grammar, min_count: int | None) -> tuple[list[str], sparse.csr_array]:
    """The linked words and their adjacency. The weights were fitted like those of WordNet's links."""
    words, numbers = content_words(tokens, grammar, min_count)
    n = len(words)
    joins = [(grammar.and_words, False, 1.0), (grammar.but_words, True, 1.1), ((",",), False, K['comma'])]
    if grammar.is_english:
        joins.append((("or",), False, K['orr']))
    total = sparse.csr_array((n, n), dtype=np.float32)
    for joiners, contrast, weight in joins:  # that a pair occurs says much, and how often says little more
        total += weight * joined_pairs(tokens, numbers, n, joiners, contrast, grammar).sign()
    # Common words stand beside a conjunction by chance.
    counts = np.bincount(numbers + 1, tokens.frequencies(), n + 1)[1:]
    first, second = counts[links.row_numbers(total)], counts[total.indices]
    total.data *= (first * second) ** K['fr'] * np.maximum(first, second) ** K['fm']
    if total.nnz:  # a mean degree of 1 lets other links be weighed against these in a corpus of any size
        total.data *= np.count_nonzero(np.diff(total.indptr)) / np.abs(total.data).sum(dtype=float)
    if grammar.is_english:
        total += K['form'] * links.undirected(links.joined(_word_formation(words), n))
    linked = np.diff(total.indptr) > 0
    return [word for word, kept in zip(words, linked.tolist(), strict=True) if kept], total[linked][:, linked]


def _word_formation(words: list[str]) -> Iterator[formation.Links]:
    numbers = {word: number for number, word in enumerate(words)}
    bases = (next((numbers[base] for base, _ in english.base_forms(word) if base in numbers), -1) for word in words)
    yield formation.linked(1, enumerate(bases))
    yield formation.linked(1.1, formation.suffixed(numbers, english.SUFFIXES + english.DERIVING_SUFFIXES))
    yield formation.linked(-1.4, formation.suffixed(numbers, english.NEGATING_SUFFIXES))
    yield formation.linked(-K['neg'], formation.prefixed(numbers, english.NEGATING_PREFIXES))
    yield formation.linked(-K['neg']*K['inn'], formation.prefixed(numbers, english.LATIN_PREFIXES))
