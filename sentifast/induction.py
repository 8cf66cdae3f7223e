"""A lexicon of a corpus's own words: the spin model on its conjunctions and word vectors, from seeds and a prior."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np

from sentifast.english import english
from sentifast.lexicon import LexicalGraph, Lexicon, SpinModel, fitted
from sentifast.lexicon.graph import links
from sentifast.lexicon.graph.corpus import CorpusLinks
from sentifast.lexicon.graph.reading import LanguageArgument, choose_language, may_be_english, punctuated
from sentifast.lexicon.spin.seeds import SeedWords, as_token, weighted_words
from sentifast.text import Language, Tokenizer, Tokens, word_list
from sentifast.text.documents import require_order
from sentifast.vectors import SentimentVectors

MAX_VECTORS = 10_000  # neighbours for rarer words cost much time and add no accuracy
# The shipped lexicon must bear out the caller's seeds or ratings by this much, as a mean or as a correlation.
MIN_AGREEMENT = 0.1


def induce_lexicon(
    texts: Any,
    positive: SeedWords | None = None,
    negative: SeedWords | None = None,
    neutral: Iterable[str] = (),
    *,
    ratings: Any = None,
    prior: Literal["auto"] | Mapping[str, float] | None = "auto",
    min_count: int | None = None,
    language: LanguageArgument = None,
    negations: Iterable[str] | None = None,
    and_words: Iterable[str] | None = None,
    but_words: Iterable[str] | None = None,
    tokenizer: Tokenizer | None = None,
    n_threads: int | None = None,
) -> SpinModel:
    """A fitted `SpinModel`, whose `lexicon_` holds the polarities of these texts' words.

    positive, negative, neutral: seed words. By default the language's own serve, of which English has 14.
    ratings: a number for each text, or NaN or None. The polarity that the word vectors learn from them pulls on
        every common word, and seeds become optional.
    prior: a lexicon to start from, or None. "auto" is the shipped English one, unless the texts are in another
        language, or the seeds or ratings are about something else than sentiment.

    The other parameters are those of `LexicalGraph.from_corpus`.
    """
    if not (prior is None or isinstance(prior, Mapping) or (isinstance(prior, str) and prior == "auto")):
        raise ValueError(f"prior must be 'auto', None or a lexicon, not {prior!r}")
    if ratings is not None:
        require_order(texts)
    tokens = punctuated(texts, tokenizer, n_threads)
    word_lists = {"negations": negations, "and_words": and_words, "but_words": but_words}
    chosen = choose_language(language, may_be_english(tokens), **word_lists)

    own_positive = {} if positive is None else weighted_words(positive, "positive")
    own_negative = {} if negative is None else weighted_words(negative, "negative")
    neutral = word_list(neutral, "neutral")
    own_seeds = [*own_positive, *own_negative, *neutral]
    evidence = CorpusEvidence(tokens, ratings, chosen, min_count, n_threads, [*own_seeds, *map(as_token, own_seeds)])

    if prior == "auto":
        prior = _shipped_lexicon(evidence, own_positive, own_negative)
    known = None if prior is None else evidence.polarities_in(prior)
    graph = evidence.graph(fitted.CorpusWeights(), known)
    # A seed that the caller did not choose is no news if it is missing, and gives way to the caller's own.
    available = set(graph.words).difference(own_seeds)
    return SpinModel(n_threads=n_threads).fit(
        graph,
        [word for word in chosen.positive_seeds if word in available] if positive is None else own_positive,
        [word for word in chosen.negative_seeds if word in available] if negative is None else own_negative,
        neutral,
        field=evidence.field(fitted.RATING_FIELD if known is None else fitted.RATING_FIELD_WITH_PRIOR),
        prior=known,
    )


class CorpusEvidence:
    """What a corpus says of its words, found once, for any weights.

    rated: by the ratings, the polarity of each of the first `words`, in standard deviations; or None.
    """

    def __init__(
        self,
        tokens: Tokens,
        ratings: Any,
        language: Language,
        min_count: int | None = None,
        n_threads: int | None = None,
        wanted: Iterable[str] = (),
    ) -> None:
        self.language, self.links = language, CorpusLinks(tokens, language, min_count, n_threads, wanted)
        self.words = self.links.words
        if not self.words:
            raise ValueError("the texts have no word to build a lexicon from")
        # Rounds of training would take several times as long and give neighbours no better than the start does.
        model = SentimentVectors(vocabulary=self.words[:MAX_VECTORS], max_iter=0, n_threads=n_threads)
        vectors = model.fit(tokens, ratings).vectors_
        if len(vectors.targets) > 1:
            raise ValueError("ratings must be one number for each text, not categories or several aspects")
        self.neighbors = LexicalGraph.from_vectors(vectors, n_threads=n_threads).adjacency
        self.neighbors.resize(len(self.words), len(self.words))
        self.rated = None
        if vectors.targets and (polarities := vectors.polarities()).std():
            # Against the usual word, so that mostly good ratings do not lift every word.
            self.rated = (polarities - np.median(polarities)) / polarities.std()

    def graph(self, weights: fitted.CorpusWeights, known: Mapping[str, float] | None = None) -> LexicalGraph:
        """The graph of the words that have a link, a vector or a `known` polarity."""
        adjacency = self.links.adjacency(weights) + links.with_mean_degree(self.neighbors, weights.neighbors)
        is_kept = np.diff(adjacency.indptr) > 0
        is_kept[:MAX_VECTORS] = True
        if known:
            is_kept |= [word in known for word in self.words]
        kept = np.flatnonzero(is_kept)
        return LexicalGraph._of([self.words[at] for at in kept.tolist()], adjacency[kept][:, kept], self.language)

    def field(self, strength: float) -> dict[str, float] | None:
        return None if self.rated is None else dict(zip(self.words, (strength * self.rated).tolist(), strict=False))

    def polarities_in(self, lexicon: Mapping[str, float]) -> dict[str, float]:
        """The words that a lexicon does not find plain, with their polarities there."""
        polarities = _polarities(lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon), self.words)
        return {word: polarity for word, polarity in zip(self.words, polarities.tolist(), strict=True) if polarity}


def _polarities(lexicon: Lexicon, words: Iterable[str]) -> np.ndarray:
    """Each word is read as a text, so that an inflection or an elongation finds its entry."""
    tally = lexicon.tally([[word] for word in words])
    return np.sign(tally.score) * tally.strength.clip(0, 1)


def _shipped_lexicon(evidence: CorpusEvidence, positive: Iterable[str], negative: Iterable[str]) -> Lexicon | None:
    """The ready English lexicon, if it knows the language and agrees with what the caller calls positive."""
    if "the" not in evidence.language.stop_words:
        return None
    lexicon = english().lexicon
    agreements = np.concatenate([_polarities(lexicon, positive), -_polarities(lexicon, negative)])
    if agreements.size and agreements.mean() < MIN_AGREEMENT:
        return None
    if evidence.rated is not None:
        polarities = _polarities(lexicon, evidence.words[:MAX_VECTORS])
        if not polarities.std() or np.corrcoef(polarities, evidence.rated)[0, 1] < MIN_AGREEMENT:
            return None
    return lexicon
