from typing import Any

from sentifast.text._source import Source
from sentifast.text.binding import Binding
from sentifast.text.documents import Tokenizer
from sentifast.text.language import Language

class Reader:
    punctuation: bool
    def __init__(self, language: Language, binding: Binding, punctuation: bool) -> None: ...
    def source(self, documents: Any, tokenizer: Tokenizer | None = ..., n_threads: int | None = ...) -> Source: ...
