"""Read any model's answer as negative, neutral or positive."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sentifast.classifier.inference import Predictor
from sentifast.english import english
from sentifast.targets import class_polarities
from sentifast.text import Language, Tokenizer
lazy from sentifast.lexicon import Lexicon

LABELS = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(3)
LEXICON_NEUTRAL = 0.05  # a lexicon's score nearer to 0 than this takes no side


class ClassifierSides:
    """A classifier whose classes, such as stars or "pos" and "neg", each lie on a side."""

    def __init__(self, predictor: Predictor) -> None:
        polarities = class_polarities(predictor.classes, predictor.positive, predictor.negative)
        if polarities is None:
            raise ValueError(
                f"the classes {predictor.classes.tolist()} do not tell praise from complaint; "
                "fit the classifier with pos_label= and neg_label="
            )
        self.predictor, self.polarities = predictor, polarities
        self.side_of_class = np.sign(polarities).astype(int) + NEUTRAL
        self.language: Language = predictor.model.index.language
        self.tokenizer: Tokenizer | None = predictor.tokenizer

    def judge(self, texts: Any, n_threads: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each text's score; the probabilities of the sides, with shape (3, texts); and whether the text is known."""
        scores = self.predictor.model.score(texts, n_threads, self.tokenizer)
        by_class = scores.probabilities().T
        score, by_side = np.zeros(by_class.shape[1]), np.zeros((3, by_class.shape[1]))
        for probabilities, polarity, side in zip(by_class, self.polarities, self.side_of_class, strict=True):
            score += polarity * probabilities
            by_side[side] += probabilities
        return score * scores.is_known, by_side, scores.is_known


class LexiconSides:
    """A lexicon has no probabilities, so its side gets one half, and the rest as the score nears -1 or 1."""

    tokenizer = None

    def __init__(self, mapping: Mapping[str, float]) -> None:
        self.lexicon = mapping if isinstance(mapping, Lexicon) else Lexicon(mapping)
        self.language: Language = self.lexicon.language

    def judge(self, texts: Any, n_threads: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        tally = self.lexicon.tally(texts, n_threads=n_threads)
        side = NEUTRAL + np.sign(tally.score) * (np.abs(tally.score) >= LEXICON_NEUTRAL)
        confidence = (1 + np.abs(tally.score)) / 2
        by_side = np.where(side == np.arange(3)[:, None], confidence, (1 - confidence) / 2)
        return tally.score, by_side, tally.total > 0


Sides = ClassifierSides | LexiconSides


def sides_of(model: Any) -> Sides:
    """`model` is None for the ready one, a fitted classifier, or a lexicon."""
    if isinstance(model, Mapping):
        return LexiconSides(model)
    predictor = english() if model is None else getattr(model, "predictor_", model)
    if isinstance(predictor, Predictor):
        return ClassifierSides(predictor)
    raise TypeError(f"model must be None, a fitted sentifast classifier or a lexicon, not {model!r}")
