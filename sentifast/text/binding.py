"""Join a language's words to a vocabulary's ids, in the tables that the compiled reader uses."""

import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntFlag, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sentifast.text._inflect import Inflections
from sentifast.text._respell import Speller
from sentifast.text._table import WordTable
from sentifast.text.characters import is_picture, without_skin_tone
from sentifast.text.language import Language
from sentifast.text.tokens import Tokens, add_words, encode, encode_with

GAP = " ... "
PLACEHOLDERS = ("<url>", "<user>")  # single tokens, which the tokenizer writes but would not read as such
# The structs of _roles.pxd and _phrases.pxd.
ENTRY = np.dtype([("roles", "u4"), ("degree", "f4"), ("plain", "i4"), ("first_piece", "i4"), ("n_pieces", "i4")])
REWRITE = np.dtype([("first_piece", "i4"), ("n_pieces", "i4"), ("awaited", "i4"), ("is_spelling", "i4")])
ORDINARY_ENTRY, UNKNOWN_ENTRY, FIRST_ENTRY = range(3)


class Role(IntFlag):
    """The same bits as in _roles.pxd."""

    NEGATION = auto()
    AFFIRMING = auto()
    BUT = auto()
    ALTHOUGH = auto()
    AND = auto()
    CLAUSE_WORD = auto()
    CLAUSE_MARK = auto()
    SENTENCE_MARK = auto()
    PUNCTUATION = auto()
    PICTURE = auto()
    DEGREE = auto()
    POLAR_INTENSIFIER = auto()
    LIGHT = auto()
    STOP_WORD = auto()
    ADJECTIVE = auto()
    RESPELT = auto()
    NEGATING_AFFIX = auto()


class Idiom(NamedTuple):
    phrase: str
    words: list[str]  # the phrase's tokens
    choices: list[list[str]]  # the tokens to read instead, best first
    awaited: str | None


class Rules(NamedTuple):
    """A language as tokens, which is the same for every vocabulary."""

    roles: dict[str, int]
    spellings: dict[str, list[str]]
    idioms: list[Idiom]


def _roles(language: Language) -> dict[str, int]:
    members: dict[Role, Iterable[str]] = {
        Role.NEGATION: language.negations,
        Role.AFFIRMING: language.affirming,
        Role.BUT: language.but_words,
        Role.ALTHOUGH: language.although_words,
        Role.AND: language.and_words,
        Role.CLAUSE_WORD: language.clause_words,
        Role.CLAUSE_MARK: language.clause_marks,
        Role.SENTENCE_MARK: language.sentence_marks,
        Role.PUNCTUATION: string.punctuation,
        Role.PICTURE: filter(is_picture, language.stand_ins),
        Role.DEGREE: language.degree_words,
        Role.POLAR_INTENSIFIER: language.polar_intensifiers,
        Role.LIGHT: language.light_words,
        Role.STOP_WORD: language.stop_words,
        Role.ADJECTIVE: language.adjectives,
        Role.NEGATING_AFFIX: [*language.negating_prefixes, *(suffix for suffix, _ in language.negating_suffixes)],
    }
    roles: dict[str, int] = defaultdict(int)
    for role, words in members.items():
        for word in words:
            roles[word] |= int(role)
    return dict(roles)


@lru_cache(maxsize=16)
def _rules(language: Language, punctuation: bool) -> Rules:
    roles = _roles(language)
    rewrites = [
        (*phrase.partition(GAP)[::2], plain.split("|"))
        for phrase, plain in {**language.idioms, **language.spellings}.items()
    ]
    texts = list({*roles, *(text for phrase, _, choices in rewrites for text in (phrase, *choices))})
    split = dict(zip(texts, encode(texts, punctuation=punctuation, n_threads=1).to_lists(), strict=True))
    split |= {placeholder: [placeholder] for placeholder in PLACEHOLDERS}
    spellings, idioms = {}, []
    for phrase, awaited, choices in rewrites:
        if len(split[phrase]) > 1:
            idioms.append(Idiom(phrase, split[phrase], [split[choice] for choice in choices], awaited or None))
        elif split[choices[0]]:
            spellings[phrase] = split[choices[0]]
    # A phrase with a role, such as "kind of", is read as one word.
    idioms += [Idiom(word, split[word], [[word]], None) for word in roles if len(split[word]) > 1]
    return Rules(roles, spellings, idioms)


def _pictures(language: Language, vocabulary: WordTable) -> Iterator[str]:
    return filter(is_picture, map(vocabulary.__getitem__, vocabulary.unusual() if language.respell else ()))


def with_plain_words(language: Language, vocabulary: WordTable, punctuation: bool) -> WordTable:
    """The vocabulary, followed by the words that the language may turn its words into."""
    rules, words = _rules(language, punctuation), WordTable(vocabulary)
    add_words(words, [without_skin_tone(word) for word in _pictures(language, vocabulary)])
    add_words(words, [piece for word, pieces in rules.spellings.items() if word in words for piece in pieces])
    possible = [idiom for idiom in rules.idioms if all(word in words for word in idiom.words)]
    add_words(words, [piece for idiom in possible for piece in idiom.choices[0]])
    add_words(words, [plain for word, plain in language.polar_intensifiers.items() if word in words])
    return words


class Binding:
    """The tables for one language and vocabulary.

    Words keep their ids, and the language's other words follow them, so that those act although no model has them.
    In a `dictionary`, entries of several tokens are phrases, and entries also stand for their inflections.
    """

    def __init__(self, language: Language, vocabulary: WordTable, punctuation: bool, dictionary: bool) -> None:
        self._language, self._vocabulary = language, vocabulary
        self._rules = _rules(language, punctuation)
        self._words = WordTable(vocabulary)
        self._pieces = ["."]  # never empty, so that it has an address
        self._roles, self._spellings = dict(self._rules.roles), dict(self._rules.spellings)
        for picture in _pictures(language, vocabulary):
            self._roles[picture] = self._roles.get(picture, 0) | int(Role.PICTURE)
            if (plain := without_skin_tone(picture)) != picture and plain in vocabulary:
                self._spellings[picture] = [plain]

        entry_words, entries = self._entries()
        self.phrases, self.rewrites, pieces = self._phrases(punctuation, vocabulary.unusual() if dictionary else [])
        add_words(self._words, list(language.stand_ins))
        entry_of_word = np.full(len(self._words) + 1, ORDINARY_ENTRY, np.int32)  # from the unknown word, -1, on
        entry_of_word[0] = UNKNOWN_ENTRY
        entry_of_word[entry_words + 1] = np.arange(FIRST_ENTRY, len(entries))

        endings = list(dict.fromkeys((ending, replaced, "") for ending, replaced, _ in language.inflections))
        inflections = Inflections(endings, language.doubles_consonants) if dictionary else None
        self.speller = Speller(
            self._words, len(vocabulary), entries, entry_of_word, pieces, inflections, language.respell
        )
        self.stand_ins = self._stand_ins(dictionary)

    def _place(self, pieces: list[str]) -> tuple[int, int]:
        self._pieces += pieces
        return len(self._pieces) - len(pieces), len(pieces)

    def _entries(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the words that have a role or another spelling, and all entries."""
        language, respelt = self._language, int(Role.RESPELT)
        words = list({**self._roles, **self._spellings})
        ids = add_words(self._words, words)
        plain = list(language.polar_intensifiers.values())
        plain_ids = dict(zip(language.polar_intensifiers, add_words(self._words, plain).tolist(), strict=True))
        entries = [(0, 1.0, -1, 0, 0), (respelt, 1.0, -1, 0, 0)]
        for word in words:
            roles = self._roles.get(word, 0) | (respelt if word in self._spellings else 0)
            place = self._place(self._spellings.get(word, []))
            entries.append((roles, language.degree_words.get(word, 1.0), plain_ids.get(word, -1), *place))
        return ids, np.array(entries, ENTRY)

    def _is_understood(self, words: list[str]) -> bool:
        return all(word in self._roles or word in self._vocabulary for word in words)

    def _phrases(self, punctuation: bool, compounds: list[int]) -> tuple[Tokens, np.ndarray, np.ndarray]:
        """The phrases, what each is rewritten to, and the ids of all pieces. The dictionary's come last, and so win."""
        texts, rewrites = [], []
        for idiom in self._rules.idioms:
            # Where the vocabulary lacks the plain words, the idiom's own say more than nothing.
            if plain := next(filter(self._is_understood, idiom.choices), None):
                awaited = -1 if idiom.awaited is None else add_words(self._words, [idiom.awaited])[0]
                texts.append(idiom.phrase)
                rewrites.append((*self._place(plain), awaited, idiom.phrase in self._language.spellings))
        whole = np.zeros(len(compounds), REWRITE)
        whole["first_piece"], whole["n_pieces"], whole["awaited"] = len(self._pieces) + np.arange(len(whole)), 1, -1
        pieces = np.concatenate([add_words(self._words, self._pieces), np.array(compounds, np.int32)])
        texts += map(self._vocabulary.__getitem__, compounds)
        phrases = encode_with(self._words, True, texts, None, punctuation, 1)
        return phrases, np.concatenate([np.array(rewrites, REWRITE), whole]), pieces

    def _stand_ins(self, dictionary: bool) -> np.ndarray:
        """For each word beyond the vocabulary, the id of the vocabulary's word that takes its place, or -1."""
        language, vocabulary = self._language, self._vocabulary
        stand_ins = self.speller.base_forms()
        choices = {word: plain.split("|") for word, plain in language.stand_ins.items()}
        if not dictionary:
            choices |= {negation: list(language.negations) for negation in language.negations}
        for word, plain_words in choices.items():
            place = self._words.find(word) - len(vocabulary)
            if place >= 0 and (plain := next(filter(vocabulary.__contains__, plain_words), None)):
                stand_ins[place] = vocabulary.find(plain)
        return np.append(stand_ins, np.int32(-1))  # never empty, so that it has an address
