"""The words by which aspects are named in texts."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sentifast.text import Language, Reader, encode, fold, word_list

NOUN = "n"
Groups = tuple[tuple[str, tuple[str, ...]], ...]  # each aspect's name and its terms


class TermFinder(NamedTuple):
    reader: Reader
    names: np.ndarray
    # These three are by the reader's ids, and end with the value for any other word.
    aspect_of_word: np.ndarray  # or -1
    is_but: np.ndarray
    is_although: np.ndarray


def as_groups(aspects: Iterable[str] | Mapping[str, Iterable[str]]) -> Groups:
    """A list of terms, each an aspect of its own, or {name: terms}."""
    if isinstance(aspects, str):
        raise ValueError(f"aspects must be a list of terms, not a single string; write [{aspects!r}]")
    named = aspects if isinstance(aspects, Mapping) else {term: [term] for term in aspects}
    return tuple(
        (name, word_list([terms] if isinstance(terms, str) else terms, "aspects")) for name, terms in named.items()
    )


def singulars(word: str, language: Language) -> list[str]:
    """The nouns that a word may be an inflection of."""
    return [base for base, part in language.base_forms(word) if part == NOUN]


def _other_forms(term: str, language: Language) -> list[str]:
    """The term with its last word inflected, or with that word's inflection undone."""
    rest, space, last = term.rpartition(" ")
    endings = [(ending, replaced) for ending, replaced, part in language.inflections if part == NOUN]
    inflected = [last.removesuffix(replaced) + ending for ending, replaced in endings if last.endswith(replaced)]
    return [rest + space + word for word in (*inflected, *singulars(last, language))]


@lru_cache(maxsize=8)
def term_finder(groups: Groups, language: Language) -> TermFinder:
    aspect_of_term: dict[str, int] = {}
    for number, (name, terms) in enumerate(groups):
        if not terms or not all(encode(terms, punctuation=True, n_threads=1).to_lists()):
            raise ValueError(f"the aspect {name!r} needs one or more terms, none of them blank")
        for term in terms:
            if aspect_of_term.setdefault(term, number) != number:
                raise ValueError(f"{term!r} is a term of both {groups[aspect_of_term[term]][0]!r} and {name!r}")
    for term, number in list(aspect_of_term.items()):
        for form in _other_forms(term, language):
            aspect_of_term.setdefault(fold(form), number)
    for word in (*language.but_words, *language.although_words):
        aspect_of_term.setdefault(word, -1)
    # The forms are all listed, so that "waiter" is not taken for an inflection of "wait".
    reader = Reader(language.replace(inflections=(), stand_ins={}), aspect_of_term, dictionary=True)
    names = np.array([name for name, _ in groups], object)
    is_but, is_although = (
        np.isin([*aspect_of_term, ""], words) for words in (language.but_words, language.although_words)
    )
    return TermFinder(reader, names, np.array([*aspect_of_term.values(), -1]), is_but, is_although)
