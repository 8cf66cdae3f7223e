"""The links between a corpus's own words, with no dictionary."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from sentifast.arguments import check_number
from sentifast.lexicon.fitted import CorpusWeights
from sentifast.lexicon.graph import formation, links
from sentifast.lexicon.graph.conjunctions import joined_pairs
from sentifast.lexicon.graph.reading import flags, function_words
from sentifast.text import Language, Tokens, fold

SMALL_CORPUS = 200_000  # tokens; past this the default `min_count` grows as the root of their number


def _may_be_polar(token: str) -> bool:
    """Words, emoticons and emoji may. Numbers, lone marks and contractions do not."""
    if token[:1].isalnum():
        return token[0].isalpha() and "'" not in token
    return len(token) > 1 or not token.isascii()


class CorpusLinks:
    """Each kind of link in a corpus, found once, for any weights.

    `words` are those that may carry polarity: any of `wanted` that occur, and then the others, commonest first.
    """

    def __init__(
        self,
        tokens: Tokens,
        language: Language,
        min_count: int | None,
        n_threads: int | None,
        wanted: Iterable[str] = (),
    ) -> None:
        check_number("min_count", min_count, 1, integer=True, others=(None,))
        min_count = min_count or max(1, round((len(tokens.ids) / SMALL_CORPUS) ** 0.5))
        counts = tokens.frequencies(n_threads)
        is_function = flags(tokens, (*function_words(language), *language.fillers))[:-1]
        common = np.flatnonzero((counts >= min_count) & ~is_function)
        common = common[np.argsort(-counts[common], kind="stable")]
        kept = np.flatnonzero(flags(tokens, wanted)[:-1] & (counts > 0)).tolist()
        kept += [token for token in common.tolist() if _may_be_polar(tokens.words[token])]

        numbers: dict[str, int] = {}
        word_of_token = np.full(len(counts), -1)
        word_of_token[kept] = [numbers.setdefault(fold(tokens.words[token]), len(numbers)) for token in kept]
        self.words = list(numbers)
        self.counts = np.bincount(word_of_token + 1, counts, len(numbers) + 1)[1:]
        self.joined = joined_pairs(tokens, word_of_token, len(numbers), language, n_threads)

        bases = (language.base_forms(word) for word in self.words)
        self.inflected = formation.inflected(
            [next((numbers[b] for b, _ in forms if b in numbers), -1) for forms in bases]
        )
        self.suffixed = formation.suffixed(numbers, (*language.suffixes, *language.deriving_suffixes))
        self.negated_by_suffix = formation.suffixed(numbers, language.negating_suffixes)
        self.negated_by_prefix = formation.prefixed(numbers, (*language.negating_prefixes, *language.latin_prefixes))

    def adjacency(self, weights: CorpusWeights) -> sparse.csr_array:
        formed = (
            weights.inflection * self.inflected
            + weights.suffix * self.suffixed
            - weights.negating_suffix * self.negated_by_suffix
            - weights.negating_prefix * self.negated_by_prefix
        )
        return self._conjunctions(weights) + links.undirected(formed)

    def _conjunctions(self, weights: CorpusWeights) -> sparse.csr_array:
        # That a pair occurs says much, and how often says little more.
        pairs = (
            self.joined.and_.sign()
            + weights.but * self.joined.but.sign()
            + weights.or_ * self.joined.or_.sign()
            + weights.comma * self.joined.comma.sign()
        )
        # Common words stand beside a conjunction by chance.
        first, second = self.counts[links.row_numbers(pairs)], self.counts[pairs.indices]
        pairs.data *= (first * second) ** -weights.both_counts_power
        pairs.data *= np.maximum(first, second) ** -weights.larger_count_power
        # A mean degree of 1 lets other links be weighed against these in a corpus of any size.
        return links.with_mean_degree(links.undirected(pairs), 1)
