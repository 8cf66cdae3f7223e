"""What the graph builders need from a WordNet, and reading it through the `wn` package."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

PARTS_OF_SPEECH = "nvar"
# The kinds of link, by their names in the Global WordNet Association's format.
RELATIONS = {
    "hypernym": "hypernym",
    "similar": "similar",
    "also": "also",
    "exemplifies": "usage",
    "antonym": "antonym",
    "derivation": "derivation",
    "pertainym": "pertainym",
    "participle": "pertainym",
}


@dataclass(frozen=True)
class Wordnet:
    """Senses and synsets are numbered from 0. A sense is one lemma in one synset."""

    lemmas: list[str]  # by sense, with spaces or underscores in phrases
    synsets: np.ndarray  # by sense
    ranks: np.ndarray  # by sense: 0 for the lemma's commonest sense in its part of speech
    parts: np.ndarray  # by synset: the place in PARTS_OF_SPEECH
    glosses: list[str]  # by synset: the definition, then any examples in double quotes
    synset_relations: dict[str, np.ndarray]  # (links, 2) for each kind
    sense_relations: dict[str, np.ndarray]
    irregular: dict[str, str]  # inflected form to lemma
    is_english: bool


def read_wn(wordnet: Any) -> Wordnet:
    """Read a `wn.Wordnet`, with the relations that it borrows from the lexicons that it expands."""
    synsets = wordnet.synsets()
    synset_numbers = {synset: number for number, synset in enumerate(synsets)}
    senses, lemmas, ranks, irregular = [], [], [], {}
    for word in wordnet.words():
        lemma, *forms = map(str, word.forms())
        irregular.update(dict.fromkeys(forms, lemma))
        for rank, sense in enumerate(word.senses()):
            senses.append(sense)
            lemmas.append(lemma)
            ranks.append(rank)
    return Wordnet(
        lemmas=lemmas,
        synsets=np.array([synset_numbers[sense.synset()] for sense in senses], int),
        ranks=np.array(ranks, int),
        parts=np.array([max(PARTS_OF_SPEECH.find((item.pos or "n").replace("s", "a")), 0) for item in synsets], int),
        glosses=['; "'.join([(item.definition() or "").replace('"', " "), *item.examples()]) for item in synsets],
        synset_relations=_relations(synset_numbers),
        sense_relations=_relations({sense: number for number, sense in enumerate(senses)}),
        irregular=irregular,
        is_english=all(lexicon.language.partition("-")[0] == "en" for lexicon in wordnet.lexicons()),
    )


def _relations(numbers: dict[Any, int]) -> dict[str, np.ndarray]:
    pairs: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for source, number in numbers.items():
        for name, targets in source.relations(*RELATIONS).items():
            pairs[RELATIONS[name]] += [(number, numbers[target]) for target in targets if target in numbers]
    return {kind: np.array(found, int).reshape(-1, 2) for kind, found in pairs.items()}
