"""A language as data: the words that negate, contrast and strengthen, and how other words are formed."""

from sentifast.text.language.choice import as_language
from sentifast.text.language.english import ENGLISH, NEGATIONS
from sentifast.text.language.rules import Language, word_list

__all__ = ["ENGLISH", "NEGATIONS", "Language", "as_language", "word_list"]
