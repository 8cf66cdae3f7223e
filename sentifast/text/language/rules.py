"""The description of a language that every model reads by."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from types import MappingProxyType
from typing import Any, Self

from sentifast.text._inflect import Inflections
from sentifast.text.characters import fold

MAX_REACH = 1000
MAX_WEIGHT = 100


def word_list(words: Iterable[str], name: str) -> tuple[str, ...]:
    """The distinct words of a parameter, spelt as the tokenizer spells them."""
    if isinstance(words, str | bytes):
        raise ValueError(f"{name} must be a list of words, not a single string; write [{words!r}]")
    if not isinstance(words, Iterable):
        raise TypeError(f"{name} must be a list of words, not {words!r}")
    spelt = [_word(word, name) for word in words]
    return tuple(sorted(set(spelt)) if isinstance(words, Set) else dict.fromkeys(spelt))


def _word(word: str, name: str) -> str:
    if not isinstance(word, str):
        raise TypeError(f"{name} must hold strings, but holds {word!r}")
    return fold(word.strip())


def _weight(value: float, name: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= MAX_WEIGHT):
        raise ValueError(f"{name} needs a weight from 0 to {MAX_WEIGHT}, not {value!r}")
    return float(value)


def _words(*default: str) -> Any:
    return field(default=default, metadata={"check": word_list})


def _number(default: float) -> Any:
    return field(default=default, metadata={"check": _weight})


def _mapping(check_value: Any) -> Any:
    def check(mapping: Mapping[str, Any], name: str) -> Mapping[str, Any]:
        if not isinstance(mapping, Mapping):
            raise TypeError(f"{name} must be a dict, not {mapping!r}")
        return MappingProxyType({_word(word, name): check_value(value, name) for word, value in mapping.items()})

    return field(default_factory=dict, hash=False, metadata={"check": check})


def _affixes(*parts: str) -> Any:
    def check(rules: Iterable[Sequence[str]], name: str) -> tuple[tuple[str, ...], ...]:
        listed = list(rules)
        for rule in listed:
            if isinstance(rule, str) or len(rule) != len(parts) or not rule[0]:
                raise ValueError(f"each of {name} must be ({', '.join(parts)}), not {rule!r}")
        return tuple(tuple(_word(part, name) for part in rule) for rule in listed)

    return field(default=(), metadata={"check": check})


@dataclass(frozen=True, kw_only=True, repr=False)
class Language:
    """The words that shape a sentence's sentiment. Lists are empty unless given, and may hold phrases.

    Most languages need only the first three. `ENGLISH` fills them all, and `ENGLISH.replace(...)` changes some.

    Args:
        negations: Words that reverse what follows. The first stands in for any that a model has not seen.
        but_words: Words after which a sentence counts more, and before which it counts less.
        and_words, or_words: Conjunctions. The first kind ends a negation.
        although_words: Words that open a clause which counts less.
        clause_words: Other words that open a clause, such as "because".
        affirming: Words that cancel the negation before them, as in "not only".
        light_words: Words that a negation or a degree word reaches across for free.
        stop_words: Function words, which carry no topic and no sentiment.
        function_words: The other words of closed classes. They change no reading, but are never listed as top terms.
        fillers: Words that may stand between a conjunction and the word that it joins.
        degree_words: The factor by which each word strengthens or weakens the next.
        polar_intensifiers: Words read as a plain degree word before an adjective, such as {"terribly": "very"}.
        participle_endings: The endings of words that are no adjectives for that purpose, as in "terribly acted".
        adjectives: The exceptions to those endings.
        spellings: What to read in place of a word, such as {"isn't": "is not"}.
        idioms: What to read in place of a phrase, after `spellings`, in no more words than it has. Of
            "great|good", a model reads the first that it knows. In "a b ... c", "a b" is replaced if "c" follows soon.
        stand_ins: For a word that a model lacks, the words to try in its place, such as {"😍": "love|good"}.
        inflections: Regular endings, as (ending, what it replaces, part of speech of the base form).
        doubles_consonants: Whether a short word doubles its last consonant before an ending, as in "winning".
        suffixes, deriving_suffixes, negating_suffixes: Word formation, as (suffix, what it replaces).
        negating_prefixes, latin_prefixes: Prefixes that make an opposite, surely and less surely.
        gloss_negations, privatives: Further words that reverse what follows in a definition.
        positive_seeds, negative_seeds: The words from which a lexicon grows.
        clause_marks, sentence_marks: The marks that end a clause, and those that end a sentence too.
        negation_reach: How many tokens a negation governs, within its clause.
        before_but, after_but, although_weight: The weights of those parts of a sentence.
        respell: Whether to understand elongated words, joined hashtags, and emoji of any skin tone.
    """

    negations: Sequence[str] = _words()
    but_words: Sequence[str] = _words()
    and_words: Sequence[str] = _words()
    or_words: Sequence[str] = _words()
    although_words: Sequence[str] = _words()
    clause_words: Sequence[str] = _words()
    affirming: Sequence[str] = _words()
    light_words: Sequence[str] = _words()
    stop_words: Sequence[str] = _words()
    function_words: Sequence[str] = _words()
    fillers: Sequence[str] = _words()

    degree_words: Mapping[str, float] = _mapping(_weight)
    polar_intensifiers: Mapping[str, str] = _mapping(_word)
    participle_endings: Sequence[str] = _words()
    adjectives: Sequence[str] = _words()

    spellings: Mapping[str, str] = _mapping(_word)
    idioms: Mapping[str, str] = _mapping(_word)
    stand_ins: Mapping[str, str] = _mapping(_word)

    inflections: Sequence[tuple[str, str, str]] = _affixes("ending", "what it replaces", "part of speech")
    doubles_consonants: bool = False
    suffixes: Sequence[tuple[str, str]] = _affixes("suffix", "what it replaces")
    deriving_suffixes: Sequence[tuple[str, str]] = _affixes("suffix", "what it replaces")
    negating_suffixes: Sequence[tuple[str, str]] = _affixes("suffix", "what it replaces")
    negating_prefixes: Sequence[str] = _words()
    latin_prefixes: Sequence[str] = _words()

    gloss_negations: Sequence[str] = _words()
    privatives: Sequence[str] = _words()
    positive_seeds: Sequence[str] = _words()
    negative_seeds: Sequence[str] = _words()

    clause_marks: Sequence[str] = _words(*",;:()")
    sentence_marks: Sequence[str] = _words(*".!?")
    negation_reach: int = 3
    before_but: float = _number(0.5)
    after_but: float = _number(1.5)
    although_weight: float = _number(0.5)
    respell: bool = True

    def __post_init__(self) -> None:
        for option in dataclasses.fields(self):
            if check := option.metadata.get("check"):
                object.__setattr__(self, option.name, check(getattr(self, option.name), option.name))
        if not (isinstance(self.negation_reach, Integral) and 0 <= self.negation_reach <= MAX_REACH):
            raise ValueError(f"a negation's scope must be from 0 to {MAX_REACH} tokens, not {self.negation_reach!r}")
        object.__setattr__(self, "negation_reach", int(self.negation_reach))

    def __repr__(self) -> str:
        return (
            f"<Language: {len(self.negations)} negations ({', '.join(self.negations[:3])}), {len(self.idioms)} idioms>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.state(),)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def replace(self, **changes: Any) -> Self:
        """A language like this one, with other values for some keywords."""
        return dataclasses.replace(self, **changes)

    @cached_property
    def _inflections(self) -> Inflections:
        return Inflections(self.inflections, self.doubles_consonants)

    def base_forms(self, word: str) -> list[tuple[str, str]]:
        """What a word may be a regular inflection of, likeliest first, each with its part of speech."""
        return self._inflections.base_forms(word)

    def state(self) -> dict[str, Any]:
        """The keywords that make this language, as plain JSON values."""
        return {option.name: _plain(getattr(self, option.name)) for option in dataclasses.fields(self)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        known = [option.name for option in dataclasses.fields(cls)]
        for name in state:
            if name not in known:
                raise ValueError(f"a language has no {name!r}; it has {', '.join(known)}")
        return cls(**state)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return dict(value) if isinstance(value, Mapping) else value
