"""Words that a corpus joins with "and" mostly share a polarity, and those joined with "but" differ."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sentifast.lexicon.graph import links
from sentifast.lexicon.graph.reading import flags
from sentifast.runtime import row_slices
from sentifast.text import Language, Reader, Tokens

CHUNK_TOKENS = 1 << 20  # short enough for the cache and for Ctrl-C
MAX_SKIPPED = 3  # fillers and negations between a conjunction and its word, as in "but not really very"
CONTEXT = 6  # tokens before a pair, in which a negation may govern it


class JoinedPairs(NamedTuple):
    """For each joiner, and each pair of words once: how many more times they agree than they differ."""

    and_: sparse.csr_array
    but: sparse.csr_array
    or_: sparse.csr_array
    comma: sparse.csr_array


class _Places(NamedTuple):
    """For each pair, the positions of its words, of their joiner, and of the start of the context."""

    start: np.ndarray
    left: np.ndarray
    joiner: np.ndarray
    right: np.ndarray


def joined_pairs(
    tokens: Tokens, numbers: np.ndarray, n_words: int, language: Language, n_threads: int | None
) -> JoinedPairs:
    """The pairs of words on either side of a conjunction or a comma. `numbers[id]` is a token's word, or -1."""
    finder = _PairFinder(tokens, numbers, language, n_threads)
    found = [finder.links(tokens.take(slice(*rows))) for rows in row_slices(tokens.offsets, CHUNK_TOKENS)]
    kinds, sources, targets, signs = np.concatenate([np.empty((4, 0), np.int32), *found], axis=1)
    masks = (kinds == kind for kind in range(len(JoinedPairs._fields)))
    matrices = (links.matrix(sources[mask], targets[mask], signs[mask], (n_words, n_words)) for mask in masks)
    return JoinedPairs(*map(links.without_loops, matrices))


class _PairFinder:
    """Tables of what each id is. The last entry of each answers for the id -1."""

    def __init__(self, tokens: Tokens, numbers: np.ndarray, language: Language, n_threads: int | None) -> None:
        joiners = JoinedPairs(and_=language.and_words, but=language.but_words, or_=language.or_words, comma=[","])
        self.kind = np.full(len(tokens.words) + 1, -1, np.int8)
        for kind, words in enumerate(joiners):
            self.kind[flags(tokens, words)] = kind
        self.is_joiner, self.is_comma, self.is_but = self.kind >= 0, flags(tokens, [","]), flags(tokens, joiners.but)
        self.is_negation = flags(tokens, " ".join(language.negations).split())
        self.is_affirming = flags(tokens, language.affirming)
        self.is_skipped = self.is_negation | flags(tokens, language.fillers)
        self.numbers = np.append(numbers.astype(np.int32), np.int32(-1))
        # Links join the written words, which an idiom would replace.
        self.reader, self.n_threads = Reader(language.replace(idioms={}), tokens.words), n_threads

    def links(self, chunk: Tokens) -> np.ndarray:
        """A column for each pair: its kind of joiner, its lower and its higher word, and its sign."""
        ids = np.append(chunk.ids, np.int32(-1))  # a position just outside the chunk holds no word
        places = self._places(ids, chunk.offsets)
        is_but = self.is_but.take(ids[places.joiner])
        left_negated, right_negated, is_additive = self._negations(ids, places, chunk)
        # "good but slow" and "good and not slow" differ. "not great but good" and "not only good but fast" agree,
        # and so does "not warm and witty", whose negation may govern both words.
        differ = np.where(is_but & ~is_additive, left_negated == right_negated, right_negated & ~left_negated)
        first, second = self.numbers.take(ids[places.left]), self.numbers.take(ids[places.right])
        kinds, signs = self.kind.take(ids[places.joiner]), np.where(differ, -1, 1)
        return np.array([kinds, np.minimum(first, second), np.maximum(first, second), signs], np.int32)

    def _places(self, ids: np.ndarray, offsets: np.ndarray) -> _Places:
        joiner = np.flatnonzero(self.is_joiner.take(ids))
        left, right = joiner - 1 - self.is_comma.take(ids[joiner - 1]), joiner + 1
        for _ in range(MAX_SKIPPED):
            right += self.is_skipped.take(ids[right])
        are_words = np.flatnonzero((self.numbers.take(ids[left]) >= 0) & (self.numbers.take(ids[right]) >= 0))
        left, joiner, right = left[are_words], joiner[are_words], right[are_words]
        document = np.searchsorted(offsets, joiner, side="right") - 1
        start = np.maximum(left - CONTEXT, offsets[document])
        in_one_document = (left >= start) & (right < offsets[document + 1])
        return _Places(*(positions[in_one_document] for positions in (start, left, joiner, right)))

    def _negations(self, ids: np.ndarray, places: _Places, chunk: Tokens) -> np.ndarray:
        """For each pair: whether its left word is negated, whether its right is, and whether "not only" leads it.

        Few pairs have a negation near them, so only those are read, each with its context as a short document.
        """
        negations = np.flatnonzero(self.is_negation.take(ids))
        near = np.flatnonzero(np.searchsorted(negations, places.start) < np.searchsorted(negations, places.right))
        start, left, right = places.start[near], places.left[near], places.right[near]
        lengths = right + 1 - start
        offsets = np.append(0, np.cumsum(lengths))
        shift = offsets[:-1] - start  # from a position in the chunk to that in its passage
        passages = ids[np.arange(offsets[-1]) - shift.repeat(lengths)]
        reading = self.reader.read(Tokens(passages, offsets, chunk.words, punctuation=True), n_threads=self.n_threads)
        negated = np.zeros(len(passages), bool)
        negated[offsets[:-1].repeat(np.diff(reading.tokens.offsets)) + reading.origins] = reading.negated

        not_only = np.append(-1, negations[self.is_affirming.take(ids[negations + 1])])
        last_not_only = not_only[np.searchsorted(not_only, left) - 1]
        result = np.zeros((3, len(places.start)), bool)
        result[:, near] = negated[left + shift], negated[right + shift], last_not_only >= start
        return result
