"""Sums over the documents: all that leaves a shard."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sentifast.kernels.engine import empty_floats


def _zero_floats(*shape: int) -> np.ndarray:
    array = empty_floats(*shape)
    array.fill(0)
    return array


@dataclass
class Sums:
    """A pass fills only the fields that it needs, and leaves the others None.

    Each shard adds to each field once, so that adding in place gives the same bits as adding the shards' own sums.
    """

    value: float  # Σ_d θ_d·Rᵀx_d − n_d log Z_d − λ|θ_d|²
    token_squares: np.ndarray  # (K, K) Σ n θθᵀ
    observed: Any = None  # (V, K) Xᵀθ
    expected: Any = None  # (V, K + 1) Σ_d n_d p(w | θ_d) [θ_d, 1]
    moments: Any = None  # (K + 1, K) Σ θθᵀ, and Σ θ as its last row

    @classmethod
    def zero(cls, V: int, K: int, *, observed: bool = False, expected: bool = False) -> Sums:
        sums = cls(0.0, np.zeros((K, K)))
        if observed:
            sums.observed = _zero_floats(V, K)
        if expected:
            sums.expected, sums.moments = _zero_floats(V, K + 1), np.zeros((K + 1, K))
        return sums

    def __add__(self, other: Sums) -> Sums:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        totals: list[Any] = [None if mine is None else mine + theirs for mine, theirs in pairs]
        return Sums(*totals)
