"""Find a rating that lies off the scale of the others, such as one 10 or a code of -99 among ratings from 1 to 5."""

from typing import NamedTuple, Self

import numpy as np

USUAL_SCALES = frozenset({(0, 1), (-1, 1), (0, 4), (0, 5), (0.5, 5), (1, 5), (1, 7), (0, 10), (1, 10), (0, 100)})
MAX_STRAY_VALUES = 16  # at each end
MIN_RATINGS = 20  # among fewer, no rating is rare
RARE_SHARE = 0.01
GAP_IN_SPANS = 0.45  # a stray is further from the other ratings than this share of their span
GAP_IN_STEPS = 1.5  # and than this many of their steps
CODE_GAP_IN_STEPS = 10  # one value that is so far off is a code for "no answer", even if it is common


class Ends(NamedTuple):
    """The lowest and highest distinct ratings of a column, rising. Those of several batches can be joined."""

    values: np.ndarray
    counts: np.ndarray
    rows: np.ndarray  # where each first occurs
    total: int  # the number of ratings, with those between the ends

    @classmethod
    def of(cls, ratings: np.ndarray, first_row: int = 0) -> Self:
        rows = np.flatnonzero(~np.isnan(ratings))
        return cls.join([cls(ratings[rows], np.ones(len(rows)), rows + first_row, len(rows))])

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        values, counts, rows, totals = zip(*parts, strict=True)
        distinct, firsts, codes = np.unique(np.concatenate(values), return_index=True, return_inverse=True)
        sums = np.bincount(codes, np.concatenate(counts), len(distinct))
        ranks = np.arange(len(distinct))
        kept = np.minimum(ranks, ranks[::-1]) < MAX_STRAY_VALUES + 2  # two more give the scale's step
        return cls(distinct[kept], sums[kept], np.concatenate(rows)[firsts[kept]], sum(totals))

    def strays(self) -> np.ndarray:
        """Which of `values` are off the scale."""
        most_rare = max(1, RARE_SHARE * self.total) if self.total >= MIN_RATINGS else 0
        return off_scale(self.values, self.counts / max(self.total, 1), most_rare / max(self.total, 1))


def clip_strays(ratings: np.ndarray) -> np.ndarray:
    """Move ratings that are off the scale to its nearer end."""
    ends = Ends.of(ratings)
    scale = ends.values[~ends.strays()]
    return np.clip(ratings, scale[0], scale[-1]) if len(scale) else ratings


def off_scale(values: np.ndarray, shares: np.ndarray, rare_share: float) -> np.ndarray:
    """Which of some rising, distinct `values` are cut off by a wide gap, and are rare or look like a code."""
    strays = np.zeros(len(values), bool)
    for inwards in (np.arange(len(values)), np.arange(len(values))[::-1]):
        ordered = values[inwards].tolist()
        far_end = ordered[-1] if ordered else 0
        for cut in range(1, min(MAX_STRAY_VALUES + 1, len(values) - 1)):
            outer, inner, next_inner = ordered[cut - 1 : cut + 2]
            gap, step, span = abs(inner - outer), abs(next_inner - inner), abs(far_end - inner)
            share = shares[inwards[:cut]].sum()
            is_rare = share <= rare_share and gap > GAP_IN_STEPS * step
            is_code = cut == 1 and share < 0.5 and gap >= CODE_GAP_IN_STEPS * max(step, 1)
            completes_scale = _is_usual(ordered[0], far_end) and not _is_usual(inner, far_end)
            if (is_rare or is_code) and gap > GAP_IN_SPANS * span and not completes_scale:
                strays[inwards[:cut]] = True
    return strays


def _is_usual(*ends: float) -> bool:
    return tuple(sorted(ends)) in USUAL_SCALES
