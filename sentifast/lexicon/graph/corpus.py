"""The links between a corpus's own words, with no dictionary."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from sentifast.arguments import check_number
from sentifast.lexicon import english
from sentifast.lexicon.graph import formation, links
from sentifast.lexicon.graph.conjunctions import Grammar, joined_pairs
from sentifast.lexicon.scope import flags
from sentifast.text import Tokens, fold

# Fitted, like the weights of WordNet's links, to words that the General Inquirer does not list.
JOINER_WEIGHTS = {"and": 1.0, "but": 1.1, "or": 0.66, ",": 0.15}
FORMATION_WEIGHT = 0.7


def content_words(tokens: Tokens, grammar: Grammar, min_count: int | None) -> tuple[list[str], np.ndarray]:
    """The words that may carry polarity, commonest first, and each id's number among them or -1."""
    check_number("min_count", min_count, 1, integer=True, others=(None,))
    counts = tokens.frequencies(1)
    counts[flags(tokens, (*grammar.function_words(), *grammar.fillers))[:-1]] = 0
    least = min_count or max(1, round((len(tokens.ids) / 200_000) ** 0.5))
    numbers = np.full(len(counts), -1)
    words: dict[str, int] = {}
    for at in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= least)].tolist():
        if (word := tokens.words[at])[:1].isalpha() and "'" not in word:
            numbers[at] = words.setdefault(fold(word), len(words))
    return list(words), numbers


def corpus_links(tokens: Tokens, grammar: Grammar, min_count: int | None) -> tuple[list[str], sparse.csr_array]:
    """The linked words and their adjacency."""
    words, numbers = content_words(tokens, grammar, min_count)
    n = len(words)
    joiners = {"and": grammar.and_words, "but": grammar.but_words, "or": grammar.or_words, ",": (",",)}
    total = sparse.csr_array((n, n), dtype=np.float32)
    for kind, weight in JOINER_WEIGHTS.items():  # that a pair occurs says much, and how often says little more
        total += weight * joined_pairs(tokens, numbers, n, joiners[kind], kind == "but", grammar).sign()
    # Common words stand beside a conjunction by chance.
    counts = np.bincount(numbers + 1, tokens.frequencies(1), n + 1)[1:]
    first, second = counts[links.row_numbers(total)], counts[total.indices]
    total.data *= (first * second) ** -0.12 * np.maximum(first, second) ** -0.28
    if total.nnz:  # a mean degree of 1 lets other links be weighed against these in a corpus of any size
        total.data *= np.count_nonzero(np.diff(total.indptr)) / np.abs(total.data).sum(dtype=float)
    if grammar.is_english:
        total += FORMATION_WEIGHT * links.undirected(links.joined(_word_formation(words), n))
    linked = np.diff(total.indptr) > 0
    return [word for word, kept in zip(words, linked.tolist(), strict=True) if kept], total[linked][:, linked]


def _word_formation(words: list[str]) -> Iterator[formation.Links]:
    numbers = {word: number for number, word in enumerate(words)}
    bases = (next((numbers[base] for base, _ in english.base_forms(word) if base in numbers), -1) for word in words)
    yield formation.linked(1, enumerate(bases))
    yield formation.linked(1.1, formation.suffixed(numbers, english.SUFFIXES + english.DERIVING_SUFFIXES))
    yield formation.linked(-1.4, formation.suffixed(numbers, english.NEGATING_SUFFIXES))
    yield formation.linked(-0.7, formation.prefixed(numbers, english.NEGATING_PREFIXES + english.LATIN_PREFIXES))
