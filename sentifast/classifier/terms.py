"""What a set of texts praises and complains about."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sentifast.classifier.contributions import contributions
from sentifast.classifier.term_index import MARK

if TYPE_CHECKING:
    from sentifast.classifier.predictor import Predictor

CANDIDATES = 20  # looked at for each term that is asked for


class Term(NamedTuple):
    term: str
    weight: float  # what it adds to the class's log-odds, summed over the texts
    n_texts: int


class TopTerms(dict[Any, list[Term]]):
    """For each class, the terms that pull the texts towards it most."""

    def __init__(self, by_class: dict[Any, list[Term]], positive: int | None, negative: int | None) -> None:
        super().__init__(by_class)
        self._sides = {"pos_label": positive, "neg_label": negative}

    def _side(self, name: str) -> list[Term]:
        position = self._sides[name]
        if position is None:
            raise ValueError(f"labels such as {list(self)} do not tell praise from complaint; fit with {name}=")
        return list(self.values())[position]

    @property
    def praise(self) -> list[Term]:
        return self._side("pos_label")

    @property
    def complaints(self) -> list[Term]:
        return self._side("neg_label")


def top_terms(predictor: "Predictor", texts: Any, n: int, n_threads: int) -> TopTerms:
    if not isinstance(n, int | np.integer) or n < 1:
        raise ValueError(f"n must be a positive integer, not {n!r}")
    model = predictor.model
    ids, n_texts, logits = contributions(model, predictor.encode(texts, n_threads), n_threads)
    # By total alone, "and" would win: a term must also weigh much each time that it is used.
    merit = logits * np.abs(logits) / n_texts[:, None] * np.sqrt(model.terms[ids, -1:])
    by_class = {}
    for label, weights, merits in zip(predictor.classes.tolist(), logits.T, merit.T, strict=True):
        best = np.flatnonzero(merits > 0)
        if len(best) > CANDIDATES * n:
            best = np.sort(best[np.argpartition(-merits[best], CANDIDATES * n)[: CANDIDATES * n]])
        best = best[np.argsort(-merits[best], kind="stable")]
        chosen: dict[int, set[int]] = {}
        for term, row in zip(best.tolist(), model.index.word_ids(ids[best]), strict=True):
            words = row[row >= 0]
            members = set(words.tolist())
            repeats = any(members <= other or other <= members for other in chosen.values())
            if not repeats and MARK not in model.index.roles[words]:
                chosen[term] = members
            if len(chosen) == n:
                break
        names = model.index.names(ids[list(chosen)])
        by_class[label] = [
            Term(name, float(weights[i]), int(n_texts[i])) for name, i in zip(names, chosen, strict=True)
        ]
    return TopTerms(by_class, predictor.positive, predictor.negative)
