"""What the graph builders need from a WordNet, and reading it through the `wn` package."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

PARTS_OF_SPEECH = "nvar"
NOUN, ADJECTIVE = PARTS_OF_SPEECH.index("n"), PARTS_OF_SPEECH.index("a")
PART_NUMBERS = {part: number for number, part in enumerate(PARTS_OF_SPEECH)} | {"s": ADJECTIVE}  # a satellite
Pairs = dict[str, list[tuple[int, int]]]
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
    definitions: list[str]  # by synset
    examples: list[str]
    synset_relations: dict[str, np.ndarray]  # (links, 2) for each kind
    sense_relations: dict[str, np.ndarray]
    irregular: dict[str, str]  # inflected form to lemma
    is_english: bool | None  # None if its files do not say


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
    synset_relations = _relations(synset_numbers)
    for kind, pair in _borrowed_sense_relations(wordnet, synsets):
        synset_relations[kind].append(pair)
    return Wordnet(
        lemmas=lemmas,
        synsets=np.array([synset_numbers[sense.synset()] for sense in senses], int),
        ranks=np.array(ranks, int),
        parts=np.array([PART_NUMBERS.get(synset.pos, NOUN) for synset in synsets], int),
        definitions=[synset.definition() or "" for synset in synsets],
        examples=[example for synset in synsets for example in synset.examples()],
        synset_relations=_as_arrays(synset_relations),
        sense_relations=_as_arrays(_relations({sense: number for number, sense in enumerate(senses)})),
        irregular=irregular,
        is_english=all(lexicon.language.partition("-")[0] == "en" for lexicon in wordnet.lexicons()),
    )


def _relations(numbers: dict[Any, int]) -> Pairs:
    pairs: Pairs = defaultdict(list)
    for source, number in numbers.items():
        for name, targets in source.relations(*RELATIONS).items():
            pairs[RELATIONS[name]] += [(number, numbers[target]) for target in targets if target in numbers]
    return pairs


def _borrowed_sense_relations(wordnet: Any, synsets: list[Any]) -> Iterator[tuple[str, tuple[int, int]]]:
    """The antonyms, derivations and pertainyms of the expanded lexicons, as links between this one's synsets.

    `wn` borrows only the relations of synsets, and those alone hold no negative link. The interlingual index says
    which of its synsets stands for which of theirs.
    """
    numbers = {_ili(synset): number for number, synset in enumerate(synsets) if _ili(synset)}
    own = {lexicon.specifier() for lexicon in wordnet.lexicons()}
    for specifier in sorted({lexicon.specifier() for lexicon in wordnet.expanded_lexicons()} - own):
        lender = type(wordnet)(specifier, expand="")
        shared = {
            sense: numbers[_ili(synset)]
            for synset in lender.synsets()
            if _ili(synset) in numbers
            for sense in synset.senses()
        }
        for kind, pairs in _relations(shared).items():
            yield from ((kind, pair) for pair in pairs)


def _ili(synset: Any) -> str | None:
    return getattr(synset.ili, "id", synset.ili)  # an object before wn 1.0, and a string since


def _as_arrays(pairs: Pairs) -> dict[str, np.ndarray]:
    return {kind: np.array(found, int).reshape(-1, 2) for kind, found in pairs.items()}
