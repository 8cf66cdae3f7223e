"""Refit the constants that weigh a classifier's prior: `python -m bench.tune.prior [mix] [credits]`.

In `mix`, each constant of sentifast/classifier/members/prior.py is moved in turn to whichever of its neighbouring
values gives the least log-loss plus error in macro-F1, over classifiers that learn from a few labels of each set's
training rows and are scored on the rest of those.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from sklearn.metrics import log_loss

import sentifast as sf
from bench.common import print_table, run_sections
from bench.sets import texts_and_signs, three_way
from sentifast.classifier.members import prior
from sentifast.text import Tokens, encode

SETS = ("sst", "tweeteval", "restaurants")
DRAWS = {10: 4, 50: 3, 200: 2, 1000: 1}  # by the number of labels
N_SCORED = 1000
CONSTANTS = ("OTHERS_SHARE", "HALF_TRUSTED_ROWS", "SLOPE", "SLOPE_SPREAD", "CROSS_SPREAD", "BIAS_SPREAD", "EVEN_ROWS")
STEP = 1.5
LEAST_GAIN = 2e-3  # other draws of the labels would change more than this


@cache
def tuning_rows(name: str) -> tuple[Tokens, np.ndarray]:
    texts, signs = texts_and_signs(name, test=False)
    return encode(texts, punctuation=True), signs


def trials(n_labels: int) -> Iterator[tuple[float, float]]:
    """The log-loss and the macro-F1 of each draw."""
    for name in SETS:
        tokens, signs = tuning_rows(name)
        for seed in range(DRAWS[n_labels]):
            rows = np.random.default_rng([n_labels, seed]).permutation(len(signs))
            labelled, scored = rows[:n_labels], rows[n_labels:][:N_SCORED]
            if len(set(signs[labelled])) == 3:
                classifier = sf.SentimentClassifier(n_threads=1).fit(tokens.take(labelled), signs[labelled])
                details = classifier.predict_details(tokens.take(scored))
                predicted = classifier.classes_[details.probabilities.argmax(axis=1)]
                yield log_loss(signs[scored], details.probabilities), three_way(signs[scored], predicted)


def measure() -> np.ndarray:
    """A row of the two scores for each number of labels."""
    return np.array([np.mean(list(trials(n_labels)), axis=0) for n_labels in DRAWS])


def cost(scores: np.ndarray) -> float:
    """Log-loss alone would soon give up on a rare class."""
    loss, macro_f1 = scores.mean(axis=0)
    return loss - macro_f1 / 100


def mix() -> None:
    best, rows = measure(), []
    for name in CONSTANTS:
        start = chosen = getattr(prior, name)
        for value in (start / STEP, start * STEP):
            setattr(prior, name, value)
            scores = measure()
            if cost(scores) < cost(best) - LEAST_GAIN:
                best, chosen = scores, value
        setattr(prior, name, chosen)
        rows.append([name, start, chosen, best[:, 0].mean(), *best[:, 1]])
    print_table("The prior's constants", ["name", "was", "best", "log-loss", *(f"F1, {n}" for n in DRAWS)], rows)


def accuracy_from_few(tokens: Tokens, is_second: np.ndarray, names: list[object], n_labels: int) -> float:
    scores, labels = [], np.array(names)[is_second.astype(int)]
    for seed in range(10):
        rows = np.random.default_rng([n_labels, seed]).permutation(len(labels))
        labelled, scored = rows[:n_labels], rows[n_labels:][:N_SCORED]
        if len(set(labels[labelled])) == 2:
            classifier = sf.SentimentClassifier(n_threads=1).fit(tokens.take(labelled), labels[labelled])
            scores.append(100 * classifier.score(tokens.take(scored), labels[scored]))
    return float(np.mean(scores))


def credits() -> None:
    """What trusting labels that do not state their sides gains where they have them, and costs where they do not."""
    polar = [(tokens.take(signs != 0), signs[signs != 0] > 0) for tokens, signs in map(tuning_rows, SETS)]
    films, restaurants = (texts_and_signs(name, test=False)[0][:N_SCORED] for name in ("sst", "restaurants"))
    is_film = np.arange(len(films) + len(restaurants)) < len(films)
    topics = [(encode(films + restaurants, punctuation=True), is_film)]
    table, start = [], prior.HANDFUL_CREDIT
    for names in ([0, 1], ["b", "a"]):
        for prior.HANDFUL_CREDIT in (0, start, 2 * start):
            scores = [[accuracy_from_few(*one, names, n) for one in sets] for sets in (polar, topics) for n in (10, 20)]
            table.append([names, prior.HANDFUL_CREDIT, *map(np.mean, scores)])
    prior.HANDFUL_CREDIT = start
    print_table("Accuracy", ["labels", "HANDFUL_CREDIT", "sentiment, 10", "20", "topic, 10", "20"], table)


if __name__ == "__main__":
    run_sections(mix, credits)
