"""Finding given words among tokens, and the tokens that a negation governs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sentifast.kernels.spin_layout import cuts
from sentifast.text import Tokens, encode, fold

CLAUSE_MARKS = tuple('.,;:!?()"')
CHUNK_TOKENS = 1 << 21


def word_list(words: Iterable[str], name: str) -> tuple[str, ...]:
    """The distinct words of a parameter, spelt as the tokenizer spells them."""
    if isinstance(words, str | bytes):
        raise ValueError(f"{name} must be a list of words, not a single string; write [{words!r}]")
    listed = list(words)
    for word in listed:
        if not isinstance(word, str):
            raise TypeError(f"{name} must hold strings, but holds {word!r}")
    return tuple(dict.fromkeys(fold(word.strip()) for word in listed))


def chunks(tokens: Tokens) -> Iterator[Tokens]:
    """Runs of whole documents, short enough for the cache and for Ctrl-C."""
    if len(tokens.ids) <= CHUNK_TOKENS:
        return iter([tokens])
    return (tokens.take(slice(first, last)) for first, last in pairwise(cuts(tokens.offsets, CHUNK_TOKENS)))


def flags(tokens: Tokens, words: Iterable[str]) -> np.ndarray:
    """Whether each id is one of these words. A last, false entry answers for the id -1."""
    table = np.zeros(len(tokens.words) + 1, bool)
    table[[tokens.words.find(word) for word in words]] = True
    table[-1] = False
    return table


def occurrences(tokens: Tokens, phrases: Iterable[str]) -> np.ndarray:
    """The sorted positions at which one of these words or phrases ends."""
    phrases = tuple(phrases)
    found = flags(tokens, phrases).take(tokens.ids)
    spelt = [tuple(map(tokens.words.find, parts)) for parts in _phrases(phrases)]
    if present := [ids for ids in spelt if min(ids) >= 0]:
        found[find_phrases(tokens, present)[1] - 1] = True
    return np.flatnonzero(found)


@lru_cache(maxsize=32)
def _phrases(texts: tuple[str, ...]) -> list[list[str]]:
    return [parts for parts in encode(texts, punctuation=True, n_threads=1).to_lists() if len(parts) > 1]


def find_phrases(tokens: Tokens, phrases: Sequence[tuple[int, ...]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The starts, ends and numbers of these runs of two or more ids: the longest at each place, with no overlap."""
    # A trie whose edges are keyed by node and id, walked from every likely start at once.
    n_ids, edges, finals = len(tokens.words) + 1, dict[int, int](), {}
    opens, follows = np.zeros((2, n_ids), bool)
    for number, phrase in enumerate(phrases):
        node = 0
        for word in phrase:
            node = edges.setdefault(node * n_ids + word + 1, len(edges) + 1)
        finals[node] = number
        opens[phrase[0]] = follows[phrase[1]] = True
    keys, children = np.array([*sorted(edges.items()), (2**62, 0)]).T
    numbers = np.full(len(edges) + 1, -1)
    numbers[list(finals)] = list(finals.values())

    starts = np.flatnonzero(opens.take(tokens.ids[:-1]) & follows.take(tokens.ids[1:]))
    limits = tokens.offsets[documents_of(tokens, starts) + 1]
    ends, found = np.zeros((2, len(starts)), int)
    walkers, at, nodes = np.arange(len(starts)), starts, np.zeros_like(starts)
    while len(walkers):
        wanted = nodes * n_ids + tokens.ids[at] + 1
        places = np.searchsorted(keys, wanted)
        nodes, at = np.where(keys[places] == wanted, children[places], 0), at + 1
        whole = numbers[nodes] >= 0
        ends[walkers[whole]], found[walkers[whole]] = at[whole], numbers[nodes[whole]]
        going = (nodes > 0) & (at < limits[walkers])
        walkers, at, nodes = walkers[going], at[going], nodes[going]
    kept = (ends > 0) & (starts >= np.maximum.accumulate(np.append(0, ends))[:-1])
    return starts[kept], ends[kept], found[kept]


def documents_of(tokens: Tokens, positions: np.ndarray) -> np.ndarray:
    return np.searchsorted(tokens.offsets, positions, side="right") - 1


def governed(tokens: Tokens, openers: np.ndarray, closers: np.ndarray, reach: int | None = None) -> np.ndarray:
    """Whether each token follows an opener, by at most `reach` tokens and before a closer or its document's end."""
    ends = np.minimum(
        tokens.offsets[documents_of(tokens, openers) + 1],
        np.append(closers, len(tokens.ids))[np.searchsorted(closers, openers, side="right")],
    )
    if reach is not None:
        ends = np.minimum(ends, openers + 1 + reach)
    ends[:-1] = np.minimum(ends[:-1], openers[1:] + 1)
    bounds = np.concatenate([[0], np.column_stack([openers + 1, ends]).ravel(), [len(tokens.ids)]])
    return np.repeat(np.arange(len(bounds) - 1) % 2 == 1, np.diff(bounds))
