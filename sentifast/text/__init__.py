"""Text to tokens and counts, compiled and parallel."""

from sentifast.text.characters import fold
from sentifast.text.documents import Tokenizer, fill_missing
from sentifast.text.language import ENGLISH, NEGATIONS, Language, as_language, word_list
from sentifast.text.reader import Reader, Reading
from sentifast.text.tokens import Tokens, encode, require_punctuation, tokenize
from sentifast.text.vocabulary import Vocabulary, as_vocabulary
lazy from sentifast.text.counter import TokenCounter  # the only part that needs scikit-learn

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
