"""The numbers of a fitted classifier."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from sentifast.classifier.inference._scorer import Scorer
from sentifast.classifier.inference._scores import Scores
from sentifast.classifier.inference.term_index import TermIndex
from sentifast.text import Tokenizer

MAX_PRIORS = 16  # in a chain, each the prior of the one before
FLOAT16_EXPONENT = 0x7C00  # these bits are all set in infinity and NaN

# bench/tune/pruning.py shows what pruning costs. A smaller model would not repay the time that it adds to a fit.
MANY_PHRASE_WEIGHTS = 2_000_000
KEPT_SHARE = 0.5


def _is_finite(array: np.ndarray) -> bool:
    if array.dtype == np.float16:  # NumPy would convert them one by one
        return bool((array.view(np.uint16) & FLOAT16_EXPONENT).max(initial=0) < FLOAT16_EXPONENT)
    return bool(np.isfinite(array).all())


def _require_array(owner: Any, name: str, dtype: DTypeLike, shape: tuple[int, ...]) -> None:
    """Check a field and give it its type. Compiled code will trust it, and it may come from a file."""
    array = np.asarray(getattr(owner, name))
    if array.shape == shape and np.can_cast(array.dtype, dtype, "same_kind"):
        array = np.ascontiguousarray(array, dtype)
        if _is_finite(array):
            object.__setattr__(owner, name, array)
            return
    raise ValueError(f"the classifier's {name} must be finite {np.dtype(dtype)} of shape {shape}")


def _fields(owner: Any) -> dict[str, Any]:
    return {field.name: getattr(owner, field.name) for field in fields(owner)}


@dataclass(frozen=True, eq=False)
class Embedding:
    """Adds `weights[c] · v / |v|` to logit c, where v is the sum of emphasis times vector over a text's plain words."""

    row_of_word: np.ndarray  # each word's row of `vectors`, or -1
    vectors: np.ndarray
    weights: np.ndarray  # (n_scores, size of a vector)

    def __post_init__(self) -> None:
        n_vectors, size = np.shape(self.vectors)
        _require_array(self, "row_of_word", np.int32, (len(self.row_of_word),))
        _require_array(self, "vectors", np.float32, (n_vectors, size))
        _require_array(self, "weights", np.float32, (len(self.weights), size))
        if (self.row_of_word >= n_vectors).any():
            raise ValueError("the classifier's words point past its vectors")


@dataclass(frozen=True, eq=False)
class Prior:
    """Another model whose logits are mixed in, in a way that may depend on the text's number of tokens:

        logits = own_weight · own logits + the other model's logits @ mixing + bias

    The three are given at some `lengths`. They change linearly in between, and stay level beyond the first and last.
    The other model does not read a text whose mixing is all 0.
    """

    model: LinearModel
    lengths: np.ndarray  # rising
    own_weights: np.ndarray
    mixings: np.ndarray  # (lengths, the other model's n_scores, n_scores)
    biases: np.ndarray  # (lengths, n_scores)

    def __post_init__(self) -> None:
        n_lengths, n_scores = np.shape(self.biases)
        _require_array(self, "lengths", np.float64, (n_lengths,))
        _require_array(self, "own_weights", np.float64, (n_lengths,))
        _require_array(self, "mixings", np.float64, (n_lengths, self.model.n_scores, n_scores))
        _require_array(self, "biases", np.float64, (n_lengths, n_scores))
        if not n_lengths or (np.diff(self.lengths) <= 0).any():
            raise ValueError("a prior needs at least one length, and its lengths must rise")
        if len(self.model.chain()) > MAX_PRIORS:
            raise ValueError(f"a prior may rest on at most {MAX_PRIORS - 1} earlier priors")

    def shares(self, n_tokens: np.ndarray) -> np.ndarray:
        """How much each of `lengths` counts for each text, with shape (lengths, texts)."""
        return np.array([np.interp(n_tokens, self.lengths, unit) for unit in np.eye(len(self.lengths))])


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A logit for each class, or with two classes the log-odds of the second.

    With e the emphasis of each distinct term t of a text:

        logit[c] = Σ e · weights[t, c] / √(length_floor + Σ e² · scales[t]) + bias[c]

    An `embedding` adds to that, and a `prior` is then mixed in. A text is known if this model or the prior has at least
    one of its words, and `least_known_share` of them. Any other text gets `unknown_logits`.
    """

    index: TermIndex
    weights: np.ndarray  # (terms, n_scores), float32 or float16
    scales: np.ndarray  # of the same type
    bias: np.ndarray
    unknown_logits: np.ndarray
    length_floor: float = 0.0  # above 0, one weak word is weak evidence
    least_known_share: float = 0.0
    embedding: Embedding | None = None
    prior: Prior | None = None

    def __post_init__(self) -> None:
        n_scores = max(np.size(self.bias), 1)
        width = np.float16 if np.asarray(self.weights).dtype == np.float16 else np.float32
        _require_array(self, "weights", width, (len(self.index), n_scores))
        _require_array(self, "scales", width, (len(self.index),))
        _require_array(self, "bias", np.float64, (n_scores,))
        _require_array(self, "unknown_logits", np.float64, (n_scores,))
        if not (0 <= self.length_floor < np.inf and 0 <= self.least_known_share <= 1):
            raise ValueError("the classifier's length_floor must be at least 0, and its least_known_share from 0 to 1")
        if self.embedding and (len(self.embedding.row_of_word), len(self.embedding.weights)) != (
            self.index.n_words,
            n_scores,
        ):
            raise ValueError("the classifier's vectors do not match its words and classes")
        if self.prior and self.prior.biases.shape[1] != n_scores:
            raise ValueError("the classifier's prior does not match its classes")

    def __reduce__(self) -> tuple[Any, ...]:
        return LinearModel, tuple(_fields(self).values())

    @property
    def n_scores(self) -> int:
        return len(self.bias)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self)

    def chain(self) -> list[LinearModel]:
        """This model, its prior's, that one's prior's and so on."""
        return [self, *(self.prior.model.chain() if self.prior else [])]

    def score(self, texts: Any, n_threads: int | None = None, tokenizer: Tokenizer | None = None) -> Scores:
        """The logits of texts, lists of tokens or any `Tokens`, and how much of each is known."""
        return self.scorer.score(texts, n_threads, tokenizer)

    def shifted(self, change: ArrayLike) -> Self:
        """A model whose logits are higher by `change` for every text."""
        if np.shape(change) not in ((), (1,), (self.n_scores,)) or not np.isfinite(np.asarray(change)).all():
            raise ValueError(f"change must be a finite number, or one for each of the {self.n_scores} logits")
        unknown_logits = self.unknown_logits + change
        if self.prior is None:
            return replace(self, bias=self.bias + change, unknown_logits=unknown_logits)
        return replace(
            self, prior=replace(self.prior, biases=self.prior.biases + change), unknown_logits=unknown_logits
        )

    def scaled(self, factor: float) -> Self:
        """A model whose logits are `factor` times as large for every text."""
        changes: dict[str, Any] = {"unknown_logits": factor * self.unknown_logits}
        if prior := self.prior:
            mix = {name: factor * getattr(prior, name) for name in ("own_weights", "mixings", "biases")}
            return replace(self, prior=replace(prior, **mix), **changes)
        if self.embedding:
            changes["embedding"] = replace(self.embedding, weights=factor * self.embedding.weights)
        return replace(self, weights=self.weights * self.weights.dtype.type(factor), bias=factor * self.bias, **changes)

    def pruned(self, keep: np.ndarray) -> Self:
        """A model of the terms that the mask `keep` marks, and of their parts."""
        index, old_ids = self.index.pruned(keep)
        embedding = self.embedding
        if embedding:
            embedding = replace(embedding, row_of_word=embedding.row_of_word[old_ids[: index.n_words]])
        return replace(
            self, index=index, weights=self.weights[old_ids], scales=self.scales[old_ids], embedding=embedding
        )

    def narrowed(self) -> Self:
        """A model with float16 weights and scales, which keep three digits in half the space."""
        return replace(self, weights=self.weights.astype(np.float16), scales=self.scales.astype(np.float16))

    def compacted(self, kept_share: float = KEPT_SHARE) -> Self:
        """A narrowed model that predicts almost alike. A large one keeps only the stronger of its phrases."""
        phrases = slice(self.index.n_words, len(self.index.ngrams))
        weights = self.weights[phrases]
        if weights.size <= MANY_PHRASE_WEIGHTS:
            return self.narrowed()
        strengths = np.abs(weights[:, 0]) if self.n_scores == 1 else np.einsum("tc,tc->t", weights, weights)
        keep = np.ones(len(self.index), bool)
        keep[phrases] = strengths > np.quantile(strengths, 1 - kept_share, method="lower")
        return self.pruned(keep).narrowed()

    def state(self) -> dict[str, Any]:
        return {
            **_fields(self),
            "index": self.index.state(),
            "embedding": self.embedding and _fields(self.embedding),
            "prior": self.prior and {**_fields(self.prior), "model": self.prior.model.state()},
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        embedding, prior = state["embedding"], state["prior"]
        parts = {
            "index": TermIndex.from_state(state["index"]),
            "embedding": None if embedding is None else Embedding(**embedding),
            "prior": None if prior is None else Prior(**{**prior, "model": cls.from_state(prior["model"])}),
        }
        return cls(**{**state, **parts})
