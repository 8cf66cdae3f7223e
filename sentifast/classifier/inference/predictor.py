"""A fitted classifier that needs only NumPy."""

import copy
from functools import partial
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sentifast.arguments import check_number
from sentifast.classifier.inference.contributions import contributions
from sentifast.classifier.inference.explanation import Explanation, split_score
from sentifast.classifier.inference.migration import from_format_1
from sentifast.classifier.inference.model import LinearModel
from sentifast.classifier.inference.predictions import Predictions
from sentifast.classifier.inference.term_table import TermTable
from sentifast.classifier.inference.top_terms import TopTerms, best_terms
from sentifast.runtime import resolve_threads
from sentifast.shards import is_dask, map_texts
from sentifast.storage import Saveable, require_same_tokenizer
from sentifast.targets import Fingerprints, class_position, class_ratings
from sentifast.text import Tokenizer, encode, fill_missing


class Predictor(Saveable):
    """What `SentimentClassifier` predicts with. It never changes, so threads can share it.

    Attributes:
        model: The terms and their weights.
        classes: The labels, sorted.
        positive, negative: The positions in `classes` of praise and complaint, or None where the labels do not tell.
        threshold: The least rating that counted as positive, if the labels were made from ratings.
        fingerprints: They tell which texts the model was trained on, if that was recorded.
    """

    _kind: ClassVar[str] = "classifier"

    def __init__(
        self,
        model: LinearModel,
        classes: np.ndarray,
        positive: int | None,
        negative: int | None,
        tokenizer: Tokenizer | None = None,
        threshold: float | None = None,
        fingerprints: Fingerprints | None = None,
    ) -> None:
        n_classes = max(model.n_scores, 2)
        if classes.shape != (n_classes,) or not {positive, negative} <= {None, *range(n_classes)}:
            raise ValueError("the classifier's classes do not match its weights")
        self.model = model
        self.classes = classes
        self.positive = None if positive is None else int(positive)
        self.negative = None if negative is None else int(negative)
        self.tokenizer = tokenizer
        self.threshold = None if threshold is None else float(threshold)
        self.fingerprints = fingerprints or Fingerprints()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.classes)} classes, {len(self.model.index):,} terms>"

    @property
    def classes_(self) -> np.ndarray:
        """`classes` by scikit-learn's name, so that a predictor can stand in for its classifier."""
        return self.classes

    def predict(self, texts: Any, n_threads: int | None = None) -> np.ndarray:
        """The likeliest class of each text."""
        if is_dask(texts):
            return map_texts(partial(self.predict, n_threads=n_threads), texts)
        return self.classes[self.model.score(texts, n_threads, self.tokenizer).best_classes()]

    def decision_function(self, texts: Any, n_threads: int | None = None) -> np.ndarray:
        """The log-odds of `classes[1]`, or with more than two classes a logit for each."""
        if is_dask(texts):
            return map_texts(partial(self.decision_function, n_threads=n_threads), texts)
        logits = self.model.score(texts, n_threads, self.tokenizer).logits
        return logits.ravel() if self.model.n_scores == 1 else logits

    def predict_proba(self, texts: Any, n_threads: int | None = None) -> np.ndarray:
        """A column for each of `classes`. A blank or unknown text gets their shares in training."""
        if is_dask(texts):
            return map_texts(partial(self.predict_proba, n_threads=n_threads), texts)
        return self.model.score(texts, n_threads, self.tokenizer).probabilities()

    def predict_rating(self, texts: Any, n_threads: int | None = None) -> np.ndarray:
        """The expected value of numeric labels, such as stars. Unlike the likeliest class, it averages out right."""
        ratings = class_ratings(self.classes)
        if ratings is None:
            raise ValueError(f"predict_rating needs labels that are numbers, but they are {self.classes.tolist()}")
        if is_dask(texts):
            return map_texts(partial(self.predict_rating, n_threads=n_threads), texts)
        return np.einsum("nc,c->n", self.predict_proba(texts, n_threads), ratings.astype(np.float64))

    def predict_details(self, texts: Any, min_confidence: float = 0.0, n_threads: int | None = None) -> Predictions:
        """Columns of labels, confidences and probabilities. Blank, unknown, missing and unsure texts get no label."""
        if not (isinstance(min_confidence, Real) and 0 <= min_confidence <= 1):
            raise ValueError(f"min_confidence must be from 0 to 1, not {min_confidence!r}")
        if is_dask(texts):
            return map_texts(partial(self.predict_details, min_confidence=min_confidence, n_threads=n_threads), texts)
        texts, is_missing = fill_missing(texts)
        scores = self.model.score(texts, n_threads, self.tokenizer)
        return Predictions.of(scores, self.classes, min_confidence, is_missing)

    def explain(self, text: str | list[str], label: Any = None) -> Explanation:
        """The words and phrases whose weights add up to the log-odds of `label`.

        By default that is the positive one of two classes if it is known, and else the predicted class.
        """
        classes = self.classes.tolist()
        details = self.predict_details([text], n_threads=1)
        if label is not None:
            toward = class_position(self.classes, label, "label")
        elif len(classes) == 2 and self.positive is not None:
            toward = self.positive
        else:
            toward = int(details.probabilities.argmax())
        baseline, terms, spans = split_score(self.model, text, toward, self.tokenizer)
        return Explanation(
            text=text if isinstance(text, str) else " ".join(text),
            label=details.labels[0],
            probability=float(details.confidence[0]),
            toward=classes[toward],
            score=baseline + sum(weight for _, weight in terms),
            baseline=baseline,
            terms=terms,
            spans=spans,
        )

    def top_terms(self, texts: Any, n: int = 10, n_threads: int | None = None) -> TopTerms:
        """For each class, the `n` terms that pull these texts towards it most; also as `.praise` and `.complaints`."""
        check_number("n", n, 1, integer=True)
        n_threads = resolve_threads(n_threads)
        tokens = encode(texts, tokenizer=self.tokenizer, punctuation=True, n_threads=n_threads)
        by_class = best_terms(contributions(self.model, tokens, n_threads), n)
        return TopTerms(dict(zip(self.classes.tolist(), by_class, strict=True)), self.positive, self.negative)

    def term_table(self) -> TermTable:
        """Every term with its weights, as columns. docs/file-format.md says how to score a text from them."""
        return TermTable.of(self.model, self.classes[-self.model.n_scores :].tolist())

    def shifted(self, change: ArrayLike) -> Self:
        """A predictor whose logits are higher by `change`, as for a population with other shares of the classes."""
        return self._with(self.model.shifted(change))

    def scaled(self, factor: float) -> Self:
        """A predictor whose logits are `factor` times as large: more confident above 1, and less below."""
        check_number("factor", factor, 0, above=True)
        return self._with(self.model.scaled(factor))

    def _with(self, model: LinearModel) -> Self:
        other = copy.copy(self)
        other.model = model
        return other

    def state(self) -> dict[str, Any]:
        return {
            "model": self.model.state(),
            "classes": self.classes,
            "positive": self.positive,
            "negative": self.negative,
            "own_tokenizer": self.tokenizer is not None,
            "threshold": self.threshold,
            "fingerprints": self.fingerprints.hashes,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        if "model" not in state:
            state = from_format_1(state)
        require_same_tokenizer(state["own_tokenizer"], tokenizer)
        settings = {name: state[name] for name in ("classes", "positive", "negative", "threshold")}
        model, fingerprints = LinearModel.from_state(state["model"]), Fingerprints(state["fingerprints"])
        return cls(model, tokenizer=tokenizer, fingerprints=fingerprints, **settings)

    def _state(self) -> dict[str, Any]:
        return {"predictor": self.state()}

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        return cls.from_state(state["predictor"], tokenizer)
