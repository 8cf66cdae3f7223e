"""Sets of texts, each with the probabilities of negative, neutral and positive that the ready model should give."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench.tune.english import teacher, texts, written
from bench.tune.english.texts import NEGATIVE, NEUTRAL, POSITIVE

HEAD_COST = 0.001
HEAD_SAY, TEACHER_SAY = 0.6, 0.25
HEAD_ROWS = 12_000  # of GoEmotions, whose labels are about feelings and would drown the others
# The share of a target that comes from people's label, and not from the teacher.
TRUST = {"dynasent_yelp": 0.6, "product_sentences": 0.4, "goemotions": 0.3}
# Negative, neutral and positive for each number of stars, and for each level of a model-labelled term.
BY_STARS = np.array([[0.96, 0.03, 0.01], [0.82, 0.14, 0.04], [0.28, 0.5, 0.22], [0.03, 0.12, 0.85], [0.01, 0.02, 0.97]])
BY_STRENGTH = np.array([[0.03, 0.94, 0.03], [0.03, 0.37, 0.6], [0.01, 0.07, 0.92], [0.003, 0.012, 0.985]])


class Lesson(NamedTuple):
    texts: list[str]
    targets: np.ndarray


def of_polarities(polarities: np.ndarray) -> np.ndarray:
    targets = BY_STRENGTH[np.rint(np.abs(polarities) * written.STRONGEST).astype(int)]
    return np.where(polarities[:, None] < 0, targets[:, ::-1], targets)


def written_sentences() -> tuple[list[str], np.ndarray]:
    by_side = {side: written.lines(name) for name, side in texts.SIDES.items() if name != "none"}
    sides = np.repeat(list(by_side), [len(lines) for lines in by_side.values()])
    return [line for lines in by_side.values() for line in lines], sides


def fit_head(states: np.ndarray, sides: np.ndarray, weights: np.ndarray, cost: float) -> Callable:
    """A function from the teacher's states to three probabilities, since the teacher itself knows no neutral."""
    head = make_pipeline(StandardScaler(), LogisticRegression(C=cost, max_iter=100, tol=1e-3))
    head.fit(states.astype(np.float32), sides, logisticregression__sample_weight=weights)
    return lambda rows: np.vstack([head.predict_proba(part.astype(np.float32)) for part in np.array_split(rows, 16)])


@cache
def sentence_head() -> Callable:
    sentences, sides = written_sentences()
    parts = [(teacher.read(sentences), sides, 5.0)]
    for name, trust in TRUST.items():
        table = texts.labelled(name)[:HEAD_ROWS]
        has_side = table.side.to_numpy() >= 0
        parts.append((teacher.read(table.text.tolist())[has_side], table.side.to_numpy()[has_side], 2 * trust))
    states, sides, weights = zip(*parts, strict=True)
    weights = np.repeat(weights, [len(part) for part in sides])
    sides = np.concatenate(sides)
    # Praise is commoner in these sets, which must not tilt the reading of other texts.
    totals = np.bincount(sides, weights)
    balance = np.ones(3)
    balance[[NEGATIVE, POSITIVE]] = totals[[NEGATIVE, POSITIVE]].mean() / totals[[NEGATIVE, POSITIVE]]
    return fit_head(np.vstack(states), sides, weights * balance[sides], HEAD_COST)


def taught(name: str) -> Lesson:
    """Texts that the teacher reads. Where people labelled them, their label has a share in the target."""
    own = texts.for_the_teacher()[name]
    states = teacher.read(own)
    targets = sentence_head()(states)
    # The head says whether a text takes a side. Which side is for both the head and the teacher to say.
    head_odds = np.log(targets[:, POSITIVE] / targets[:, NEGATIVE])
    positive = expit(HEAD_SAY * head_odds + TEACHER_SAY * states[:, 0])
    targets[:, [NEGATIVE, POSITIVE]] = np.column_stack([1 - positive, positive]) * (1 - targets[:, [NEUTRAL]])
    if name in TRUST:
        sides = texts.labelled(name).side.to_numpy()[: len(own)]
        targets[sides >= 0] += TRUST[name] * (np.eye(3)[sides] - targets)[sides >= 0]
    return Lesson(own, targets)


def short_lessons() -> dict[str, Lesson]:
    lessons = {name: taught(name) for name in texts.for_the_teacher() if name != "words"}
    cebab = texts.labelled("cebab")
    lessons["cebab"] = Lesson(cebab.text.tolist(), BY_STARS[cebab.label.to_numpy() - 1])
    framed, polarities = written.framed_terms()
    lessons["framed_terms"] = Lesson(framed, of_polarities(np.array(polarities)))
    sentences, sides = written_sentences()
    lessons["written_sentences"] = Lesson(sentences, of_polarities((sides - NEUTRAL) * 2 / written.STRONGEST))
    return lessons
