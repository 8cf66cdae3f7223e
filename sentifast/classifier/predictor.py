"""A fitted classifier that needs only NumPy."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from sentifast.classifier._score import Scorer
from sentifast.classifier.explanation import Explanation, explain
from sentifast.classifier.model import LinearModel
from sentifast.classifier.terms import TopTerms, top_terms
from sentifast.runtime import resolve_threads
from sentifast.shards.partitioned import is_dask, map_partitions
from sentifast.storage import require_same_tokenizer
from sentifast.text import Tokenizer, Tokens, fold


class Predictions(NamedTuple):
    labels: np.ndarray  # of objects: None where the classifier abstains
    confidence: np.ndarray  # the probability of the likeliest class
    known_share: np.ndarray  # of the text's tokens, lone punctuation marks aside
    probabilities: np.ndarray


class Predictor:
    """What `SentimentClassifier` predicts with. It never changes, so threads can share it.

    `positive` and `negative` are positions in `classes`, or None where the labels do not tell.
    """

    def __init__(
        self,
        model: LinearModel,
        classes: np.ndarray,
        positive: int | None,
        negative: int | None,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        n_classes = max(len(model.bias), 2)
        if classes.shape != (n_classes,) or not {positive, negative} <= {None, *range(n_classes)}:
            raise ValueError("the classifier's classes do not match its weights")
        self.model = model
        self.classes = classes
        self.positive = None if positive is None else int(positive)
        self.negative = None if negative is None else int(negative)
        self.tokenizer = tokenizer
        self._scorer = Scorer(model)

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictor, (self.model, self.classes, self.positive, self.negative, self.tokenizer)

    def encode(self, texts: Any, n_threads: int | None = None) -> Tokens:
        return self.model.index.ngrams.vocabulary.encode(
            texts, tokenizer=self.tokenizer, punctuation=self.model.punctuation, n_threads=n_threads, respell=fold
        )

    def _score(self, texts: Any, n_threads: int | None) -> np.ndarray:
        if self.tokenizer is None and (scores := self._scorer.score_few(texts)) is not None:
            return scores
        threads = resolve_threads(n_threads)
        tokens = self.encode(texts, threads)
        return self._scorer.score_ids(tokens.ids, tokens.offsets, threads)

    def predict(self, texts: Any, n_threads: int | None = None) -> np.ndarray:
        if is_dask(texts):
            return map_partitions(partial(self.predict, n_threads=n_threads), texts, self.classes.dtype)
        return self.classes[self._scorer.best_classes(self._score(texts, n_threads))]

    def decision_function(self, texts: Any, n_threads: int | None = None) -> np.ndarray:
        if is_dask(texts):
            shape = self.classes.shape if len(self.classes) > 2 else ()
            return map_partitions(partial(self.decision_function, n_threads=n_threads), texts, float, *shape)
        scores = self._score(texts, n_threads)
        return (scores[:, 0] if len(self.classes) == 2 else scores[:, :-1]).copy()

    def predict_proba(self, texts: Any, n_threads: int | None = None) -> np.ndarray:
        if is_dask(texts):
            return map_partitions(partial(self.predict_proba, n_threads=n_threads), texts, float, len(self.classes))
        return self._scorer.probabilities(self._score(texts, n_threads))

    def predict_details(self, texts: Any, min_confidence: float = 0.0, n_threads: int | None = None) -> Predictions:
        if not 0 <= min_confidence <= 1:
            raise ValueError(f"min_confidence must be from 0 to 1, not {min_confidence!r}")
        scores = self._score(texts, n_threads)
        probabilities = self._scorer.probabilities(scores)
        confidence = probabilities.max(axis=1)
        labels = self.classes.astype(object)[self._scorer.best_classes(scores)]
        labels[confidence < min_confidence] = None
        return Predictions(labels, confidence, scores[:, -1].copy(), probabilities)

    def explain(self, text: str | list[str], label: Any = None) -> Explanation:
        return explain(self, text, label)

    def top_terms(self, texts: Any, n: int = 10, n_threads: int | None = None) -> TopTerms:
        return top_terms(self, texts, n, resolve_threads(n_threads))

    def shifted(self, change: Any) -> "Predictor":
        """A predictor whose logits are higher by `change`, as for a population with other shares of the classes."""
        model = replace(self.model, bias=self.model.bias + change, prior=self.model.prior + change)
        return Predictor(model, self.classes, self.positive, self.negative, self.tokenizer)

    def state(self) -> dict[str, Any]:
        return {
            **self.model.state(),
            "classes": self.classes,
            "positive": self.positive,
            "negative": self.negative,
            "own_tokenizer": self.tokenizer is not None,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        require_same_tokenizer(state["own_tokenizer"], tokenizer)
        return cls(LinearModel.from_state(state), state["classes"], state["positive"], state["negative"], tokenizer)
