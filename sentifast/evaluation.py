"""Score a classifier or a lexicon against true labels, which need not be spelt or graded as the model's are."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sentifast.targets import RowError, class_polarities, class_ratings, label_key, read_column
from sentifast.targets.sides import POLARITY_OF_NAME
from sentifast.targets.strays import USUAL_SCALES
from sentifast.text import encode

SIDES = ("negative", "neutral", "positive")
Pairs = Counter[tuple[Any, Any]]  # how often each true label met each prediction


class ClassScores(NamedTuple):
    rows: int
    precision: float
    recall: float
    f1: float
    predicted_as: dict[Any, int]


@dataclass(frozen=True)
class Scores:
    rows: int  # that were scored
    unlabelled: int
    neutral_left_out: int  # rows of neither side, where the model knows only two
    accuracy: float
    macro_f1: float
    classes: dict[Any, ClassScores]
    threshold: float | None  # that split the true ratings
    sides: dict[Any, str]  # what each true label was taken for, if the labels are not the model's own
    share_trained_on: float


class Evaluation:
    """Gathers texts and their true labels, batch by batch, for `scores`.

    Labels that are the model's classes, in any spelling, are compared as they are. Otherwise both are read as sides:
    ratings are split at `threshold`, or at the one that the model was trained with, or at the middle of their scale.
    """

    def __init__(self, model: Any, threshold: float | None = None, n_threads: int | None = None) -> None:
        self._model, self._threshold, self._n_threads = getattr(model, "predictor_", model), threshold, n_threads
        self._is_lexicon = isinstance(model, Mapping)
        self._classes = np.array(SIDES) if self._is_lexicon else self._model.classes
        ends = () if self._is_lexicon else (self._model.positive, self._model.negative)
        self._polarities = class_polarities(self._classes, *ends)
        self._own = {label_key(str(name)): name for name in self._classes.tolist()}
        self._pairs: Pairs = Counter()  # of the true label's key and the predicted class's position
        self._n_unlabelled = self._n_seen = self._n_unseen = 0

    def add(self, texts: Any, labels: Any) -> None:
        """A label that the model cannot be scored against is a `RowError`."""
        column = read_column(labels, "labels", len(texts))
        keys = [self._key(cell, column.codes, code) for code, cell in enumerate(column.values.tolist())]
        for (code, predicted), count in Counter(zip(column.codes.tolist(), self._predict(texts), strict=True)).items():
            if code < 0 or keys[code] is None:
                self._n_unlabelled += count
            else:
                self._pairs[keys[code], predicted] += count
        if not self._is_lexicon and len(self._model.fingerprints.hashes):
            tokens = encode(texts, tokenizer=self._model.tokenizer, n_threads=self._n_threads)
            seen, unseen = self._model.fingerprints.check(tokens)
            self._n_seen, self._n_unseen = self._n_seen + int(seen.sum()), self._n_unseen + int(unseen.sum())

    def _predict(self, texts: Any) -> list[int]:
        if self._is_lexicon:
            return (np.sign(self._model.score(texts, n_threads=self._n_threads)).astype(int) + 1).tolist()
        return self._model.predict_proba(texts, self._n_threads).argmax(axis=1).tolist()

    def _key(self, cell: Any, codes: np.ndarray, code: int) -> Any:
        try:
            key = label_key(cell)
        except ValueError as error:
            problem = f"is unclear: {error}"
        else:
            has_side = self._polarities is not None and (isinstance(key, float) or key in POLARITY_OF_NAME)
            if isinstance(key, str) and self._threshold is not None:
                problem = f"is {cell[:60]!r}, but a threshold needs numbers"
            elif key is None or key in self._own or has_side:
                return key
            else:
                problem = self._is_foreign(cell)
        raise RowError(int((codes == code).argmax()), "the label", problem)

    def _is_foreign(self, label: Any) -> str:
        return f"{str(label)[:60]!r} is not among the model's classes ({', '.join(map(str, self._own.values()))})"

    def scores(self) -> Scores:
        keys = {key for key, _ in self._pairs}
        if not keys:
            raise ValueError("no row has a label")
        threshold, sides = self._threshold, {}
        classes = predictions = self._classes.tolist()
        truth = self._own
        if threshold is not None or not keys <= self._own.keys():
            threshold = self._remembered_threshold(keys) if threshold is None else threshold
            truth, predictions = self._true_sides(keys, threshold), self._predicted_sides(threshold)
            classes = [side for side in SIDES if side in predictions]
            if threshold is None:
                sides = {_shown(key): truth[key] for key in sorted(keys)}
        # A lexicon calls a text neutral only for want of words that it knows.
        knows_neutral = "neutral" in classes and not self._is_lexicon
        pairs: Pairs = Counter()
        for (key, predicted), count in self._pairs.items():
            if knows_neutral or truth[key] != "neutral":
                pairs[truth[key], predictions[predicted]] += count
        if not pairs:
            raise ValueError("every label is neutral, and the model tells only positive from negative")
        by_class = {name: _class_scores(pairs, name, classes) for name in classes}
        if self._is_lexicon:
            del by_class["neutral"]
        met = {name for pair in pairs for name in pair}
        return Scores(
            rows=pairs.total(),
            unlabelled=self._n_unlabelled,
            neutral_left_out=self._pairs.total() - pairs.total(),
            accuracy=sum(pairs[name, name] for name in classes) / pairs.total(),
            macro_f1=float(np.mean([scores.f1 for name, scores in by_class.items() if name in met])),
            classes=by_class,
            threshold=threshold,
            sides=sides,
            share_trained_on=self._n_seen / max(self._n_seen + self._n_unseen, 1),
        )

    def _remembered_threshold(self, keys: set[Any]) -> float | None:
        """It holds for ratings, and not for labels that are already sides: words, or 0 and 1."""
        threshold = None if self._is_lexicon else self._model.threshold
        are_sides = not all(isinstance(key, float) for key in keys) or (keys <= {-1, 0, 1} and (threshold or 0) > 1)
        return None if are_sides else threshold

    def _true_sides(self, keys: set[Any], threshold: float | None) -> dict[Any, str]:
        if self._polarities is None:
            raise ValueError("a threshold needs a model that knows which of its classes are positive and negative")
        if threshold is not None:
            return {key: "positive" if key >= threshold else "negative" for key in keys}
        if all(isinstance(key, str) for key in keys):
            own = {key: self._polarities[at] for at, key in enumerate(self._own)}
            return {key: _side(own.get(key, POLARITY_OF_NAME.get(key, 0))) for key in keys}
        if not all(isinstance(key, float) for key in keys):
            raise ValueError("the labels mix numbers and words; use one kind")
        if len(self._classes) > 2 and class_ratings(self._classes) is not None:
            foreign = self._is_foreign(_shown(min(keys - self._own.keys())))
            raise ValueError(f"the label {foreign}; give a --threshold to score the two sides")
        low, high = min(keys), max(keys)
        if (low, high) not in USUAL_SCALES:
            raise ValueError(
                f"the ratings go from {low:g} to {high:g}; give the --threshold from which they are positive"
            )
        return {key: _side(key - (low + high) / 2) for key in keys}

    def _predicted_sides(self, threshold: float | None) -> list[str]:
        ratings = class_ratings(self._classes) if len(self._classes) > 2 else None
        if ratings is not None and threshold is not None:
            return ["positive" if rating >= threshold else "negative" for rating in ratings]
        return list(map(_side, np.asarray(self._polarities)))


def _side(polarity: float) -> str:
    return SIDES[int(np.sign(polarity)) + 1]


def _shown(key: Any) -> Any:
    return int(key) if isinstance(key, float) and key.is_integer() else key


def _class_scores(pairs: Pairs, name: Any, classes: list[Any]) -> ClassScores:
    predicted_as = {other: pairs[name, other] for other in classes}
    n_right, n_true = pairs[name, name], sum(predicted_as.values())
    n_predicted = sum(pairs[other, name] for other in classes)
    f1 = 2 * n_right / max(n_true + n_predicted, 1)
    return ClassScores(n_true, n_right / max(n_predicted, 1), n_right / max(n_true, 1), f1, predicted_as)
