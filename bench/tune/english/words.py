"""What is known of each word before any sentence is read: its polarity, and whether it names a kind of person."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache

import numpy as np

import sentifast as sf
from bench.common import data_folder
from bench.tune.english import lessons, teacher, texts, written
from bench.tune.english.texts import NEGATIVE, POSITIVE
from sentifast.text import ENGLISH

WORD_HEAD_COST = 0.003
CONCRETE_KINDS = ("05", "06", "08", "13", "15", "17", "20", "23", "27", "28")  # WordNet's files of animals, tools...
N_CONCRETE = 1500
N_STARRED = 20_000
LEAST_NAME_COUNT = 3


def _synsets(part: str) -> list[tuple[str, list[str]]]:
    """Each synset's kind and its lemmas, in their own case."""
    rows = (line.split() for line in texts.wordnet_file(f"data.{part}").splitlines() if line[0] != " ")
    return [(row[1], [re.sub(r"\(.*", "", word) for word in row[4 : 4 + 2 * int(row[3], 16) : 2]]) for row in rows]


@cache
def wordnet_lemmas() -> dict[str, set[str]]:
    """The kinds of synset that each lemma is in."""
    kinds: dict[str, set[str]] = {}
    for part in ("noun", "verb", "adj", "adv"):
        for kind, lemmas in _synsets(part):
            for lemma in lemmas:
                kinds.setdefault(lemma, set()).add(kind)
    return kinds


def look_up(values: Mapping[str, float], word: str, default: float = 0.0) -> float:
    """The value of a word, or else of the word that it inflects."""
    forms = (word, *(base for base, _ in ENGLISH.base_forms(word)))
    return next((values[form] for form in forms if form in values), default)


@cache
def names() -> set[str]:
    """Words that are mostly written with a capital, inside a sentence or in WordNet."""
    inner = Counter(word for sentence in texts.review_sentences() for word in texts.WORD.findall(sentence)[1:])
    lemmas = wordnet_lemmas()
    found = {word for word, count in inner.items() if count >= LEAST_NAME_COUNT and count > inner[word.lower()]}
    proper = {lemma for lemma in lemmas if lemma.isalpha() and lemma.lower() not in lemmas}
    found |= {lemma for lemma in proper if inner[lemma] >= inner[lemma.lower()]}
    return {word.lower() for word in found if word[0].isupper() and word[1:].islower() and word[:2] != "I'"}


@cache
def identity_words() -> set[str]:
    """Names, and the words for nationalities, religions, genders, orientations and disabilities."""
    listed = {*written.terms("identity", "words"), *written.terms("identity", "names")}
    rules = {*ENGLISH.negations, *ENGLISH.stop_words, *ENGLISH.spellings, *ENGLISH.degree_words}
    found = names() - rules - {term for term, polarity in written.polarities().items() if polarity}
    plurals = {word + ending for word in listed for ending in ("s", "'s") if len(word) > 2}
    return listed | found | plurals | {f"{name}'s" for name in found}


@cache
def spin_polarities() -> dict[str, float]:
    """The spin model on WordNet and the reviews' conjunctions, with the model-labelled words as its seeds."""
    graph = sf.LexicalGraph.from_wordnet(data_folder() / "wordnet-3.0.tar.gz", corpus=texts.reviews())
    known = set(graph.words)
    seeds = {word: value for word, value in written.polarities().items() if word in known}
    positive, negative = ([word for word, value in seeds.items() if sign * value > 0.5] for sign in (1, -1))
    neutral = [word for word, value in seeds.items() if not value]
    return dict(sf.SpinModel().fit(graph, positive, negative, neutral).lexicon_)


@cache
def teacher_polarities() -> dict[str, np.ndarray]:
    """For each word alone: the teacher's log-odds, and how likely a head on its states finds each side."""
    words = texts.for_the_teacher()["words"]
    states = teacher.read(words)
    concrete = [word for word in words if wordnet_lemmas().get(word, {""}) <= set(CONCRETE_KINDS)][:N_CONCRETE]
    known = dict.fromkeys([*concrete, *ENGLISH.stop_words], 0.0) | written.polarities()
    rows = [row for row, word in enumerate(words) if word in known]
    values = np.array([known[words[row]] for row in rows])
    sides = np.sign(values).astype(int) + 1
    by_words = lessons.fit_head(states[rows], sides, np.ones(len(rows)), WORD_HEAD_COST)(states)
    by_sentences = lessons.sentence_head()(states)
    columns = [states[:, :1] / 8, by_words[:, [NEGATIVE, POSITIVE]], by_sentences[:, [NEGATIVE, POSITIVE]]]
    return dict(zip(words, np.hstack(columns), strict=True))


@cache
def star_polarities() -> dict[str, np.ndarray]:
    """For each common word alone: how much likelier than for the usual word the product teacher finds each rating."""
    words = texts.for_the_teacher()["words"][:N_STARRED]
    probabilities = teacher.stars(words)
    return dict(zip(words, probabilities - np.median(probabilities, axis=0), strict=True))
