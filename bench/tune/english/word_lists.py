"""The lists beside the ready classifier: each word's polarity, how often it is a noun, and how common it is."""

from collections import Counter, defaultdict

import numpy as np

from bench.tune.english import texts, words, written
from sentifast.classifier.inference import Predictor
from sentifast.text import ENGLISH, encode

LEAST_POLARITY = 0.25
POLAR_NOUN = 0.5  # a noun that is as polar as this is an opinion, and no topic
NOUN = "1"  # in WordNet's sense keys
INFLECTED_SHARE = 0.2  # of a verb's uses, about this many are any one of its forms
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
    """By the uses that WordNet counts for each sense. It is 0 for polar nouns, and below 0 for vague ones."""
    uses: dict[str, Counter[bool]] = defaultdict(Counter)
    for line in texts.wordnet_file("index.sense").splitlines():
        key, _, _, count = line.split()
        lemma, _, part = key.partition("%")
        uses[lemma][part[0] == NOUN] += int(count) + 0.5
    vague, function_words = (
        dict.fromkeys(written.terms("topics", "vague"), 1.0),
        {*ENGLISH.stop_words, *ENGLISH.light_words},
    )

    def noun_share(word: str) -> float:
        # WordNet lists "using" as a noun alone, and counts its other uses under "use".
        as_verb = sum(uses[base][False] for base, part in ENGLISH.base_forms(word) if part == "v")
        return uses[word][True] / (uses[word].total() + INFLECTED_SHARE * as_verb or 1)

    def is_vague(word: str) -> bool:
        return word in vague or (word.endswith("s") and bool(words.look_up(vague, word)))

    shares = np.array([-noun_share(word) if is_vague(word) else noun_share(word) for word in spellings])
    return shares * [word not in function_words for word in spellings] * (np.abs(polarities) < POLAR_NOUN)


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
