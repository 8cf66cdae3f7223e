"""The scikit-learn estimator."""

import copy
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from sentifast.classifier.examples import TrainingSet, gather
from sentifast.classifier.inference import Explanation, Predictions, Predictor, TermTable, TopTerms
from sentifast.classifier.members.words import given_vectors, prepare_vectors
from sentifast.classifier.mixture import Settings, fit_mixture
from sentifast.classifier.parameters import Sides, check_parameters, class_factors, language_of
from sentifast.classifier.priors import read_prior
from sentifast.classifier.pseudo_labels import fit_from_lexicon
from sentifast.classifier.streaming import read_stream
from sentifast.runtime import resolve_threads
from sentifast.storage import Saveable
from sentifast.targets import check_weights, read_column, read_labels, read_ratings
from sentifast.text import Language, Tokenizer, encode
from sentifast.text.documents import require_order
from sentifast.vectors import SentimentVectors, WordVectors

# The attributes that are saved with a model, and their values in a file that was saved without them.
_REPORT = {"n_samples_": 0, "n_copies_": 0, "n_held_out_": 0, "held_out_accuracy_": np.nan, "predicted_shares_": None}


class SentimentClassifier(ClassifierMixin, Saveable, BaseEstimator):
    """A calibrated mix of linear models on words, phrases and their vectors, from raw text or lists of tokens.

    Args:
        pos_label, neg_label: The classes that mean praise and complaint. Numbers, and names such as "positive", tell
            by themselves, and with two classes either one is enough. They orient the prior and the explanations.
        prior: A model to start from, as far as held-out rows bear it out. "auto" is the ready English model. Also
            None, a fitted classifier, or a lexicon.
        language: The words that negate and contrast: None for English, a `Language`, or a dict of its keywords.
        vectors: "auto" trains word vectors if there are enough texts, and None does without. Also a `WordVectors`,
            a fitted `SentimentVectors`, or an unfitted one whose settings to train with.
        max_ngram: The longest phrases, in tokens.
        negation_scope: How many tokens a negation governs, in place of the language's own reach.
        weighting: "naive_bayes", "delta_idf" or "binary".
        C: The linear SVM's cost of an error. "auto" grows with the length of the texts, from 0.1 to 2.
        class_weight: None predicts for the classes' shares in training, and "balanced" as if those were equal.
            A mapping of class to weight multiplies the shares.
        max_samples: If given, more labelled texts than this are sampled, class by class.
        tokenizer: A function from a text to its tokens, in place of the built-in one.
        n_threads: None follows OpenMP's setting, and -1 uses every core. Results do not depend on it.
        random_state: Seeds the held-out rows, the solver's order and the vectors.

    Attributes:
        classes_: The labels, sorted.
        vectors_: The `WordVectors` in use, or None.
        predictor_: The fitted model, which needs no scikit-learn.
        n_samples_: The labelled texts that the model was fitted on, exact repeats aside.
        n_copies_: The texts that repeat or nearly repeat an earlier one.
        n_held_out_, held_out_accuracy_: The rows that calibration held out, and the share predicted right.
        predicted_shares_: After `from_lexicon`, which has no accuracy, each class's share of its texts. Else None.
    """

    _kind: ClassVar[str] = "classifier"

    def __init__(
        self,
        pos_label: Any = None,
        *,
        neg_label: Any = None,
        prior: str | SentimentClassifier | Predictor | Mapping[str, float] | None = "auto",
        language: str | Language | Mapping[str, Any] | None = None,
        vectors: str | SentimentVectors | WordVectors | None = "auto",
        max_ngram: int = 3,
        negation_scope: int | None = None,
        weighting: str = "naive_bayes",
        C: float | str = "auto",
        class_weight: str | Mapping[Any, float] | None = None,
        max_samples: int | None = None,
        tokenizer: Tokenizer | None = None,
        n_threads: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.pos_label = pos_label
        self.neg_label = neg_label
        self.prior = prior
        self.language = language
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
        """Learn from texts and their labels. Only the ratios between sample weights matter.

        `unlabeled`, more texts, teach the vectors of words and phrases. `ratings`, a number for each text, go to
        train the word vectors.
        """
        seed, n_threads = self._start()
        require_order(X)
        tokens = encode(X, tokenizer=self.tokenizer, punctuation=True, n_threads=n_threads)
        classes, labels = read_labels(y, len(tokens))
        weights = check_weights(sample_weight, len(tokens))
        for weightless in classes[np.bincount(labels, weights) == 0].tolist():
            raise ValueError(f"every text of the class {weightless!r} has a weight of zero")
        if (ratings := read_ratings(ratings, len(tokens))) is not None and ratings.categorical:
            raise ValueError("ratings must be numbers, with NaN or None for a text that has none")
        if self.vectors is None and (unlabeled is not None or ratings is not None):
            warnings.warn("ratings and unlabeled are unused: they only train vectors, and vectors=None", stacklevel=2)

        rng = np.random.default_rng(seed)
        training = gather(
            classes, tokens, labels, weights, ratings and ratings.values, self.max_samples, rng, n_threads
        )
        if unlabeled is not None:
            more = encode(unlabeled, tokenizer=self.tokenizer, punctuation=tokens.punctuation, n_threads=n_threads)
            training = replace(training, unlabeled=more)
        return self._fit(training, Sides(classes, self.pos_label, self.neg_label, y), seed, n_threads)

    def fit_stream(self, batches: Iterable[tuple[Any, Any]]) -> Self:
        """Learn from `(texts, labels)` batches, which are read once and need not fit in memory together.

        Texts whose labels are missing count as unlabelled.
        """
        seed, n_threads = self._start()
        rng = np.random.default_rng(seed)
        training = read_stream(
            batches, tokenizer=self.tokenizer, max_samples=self.max_samples, rng=rng, n_threads=n_threads
        )
        return self._fit(training, Sides(training.classes, self.pos_label, self.neg_label), seed, n_threads)

    def _start(self) -> tuple[int, int]:
        """Check the parameters before any text is read. Returns the seed and the number of threads."""
        check_parameters(self.get_params(deep=False))
        seed = self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31))
        return seed, resolve_threads(self.n_threads)

    def _fit(self, training: TrainingSet, sides: Sides, seed: int, n_threads: int) -> Self:
        if not any(len(examples.tokens.ids) for examples in training.store.fetch(training.shards)):
            raise ValueError("the vocabulary is empty: no text has a token")
        settings = Settings(
            language=language_of(self.language, self.negation_scope),
            max_ngram=int(self.max_ngram),
            weighting=self.weighting,
            cost=None if isinstance(self.C, str) else float(self.C),
            polarities=sides.polarities,
            class_factors=class_factors(self.class_weight, training.classes),
            has_own_vectors=not isinstance(self.vectors, WordVectors),
            seed=seed,
            n_threads=n_threads,
        )
        if self.vectors is None:
            training = replace(training, unlabeled=None)
        prior = read_prior(self.prior, settings.language)
        vectors = prepare_vectors(self.vectors, training, sides.positive, seed, n_threads)
        mixture = fit_mixture(training, vectors, prior, settings)

        self.predictor_ = Predictor(
            mixture.model,
            training.classes,
            sides.positive,
            sides.negative,
            self.tokenizer,
            threshold=training.threshold,
            fingerprints=training.fingerprints,
        )
        self.vectors_ = vectors
        self.n_samples_, self.n_copies_ = mixture.n_samples, training.n_copies
        self.n_held_out_, self.held_out_accuracy_ = mixture.n_held_out, mixture.held_out_accuracy
        self.predicted_shares_: list[float] | None = None
        return self

    @classmethod
    def from_lexicon(
        cls, lexicon: Mapping[str, float], unlabeled_texts: Any, class_prior: Any = None, **parameters: Any
    ) -> SentimentClassifier:
        """A classifier for these texts' domain, with classes 0 (negative) and 1 (positive), from no label at all.

        `class_prior` is the share of positive texts, or both classes' shares; by default it is estimated.
        """
        return fit_from_lexicon(cls(**parameters), lexicon, unlabeled_texts, class_prior)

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

    def predict_rating(self, X: Any) -> np.ndarray:
        """The expected value of numeric labels, such as stars. Unlike the likeliest class, it averages out right."""
        return self._fitted().predict_rating(X, self.n_threads)

    def predict_details(self, X: Any, min_confidence: float = 0.0) -> Predictions:
        """Columns of labels, confidences and probabilities. Blank, unknown, missing and unsure texts get no label."""
        return self._fitted().predict_details(X, min_confidence, self.n_threads)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, for labels of any type: scikit-learn's would take half stars for a continuous target."""
        require_order(X)
        predicted = np.asarray(self.predict(X), dtype=object)
        codes, labels = read_column(y, "y", len(predicted))
        for row in np.flatnonzero(codes < 0):
            raise ValueError(f"the label at row {row} is missing")
        if labels.dtype.kind in "US" and self.classes_.dtype.kind in "biuf":
            raise ValueError(f"y holds text, but the classes are {self.classes_.tolist()}")
        is_right = predicted == labels.astype(object)[codes]
        return float(np.average(is_right, weights=check_weights(sample_weight, len(is_right))))

    def explain(self, text: str | list[str], label: Any = None) -> Explanation:
        """The words and phrases whose weights add up to the log-odds of `label`.

        By default that is the positive one of two classes if it is known, and else the predicted class.
        """
        return self._fitted().explain(text, label)

    def top_terms(self, X: Any, n: int = 10) -> TopTerms:
        """For each class, the `n` terms that pull these texts towards it most; also as `.praise` and `.complaints`."""
        return self._fitted().top_terms(X, n, self.n_threads)

    def term_table(self) -> TermTable:
        """Every term with its weights, as columns."""
        return self._fitted().term_table()

    def shift(self, change: Any) -> Self:
        """Add `change` to `decision_function` from now on, as for a population with other shares of the classes."""
        self.predictor_ = self._fitted().shifted(change)
        return self

    def _fitted(self) -> Predictor:
        try:  # check_is_fitted would take longer than predicting a sentence
            return self.predictor_
        except AttributeError:
            raise NotFittedError("This SentimentClassifier is not fitted yet; call fit first.") from None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def __sklearn_clone__(self) -> Self:
        """The prior, and vectors that were trained elsewhere, stay trained, which cloning would undo."""
        trained = {"prior": self.prior} | ({} if given_vectors(self.vectors) is None else {"vectors": self.vectors})
        untrained = copy.copy(self).set_params(**dict.fromkeys(trained))
        return BaseEstimator.__sklearn_clone__(untrained).set_params(**trained)

    def _state(self) -> dict[str, Any]:
        parameters = self.get_params(deep=False)
        # Objects are not saved as parameters, and the number of threads belongs to the machine.
        del parameters["tokenizer"], parameters["n_threads"]
        for name, plain_type in {"random_state": Integral, "prior": str}.items():
            parameters[name] = parameters[name] if isinstance(parameters[name], plain_type) else None
        if not isinstance(self.language, str | None):
            parameters["language"] = "own"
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
        if self.language == "own":
            self.language = self.predictor_.model.index.language
        for name, default in _REPORT.items():
            setattr(self, name, state["report"].get(name, default))
        return self
