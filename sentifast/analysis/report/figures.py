"""Shares, how sure they are, and whether they have changed."""

from statistics import NormalDist

import numpy as np

from sentifast.analysis.sides import LABELS

CONFIDENCE = 0.95
MIN_TEXTS_TO_COMPARE = 20  # in each of the two eras
MIN_HITS_TO_COMPARE = 10  # in both together


def count_pairs(firsts: np.ndarray, n_firsts: int, seconds: np.ndarray, n_seconds: int) -> np.ndarray:
    """How often each pair of codes occurs. A pair with a negative code is left out."""
    known = (firsts >= 0) & (seconds >= 0)
    pairs = firsts[known].astype(np.int64) * n_seconds + seconds[known]
    return np.bincount(pairs, minlength=n_firsts * n_seconds).reshape(n_firsts, n_seconds)


type Counts = np.ndarray | np.integer


def share(hits: Counts, totals: Counts) -> np.ndarray:
    """NaN where there are no texts."""
    return hits / np.where(totals > 0, totals, np.nan)


def _critical_z(n_comparisons: int) -> float:
    """Among many comparisons some differ by chance, so the bar rises with their number (Bonferroni's correction)."""
    return NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / 2 / max(n_comparisons, 1))


def interval(hits: Counts, totals: Counts, n_comparisons: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a share. Unlike the plain one, it is not too narrow for few texts or a share near 0."""
    z = _critical_z(n_comparisons)
    centre = (hits + z**2 / 2) / (totals + z**2)
    margin = z * np.sqrt(share(hits, totals) * (totals - hits) + z**2 / 4) / (totals + z**2)
    return np.clip(centre - margin, 0, 1), np.clip(centre + margin, 0, 1)


def share_columns(counts: np.ndarray) -> dict[str, np.ndarray]:
    """From a row of three counts for each set of texts: their total, the counts, and each share with its interval."""
    totals = counts.sum(axis=1)
    columns = {"texts": totals, **dict(zip(LABELS, counts.T, strict=True))}
    for side in LABELS:
        columns[f"{side}_share"] = share(columns[side], totals)
        columns[f"{side}_low"], columns[f"{side}_high"] = interval(columns[side], totals)
    return columns


def change_columns(hits: Counts, totals: Counts) -> dict[str, np.ndarray]:
    """Whether the negative share has changed. Both counts have a column for earlier and one for recent texts."""
    totals = np.broadcast_to(totals, hits.shape)
    earlier, recent = share(hits, totals).T
    pooled = share(hits.sum(axis=1), totals.sum(axis=1))
    error = np.sqrt(pooled * (1 - pooled) * share(np.ones(1), totals).sum(axis=1))
    is_tested = (totals.min(axis=1) >= MIN_TEXTS_TO_COMPARE) & (hits.sum(axis=1) >= MIN_HITS_TO_COMPARE)
    z = _critical_z(int(is_tested.sum()))
    is_clear = is_tested & (abs(recent - earlier) > z * error)
    change = np.where(is_clear, np.where(recent > earlier, "worse", "better"), "unclear").astype(object)
    return {"negative_earlier": earlier, "negative_recent": recent, "change": change}
