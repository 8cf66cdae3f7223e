"""What a fit is asked to do."""

import os
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

import numpy as np

from sentifast.arguments import check_number
from sentifast.kernels.checks import check_penalty
from sentifast.kernels.engine import Engine
from sentifast.text.ngrams import MAX_LENGTH

SOFTMAXES = ("auto", "exact", "sampled")


@dataclass(frozen=True)
class Settings:
    """`SentimentVectors`' parameters of the same names, checked."""

    n_components: int
    max_features: int | str | None = "auto"
    skip_top: int | str = "auto"
    ngram_range: tuple[int, int] = (1, 1)
    sentiment_weight: float | str = 1.0
    doc_reg: float | str = "auto"
    word_reg: float | str = "auto"
    softmax: str = "auto"
    max_iter: int = 100
    tol: float | str = "auto"
    n_threads: int | None = None
    backend: str = "native"
    random_state: Any = 0
    rating_range: Any = None
    max_doc_weight: float | None = 10.0
    checkpoint: Any = None

    @classmethod
    def of(cls, estimator: Any) -> Settings:
        return cls(**{field.name: getattr(estimator, field.name) for field in fields(cls)})

    def __post_init__(self) -> None:
        check_number("n_components", self.n_components, 1, integer=True)
        check_number("max_features", self.max_features, 1, integer=True, others=("auto", None))
        check_number("skip_top", self.skip_top, 0, integer=True, others=("auto",))
        check_number("sentiment_weight", self.sentiment_weight, 0, others=("paper",))
        check_number("max_iter", self.max_iter, 0, integer=True)
        check_number("tol", self.tol, 0, others=("auto",))
        check_number("max_doc_weight", self.max_doc_weight, 1, others=(None,))
        check_penalty("doc_reg", self.doc_reg, others=("auto",))
        check_penalty("word_reg", self.word_reg, others=("auto",))
        if self.sentiment_weight:
            check_penalty("sentiment_weight", self.sentiment_weight, others=("paper",))
        if not isinstance(self.random_state, np.random.RandomState | np.random.Generator):
            check_number("random_state", self.random_state, 0, integer=True, others=(None,))
        if not isinstance(self.checkpoint, str | os.PathLike | None):
            raise ValueError(f"checkpoint must be None or the path of a folder, not {self.checkpoint!r}")
        if not (isinstance(self.softmax, str) and self.softmax in SOFTMAXES):
            raise ValueError(f"softmax must be 'auto', 'exact' or 'sampled', not {self.softmax!r}")
        lengths = self.ngram_range
        is_pair = np.shape(lengths) == (2,) and all(isinstance(length, Integral) for length in lengths)
        if not (is_pair and 1 <= lengths[0] <= lengths[1] <= MAX_LENGTH):
            raise ValueError(f"ngram_range must be two rising integers from 1 to {MAX_LENGTH}, not {lengths!r}")
        object.__setattr__(self, "ngram_range", tuple(map(int, lengths)))
        Engine(self.n_threads, self.backend)

    @property
    def engine(self) -> Engine:
        return Engine(self.n_threads, self.backend)

    def random(self) -> np.random.Generator:
        seed = self.random_state
        return np.random.default_rng(seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed)
