from typing import Any

from sentifast.classifier.inference._scores import Scores
from sentifast.text import Tokenizer

class Scorer:
    def __init__(self, model: Any) -> None: ...
    def score(self, documents: Any, n_threads: int | None, tokenizer: Tokenizer | None) -> Scores: ...
