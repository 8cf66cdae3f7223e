"""From the ways in which users state a language to a `Language`."""

from collections.abc import Iterable, Mapping
from typing import Any

from sentifast.text.language.english import ENGLISH
from sentifast.text.language.rules import Language, word_list


def as_language(
    language: Language | Mapping[str, Any] | str | None = None,
    *,
    negations: Iterable[str] | None = None,
    and_words: Iterable[str] | None = None,
    but_words: Iterable[str] | None = None,
) -> Language:
    """The language that some arguments state: a `Language`, a dict of its keywords, or "english".

    The word lists replace those of the language. With no language they amend English, unless one of them has no
    English word: then they state another language, to which no English rule applies.
    """
    given = {"negations": negations, "and_words": and_words, "but_words": but_words}
    lists: dict[str, Any] = {name: word_list(words, name) for name, words in given.items() if words is not None}
    if language is None:
        language = Language() if any(_is_foreign(name, words) for name, words in lists.items()) else ENGLISH
    elif isinstance(language, str) and language.lower() == "english":
        language = ENGLISH
    elif isinstance(language, Mapping):
        language = Language.from_state(language)
    elif not isinstance(language, Language):
        raise ValueError(
            f"language must be 'english' or a Language, not {language!r}; "
            "for another language, give its words: Language(negations=[...], but_words=[...], and_words=[...])"
        )
    return language.replace(**lists) if lists else language


def _is_foreign(name: str, words: tuple[str, ...]) -> bool:
    return bool(words) and not (set(words) - {"no"}) & set(getattr(ENGLISH, name))  # many languages say "no"
