"""What the graph builders take from texts: their tokens and their language."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sentifast.text import ENGLISH, Language, Tokenizer, Tokens, as_language, encode, require_punctuation

LanguageArgument = Language | Mapping[str, Any] | str | None
# These are over 10% of English tokens, in tweets too, and under 2% in other languages, which share the shorter words.
ENGLISH_MARKERS = [word for word in (*ENGLISH.stop_words, *ENGLISH.positive_seeds, *ENGLISH.negative_seeds) if word[2:]]
MIN_MARKER_SHARE = 0.04


def punctuated(texts: Any, tokenizer: Tokenizer | None, n_threads: int | None) -> Tokens:
    """Tokens with their marks, without which the words of different sentences would be joined."""
    return require_punctuation(encode(texts, tokenizer=tokenizer, punctuation=True, n_threads=n_threads))


def flags(tokens: Tokens, words: Iterable[str]) -> np.ndarray:
    """Whether each id is one of these words. A last, false entry answers for the id -1."""
    table = np.zeros(len(tokens.words) + 1, bool)
    table[[tokens.words.find(word) for word in words]] = True
    table[-1] = False
    return table


def may_be_english(tokens: Tokens) -> bool:
    """False if English would show more of its commonest words. A dozen tokens are too few to tell."""
    counts = tokens.frequencies(1)
    return counts[flags(tokens, ENGLISH_MARKERS)[:-1]].sum() >= round(MIN_MARKER_SHARE * counts.sum())


def choose_language(language: LanguageArgument, is_english: bool, **word_lists: Iterable[str] | None) -> Language:
    """The language that the arguments state. If they state none, English rules apply only to English."""
    if language is not None or is_english:
        return as_language(language, **word_lists)
    if not any(words is not None for words in word_lists.values()):
        warnings.warn(
            "these words are not English, so no conjunction or negation is known; state their language's negations "
            "and its words for 'and' and 'but', or the language 'english' if they are English after all",
            stacklevel=3,
        )
    return as_language(Language(), **word_lists)


def function_words(language: Language) -> set[str]:
    """The words that carry no polarity of their own."""
    return {*language.negations, *language.and_words, *language.but_words, *language.or_words, *language.stop_words}
