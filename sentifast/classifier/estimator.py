"""The scikit-learn estimator."""

import copy
import warnings
from collections.abc import Mapping
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from sentifast.arguments import check_number
from sentifast.classifier import bootstrap
from sentifast.classifier.calibration import choose_folds
from sentifast.classifier.explanation import Explanation
from sentifast.classifier.fitting import Examples, fit_model
from sentifast.classifier.labels import (
    as_column,
    check_weights,
    class_position,
    number_labels,
    orient,
    stratified_sample,
)
from sentifast.classifier.predictor import Predictions, Predictor
from sentifast.classifier.terms import TopTerms
from sentifast.classifier.word_vectors import given_vectors, supervision, train_vectors, vector_trainer
from sentifast.runtime import resolve_threads
from sentifast.storage import Saveable
from sentifast.text import Tokenizer, encode
from sentifast.text.documents import require_order
from sentifast.text.ngrams import MAX_LENGTH
from sentifast.text.weighting import WEIGHTINGS
from sentifast.vectors import SentimentVectors, WordVectors

_REPORT = ("n_samples_", "n_held_out_", "held_out_accuracy_")


class SentimentClassifier(ClassifierMixin, Saveable, BaseEstimator):
    """Word vectors and weighted n-grams under a calibrated linear model, from raw text or lists of tokens.

    Args:
        pos_label, neg_label: The classes that mean praise and complaint. Numbers tell by their size, and with two
            classes either one is enough. They orient `explain` and `top_terms`, and change no prediction.
        vectors: "auto" trains word vectors if there are enough texts, and None does without. Also a `WordVectors`,
            a fitted `SentimentVectors`, or an unfitted one whose settings to train with.
        max_ngram: The longest phrases, in tokens.
        negation_scope: Words up to this many tokens after an English negation count apart from their plain uses.
        weighting: "naive_bayes", "delta_idf" or "binary".
        C: The linear SVM's cost of an error. "auto" grows with the length of the texts, from 0.3 to 2.
        class_weight: None predicts for the classes' shares in training, and "balanced" as if those were equal.
            A mapping of class to weight multiplies the shares.
        max_samples: Past this many labelled texts, the linear model is fitted on a stratified sample of this size,
            with a warning. None sets no limit.
        tokenizer: A function from a text to its tokens, in place of the built-in one.
        n_threads: None follows OpenMP's setting, and -1 uses every core. Results do not depend on it.
        random_state: Seeds the held-out rows, the solver's order and the vectors.

    Attributes:
        classes_: The labels, sorted.
        vectors_: The `WordVectors` in use, or None.
        predictor_: The fitted model, which needs no scikit-learn.
        n_samples_: The labelled texts that the linear model was fitted on.
        n_held_out_, held_out_accuracy_: The rows that calibration held out, and the share predicted right.
    """

    _kind: ClassVar[str] = "classifier"

    def __init__(
        self,
        pos_label: Any = None,
        *,
        neg_label: Any = None,
        vectors: str | SentimentVectors | WordVectors | None = "auto",
        max_ngram: int = 3,
        negation_scope: int = 3,
        weighting: str = "naive_bayes",
        C: float | str = "auto",
        class_weight: str | Mapping[Any, float] | None = None,
        max_samples: int | None = 500_000,
        tokenizer: Tokenizer | None = None,
        n_threads: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.pos_label = pos_label
        self.neg_label = neg_label
        self.vectors = vectors
        self.max_ngram = max_ngram
        self.negation_scope = negation_scope
        self.weighting = weighting
        self.C = C
        self.class_weight = class_weight
        self.max_samples = max_samples
        self.tokenizer = tokenizer
        self.n_threads = n_threads
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, ratings: Any = None, unlabeled: Any = None) -> Self:
        """Learn from texts and their labels.

        `ratings`, a number for each text, and `unlabeled`, more texts, go to train the word vectors. Only the
        ratios between sample weights matter.
        """
        self._check_parameters()
        require_order(X)
        threads = resolve_threads(self.n_threads)
        seed = self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31))
        rng = np.random.default_rng(seed)
        tokens = encode(X, tokenizer=self.tokenizer, punctuation=True, n_threads=threads)
        classes, labels = number_labels(y, len(tokens))
        sides = orient(classes, self.pos_label, self.neg_label)
        weights = check_weights(sample_weight, len(tokens))
        shares = self._class_shares(classes, np.bincount(labels, weights))
        if not len(tokens.ids):
            raise ValueError("the vocabulary is empty: no text has a token")

        rows = np.flatnonzero(weights)
        if self.max_samples is not None and len(rows) > self.max_samples:
            rows = rows[stratified_sample(labels[rows], self.max_samples, rng)]
            message = f"the linear model is fitted on a stratified sample of {len(rows):,} of the {len(tokens):,} "
            warnings.warn(message + "labelled texts; raise max_samples to use more", stacklevel=2)
        folds = choose_folds(labels[rows], rng)
        held_out = rows[np.concatenate([rows[:0], *folds])]
        targets = supervision(classes, labels, sides[0], ratings)
        vectors = given_vectors(self.vectors)
        if vectors is None and self.vectors is not None:
            hidden = weights == 0
            hidden[held_out] = True
            corpus = tokens
            if unlabeled is not None:
                corpus = tokens.extend(unlabeled, tokenizer=self.tokenizer, n_threads=threads)
            trainer = vector_trainer(
                self.vectors, len(corpus), ratings is not None or unlabeled is not None, seed, threads
            )
            vectors = None if trainer is None else train_vectors(trainer, corpus, targets, hidden)
        elif unlabeled is not None or ratings is not None:
            warnings.warn(
                "ratings and unlabeled are unused: they only train vectors, and none are trained", stacklevel=2
            )

        examples = Examples(tokens.take(rows), labels[rows], weights[rows] / weights[rows].mean(), folds)
        model, predicted = fit_model(
            examples,
            vectors,
            shares,
            max_ngram=int(self.max_ngram),
            negation_scope=int(self.negation_scope),
            weighting=self.weighting,
            C=None if isinstance(self.C, str) else float(self.C),
            seed=seed,
            n_threads=threads,
        )
        self.predictor_ = Predictor(model, classes, *sides, self.tokenizer)
        self.vectors_ = vectors
        self.n_samples_, self.n_held_out_ = len(rows), len(held_out)
        self.held_out_accuracy_ = float(np.mean(predicted == labels[held_out])) if len(held_out) else float("nan")
        return self

    @classmethod
    def from_lexicon(
        cls, lexicon: Mapping[str, float], unlabeled_texts: Any, class_prior: Any = None, **parameters: Any
    ) -> "SentimentClassifier":
        """A classifier for these texts' domain, with classes 0 (negative) and 1 (positive), from no label at all.

        `class_prior` is the share of positive texts, or both classes' shares; by default it is estimated.
        """
        return bootstrap.from_lexicon(cls(**parameters), lexicon, unlabeled_texts, class_prior)

    @property
    def classes_(self) -> np.ndarray:
        return self._fitted().classes

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each text."""
        return self._fitted().predict(X, self.n_threads)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, a column for each of `classes_`. A text with no known word gets their shares."""
        return self._fitted().predict_proba(X, self.n_threads)

    def decision_function(self, X: Any) -> np.ndarray:
        """The log-odds of `classes_[1]`, or with more than two classes a logit for each."""
        return self._fitted().decision_function(X, self.n_threads)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, for labels of any type: scikit-learn's would take half stars for a continuous target."""
        require_order(X)
        predicted = np.asarray(self.predict(X), dtype=object)
        if np.asarray(y).dtype.kind in "US" and self.classes_.dtype.kind in "biuf":
            raise ValueError(f"y holds text, but the classes are {self.classes_.tolist()}")
        right = predicted == as_column(y, "y", len(predicted)).astype(object)
        return float(np.average(right, weights=check_weights(sample_weight, len(right))))

    def predict_details(self, X: Any, min_confidence: float = 0.0) -> Predictions:
        """Labels, which are None below `min_confidence`, with confidences, shares of known tokens and probabilities."""
        return self._fitted().predict_details(X, min_confidence, self.n_threads)

    def explain(self, text: str | list[str], label: Any = None) -> Explanation:
        """The words and phrases whose weights add up to the log-odds of `label`.

        By default that is the positive one of two classes if it is known, and else the predicted class.
        """
        return self._fitted().explain(text, label)

    def top_terms(self, X: Any, n: int = 10) -> TopTerms:
        """For each class, the `n` terms that pull these texts towards it most; also as `.praise` and `.complaints`."""
        return self._fitted().top_terms(X, n, self.n_threads)

    def shift(self, change: Any) -> Self:
        """Add `change` to `decision_function` from now on, as for a population with other shares of the classes."""
        self.predictor_ = self._fitted().shifted(change)
        return self

    def _fitted(self) -> Predictor:
        try:  # check_is_fitted would take longer than predicting a sentence
            return self.predictor_
        except AttributeError:
            raise NotFittedError("This SentimentClassifier is not fitted yet; call fit first.") from None

    def _class_shares(self, classes: np.ndarray, totals: np.ndarray) -> np.ndarray:
        if not totals.all():
            raise ValueError(f"every text of the class {classes.tolist()[totals.argmin()]!r} has a weight of zero")
        factors = 1 / totals if self.class_weight == "balanced" else np.ones(len(classes))
        if isinstance(self.class_weight, Mapping):
            for label, weight in self.class_weight.items():
                factors[class_position(classes, label, "a key of class_weight")] = weight
        if not (np.isfinite(factors) & (factors > 0)).all():
            raise ValueError(f"class weights must be positive and finite, not {self.class_weight!r}")
        return totals * factors

    def _check_parameters(self) -> None:
        def require(name: str, is_valid: bool, expected: str) -> None:
            if not is_valid:
                raise ValueError(f"{name} must be {expected}, not {getattr(self, name)!r}")

        longest, weight = self.max_ngram, self.class_weight
        require("max_ngram", isinstance(longest, Integral) and 1 <= longest <= MAX_LENGTH, f"from 1 to {MAX_LENGTH}")
        require("weighting", self.weighting in list(WEIGHTINGS), f"one of {', '.join(WEIGHTINGS)}")
        check_number("negation_scope", self.negation_scope, 0, integer=True)
        if isinstance(self.vectors, SentimentVectors) and self.vectors.tokenizer is not None:
            require("tokenizer", self.tokenizer is not None, "the one that the vectors use")
        check_number("C", self.C, 0, above=True, others=("auto",))
        check_number("max_samples", self.max_samples, 2, integer=True, others=(None,))
        if not isinstance(self.random_state, np.random.RandomState):
            check_number("random_state", self.random_state, 0, integer=True, others=(None,))
        require(
            "class_weight", isinstance(weight, Mapping) or weight in (None, "balanced"), "None, 'balanced' or a dict"
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def __sklearn_clone__(self) -> Self:
        """Vectors that were trained elsewhere stay trained, which cloning would undo."""
        parameters = self.get_params(deep=False)
        vectors = parameters.pop("vectors")
        parameters = {name: copy.deepcopy(value) for name, value in parameters.items()}
        return type(self)(
            **parameters, vectors=clone(vectors, safe=False) if given_vectors(vectors) is None else vectors
        )

    def _state(self) -> dict[str, Any]:
        parameters = self.get_params(deep=False)
        # Objects are not saved as parameters, and the number of threads belongs to the machine.
        del parameters["tokenizer"], parameters["n_threads"]
        if not isinstance(self.random_state, Integral):
            parameters["random_state"] = None
        if self.vectors is not None:
            parameters["vectors"] = "auto" if given_vectors(self.vectors) is None else "trained"
        return {
            "predictor": self._fitted().state(),
            "parameters": parameters,
            "vectors": None if self.vectors_ is None else self.vectors_._state(),
            "report": {name: getattr(self, name) for name in _REPORT},
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        self = cls(**state["parameters"], tokenizer=tokenizer)
        self.predictor_ = Predictor.from_state(state["predictor"], tokenizer)
        self.vectors_ = None if state["vectors"] is None else WordVectors._from_state(state["vectors"])
        if self.vectors == "trained":
            self.vectors = self.vectors_
        for name in _REPORT:
            setattr(self, name, state["report"][name])
        return self
