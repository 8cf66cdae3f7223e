"""A classifier's terms and weights as a table, for reading or for scoring texts elsewhere."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from sentifast.classifier.inference.model import LinearModel
from sentifast.columns import Columns


class TermTable(Columns):
    """A row for each term that counts, in these columns:

    term: Its words, with spaces between them.
    negated: Whether the row is for the word as a negation governs it.
    scale: What the term adds to a text's squared length.
    weight_<class>: One column for each class, or of two classes for the second.
    """

    constants: dict[str, Any]  # the model's other numbers, as plain JSON values
    prior: TermTable | None  # the table of the model that is mixed in, whose classes are numbered from 0

    @classmethod
    def of(cls, model: LinearModel, score_names: Sequence[Any]) -> Self:
        index = model.index
        ids = np.flatnonzero(model.weights.any(axis=1) | (model.scales != 0))
        self = cls(
            term=np.array(index.ngrams.names(ids % len(index.ngrams)), dtype=object),
            negated=index.is_negated(ids),
            scale=model.scales[ids].astype(np.float32),
        )
        for name, weights in zip(score_names, model.weights.T, strict=True):
            self[f"weight_{name}"] = weights[ids].astype(np.float32)
        self.constants = _constants(model)
        self.prior = cls.of(model.prior.model, range(model.prior.model.n_scores)) if model.prior else None
        return self


def _constants(model: LinearModel) -> dict[str, Any]:
    index = model.index
    constants = {
        "language": index.language.state(),
        "words": index.ngrams.vocabulary.words[:],
        "punctuation": index.punctuation,
        "dictionary": index.dictionary,
        "max_length": index.ngrams.max_length,
        "curve": index.curve.tolist(),
        "length_floor": model.length_floor,
        "bias": model.bias.tolist(),
        "least_known_share": model.least_known_share,
        "unknown_logits": model.unknown_logits.tolist(),
    }
    if embedding := model.embedding:
        constants["embedding"] = {name: getattr(embedding, name).tolist() for name in vars(embedding)}
    if prior := model.prior:
        constants["prior"] = {name: getattr(prior, name).tolist() for name in vars(prior) if name != "model"}
    return constants
