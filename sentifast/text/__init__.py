"""Text to tokens and counts, compiled and parallel."""

from typing import TYPE_CHECKING, Any

from sentifast.text.characters import fold
from sentifast.text.documents import Tokenizer, fill_missing
from sentifast.text.language import ENGLISH, NEGATIONS, Language, as_language, word_list
from sentifast.text.reader import Reader, Reading
from sentifast.text.tokens import Tokens, encode, require_punctuation, tokenize
from sentifast.text.vocabulary import Vocabulary, as_vocabulary

if TYPE_CHECKING:
    from sentifast.text.counter import TokenCounter

__all__ = [
    "ENGLISH",
    "NEGATIONS",
    "Language",
    "Reader",
    "Reading",
    "TokenCounter",
    "Tokenizer",
    "Tokens",
    "Vocabulary",
    "as_language",
    "as_vocabulary",
    "encode",
    "fill_missing",
    "fold",
    "require_punctuation",
    "tokenize",
    "word_list",
]


def __getattr__(name: str) -> Any:
    if name == "TokenCounter":  # the only part that needs scikit-learn, which is slow to import
        from sentifast.text.counter import TokenCounter

        return TokenCounter
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
