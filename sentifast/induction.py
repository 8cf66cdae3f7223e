"""A lexicon of a corpus's own words, with no dictionary: the spin model on its conjunctions and word vectors."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sentifast.lexicon import NEGATIVE_SEEDS, POSITIVE_SEEDS, LexicalGraph, SpinModel, english
from sentifast.lexicon.graph.conjunctions import Grammar
from sentifast.lexicon.graph.corpus import content_words
from sentifast.lexicon.spin.seeds import SeedWords
from sentifast.text import NEGATIONS, Tokenizer, encode
from sentifast.text.documents import require_order
from sentifast.vectors import SentimentVectors, WordVectors

MAX_VECTORS = 10_000  # neighbours for rarer words cost much time and add no accuracy
NEIGHBOR_DEGREE = 0.35  # the mean degree of the vectors' links, where that of the conjunctions is 1
FIELD_SPREAD = 0.01


def induce_lexicon(
    texts: Any,
    positive: SeedWords = POSITIVE_SEEDS,
    negative: SeedWords = NEGATIVE_SEEDS,
    neutral: Iterable[str] = (),
    *,
    ratings: Any = None,
    min_count: int | None = None,
    negations: Iterable[str] = NEGATIONS,
    and_words: Iterable[str] = english.AND_WORDS,
    but_words: Iterable[str] = english.BUT_WORDS,
    tokenizer: Tokenizer | None = None,
    n_threads: int | None = None,
) -> SpinModel:
    """A fitted `SpinModel`, whose `lexicon_` holds the polarities of these texts' words.

    positive, negative, neutral: seed words, by default 14 English ones.
    ratings: a number for each text, or NaN or None. The polarity that the word vectors learn from them pulls on
        every common word, and seeds become optional.

    The other parameters are those of `LexicalGraph.from_corpus`.
    """
    if ratings is not None:
        require_order(texts)
    grammar = Grammar.of(negations, and_words, but_words)
    tokens = encode(texts, tokenizer=tokenizer, punctuation=True, n_threads=n_threads)
    graph = LexicalGraph.from_corpus(tokens, min_count=min_count, **vars(grammar), n_threads=n_threads)
    words = content_words(tokens, grammar, min_count)[0][:MAX_VECTORS]
    if not words:
        raise ValueError("the texts have no word to build a lexicon from")
    # Rounds of training would take several times as long and give neighbours no better than the start does.
    vectors = SentimentVectors(vocabulary=words, max_iter=0, n_threads=n_threads).fit(tokens, ratings).vectors_
    neighbors = LexicalGraph.from_vectors(vectors, n_threads=n_threads)
    graph |= neighbors * (NEIGHBOR_DEGREE * len(neighbors) / (neighbors.adjacency.data.sum(dtype=float) or 1))
    known = set(graph.words)
    # Seeds that the caller did not choose are no news if they are missing.
    if positive is POSITIVE_SEEDS:
        positive = [word for word in positive if word in known]
    if negative is NEGATIVE_SEEDS:
        negative = [word for word in negative if word in known]
    return SpinModel(n_threads=n_threads).fit(graph, positive, negative, neutral, field=_field(vectors))


def _field(vectors: WordVectors) -> dict[str, float] | None:
    """Each word's polarity under ψ, against the usual word's, so that mostly good ratings do not lift every word."""
    if len(vectors.targets) > 1:
        raise ValueError("ratings must be one number for each text, not categories or several aspects")
    if not vectors.targets or not (polarities := vectors.polarities()).std():
        return None
    pulls = FIELD_SPREAD * (polarities - np.median(polarities)) / polarities.std()
    return dict(zip(vectors.index_to_key, pulls.tolist(), strict=True))
