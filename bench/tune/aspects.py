"""Refit the two constants of sentifast/analysis/aspects/mentions.py on the training split of `restaurants`."""

from unittest.mock import patch

import numpy as np

from bench.aspects import judged
from sentifast.analysis.aspects import mentions

MIXED_WEIGHT = 0.25  # of the accuracy in sentences with both signs, beside that on all polar mentions

with patch.object(mentions, "SENTENCE_WEIGHT", 0):
    rows = judged("train")
with patch.object(mentions, "SENTENCE_WEIGHT", 1):
    clause, sentence = rows.score, 2 * judged("train").score - rows.score


def scores(weight: float) -> np.ndarray:
    return (clause + weight * sentence) / (1 + weight)


def merit_of_weight(weight: float) -> float:
    is_right = (np.sign(scores(weight)) == rows.sign)[rows.sign != 0]
    return is_right.mean() + MIXED_WEIGHT * is_right[rows.is_mixed].mean()


def merit_of_threshold(least: float) -> float:
    """Accuracy over all three labels."""
    return np.mean(np.sign(scores(best_weight)) * (scores(best_weight).abs() >= least) == rows.sign)


best_weight = max(np.arange(0, 1.01, 0.1), key=merit_of_weight)
print(f"SENTENCE_WEIGHT = {best_weight:.1f}\nLEAST_SIDED = {max(np.arange(0, 0.4, 0.05), key=merit_of_threshold):.2f}")
