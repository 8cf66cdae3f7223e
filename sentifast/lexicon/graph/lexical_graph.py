"""A signed, undirected graph of words."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from sentifast.arguments import check_number
from sentifast.kernels.spin_layout import square_rows
from sentifast.lexicon.fitted import CorpusWeights
from sentifast.lexicon.graph import links
from sentifast.lexicon.graph.corpus import CorpusLinks
from sentifast.lexicon.graph.neighbors import neighbor_links
from sentifast.lexicon.graph.networks import WordnetLinks, network_weights
from sentifast.lexicon.graph.reading import LanguageArgument, choose_language, may_be_english, punctuated
from sentifast.lexicon.graph.wndb import read_wndb
from sentifast.lexicon.graph.wordnet import read_wn
from sentifast.runtime import resolve_threads
from sentifast.storage import Saveable
from sentifast.text import Language, Tokenizer, as_language, fold

MAX_WEIGHT = 1e20
MAX_ASYMMETRY = 1e-6  # of the largest weight: what rounding may leave


class LexicalGraph(Saveable):
    """Words, and links that are positive between words of like polarity and negative between opposites.

    `adjacency` is a symmetric float32 `csr_array` with an empty diagonal and a row for each of `words`. Words are
    spelt as the tokenizer spells them, so "Good" and "good" are one word. `a | b` adds the links of two graphs, and
    `0.5 * a` weighs them. `language`, if one is known, is the one by which the graph's lexicon will read texts.
    """

    _kind: ClassVar[str] = "graph"
    words: list[str]
    adjacency: sparse.csr_array
    language: Language | None

    def __init__(self, words: Iterable[str], adjacency: Any, *, language: LanguageArgument = None) -> None:
        matrix = square_rows(adjacency, "adjacency").to_scipy().copy()
        numbers, self.words = _numbered(words)
        if len(numbers) != matrix.shape[0]:
            raise ValueError(f"there are {len(numbers):,} words, but adjacency has {matrix.shape[0]:,} rows")
        matrix.sum_duplicates()
        _check_weights(matrix.data)
        is_symmetric = links.is_symmetric(matrix)
        if not is_symmetric and (gaps := matrix - matrix.T).nnz:
            worst = int(np.abs(gaps.data).argmax())
            if abs(gaps.data[worst]) > MAX_ASYMMETRY * np.abs(matrix.data).max():
                first, second = (self.words[numbers[at[worst]]] for at in (links.row_numbers(gaps), gaps.indices))
                raise ValueError(f"adjacency is not symmetric: the links between {first!r} and {second!r} differ")
        if not is_symmetric or len(self.words) < len(numbers):
            matrix = links.undirected(links.renumbered(matrix, numbers, len(self.words))) / 2
        self.adjacency, self.language = links.without_loops(matrix), _stated(language)

    @classmethod
    def _of(cls, words: list[str], adjacency: sparse.csr_array, language: Language | None = None) -> Self:
        """Wrap distinct, folded words and a matrix that is symmetric by construction."""
        _check_weights(adjacency.data)
        graph = cls.__new__(cls)
        graph.words, graph.adjacency, graph.language = words, adjacency.astype(np.float32, copy=False), language
        return graph

    @classmethod
    def from_edges(cls, edges: Any, words: Iterable[str] | None = None, *, language: LanguageArgument = None) -> Self:
        """From rows (word, word) or (word, word, weight), or from a symmetric matrix and its `words`.

        A pair that is listed twice, in either order, gets the sum. With rows, `words` may add words without links.
        """
        if isinstance(words, str) or isinstance(edges, str | bytes | os.PathLike | Mapping):
            raise ValueError("edges must be a list of (word, word, weight) or a matrix, and words a list of words")
        if sparse.issparse(edges) or (isinstance(edges, np.ndarray) and edges.dtype.kind in "biuf"):
            if words is None:
                raise ValueError("a matrix needs words=, to name its rows")
            return cls(words, edges, language=language)
        names: list[Any] = [] if words is None else list(words)
        n_given, weights = len(names), []
        for row, edge in enumerate(np.asarray(edges).tolist() if hasattr(edges, "columns") else edges):
            try:
                source, target, weight = edge if len(edge) == 3 else (*edge, 1)
                if isinstance(edge, str | Mapping) or not abs(weight := float(weight)) < MAX_WEIGHT:
                    raise ValueError
            except TypeError, ValueError:
                raise ValueError(f"edge {row} is {edge!r}; expected two words and a finite weight") from None
            names += source, target
            weights.append(weight)
        numbers, distinct = _numbered(names)
        sources, targets = numbers[n_given:].reshape(-1, 2).T
        directed = links.matrix(sources, targets, weights, (len(distinct), len(distinct)))
        return cls._of(distinct, links.undirected(directed), _stated(language))

    @classmethod
    def from_wordnet(
        cls,
        path: Any,
        corpus: Any = None,
        *,
        network: str = "full",
        link_weights: Mapping[str, float] | None = None,
        language: LanguageArgument = None,
        negations: Iterable[str] | None = None,
        and_words: Iterable[str] | None = None,
        but_words: Iterable[str] | None = None,
        tokenizer: Tokenizer | None = None,
        n_threads: int | None = None,
    ) -> Self:
        """From WordNet's single words, and the conjunctions that join them in the texts of `corpus`.

        path: a folder, tar or zip archive of database files, or a `wn.Wordnet` of any language.
        network: "full" has every kind of link, weighted. "G", "GT" and "GTC" are the paper's unweighted networks.
        link_weights: changes to `LINK_WEIGHTS`; 0 leaves a kind out.
        language: a `Language`. By default English rules apply, if the WordNet is English.
        negations, and_words, but_words: these replace the language's own.
        tokenizer: for `corpus`; it should keep punctuation.
        """
        weights = network_weights(network, link_weights)
        if network == "GTC" and corpus is None:
            raise ValueError("the network 'GTC' needs a corpus")
        tokens = None if corpus is None else punctuated(corpus, tokenizer, n_threads)
        wordnet = read_wn(path) if hasattr(path, "synsets") else read_wndb(path)
        glosses = punctuated(wordnet.definitions + wordnet.examples, None, n_threads)
        is_english = may_be_english(glosses) if wordnet.is_english is None else wordnet.is_english
        chosen = choose_language(language, is_english, negations=negations, and_words=and_words, but_words=but_words)
        found = WordnetLinks(wordnet, glosses, tokens, chosen, as_published=network != "full", n_threads=n_threads)
        return cls._of(found.lemmas.words, found.adjacency(weights), chosen)

    @classmethod
    def from_corpus(
        cls,
        texts: Any,
        *,
        min_count: int | None = None,
        language: LanguageArgument = None,
        negations: Iterable[str] | None = None,
        and_words: Iterable[str] | None = None,
        but_words: Iterable[str] | None = None,
        tokenizer: Tokenizer | None = None,
        n_threads: int | None = None,
    ) -> Self:
        """From the words that conjunctions and commas join in these texts, and from the language's affixes.

        min_count: how often a word must occur; by default √(tokens / 200,000), and at least once.
        language: a `Language`. By default English rules apply, if the texts are English.
        negations, and_words, but_words: these replace the language's own.
        """
        tokens = punctuated(texts, tokenizer, n_threads)
        word_lists = {"negations": negations, "and_words": and_words, "but_words": but_words}
        chosen = choose_language(language, may_be_english(tokens), **word_lists)
        found = CorpusLinks(tokens, chosen, min_count, n_threads)
        adjacency = found.adjacency(CorpusWeights())
        linked = np.flatnonzero(np.diff(adjacency.indptr))
        return cls._of([found.words[at] for at in linked.tolist()], adjacency[linked][:, linked], chosen)

    @classmethod
    def from_vectors(
        cls,
        vectors: Any,
        words: Iterable[str] | None = None,
        *,
        n_neighbors: int = 10,
        language: LanguageArgument = None,
        n_threads: int | None = None,
    ) -> Self:
        """Link each word to its nearest neighbours, weighted by their cosine.

        vectors: `WordVectors`, gensim's `KeyedVectors`, or a matrix with a row for each of `words`.
        """
        if words is None:
            if not hasattr(vectors, "index_to_key"):
                raise ValueError("give word vectors (a model's are its vectors_), or a matrix and words=")
            vectors, words = vectors.vectors, vectors.index_to_key
        matrix, (numbers, distinct) = np.asarray(vectors, dtype=float), _numbered(words)
        if matrix.ndim != 2 or len(matrix) != len(numbers) or not np.isfinite(matrix).all():
            raise ValueError(f"vectors must be finite, with a row for each of {len(numbers):,} words")
        check_number("n_neighbors", n_neighbors, 1, integer=True)
        nearest = neighbor_links(matrix, int(n_neighbors), resolve_threads(n_threads))
        if len(distinct) < len(numbers):
            nearest = links.renumbered(nearest, numbers, len(distinct))
        return cls._of(distinct, links.undirected(nearest), _stated(language))

    @property
    def n_links(self) -> int:
        return self.adjacency.nnz // 2

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<LexicalGraph: {len(self):,} words, {self.n_links:,} links>"

    def __or__(self, other: LexicalGraph) -> Self:
        if not isinstance(other, LexicalGraph):
            return NotImplemented
        numbers, words = _numbered([*self.words, *other.words])
        own = self.adjacency.copy()
        own.resize(len(words), len(words))
        added = links.renumbered(other.adjacency, numbers[len(self) :], len(words))
        return self._of(words, own + added, self.language or other.language)

    def __mul__(self, weight: float) -> Self:
        return self._of(self.words, links.without_loops(self.adjacency * float(weight)), self.language)

    __rmul__ = __mul__

    def _state(self) -> dict[str, Any]:
        return {"words": self.words, "adjacency": self.adjacency, "language": self.language and self.language.state()}

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        return cls(state["words"], state["adjacency"], language=state.get("language"))  # format 1 has none


def _stated(language: LanguageArgument) -> Language | None:
    return None if language is None else as_language(language)


def _numbered(names: Iterable[str]) -> tuple[np.ndarray, list[str]]:
    """Each name's number, and the distinct folded words in order of appearance."""
    if isinstance(names, str):
        raise ValueError("words must be a list of words, not a single string")
    listed = list(names)
    words: dict[str, int] = {}
    spellings: dict[str, int] = dict.fromkeys(listed, 0)
    for name in spellings:
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"a word must be a string that is not empty, not {name!r}")
        spellings[name] = words.setdefault(str(fold(name.strip())), len(words))
    return np.fromiter(map(spellings.__getitem__, listed), np.int32, len(listed)), list(words)


def _check_weights(weights: np.ndarray) -> None:
    if not -MAX_WEIGHT < weights.min(initial=0) <= weights.max(initial=0) < MAX_WEIGHT:
        raise ValueError(f"the weights of links must be finite, and below {MAX_WEIGHT:g} in size")
