"""Models that were fitted elsewhere, and how their classes bear on a classifier's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sentifast import storage
from sentifast.classifier.inference import LinearModel, Predictor, unigram_model
from sentifast.targets import Fingerprints, class_polarities, find_class
from sentifast.text import Language

ENGLISH_FILE = Path(__file__).parents[1] / "english" / "english.sf"
LEAST_KNOWN_TEXTS = 0.5  # a share: if the ready model knows fewer, the texts are in another language
LEXICON_LOGIT = 2.0  # the root mean square that a lexicon's scores are scaled to

# In nats of log-loss. Labels that name their sides are likely to mean them; sides read off the rows fit them by chance.
CREDIT_FOR_STATED_SIDES = 8.0
CREDIT_FOR_LIKELY_SIDES = 1.0  # of 0 and 1, or of names such as "angry" and "happy", which might stand for anything
CREDIT_FOR_GUESSED_SIDES = -2.0
POLAR_NAME = 0.4  # of the prior's expected polarity for a class's name
CONTRADICTION = -2.0  # standard errors of correlation, below which the stated sides are not believed


@dataclass(frozen=True)
class PriorModel:
    model: LinearModel
    classes: np.ndarray | None  # None for a lexicon
    polarities: np.ndarray | None  # of the classes
    fingerprints: Fingerprints
    is_traceable: bool  # whether it is known which labels it was made from
    least_known_texts: float = 0.0


def read_prior(prior: Any, language: Language) -> PriorModel | None:
    """What the `prior` parameter stands for."""
    if prior is None:
        return None
    if isinstance(prior, str) and prior == "auto":
        is_english = not set(language.negations).isdisjoint({"not", "never"})
        return _english() if is_english else None
    if isinstance(prior, Mapping):
        if not prior or not all(isinstance(value, Real) and isfinite(value) for value in prior.values()):
            raise ValueError("a lexicon as prior must map at least one word to a number, and all to finite ones")
        model = unigram_model(prior, getattr(prior, "language", language))
        return PriorModel(model, None, np.array([-1.0, 1.0]), Fingerprints(), is_traceable=False)
    predictor = getattr(prior, "predictor_", prior)
    if not isinstance(predictor, Predictor):
        raise ValueError(f"prior must be 'auto', None, a fitted classifier or a lexicon, not {prior!r}")
    return _of_predictor(predictor)


@cache
def _english() -> PriorModel:
    predictor = Predictor.from_state(storage.read(ENGLISH_FILE).state["predictor"])
    return replace(_of_predictor(predictor), is_traceable=True, least_known_texts=LEAST_KNOWN_TEXTS)


def _of_predictor(predictor: Predictor) -> PriorModel:
    polarities = class_polarities(predictor.classes, predictor.positive, predictor.negative)
    is_traceable = len(predictor.fingerprints.hashes) > 0
    return PriorModel(predictor.model, predictor.classes, polarities, predictor.fingerprints, is_traceable)


def without_marks(model: LinearModel) -> LinearModel:
    """The same model, reading texts as if they had no punctuation."""
    prior = model.prior and replace(model.prior, model=without_marks(model.prior.model))
    return replace(model, index=replace(model.index, punctuation=False), prior=prior)


class Alignment(NamedTuple):
    """How a prior's logits bear on the classes."""

    direction: np.ndarray  # (the prior's logits, the classifier's)
    credit: float  # in nats
    agreement: float  # the correlation between the prior's opinion of the held-out rows and their labels


def align(
    prior: PriorModel, logits: np.ndarray, labels: np.ndarray, classes: np.ndarray, polarities: np.ndarray | None
) -> Alignment:
    """Match the classes by their names, or else by their sides, or else by what the prior makes of their rows."""
    n_theirs = max(logits.shape[1], 2)
    by_class = logits @ np.eye(n_theirs)[-logits.shape[1] :]

    def alignment(blends: np.ndarray, credit: float) -> Alignment:
        """`blends[i, c]` is the share of the prior's class i in class c."""
        direction = blends[:, 1:] - blends[:, :1] if len(classes) == 2 else blends - blends.mean(axis=1, keepdims=True)
        direction = direction[-logits.shape[1] :]
        if prior.classes is None and logits.any():
            direction = direction * LEXICON_LOGIT / np.sqrt(np.mean(logits**2))
        labels_as_theirs = blends.T[labels]
        return Alignment(direction, credit, _correlation(by_class @ blends, labels_as_theirs @ blends))

    stated = None
    positions = [] if prior.classes is None else [find_class(prior.classes, label) for label in classes.tolist()]
    if polarities is not None and prior.polarities is not None:
        stated = _blends(prior.polarities, polarities)
    if positions and None not in positions and (stated is None or len(classes) == n_theirs):
        stated = np.eye(n_theirs)[:, np.array(positions)]
    credit = CREDIT_FOR_LIKELY_SIDES if classes.tolist() == [0, 1] else CREDIT_FOR_STATED_SIDES
    if stated is None and (named := _sides_of_names(prior, classes)) is not None:
        stated, credit = named, CREDIT_FOR_LIKELY_SIDES
    if stated is not None:
        found = alignment(stated, credit)
        if found.agreement >= np.tanh(CONTRADICTION / np.sqrt(max(len(labels) - 3, 1))):  # by Fisher's transformation
            return found
    their_polarities = np.linspace(-1, 1, n_theirs) if prior.polarities is None else prior.polarities
    guessed = _guess_polarities(by_class @ (their_polarities - their_polarities.mean()), labels, len(classes))
    return alignment(_blends(their_polarities, guessed), CREDIT_FOR_GUESSED_SIDES)


def _sides_of_names(prior: PriorModel, classes: np.ndarray) -> np.ndarray | None:
    """The blends of two classes whose names the prior itself reads as opposites."""
    names = classes.tolist()
    if len(names) != 2 or prior.polarities is None or not all(isinstance(name, str) for name in names):
        return None
    opinions = prior.model.score(names, 1).probabilities() @ prior.polarities
    are_opposites = opinions.min() <= -POLAR_NAME and opinions.max() >= POLAR_NAME
    return _blends(prior.polarities, np.sign(opinions)) if are_opposites else None


def _blends(theirs: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """Each of our classes as a blend of the two of theirs that are nearest in polarity. Equals share their part."""
    levels, level_of_class, sizes = np.unique(theirs, return_inverse=True, return_counts=True)
    by_level = np.array([np.interp(ours, levels, unit) for unit in np.eye(len(levels))])
    return (by_level / sizes[:, None])[level_of_class]


def _guess_polarities(opinions: np.ndarray, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """The mean opinion of each class's rows, stretched to run from -1 to 1. A small class is drawn to the middle."""
    centred = opinions - opinions.mean()
    means = np.bincount(labels, centred, n_classes) / (np.bincount(labels, minlength=n_classes) + 1)
    return np.interp(means, [means.min(), means.max()], [-1, 1]) if np.ptp(means) else np.zeros(n_classes)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Between two tables with a row for each text and a column for each class, less the means of both."""
    first, second = (table - table.mean(axis=1, keepdims=True) for table in (first, second))
    first, second = (table - table.mean(axis=0) for table in (first, second))
    return float((first * second).sum() / (np.sqrt((first**2).sum() * (second**2).sum()) or 1))
