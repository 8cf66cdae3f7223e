"""Links that English spelling gives away: kind and kindness agree, kind and unkind differ."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from sentifast.lexicon.english import MIN_STEM

Links = tuple[np.ndarray, np.ndarray, np.ndarray]


def linked(weight: float, pairs: Iterable[tuple[int, int]]) -> Links:
    """Sources, targets and weights. With a weight of 0 the pairs are not even looked for."""
    sources, targets = np.array(list(pairs) if weight else [], int).reshape(-1, 2).T
    return sources, targets, np.full(len(sources), weight)


def suffixed(numbers: Mapping[str, int], rules: tuple[tuple[str, str], ...]) -> Iterator[tuple[int, int]]:
    """Each word that is another with a suffix, and that other. The first rule that fits counts."""
    suffixes = tuple(suffix for suffix, _ in rules)
    for word in [word for word in numbers if word.endswith(suffixes)]:
        for suffix, replaced in rules:
            if word.endswith(suffix) and len(stem := word[: -len(suffix)]) >= MIN_STEM and stem + replaced in numbers:
                yield numbers[word], numbers[stem + replaced]
                break


def prefixed(numbers: Mapping[str, int], prefixes: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    for word in [word for word in numbers if word.startswith(prefixes)]:
        for prefix in prefixes:
            if word.startswith(prefix) and len(stem := word[len(prefix) :]) >= MIN_STEM and stem in numbers:
                yield numbers[word], numbers[stem]
