"""The arrays of a fitted classifier."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from sentifast.classifier.term_index import TermIndex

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

    With e the emphasis of each distinct term t of a text, and v the sum of e times the vector of each plain word:

        logit[c] = Σ e terms[t, c] / √(Σ e² terms[t, -1])  +  vector_weights[c] · v / |v|  +  bias[c]

    A text with no known word gets the logits in `prior`.
    """

    index: TermIndex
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
            "terms": (len(self.index), n_scores + 1),
            "row_of_word": self.index.roles.shape,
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

    def state(self) -> dict[str, Any]:
        return {
            **self.index.state(),
            "punctuation": self.punctuation,
            **{name: getattr(self, name) for name in _ARRAYS},
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        arrays = {name: np.ascontiguousarray(state[name]) for name in _ARRAYS}
        return cls(TermIndex.from_state(state), bool(state["punctuation"]), **arrays)
