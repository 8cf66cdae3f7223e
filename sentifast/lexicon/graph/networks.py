"""The links between WordNet's words: the paper's networks G, GT and GTC, and a weighted one with more kinds."""

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType

import numpy as np
from scipy import sparse

from sentifast.lexicon import english
from sentifast.lexicon.graph import links
from sentifast.lexicon.graph.conjunctions import Grammar, joined_pairs
from sentifast.lexicon.graph.formation import linked, prefixed, suffixed
from sentifast.lexicon.graph.wordnet import PARTS_OF_SPEECH, Wordnet
from sentifast.lexicon.scope import CLAUSE_MARKS, flags, governed, occurrences
from sentifast.text import Tokens, Vocabulary, encode, fold

# These weights, and the powers and factors below, were fitted to words of VADER's lexicon that the General
# Inquirer does not list. A weight is a size: the kind of link gives the sign.
LINK_WEIGHTS: Mapping[str, float] = MappingProxyType(
    {
        "gloss": 3.1,
        "synonym": 0.9,
        "hypernym": 0.33,
        "antonym": 1.0,
        "similar": 1.3,
        "also": 1.0,
        "usage": 1.0,
        "derivation": 0.75,
        "pertainym": 1.5,
        "inflection": 3.0,
        "suffix": 1.0,
        "negating affix": 0.6,
        "and": 0.12,
        "but": 0.33,
        "comma": 0.045,
        "gloss conjunction": 0.17,
    }
)
_THESAURUS = ("gloss", "synonym", "hypernym", "antonym")
PAPER_NETWORKS = {"G": ("gloss",), "GT": _THESAURUS, "GTC": (*_THESAURUS, "and", "but")}
# The share of a link between two senses that also passes between their synonyms.
_SPREAD = {"antonym": 0.4, "derivation": 0.6}
_NOUN, _ADJECTIVE = PARTS_OF_SPEECH.index("n"), PARTS_OF_SPEECH.index("a")


def kind_weights(network: str, link_weights: Mapping[str, float] | None) -> dict[str, float]:
    if network != "full" and network not in PAPER_NETWORKS:
        raise ValueError(f"network must be 'full', 'G', 'GT' or 'GTC', not {network!r}")
    if network != "full":
        if link_weights:
            raise ValueError("the paper's networks are unweighted; link_weights needs network='full'")
        return {kind: float(kind in PAPER_NETWORKS[network]) for kind in LINK_WEIGHTS}
    for kind, weight in (link_weights or {}).items():
        if kind not in LINK_WEIGHTS or not 0 <= weight < 1e6:
            raise ValueError(
                f"link_weights has {kind!r}: {weight}; give 0 to 1e6 for any of: {', '.join(LINK_WEIGHTS)}"
            )
    return {**LINK_WEIGHTS, **(link_weights or {})}


class Network:
    """The single-word lemmas of a WordNet, and their links. Unless `weighted`, only each link's sign is kept."""

    def __init__(self, wordnet: Wordnet, weights: Mapping[str, float], weighted: bool, grammar: Grammar) -> None:
        self.wordnet, self.weights, self.weighted, self.grammar = wordnet, weights, weighted, grammar
        lemmas = list(map(fold, wordnet.lemmas))
        self.words = sorted({lemma for lemma in lemmas if lemma and "_" not in lemma and " " not in lemma})
        self.n = len(self.words)
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.irregular = {fold(form): fold(lemma) for form, lemma in wordnet.irregular.items()}
        self.sense_words = np.array([self.numbers.get(lemma, -1) for lemma in lemmas], int)

        n_synsets, is_word = len(wordnet.parts), self.sense_words >= 0
        self.sense_weights = np.ones(len(lemmas))
        if weighted:  # rare senses, long lists of synonyms and names say less about a word
            sizes = np.bincount(wordnet.synsets[is_word], minlength=n_synsets).clip(1)[wordnet.synsets]
            is_name = np.array([lemma[:1].isupper() for lemma in wordnet.lemmas]) & wordnet.is_english
            self.sense_weights = (1 + wordnet.ranks) ** -0.53 * sizes**-0.42 * np.where(is_name, 0.66, 1)
        self.members = links.matrix(self.sense_words, wordnet.synsets, self.sense_weights, (self.n, n_synsets))
        uses = links.matrix(self.sense_words, wordnet.parts[wordnet.synsets], 1 / (1 + wordnet.ranks), (self.n, 4))
        self.parts = uses.toarray() / uses.sum(axis=1)[:, None]  # each word's share in each part of speech

    def adjacency(self, corpus: Tokens | None, n_threads: int | None) -> sparse.csr_array:
        glosses = encode(self.wordnet.glosses, punctuation=True, n_threads=n_threads)
        gloss_words = self._lemmatize(glosses)
        # Nearly every link runs from a word through one of its synsets, so one product makes them all.
        reached = self._synset_links() @ self.members.T + self._gloss_links(glosses, gloss_words)
        direct = [*self._sense_links(), *self._word_formation()]
        direct.append(
            self._conjunctions(
                glosses, gloss_words, "gloss conjunction", self.grammar.and_words + self.grammar.or_words
            )
        )
        if corpus is not None:
            corpus_words = self._lemmatize(corpus)
            for kind, joiners in (("and", self.grammar.and_words), ("but", self.grammar.but_words), ("comma", ",")):
                direct.append(self._conjunctions(corpus, corpus_words, kind, joiners))
        total = links.undirected(self.members @ reached + links.joined(direct, self.n))
        if self.wordnet.is_english:  # WordNet knows "in" only as an inch and "it" only as a trade
            silent = [self.numbers[word] for word in english.STOP_WORDS if word in self.numbers]
            total = links.without_loops(links.scaled(total, np.bincount(silent, minlength=self.n) == 0))
        return total if self.weighted else links.with_weights(total, np.sign(total.data))

    def _weight(self, kind: str) -> float:
        return -self.weights[kind] if kind == "antonym" else self.weights[kind]

    def _synset_links(self) -> sparse.csr_array:
        n = len(self.wordnet.parts)
        weighted_pairs = [(pairs, self._weight(kind)) for kind, pairs in self.wordnet.synset_relations.items()]
        for kind, share in _SPREAD.items():
            if self.weighted and kind in self.wordnet.sense_relations:
                pairs = self.wordnet.synsets[self.wordnet.sense_relations[kind]]
                weighted_pairs.append((pairs, share * self._weight(kind)))
        total = sparse.eye_array(n, dtype=np.float32, format="csr") * (self.weights["synonym"] / 2)
        for pairs, weight in weighted_pairs:
            total += links.matrix(*_distinct(pairs), weight, (n, n))
        return total

    def _sense_links(self) -> Iterator[tuple[np.ndarray, ...]]:
        for kind, pairs in self.wordnet.sense_relations.items():
            first, second = _distinct(pairs)
            weights = self._weight(kind) * self.sense_weights[first] * self.sense_weights[second]
            yield self.sense_words[first], self.sense_words[second], weights

    def _base(self, word: str) -> int:
        """The word that this one inflects, or -1."""
        if (number := self.numbers.get(self.irregular.get(word, ""), -1)) >= 0 or not self.wordnet.is_english:
            return number
        for base, part in english.base_forms(word):
            if (number := self.numbers.get(base, -1)) >= 0 and self.parts[number, PARTS_OF_SPEECH.index(part)]:
                return number
        return -1

    def _lemmatize(self, tokens: Tokens) -> np.ndarray:
        """The word for each id, or -1. A form that is itself a lemma ("amazing") stays."""
        numbers = Vocabulary(self.words).columns(tokens)
        unknown = np.flatnonzero(numbers < 0)
        numbers[unknown] = [self._base(tokens.words[at]) for at in unknown.tolist()]
        privatives = english.PRIVATIVES if self.weighted else ()
        numbers[flags(tokens, self.grammar.function_words().difference(privatives))[:-1]] = -1
        return numbers

    def _gloss_links(self, glosses: Tokens, numbers: np.ndarray) -> sparse.csr_array:
        """From each synset to the words of its definition."""
        n_synsets, nowhere = len(glosses), np.empty(0, int)
        words = numbers.take(glosses.ids)
        negations = occurrences(glosses, self.grammar.negations)
        clause_ends = occurrences(glosses, (*CLAUSE_MARKS, *self.grammar.but_words))
        weights = np.where(governed(glosses, negations, clause_ends), np.float32(-1), np.float32(1))
        is_phrase = ~flags(glosses, self.grammar.negations)[glosses.ids[negations]]
        words[negations[is_phrase] - 1] = -1  # the "free" of "free from" says nothing of its own
        if self.weighted:
            weights[governed(glosses, occurrences(glosses, "("), occurrences(glosses, ")"))] *= 0.35
        if self.weighted and self.wordnet.is_english:
            weights[governed(glosses, occurrences(glosses, english.REVERSERS), clause_ends)] *= -0.4
            weights[occurrences(glosses, english.PRIVATIVES)] *= 4.4
            # What is defined by a negation is mostly the unfavourable one of a pair.
            words[occurrences(glosses, ("no", "not", "never", "without"))] = self.numbers.get("not", -1)
        words[governed(glosses, occurrences(glosses, '"'), nowhere)] = -1

        kept = np.flatnonzero(words >= 0)
        words, weights = words[kept], self.weights["gloss"] * weights[kept]
        indptr = np.searchsorted(kept, glosses.offsets).astype(np.int32)
        if self.weighted:  # common words, nouns and long definitions say less
            counts, lengths = np.bincount(words, minlength=self.n).clip(1), np.diff(indptr)
            weights *= (counts**-0.43 * np.exp(-0.58 * self.parts[:, _NOUN]))[words]
            weights *= np.repeat(lengths.clip(1) ** -0.9, lengths)
        return sparse.csr_array((weights, words, indptr), shape=(n_synsets, self.n))

    def _word_formation(self) -> Iterator[tuple[np.ndarray, ...]]:
        yield linked(self.weights["inflection"], enumerate(map(self._base, self.words)))
        if self.wordnet.is_english:
            yield linked(self.weights["suffix"], suffixed(self.numbers, english.SUFFIXES))
            yield linked(-2.7 * self.weights["negating affix"], suffixed(self.numbers, english.NEGATING_SUFFIXES))
            yield linked(-self.weights["negating affix"], prefixed(self.numbers, english.NEGATING_PREFIXES))

    def _conjunctions(
        self, tokens: Tokens, numbers: np.ndarray, kind: str, joiners: Iterable[str]
    ) -> tuple[np.ndarray, ...]:
        joiners = joiners if self.weights[kind] else ()
        pairs = sparse.triu(joined_pairs(tokens, numbers, self.n, joiners, kind == "but", self.grammar))
        first, second = self.parts[pairs.row], self.parts[pairs.col]
        adjectives = first[:, _ADJECTIVE] * second[:, _ADJECTIVE]
        if self.weighted:  # with no tagger, a pair counts by the chance that it is of one part of speech
            alike = np.einsum("ij,ij->i", first, second)
            sizes = (alike > 0.15) * alike**0.78 * np.exp(0.57 * adjectives) * np.abs(pairs.data) ** 0.4
        else:
            sizes = adjectives > 0.25
        return pairs.row, pairs.col, self.weights[kind] * np.sign(pairs.data) * sizes


def _distinct(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair once, whether the WordNet lists it in one direction or in both."""
    keys = np.sort(pairs.min(axis=1).astype(np.int64) << 32 | pairs.max(axis=1))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return keys >> 32, keys & 0xFFFFFFFF
