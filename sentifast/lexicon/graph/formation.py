"""Links that spelling gives away: kind and kindness agree, kind and unkind differ.

Each function gives a matrix with a 1 from each formed word to the word that it is formed from.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from sentifast.lexicon.graph import links

MIN_STEM = 3


def _matrix(pairs: Iterable[tuple[int, int]], n_words: int) -> sparse.csr_array:
    sources, targets = np.array(list(pairs), int).reshape(-1, 2).T
    return links.matrix(sources, targets, 1, (n_words, n_words))


def inflected(bases: Sequence[int]) -> sparse.csr_array:
    """`bases` has the number of each word's base form, or -1."""
    return links.matrix(np.arange(len(bases)), bases, 1, (len(bases), len(bases)))


def suffixed(numbers: Mapping[str, int], rules: Sequence[tuple[str, str]]) -> sparse.csr_array:
    """A rule is a suffix and what it replaces. The first rule that fits counts."""
    suffixes, pairs = tuple(suffix for suffix, _ in rules), []
    for word in [word for word in numbers if word.endswith(suffixes)]:
        for suffix, replaced in rules:
            if word.endswith(suffix) and len(stem := word[: -len(suffix)]) >= MIN_STEM and stem + replaced in numbers:
                pairs.append((numbers[word], numbers[stem + replaced]))
                break
    return _matrix(pairs, len(numbers))


def prefixed(numbers: Mapping[str, int], prefixes: Sequence[str]) -> sparse.csr_array:
    prefixes, pairs = tuple(prefixes), []
    for word in [word for word in numbers if word.startswith(prefixes)]:
        for prefix in prefixes:
            if word.startswith(prefix) and len(stem := word[len(prefix) :]) >= MIN_STEM and stem in numbers:
                pairs.append((numbers[word], numbers[stem]))
    return _matrix(pairs, len(numbers))
