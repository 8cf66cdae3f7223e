"""Check the classifier's parameters, and work out what they mean for the classes at hand."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from sentifast.arguments import check_number
from sentifast.targets import class_polarities, find_class, orient
from sentifast.text import ENGLISH, Language, as_language
from sentifast.text.ngrams import MAX_LENGTH
from sentifast.text.weighting import WEIGHTINGS
from sentifast.vectors import SentimentVectors

# Labels need not be about sentiment, so the clauses around "but" differ only half as much as they do for a lexicon.
_MILD_ENGLISH = ENGLISH.replace(before_but=0.75, after_but=1.25, although_weight=0.75)


def check_parameters(parameters: Mapping[str, Any]) -> None:
    def require(name: str, is_valid: bool, expected: str) -> None:
        if not is_valid:
            raise ValueError(f"{name} must be {expected}, not {parameters[name]!r}")

    longest, class_weight, vectors = parameters["max_ngram"], parameters["class_weight"], parameters["vectors"]
    require("max_ngram", isinstance(longest, Integral) and 1 <= int(longest) <= MAX_LENGTH, f"from 1 to {MAX_LENGTH}")
    require("weighting", parameters["weighting"] in list(WEIGHTINGS), f"one of {', '.join(WEIGHTINGS)}")
    is_known = isinstance(class_weight, Mapping) or class_weight in (None, "balanced")
    require("class_weight", is_known, "None, 'balanced' or a dict")
    if isinstance(vectors, SentimentVectors) and vectors.tokenizer is not None:
        require("tokenizer", parameters["tokenizer"] is not None, "the one that the vectors use")
    check_number("negation_scope", parameters["negation_scope"], 0, integer=True, others=(None,))
    check_number("C", parameters["C"], 0, above=True, others=("auto",))
    check_number("max_samples", parameters["max_samples"], 2, integer=True, others=(None,))
    if not isinstance(parameters["random_state"], np.random.RandomState):
        check_number("random_state", parameters["random_state"], 0, integer=True, others=(None,))


def language_of(language: Any, negation_scope: int | None) -> Language:
    language = _MILD_ENGLISH if language in (None, "english") else as_language(language)
    return language if negation_scope is None else language.replace(negation_reach=int(negation_scope))


def class_factors(class_weight: Any, classes: np.ndarray) -> np.ndarray | None:
    """What multiplies each class's share, or None for "balanced".

    As in scikit-learn, a key that is no class is allowed if every class has a key, since a fold may lack a class.
    """
    if not isinstance(class_weight, Mapping):
        return None if class_weight == "balanced" else np.ones(len(classes))
    positions = {label: find_class(classes, label) for label in class_weight}
    spare = [label for label, position in positions.items() if position is None]
    if spare and len(set(positions.values()) - {None}) < len(classes):
        raise ValueError(f"a key of class_weight is {spare[0]!r}, but the classes are {classes.tolist()}")
    factors = np.ones(len(classes))
    for label, position in positions.items():
        if position is not None:
            factors[position] = class_weight[label]
    if not (np.isfinite(factors) & (factors > 0)).all():
        raise ValueError(f"class weights must be positive and finite, not {class_weight!r}")
    return factors


class Sides:
    """The positions of the most positive and the most negative class, and each class's polarity, where known.

    scikit-learn's ensembles and `cross_val_predict` pass `y` as an array of class numbers from 0. The label that
    `pos_label` names is then gone and the numbers' order means nothing, so such classes have no sides.
    """

    def __init__(self, classes: np.ndarray, pos_label: Any, neg_label: Any, y: Any = None) -> None:
        lost = [label for label in (pos_label, neg_label) if label is not None and find_class(classes, label) is None]
        is_numbered = isinstance(y, np.ndarray) and y.dtype.kind == "i" and classes[0] >= 0
        if lost and is_numbered and (classes[0] == 0 or not isinstance(lost[0], Real)):
            self.positive = self.negative = self.polarities = None
        else:
            self.positive, self.negative = orient(classes, pos_label, neg_label)
            self.polarities = class_polarities(classes, self.positive, self.negative)
