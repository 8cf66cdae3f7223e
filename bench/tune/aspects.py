"""Refit the constants of sentifast/analysis/aspects/mentions.py on the training split of `restaurants`."""

from itertools import product
from unittest.mock import patch

import numpy as np

from bench import sets
from bench.aspects import judged
from sentifast.analysis.aspects import mentions

MIXED_WEIGHT = 0.15  # of the accuracy in sentences with both signs, beside that on all polar mentions

with patch.multiple(mentions, CLAUSE_SHARE=1, LEANING=0):
    rows = judged("train")
with patch.multiple(mentions, CLAUSE_SHARE=0, LEANING=0):
    clause, statement = rows.score, judged("train").score


def scores(clause_share: float, leaning: float) -> np.ndarray:
    return clause_share * clause + (1 - clause_share) * statement + leaning


def accuracies(constants: tuple[float, float]) -> np.ndarray:
    is_right = (np.sign(scores(*constants)) == rows.sign)[rows.sign != 0]
    return np.array([is_right.mean(), is_right[rows.is_mixed].mean()])


grid = product(np.arange(0.3, 1.01, 0.1), np.arange(0, 0.09, 0.01))
best = max(grid, key=lambda constants: accuracies(constants) @ [1, MIXED_WEIGHT])


def merit_of_threshold(least: float) -> float:
    """Accuracy and macro-F1 together: the first alone would call nothing neutral."""
    labels = np.sign(scores(*best)) * (scores(*best).abs() >= least)
    return 100 * np.mean(labels == rows.sign) + sets.three_way(rows.sign, labels)


least = max(np.arange(0, 0.4, 0.05), key=merit_of_threshold)
print(f"CLAUSE_SHARE = {best[0]:.1f}\nLEANING = {best[1]:.2f}\nLEAST_SIDED = {least:.2f}")
print("Right sign, in all sentences and in those with both:", accuracies(best).round(3))
