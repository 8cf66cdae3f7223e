"""Refit the constants of sentifast/classifier/members/prior.py: `python -m bench.tune.prior`.

Each is moved in turn to whichever of its neighbouring values gives the least log-loss plus error in macro-F1, over
classifiers that learn from a few labels of each set's training rows and are scored on the rest of those.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from sklearn.metrics import log_loss

import sentifast as sf
from bench.common import print_table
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


def main() -> None:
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


if __name__ == "__main__":
    main()
