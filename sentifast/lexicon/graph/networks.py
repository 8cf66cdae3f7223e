"""The links between WordNet's words: the paper's networks G, GT and GTC, and a weighted one with more kinds."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from types import MappingProxyType

import numpy as np
from scipy import sparse

from sentifast.lexicon.fitted import LinkKinds, WordnetWeights
from sentifast.lexicon.graph import formation, links
from sentifast.lexicon.graph.conjunctions import joined_pairs
from sentifast.lexicon.graph.definitions import Definitions
from sentifast.lexicon.graph.lemmas import Lemmas
from sentifast.lexicon.graph.wordnet import ADJECTIVE, Wordnet
from sentifast.text import Language, Tokens

_FIELDS = {kind.name.replace("_", " ").strip(): kind.name for kind in fields(LinkKinds)}
LINK_WEIGHTS: Mapping[str, float] = MappingProxyType({kind: getattr(LinkKinds, _FIELDS[kind]) for kind in _FIELDS})
MAX_LINK_WEIGHT = 1e6

_THESAURUS = ("gloss", "synonym", "hypernym", "antonym")
PAPER_NETWORKS = {"G": ("gloss",), "GT": _THESAURUS, "GTC": (*_THESAURUS, "and", "but")}
# With no tagger, the paper's conjunctions join words that are more likely than not to be adjectives: 0.5 × 0.5.
MIN_ADJECTIVE_CHANCE = 0.25


def network_weights(network: str, link_weights: Mapping[str, float] | None) -> WordnetWeights:
    """The weights that the arguments of `from_wordnet` ask for."""
    if network == "full":
        for kind, weight in (link_weights or {}).items():
            if kind not in LINK_WEIGHTS or not 0 <= weight < MAX_LINK_WEIGHT:
                kinds = ", ".join(LINK_WEIGHTS)
                raise ValueError(f"link_weights has {kind!r}: {weight}; give 0 to 1e6 for any of: {kinds}")
        return WordnetWeights(**{_FIELDS[kind]: float(weight) for kind, weight in (link_weights or {}).items()})
    if network not in PAPER_NETWORKS:
        raise ValueError(f"network must be 'full', 'G', 'GT' or 'GTC', not {network!r}")
    if link_weights:
        raise ValueError("the paper's networks are unweighted; link_weights needs network='full'")
    nothing = dict.fromkeys(asdict(WordnetWeights()), 0.0)
    return WordnetWeights(**nothing | {_FIELDS[kind]: 1.0 for kind in PAPER_NETWORKS[network]})


class WordnetLinks:
    """Each kind of link between the single words of a WordNet, found once, for any weights.

    glosses: the definitions, and after them the examples.
    as_published: join only adjectives, and keep only the sign of each link.
    """

    def __init__(
        self,
        wordnet: Wordnet,
        glosses: Tokens,
        corpus: Tokens | None,
        language: Language,
        as_published: bool,
        n_threads: int | None,
    ) -> None:
        self.wordnet, self.as_published = wordnet, as_published
        self.lemmas = lemmas = Lemmas(wordnet, language)
        self.sense_pairs = {kind: _distinct(pairs) for kind, pairs in wordnet.sense_relations.items()}
        self.synset_pairs = [(kind, _distinct(pairs)) for kind, pairs in wordnet.synset_relations.items()]
        if not as_published:  # these links between two senses also join their synonyms
            spreading = [kind for kind in ("antonym", "derivation") if kind in self.sense_pairs]
            self.synset_pairs += [(kind, _distinct(wordnet.synsets[self.sense_pairs[kind]])) for kind in spreading]

        gloss_words = lemmas.of_tokens(glosses)
        definitions = glosses.take(slice(len(wordnet.definitions)))
        self.definitions = Definitions(definitions, gloss_words, len(lemmas), language, n_threads)
        in_glosses = joined_pairs(glosses, gloss_words, len(lemmas), language, n_threads)
        self.joined = {"gloss_conjunction": in_glosses.and_ + in_glosses.or_}
        if corpus is not None:
            in_corpus = joined_pairs(corpus, lemmas.of_tokens(corpus), len(lemmas), language, n_threads)
            self.joined |= {"and_": in_corpus.and_, "but": in_corpus.but, "comma": in_corpus.comma}

        self.inflected = formation.inflected(list(map(lemmas.base, lemmas.words)))
        self.suffixed = formation.suffixed(lemmas.numbers, (*language.suffixes, *language.deriving_suffixes))
        self.opposed = formation.suffixed(lemmas.numbers, language.negating_suffixes)
        self.opposed += formation.prefixed(lemmas.numbers, language.negating_prefixes)
        # WordNet knows "in" only as an inch and "it" only as a trade.
        self.is_linked = np.ones(len(lemmas), bool)
        self.is_linked[[lemmas.numbers[word] for word in language.stop_words if word in lemmas.numbers]] = False

    def adjacency(self, weights: WordnetWeights) -> sparse.csr_array:
        sense_weights = np.ones(len(self.wordnet.lemmas)) if self.as_published else self._sense_weights(weights)
        shape = len(self.lemmas), len(self.wordnet.parts)
        members = links.matrix(self.lemmas.of_sense, self.wordnet.synsets, sense_weights, shape)
        # Nearly every link runs from a word through one of its synsets, so one product makes them all.
        defined = self.definitions.links(weights, by_length=not self.as_published)
        from_synsets = self._between_synsets(weights) @ members.T + defined
        direct = self._between_senses(weights, sense_weights) + self._word_formation(weights)
        for kind, counts in self.joined.items():
            direct += getattr(weights, kind) * self._conjunctions(counts, weights)
        total = links.without_loops(links.scaled(links.undirected(members @ from_synsets + direct), self.is_linked))
        if self.as_published:
            return links.with_weights(total, np.sign(total.data))
        # A family such as correlate, correlation and correlative is linked in every way at once. At full weight such
        # a clique would set the transition, long before the polarity does.
        return links.with_weights(total, total.data / (1 + np.float32(weights.saturation) * np.abs(total.data)))

    def _sense_weights(self, weights: WordnetWeights) -> np.ndarray:
        """A rare sense, or one among many synonyms, says less about its word."""
        synsets = self.wordnet.synsets
        sizes = np.bincount(synsets[self.lemmas.of_sense >= 0], minlength=len(self.wordnet.parts)).clip(1)
        return (sizes**-weights.synset_size_power)[synsets] / (1 + self.wordnet.ranks)

    def _between_synsets(self, weights: WordnetWeights) -> sparse.csr_array:
        n_synsets = len(self.wordnet.parts)
        own = np.arange(n_synsets)
        # A synset links each pair of its words in both directions.
        lists: list[tuple[np.ndarray, ...]] = [(own, own, np.full(n_synsets, weights.synonym / 2))]
        for kind, pairs in self.synset_pairs:
            lists.append((*pairs.T, np.full(len(pairs), _signed(weights, kind))))
        return links.joined([entry for entry in lists if entry[-1].any()], n_synsets)

    def _between_senses(self, weights: WordnetWeights, sense_weights: np.ndarray) -> sparse.csr_array:
        lists = [
            (*self.lemmas.of_sense[pairs].T, _signed(weights, kind) * sense_weights[pairs].prod(axis=1))
            for kind, pairs in self.sense_pairs.items()
        ]
        return links.joined(lists, len(self.lemmas))

    def _word_formation(self, weights: WordnetWeights) -> sparse.csr_array:
        alike = weights.inflection * self.inflected + weights.suffix * self.suffixed
        return alike - weights.negating_affix * self.opposed

    def _conjunctions(self, counts: sparse.csr_array, weights: WordnetWeights) -> sparse.csr_array:
        """With no tagger, a pair counts by the chance that its words are of one part of speech."""
        first = self.lemmas.part_shares.take(links.row_numbers(counts), axis=0)
        second = self.lemmas.part_shares.take(counts.indices, axis=0)
        if self.as_published:
            sizes = first[:, ADJECTIVE] * second[:, ADJECTIVE] > MIN_ADJECTIVE_CHANCE
        else:
            sizes = np.einsum("ij,ij->i", first, second)
        return links.with_weights(counts, np.sign(counts.data) * sizes)


def _signed(weights: WordnetWeights, kind: str) -> float:
    return -weights.antonym if kind == "antonym" else getattr(weights, kind)


def _distinct(pairs: np.ndarray) -> np.ndarray:
    """Each pair once, whether the WordNet lists it in one direction or in both."""
    limit = int(pairs.max(initial=0)) + 1
    keys = np.sort(pairs.min(axis=1).astype(np.int64) * limit + pairs.max(axis=1))
    return np.column_stack(divmod(keys[np.diff(keys, prepend=-1) > 0], limit))
