"""The lists beside the ready classifier: each word's polarity, how often it is a noun, and how common it is."""

from collections import Counter, defaultdict

import numpy as np

from bench.tune.english import texts, words, written
from sentifast.classifier.inference import Predictor
from sentifast.text import ENGLISH, encode

LEAST_POLARITY = 0.25
POLAR_NOUN = 0.5  # a noun that is as polar as this is an opinion, and no topic
NOUN = "1"  # in WordNet's sense keys
UNSEEN_USES = 0.5  # in a million words


def polarities(predictor: Predictor, spellings: list[str]) -> np.ndarray:
    """The model-labelled value, or else the classifier's score of the word alone where the spin model agrees."""
    negative, _, positive = predictor.predict_proba([[word] for word in spellings]).T
    scores = positive - negative
    spins = np.array([words.look_up(words.spin_polarities(), word) for word in spellings])
    is_sure = (np.abs(scores) >= LEAST_POLARITY) & (spins * scores > 0) | (np.abs(scores) >= 2 * LEAST_POLARITY)
    is_sure &= [word not in ENGLISH.negations and word not in ENGLISH.stop_words for word in spellings]
    labels = np.array([written.polarities().get(word, np.nan) for word in spellings])
    return np.where(np.isnan(labels), scores * is_sure, labels)


def noun_shares(spellings: list[str], polarities: np.ndarray) -> np.ndarray:
    """By the uses that WordNet counts for each sense. It is 0 for polar nouns, and for those too vague for a topic."""
    uses: dict[str, Counter[bool]] = defaultdict(Counter)
    for line in texts.wordnet_file("index.sense").splitlines():
        key, _, _, count = line.split()
        lemma, _, part = key.partition("%")
        uses[lemma][part[0] == NOUN] += int(count) + 0.5
    no_topics = {*written.terms("topics", "vague"), *ENGLISH.stop_words}
    shares = [
        uses[word][True] / uses[word].total() if word in uses and word not in no_topics else 0 for word in spellings
    ]
    return np.array(shares) * (np.abs(polarities) < POLAR_NOUN)


def frequencies(spellings: list[str]) -> np.ndarray:
    """The median over three kinds of text, so that films do not count as common."""
    corpora = [texts.wordnet_examples(), texts.labelled("goemotions").text.tolist(), texts.reviews()]
    by_corpus = []
    for tokens in map(encode, corpora):
        counts = np.append(tokens.frequencies(), 0)[[tokens.words.find(word) for word in spellings]]
        by_corpus.append(counts * 1e6 / len(tokens.ids))
    return np.clip(np.median(by_corpus, axis=0), UNSEEN_USES, np.finfo(np.float16).max)


def word_lists(predictor: Predictor) -> dict[str, np.ndarray]:
    spellings = predictor.model.index.ngrams.vocabulary.words[:]
    polar = polarities(predictor, spellings)
    lists = {"polarities": polar, "noun_shares": noun_shares(spellings, polar), "frequencies": frequencies(spellings)}
    return {name: values.astype(np.float16) for name, values in lists.items()}
