"""`analyze`: the label, score and confidence of a text or of many."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple, overload

import numpy as np

from sentifast.analysis.sides import LABELS, Sides, sides_of
from sentifast.columns import Columns, nullable
from sentifast.english import english
from sentifast.missing import is_null
from sentifast.shards import is_dask, map_texts
from sentifast.text import fill_missing


class Sentiment(NamedTuple):
    """What `analyze` finds in one text."""

    label: str | None  # "negative", "neutral" or "positive"; None for a blank text or one that the model does not know
    score: float  # from -1 to 1
    confidence: float  # the probability of the label


class Sentiments(Columns):
    """The columns `label`, `score` and `confidence`, as in `Sentiment`. A missing text has None, NaN and NaN."""


UNKNOWN = Sentiment(None, 0.0, 0.0)
MISSING = Sentiment(None, np.nan, np.nan)
_LABELS_OR_NONE = np.array([*LABELS, None], object)


@overload
def analyze(texts: str, model: Any = None, *, n_threads: int | None = None) -> Sentiment: ...
@overload
def analyze(texts: Any, model: Any = None, *, n_threads: int | None = None) -> Sentiments: ...
def analyze(texts: Any, model: Any = None, *, n_threads: int | None = None) -> Any:
    """Whether a text is negative, neutral or positive; or the same in columns, for many texts.

    `model` is the ready English one by default. It can be any fitted classifier whose labels have sides, or a lexicon.
    A text that the model does not know, such as one in another language, has no label, and 0 for both numbers.
    """
    if not isinstance(texts, str):
        if not isinstance(texts, Iterable) and is_null(texts):  # as `column.apply(analyze)` passes it
            return MISSING
        analyze_many = partial(_analyze_many, sides_of(model), n_threads=n_threads)
        return map_texts(analyze_many, texts) if is_dask(texts) else analyze_many(texts)
    if model is not None:
        return Sentiment(*(column.item() for column in _analyze_many(sides_of(model), [texts], 1).values()))
    # For one sentence, array operations would take several times as long as the model does.
    scores = english().model.score([texts], 1)
    if not scores.is_known[0]:
        return UNKNOWN
    negative, _, positive = by_side = scores.probabilities().tolist()[0]
    confidence = max(by_side)
    return Sentiment(LABELS[by_side.index(confidence)], positive - negative, confidence)


def _analyze_many(sides: Sides, texts: Any, n_threads: int | None) -> Sentiments:
    texts, is_missing = fill_missing(texts)
    score, by_side, is_known = sides.judge(texts, n_threads)
    confidence = by_side.max(axis=0) * is_known
    score[is_missing] = confidence[is_missing] = np.nan
    label = _LABELS_OR_NONE[np.where(is_known, by_side.argmax(axis=0), len(LABELS))]
    return Sentiments(label=nullable(label, are_strings=True), score=score, confidence=confidence)
