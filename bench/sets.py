"""The five sets of short texts that the ready model is scored on, and the two scores."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from bench.common import data_folder

SETS = ("sst", "tweeteval", "dynasent_hard", "restaurants", "alexa")
SIGNS = {"negative": -1, "neutral": 0, "positive": 1, 1: -1, 2: -1, 3: 0, 4: 1, 5: 1}


@cache
def table(name: str) -> pd.DataFrame:
    """A file of `evaluate/`, with each row's `sign`: one or two stars are -1, and three are 0."""
    rows = pd.read_csv(data_folder() / "evaluate" / f"{name}.csv.gz", keep_default_na=False)
    return rows.assign(sign=rows.label.map(SIGNS))


def texts_and_signs(name: str, test: bool = True) -> tuple[list[str], np.ndarray]:
    """The test rows, or else those on which settings may be chosen. A set with no splits is all test."""
    rows = table(name)
    is_test = rows.split == "test" if "split" in rows else np.ones(len(rows), bool)
    rows = rows[is_test == test]
    if "aspect" in rows:  # the sentences whose aspects agree
        rows = rows[rows.groupby("text").sign.transform("nunique") == 1].drop_duplicates("text")
    return rows.text.tolist(), rows.sign.to_numpy(int)


def two_way(signs: np.ndarray, scores: np.ndarray) -> float:
    """Balanced accuracy of the scores' signs on texts that are not neutral, in percent. No sign is half right."""
    right = (1 + np.sign(np.nan_to_num(scores)) * signs) / 2
    return 50 * (right[signs < 0].mean() + right[signs > 0].mean())


def three_way(signs: np.ndarray, predicted: np.ndarray) -> float:
    """Macro-F1 in percent. A prediction that is none of -1, 0 and 1 is wrong."""
    return 100 * f1_score(signs, predicted, labels=[-1, 0, 1], average="macro", zero_division=0)
