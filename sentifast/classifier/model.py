"""The arrays of a fitted classifier."""

import string
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from sentifast.text import Vocabulary
from sentifast.text.ngrams import Ngrams

_ARRAYS = {
    "terms": np.float32,
    "row_of_word": np.int32,
    "vectors": np.float32,
    "vector_weights": np.float32,
    "bias": np.float64,
    "prior": np.float64,
}


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A logit for each class, or with two classes the log-odds of the second.

    With e the emphasis of each distinct term t of a text, and v the sum of e times the vector of each word:

        logit[c] = Σ e terms[t, c] / √(Σ e² terms[t, -1])  +  vector_weights[c] · v / |v|  +  bias[c]

    A text with no known word gets the logits in `prior`.
    """

    ngrams: Ngrams
    punctuation: bool
    terms: np.ndarray
    row_of_word: np.ndarray  # each word's row of `vectors`, or -1
    vectors: np.ndarray
    vector_weights: np.ndarray
    bias: np.ndarray
    prior: np.ndarray

    def __post_init__(self) -> None:
        """Compiled code will trust these arrays, and they may come from a file."""
        n_scores, size = max(self.bias.size, 1), self.vectors.shape[-1]
        shapes = {
            "terms": (len(self.ngrams), n_scores + 1),
            "row_of_word": (len(self.ngrams.vocabulary),),
            "vectors": (len(self.vectors), size),
            "vector_weights": (n_scores, size),
            "bias": (n_scores,),
            "prior": (n_scores,),
        }
        for name, shape in shapes.items():
            array = getattr(self, name)
            if array.shape != shape or array.dtype != _ARRAYS[name] or not np.isfinite(array).all():
                raise ValueError(f"the classifier's {name} must be finite {np.dtype(_ARRAYS[name])} of shape {shape}")
        if (self.row_of_word >= len(self.vectors)).any():
            raise ValueError("the classifier's words point past its vectors")

    def __reduce__(self) -> tuple[Any, ...]:
        return LinearModel, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def is_mark(self) -> np.ndarray:
        """Which words are lone punctuation marks. They shape phrases, but make no text a known one."""
        words = self.ngrams.vocabulary.words
        is_mark = np.zeros(len(words), bool)
        is_mark[[words.find(mark) for mark in string.punctuation if mark in words]] = True
        return is_mark

    def state(self) -> dict[str, Any]:
        return {
            "words": self.ngrams.vocabulary.words[:],
            "prefixes": self.ngrams.prefixes,
            "last_words": self.ngrams.last_words,
            "max_length": self.ngrams.max_length,
            "punctuation": self.punctuation,
            **{name: getattr(self, name) for name in _ARRAYS},
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        ngrams = Ngrams(Vocabulary(state["words"]), state["prefixes"], state["last_words"], int(state["max_length"]))
        return cls(ngrams, bool(state["punctuation"]), **{name: np.ascontiguousarray(state[name]) for name in _ARRAYS})
