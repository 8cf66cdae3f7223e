"""The result of a fit, and what a warm start makes of it."""

from typing import Any, NamedTuple

import numpy as np

from sentifast.arguments import check_number
from sentifast.kernels.checks import as_floats
from sentifast.kernels.engine import Engine, floats
from sentifast.vectors.objective import Parameters, Penalties, Prior


class Trained(NamedTuple):
    parameters: Parameters
    penalties: Penalties
    losses: list[float]
    # What a warm start needs to know of the documents so far:
    word_counts: np.ndarray
    precision: np.ndarray  # (V,) the mean curvature of the log-likelihood in each word's vector
    sentiment: np.ndarray  # as in `Objective`

    def as_prior(self, sentiment_weight: float, engine: Engine) -> Prior:
        """A quadratic stand-in for the documents so far, whose pull cancels that of their ratings at these vectors."""
        R, b, psi = self.parameters
        ridge, pull = self.penalties.word_reg + self.precision / 2, np.zeros_like(R)
        for (positive, negative), row in zip(sentiment_weight * self.sentiment, psi, strict=True):
            _, slope, _ = engine.logistic_rows(positive, negative, R, row[:-1], row[-1])
            engine.add_rows(pull, slope, row[:-1], out=pull)
        return Prior(ridge, R - pull / floats(2 * ridge)[:, None], self.word_counts, b)

    def state(self) -> dict[str, Any]:
        """The fields of a model file."""
        fields = {**self._asdict(), **self.parameters._asdict(), **self.penalties._asdict()}
        del fields["parameters"], fields["penalties"]
        return fields

    @classmethod
    def from_state(cls, state: dict[str, Any], n_words: int, n_targets: int) -> Trained:
        R = as_floats("R", state["R"], (n_words, None), empty=False)
        shapes = {
            "b": (n_words,),
            "psi": (n_targets, R.shape[1] + 1),
            "word_counts": (n_words,),
            "precision": (n_words,),
            "sentiment": (n_targets, 2, n_words),
            "bounds": (2, n_targets),
        }
        for name, shape in shapes.items():
            if state[name].shape != shape or state[name].dtype.kind != "f" or not np.isfinite(state[name]).all():
                raise ValueError(f"{name} must be finite and of shape {shape}")
        for name in Penalties._fields:
            check_number(name, state[name], 0, above=True)
        parameters, penalties = Parameters(R, state["b"], state["psi"]), Penalties(state["doc_reg"], state["word_reg"])
        return cls(parameters, penalties, state["losses"], state["word_counts"], state["precision"], state["sentiment"])
