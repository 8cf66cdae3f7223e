"""Sets of texts, each with the probabilities of negative, neutral and positive that the ready model should give."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench.tune.english import teacher, texts, written
from bench.tune.english.texts import NEGATIVE, NEUTRAL, POSITIVE
from sentifast.text import encode

HEAD_COST = 0.0002
HEAD_WEIGHTS = {"dynasent_yelp": 1.5, "product_sentences": 0.5, "goemotions": 1.0, "written_sentences": 5.0}
# The side is for both the head and the teacher to say. A text on which the teacher wavers is likelier neutral.
HEAD_SAY, TEACHER_SAY = 0.6, 0.45
DOUBT_SAY, USUAL_ODDS = 0.45, 4.5
SHARPNESS = 2.0
HEAD_ROWS = 12_000  # of GoEmotions, whose labels are about feelings and would drown the others
# The share of a target that comes from people's label, and not from the teacher.
TRUST = {"dynasent_yelp": 0.6, "product_sentences": 0.4, "goemotions": 0.3}
# Negative, neutral and positive for each number of stars, and for each level of a model-labelled term.
BY_STARS = np.array([[0.96, 0.03, 0.01], [0.82, 0.14, 0.04], [0.28, 0.5, 0.22], [0.03, 0.12, 0.85], [0.01, 0.02, 0.97]])
BY_STRENGTH = np.array([[0.03, 0.94, 0.03], [0.03, 0.37, 0.6], [0.01, 0.07, 0.92], [0.003, 0.012, 0.985]])


class Lesson(NamedTuple):
    texts: list[str]
    targets: np.ndarray


def as_targets(neutral: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """From the probability of neutral, and that of positive for a text that is not neutral."""
    return np.column_stack([(1 - neutral) * (1 - positive), neutral, (1 - neutral) * positive])


def of_polarities(polarities: np.ndarray) -> np.ndarray:
    targets = BY_STRENGTH[np.rint(np.abs(polarities) * written.STRONGEST).astype(int)]
    return np.where(polarities[:, None] < 0, targets[:, ::-1], targets)


def written_sentences() -> tuple[list[str], np.ndarray]:
    by_side = {side: written.lines(name) for name, side in texts.SIDES.items() if name != "none"}
    sides = np.repeat(list(by_side), [len(lines) for lines in by_side.values()])
    return [line for lines in by_side.values() for line in lines], sides


def fit_head(states: np.ndarray, classes: np.ndarray, weights: np.ndarray, cost: float) -> Callable:
    """A function from the teacher's states to the probabilities of some classes."""
    head = make_pipeline(StandardScaler(), LogisticRegression(alpha=1 / cost, max_iter=200, tol=1e-3))
    head.fit(states.astype(np.float32), classes, logisticregression__sample_weight=weights)
    return lambda rows: np.vstack([head.predict_proba(part.astype(np.float32)) for part in np.array_split(rows, 16)])


@cache
def sentence_head() -> Callable:
    """The teacher itself knows no neutral, so that is learnt from people's labels."""
    sentences, sides = written_sentences()
    parts = [(teacher.read(sentences), sides, HEAD_WEIGHTS["written_sentences"])]
    for name in TRUST:
        table = texts.labelled(name)[:HEAD_ROWS]
        has_side = table.side.to_numpy() >= 0
        parts.append((teacher.read(table.text.tolist())[has_side], table.side.to_numpy()[has_side], HEAD_WEIGHTS[name]))
    states, sides, weights = zip(*parts, strict=True)
    weights = np.repeat(weights, [len(part) for part in sides])
    sides = np.concatenate(sides)
    # Praise is commoner in these sets, which must not tilt the reading of other texts.
    totals = np.bincount(sides, weights)
    balance = np.ones(3)
    balance[[NEGATIVE, POSITIVE]] = totals[[NEGATIVE, POSITIVE]].mean() / totals[[NEGATIVE, POSITIVE]]
    return fit_head(np.vstack(states), sides, weights * balance[sides], HEAD_COST)


@cache
def opinions(name: str) -> tuple[np.ndarray, np.ndarray]:
    """The teacher's log-odds of positive for each text of a set, and the head's probabilities."""
    states = teacher.read(texts.for_the_teacher()[name])
    return states[:, 0].astype(np.float64), sentence_head()(states)


def taught(name: str) -> Lesson:
    """Texts that the teacher reads. Where people labelled them, their label has a share in the target."""
    odds, head = opinions(name)
    neutral = expit(SHARPNESS * (logit(head[:, NEUTRAL]) - DOUBT_SAY * (np.abs(odds) - USUAL_ODDS)))
    positive = expit(HEAD_SAY * np.log(head[:, POSITIVE] / head[:, NEGATIVE]) + TEACHER_SAY * odds)
    targets = as_targets(neutral, positive)
    if name in TRUST:
        sides = texts.labelled(name).side.to_numpy()
        targets[sides >= 0] += TRUST[name] * (np.eye(3)[sides] - targets)[sides >= 0]
    # The teacher is blind to emoji and emoticons, and would teach that they mean nothing.
    own = texts.for_the_teacher()[name]
    rows = np.flatnonzero([written.symbols().isdisjoint(words) for words in encode(own).to_lists()])
    return Lesson([own[row] for row in rows], targets[rows])


def short_lessons() -> dict[str, Lesson]:
    lessons = {name: taught(name) for name in texts.for_the_teacher() if name != "words"}
    cebab = texts.labelled("cebab")
    lessons["cebab"] = Lesson(cebab.text.tolist(), BY_STARS[cebab.label.to_numpy() - 1])
    framed, polarities = written.framed_terms()
    lessons["framed_terms"] = Lesson(framed, of_polarities(np.array(polarities)))
    facts = written.facts()
    lessons["facts"] = Lesson(facts, of_polarities(np.zeros(len(facts))))
    sentences, sides = written_sentences()
    lessons["written_sentences"] = Lesson(sentences, of_polarities((sides - NEUTRAL) * 2 / written.STRONGEST))
    return lessons
